"""Small widgets and layouts. Labels here never take their text for markup."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Box = TypeVar("Box", bound=QBoxLayout)
# A widget or layout, alone or with its stretch. None is empty space that stretches.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
CENTRE = Qt.AlignmentFlag.AlignCenter
WRONG = "#D55E00"


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(layout: Box, items: Iterable[Item], margin: int, spacing: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout


def scaled_font(widget: QWidget, factor: float, bold: bool = False) -> QFont:
    font = QFont(widget.font())
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    return font


def plain_tip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>"


def button(text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(plain_tip(tip))
    widget.clicked.connect(lambda: slot())
    return widget


def check(text: str, tip: str, slot: Callable[[bool], object]) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setToolTip(plain_tip(tip))
    widget.clicked.connect(lambda: slot(widget.isChecked()))
    return widget


class Line(QLabel):
    """One line of text. Elided, it never makes the window wider."""

    def __init__(
        self, text: str = "", bold: bool = False, centred: bool = False, elided: bool = True
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        if bold:
            font = QFont()
            font.setBold(True)
            self.setFont(font)
        if centred:
            self.setAlignment(CENTRE)
        if elided:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 2
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Paragraph(QLabel):
    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setText(text)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())  # a long path is one unbreakable word


class Banner(QWidget):
    """A message across the top, which blocks nothing."""

    dismissed = Signal()

    def __init__(self, colour: str, large: bool = False) -> None:
        super().__init__()
        self._colour, self.label = QColor(colour), Paragraph()
        self._colour.setAlpha(50)
        self._large = large
        close = QToolButton(autoRaise=True)
        close.setText("×")
        close.setToolTip("Hide this message")
        close.clicked.connect(self.hide)
        close.clicked.connect(self.dismissed)
        self.setLayout(row((self.label, 1), close, margin=6))
        self.hide()

    def say(self, text: str) -> None:
        self.label.setFont(scaled_font(self, 1.25 if self._large else 1))
        self.label.setText(text[:600])
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._colour)


class Choice(QComboBox):
    """Calls `slot` with the chosen value, and only when the user chose it."""

    def __init__(
        self, tip: str, slot: Callable[[Any], object], options: dict[Any, str] = {}
    ) -> None:
        super().__init__()
        self.options: dict[Any, str] = {}
        self.setToolTip(plain_tip(tip))
        self.setMaxVisibleItems(30)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.activated.connect(lambda: slot(self.value))
        self.offer(options)

    @property
    def value(self) -> Any:
        return list(self.options)[self.currentIndex()]

    def offer(self, options: dict[Any, str], tips: dict[Any, str] = {}) -> None:
        if options != self.options:
            self.options = options
            self.clear()
            self.addItems(list(options.values()))
            for index, value in enumerate(options):
                self.setItemData(index, tips.get(value), Qt.ItemDataRole.ToolTipRole)

    def select(self, value: object) -> None:
        self.setCurrentIndex(list(self.options).index(value))


class Number(QDoubleSpinBox):
    """Calls `slot` only when the user changed the number."""

    def __init__(
        self, tip: str, slot: Callable[[float], object], step: float = 0.05, decimals: int = 2
    ) -> None:
        super().__init__(decimals=decimals, singleStep=step)
        self.setKeyboardTracking(False)
        self.setToolTip(plain_tip(tip))
        self.valueChanged.connect(slot)

    def display(self, value: float, low: float, high: float) -> None:
        with QSignalBlocker(self):
            if (low, high) != (self.minimum(), self.maximum()):
                self.setRange(low, high)
            # Left alone while the user is typing into it.
            typing = self.hasFocus() and self.lineEdit().isModified()
            if round(value, self.decimals()) != self.value() and not typing:
                self.setValue(value)
