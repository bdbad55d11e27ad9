"""Draws a `Heatmap`. Cells show their value under the pointer, and can be picked."""

from functools import cache
from html import escape
from typing import override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from engine.charts.panels import Chart, Heatmap
from engine.common.arrays import Flags, Picture
from gui.widgets.basics import CENTRE, WRONG, scaled_font
from gui.widgets.exportable import Exportable
from gui.widgets.images import image_of

ARROWS = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@cache
def _colours(diverging: bool) -> Picture:
    return np.asarray(
        pg.colormap.get("CET-D1" if diverging else "cividis").getLookupTable(nPts=256, alpha=False)
    )


class HeatPlot(Exportable):
    """A heatmap whose cells can be hovered and, if wanted, picked."""

    picked = Signal(int, int)

    def __init__(self, name: str, pickable: bool = False) -> None:
        super().__init__(name)
        self.heatmap: Heatmap | None = None
        self.selected: tuple[int, int] | None = None
        self._pickable = pickable
        self.setMouseTracking(True)
        self.setMinimumSize(120, 100)
        if pickable:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_heatmap(
        self, heatmap: Heatmap | None, selected: tuple[int, int] | None = None
    ) -> None:
        """Shows these values, with one cell outlined."""
        self.heatmap, self.chart, self.selected = (
            heatmap,
            Chart([heatmap]) if heatmap else None,
            selected,
        )
        self.update()

    def cell_rect(self, row: int, column: int) -> QRectF:
        """Where a cell is drawn."""
        assert self.heatmap
        grid, (rows, columns) = self._grid(), self.heatmap.values.shape
        width, height = grid.width() / columns, grid.height() / rows
        return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if not (heatmap := self.heatmap):
            return
        low, high = heatmap.limits
        shades = (np.nan_to_num(heatmap.values - low) * 255 / (high - low)).clip(0, 255).astype(int)
        pixels = _colours(low < 0)[shades]
        pixels[np.isnan(heatmap.values)] = self.palette().base().color().getRgb()[:3]  # type: ignore[index]
        with QPainter(self) as painter:
            painter.drawImage(self._grid(), image_of(pixels))
            painter.setFont(scaled_font(self, 1, bold=True))
            title = painter.fontMetrics().elidedText(
                heatmap.title, Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignTop, title)
            painter.setFont(scaled_font(self, 0.8))
            self._draw_axes(painter, heatmap)
            self._draw_scale(painter, heatmap)
            if heatmap.annotated:
                self._draw_values(painter, heatmap, shades > 140)
            painter.setPen(QPen(QColor("black"), 2))
            if marked := heatmap.marked_rows:
                painter.drawRect(
                    self.cell_rect(marked[0], 0).united(
                        self.cell_rect(marked[-1], len(heatmap.columns) - 1)
                    )
                )
            if self.selected:
                painter.setPen(QPen(QColor(WRONG), 3))
                painter.drawRect(self.cell_rect(*self.selected))

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        QToolTip.showText(event.globalPosition().toPoint(), self.describe(event.position()), self)

    def describe(self, point: QPointF) -> str:
        """The tooltip for the cell under a point."""
        if (
            not (heatmap := self.heatmap)
            or not (cell := self._cell_at(point))
            or np.isnan(heatmap.values[cell])
        ):
            return ""
        parts = {
            heatmap.y_label: heatmap.rows[cell[0]],
            heatmap.x_label: heatmap.columns[cell[1]],
            heatmap.unit: f"{heatmap.values[cell]:.4g}",
        }
        return "<p style='white-space:pre'>" + escape(
            "\n".join(f"{key}: {value}" for key, value in parts.items())
        )

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            self._pickable
            and event.button() == Qt.MouseButton.LeftButton
            and (cell := self._cell_at(event.position()))
        ):
            self.picked.emit(*cell)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.heatmap and event.key() in ARROWS:
            moved = (
                np.add(self.selected, ARROWS[Qt.Key(event.key())])
                if self.selected
                else np.zeros(2, int)
            )
            self.picked.emit(*(moved % self.heatmap.values.shape).tolist())
        else:
            event.ignore()

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        if not self.heatmap:
            return None
        first, (rows, columns) = self.cell_rect(0, 0), self.heatmap.values.shape
        row, column = (
            (point.y() - first.top()) // first.height(),
            (point.x() - first.left()) // first.width(),
        )
        return (int(row), int(column)) if 0 <= row < rows and 0 <= column < columns else None

    def _label_room(self, names: list[str]) -> float:
        metrics = QFontMetrics(scaled_font(self, 0.8))
        return min(
            metrics.horizontalAdvance(max(names, key=len)) + 6, min(self.width(), self.height()) / 4
        )

    def _grid(self) -> QRectF:
        assert self.heatmap
        line, columns = self.fontMetrics().height(), self.heatmap.columns
        below = self._label_room(columns) if self._upright(columns) else 0.9 * line
        return QRectF(self.rect()).adjusted(
            line + self._label_room(self.heatmap.rows), line + 2, -2, -below - line
        )

    @staticmethod
    def _upright(names: list[str]) -> bool:
        return max(map(len, names)) > 3

    def _draw_axes(self, painter: QPainter, heatmap: Heatmap) -> None:
        grid, first, line = self._grid(), self.cell_rect(0, 0), self.fontMetrics().height()
        metrics, upright = painter.fontMetrics(), self._upright(heatmap.columns)

        def write(place: QRectF, align: Qt.AlignmentFlag, text: str, turned: bool = False) -> None:
            painter.save()
            painter.translate(place.center())
            painter.rotate(-90 * turned)
            size = place.size().transposed() if turned else place.size()
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(size.width()) + 2)
            painter.drawText(
                QRectF(QPointF(-size.width() / 2, -size.height() / 2), size),
                align | Qt.TextFlag.TextDontClip,
                text,
            )
            painter.restore()

        for row in range(
            0, len(heatmap.rows), int(0.85 * metrics.height() // max(first.height(), 0.1)) + 1
        ):
            write(
                QRectF(
                    line, first.top() + row * first.height(), grid.left() - line - 3, first.height()
                ),
                _RIGHT,
                heatmap.rows[row],
            )
        needed = 0.85 * metrics.height() if upright else self._label_room(heatmap.columns)
        below = self.height() - line - grid.bottom() - 3
        for column in range(0, len(heatmap.columns), int(needed // max(first.width(), 0.1)) + 1):
            place = QRectF(
                first.left() + (column + 0.5) * first.width() - needed / 2,
                grid.bottom() + 3,
                needed,
                below,
            )
            write(place, _RIGHT if upright else CENTRE, heatmap.columns[column], upright)
        write(QRectF(0, grid.top(), line, grid.height()), CENTRE, heatmap.y_label, turned=True)
        align = CENTRE if heatmap.annotated else Qt.AlignmentFlag.AlignVCenter
        write(QRectF(grid.left(), self.height() - line, grid.width(), line), align, heatmap.x_label)

    def _draw_scale(self, painter: QPainter, heatmap: Heatmap) -> None:
        if heatmap.annotated:
            return
        (low, high), line = heatmap.limits, self.fontMetrics().height()
        room = painter.fontMetrics().horizontalAdvance(f" {high:.2g}")
        bar = QRectF(
            self.width() - room - 3 * line, self.height() - 0.75 * line, 3 * line, 0.5 * line
        )
        painter.drawImage(bar, image_of(_colours(low < 0)[None]))
        text = QRectF(0, self.height() - line, self.width(), line)
        painter.drawText(text, _RIGHT, f"{high:.2g}")
        painter.drawText(
            text.adjusted(0, 0, bar.left() - self.width() - 3, 0), _RIGHT, f"{low:.2g}"
        )

    def _draw_values(self, painter: QPainter, heatmap: Heatmap, light: Flags) -> None:
        first = self.cell_rect(0, 0)
        if first.height() < 0.8 * painter.fontMetrics().height():
            return
        for row, column in np.argwhere(heatmap.values > 0).tolist():
            painter.setPen(QColor("black" if light[row, column] else "white"))
            place = first.translated(column * first.width(), row * first.height())
            painter.drawText(
                place, CENTRE | Qt.TextFlag.TextDontClip, f"{heatmap.values[row, column]:.0f}"
            )
