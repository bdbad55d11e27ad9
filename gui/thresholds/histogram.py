"""One neuron's responses with and without a stroke, and the errors that its threshold makes."""

from typing import override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from engine.charts.panels import Lines
from engine.thresholds import panels
from engine.thresholds.colours import CLEAN, CURRENT, THEORY, TUNED
from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.thresholds.editor import Editor
from gui.thresholds.explained import LEFT, RIGHT, tinted
from gui.thresholds.threshold_plot import ThresholdPlot
from gui.widgets.basics import scaled_font

_MARKS = {
    CLEAN: "Where training left this threshold.",
    TUNED: "Where the table for this noise puts this threshold.",
    THEORY: "Where the paper's Eq. 5 predicts the best threshold, given the noise's statistics.",
}


class Histogram(ThresholdPlot):
    """Above the curves stands what they are; below them, the names of the marks."""

    def __init__(self, editor: Editor) -> None:
        super().__init__("Response histograms", editor)
        self.setMinimumSize(220, 110)

    @property
    @override
    def area(self) -> QRectF:
        line = self.line
        return QRectF(self.rect()).adjusted(2.6 * line, 2.6 * line, -0.6 * line, -1.1 * line)

    @override
    def show_view(self, view: ThresholdsSnapshot | None, threshold: float, still: bool) -> None:
        # A drag has drawn this already, ahead of the view that brings its score.
        old = self.view
        drawn = view and old and view.hypotheses is old.hypotheses and view.page == old.page
        if not (drawn and still and threshold == self.threshold):
            super().show_view(view, threshold, still)

    @override
    def lines_of(self, view: ThresholdsSnapshot) -> Lines:
        formal = view.page == "paper"
        return panels.histogram(view.hypotheses, view.neuron, view.marks, self.threshold, formal)

    @override
    def paint_lines(self, painter: QPainter, view: ThresholdsSnapshot, lines: Lines) -> None:
        area, x = self.area, self.x_of(self.threshold)
        firing = QRectF(area)
        (firing.setLeft if view.hypotheses.fires > 0 else firing.setRight)(x)
        painter.fillRect(firing, tinted(CURRENT, 24))
        for curve in lines.curves:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tinted(curve.colour, 150 if curve.style == "area" else 25))
            painter.drawPolygon(self.polygon(curve, closed=True))
            if curve.style == "line":
                painter.setPen(QPen(QColor(curve.colour), 2))
                painter.drawPolyline(self.polygon(curve))
        self._name_curves(painter, view, lines)
        self._name_marks(painter, view)
        painter.save()
        painter.translate(0.5 * self.line, area.bottom())
        painter.rotate(-90)
        self.write(painter, QRectF(0, 0, area.height(), self.line), "how often", size=0.85)
        painter.restore()

    @override
    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.view:
            self._draw_handle(painter, self.view)

    @override
    def explain(self, point: QPointF) -> str:
        if not (view := self.view):
            return ""
        found, sought = view.hypotheses, view.hypotheses.sought
        if abs(point.x() - self.x_of(self.threshold)) < 6:
            where = "above" if found.fires > 0 else "below"
            return f"The threshold: the neuron fires where its response is {where} this. Drag it."
        for mark in view.marks:
            if abs(point.x() - self.x_of(mark.x)) < 6:
                return _MARKS[mark.colour]
        side = 1 if self.threshold_at(point.x()) > self.threshold else -1
        does = "fires" if side == found.fires else "is silent"
        false_alarms, misses = found.errors(self.threshold)
        if side == found.reports:
            return (
                f"On this side the neuron {does}, which says “{sought} here”. The blue area is "
                f"its false alarms: {false_alarms:.0f}% of the places that have no {sought} of "
                "its kind in the clean picture."
            )
        return (
            f"On this side the neuron {does}, which says “no {sought} here”. The orange area is "
            f"its misses: {misses:.0f}% of the places that do have its kind of {sought} in the "
            "clean picture."
        )

    def _name_curves(self, painter: QPainter, view: ThresholdsSnapshot, lines: Lines) -> None:
        """At each end of the axis, a key to the curve that belongs there and to its errors."""
        line, metrics = self.line, QFontMetricsF(scaled_font(self, 1, bold=True))
        needed = sum(metrics.horizontalAdvance(curve.name) + 1.9 * line for curve in lines.curves)
        size = min(0.92, (self.width() - line) / needed)
        for at, side in enumerate((-view.hypotheses.reports, view.hypotheses.reports)):
            pair = lines.curves[at::2]
            widths = [size * (metrics.horizontalAdvance(each.name) + 1.8 * line) for each in pair]
            left = 0.5 * line if side < 0 else self.width() - sum(widths)
            for curve, width in zip(pair, widths):
                height = 0.7 * line if curve.style == "area" else 2
                swatch = QRectF(left, 0.75 * line - height / 2, 0.8 * size * line, height)
                painter.fillRect(swatch, tinted(curve.colour, 150 if height > 2 else 255))
                place = QRectF(left + 1.05 * size * line, 0.25 * line, width, line)
                self.write(
                    painter, place, curve.name, LEFT, size, self.readable(curve.colour), True
                )
                left += width

    def _name_marks(self, painter: QPainter, view: ThresholdsSnapshot) -> None:
        metrics, top = QFontMetricsF(scaled_font(self, 0.9, bold=True)), self.area.bottom() + 1
        marks = sorted(view.marks, key=lambda mark: mark.x)
        widths = [metrics.horizontalAdvance(mark.name) + 6 for mark in marks]
        edge = 0.0
        for at, (mark, width) in enumerate(zip(marks, widths)):
            left = min(max(self.x_of(mark.x) - width / 2, edge), self.width() - sum(widths[at:]))
            place, edge = QRectF(left, top, width, self.line), left + width
            self.write(painter, place, mark.name, colour=self.readable(mark.colour), bold=True)

    def _draw_handle(self, painter: QPainter, view: ThresholdsSnapshot) -> None:
        """A knob above the line, with what the neuron does on either side of it."""
        line, x, area, found = self.line, self.x_of(self.threshold), self.area, view.hypotheses
        knob = QRectF(x - 0.9 * line, area.top() - 1.2 * line, 1.8 * line, 1.2 * line)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(CURRENT))
        painter.drawRoundedRect(knob, 5, 5)
        painter.setBrush(QColor("white"))
        for side in (-1, 1):
            corners = ((0.7, 0), (0.2, 0.32), (0.2, -0.32))
            arrow = [knob.center() + QPointF(side * across, up) * line for across, up in corners]
            painter.drawPolygon(QPolygonF(arrow))
            fires = side == found.fires
            place = QRectF(knob)
            place.setLeft(knob.right() + 5 if side > 0 else area.left() - 2 * line)
            place.setRight(self.width() if side > 0 else knob.left() - 5)
            if place.width() > 2.2 * line:
                colour = self.readable(CURRENT) if fires else self.ink(150)
                word, align = "fires" if fires else "silent", LEFT if side > 0 else RIGHT
                if place.width() > 12 * line:
                    word += f", which says “{'no ' * (side != found.reports)}{found.sought}”"
                self.write(painter, place, word, align, colour=colour, bold=fires)
                painter.setPen(Qt.PenStyle.NoPen)
