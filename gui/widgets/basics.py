"""Small widgets and layouts. Labels here never take their text for markup."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from typing import Any, cast, override

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QStandardItemModel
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
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

# A widget or layout, alone or with its stretch. None is empty space that stretches.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
CENTRE = Qt.AlignmentFlag.AlignCenter
WRONG = "#D55E00"


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    """The items from left to right."""
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 4) -> QVBoxLayout:
    """The items from top to bottom."""
    return _filled(QVBoxLayout(), items, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    """A plain widget with this layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled[Box: QBoxLayout](layout: Box, items: Iterable[Item], margin: int, spacing: int) -> Box:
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
    """The widget's font, made larger or smaller."""
    font = QFont(widget.font())
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    return font


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and takes nothing in the text for markup."""
    return f"<qt>{escape(text)}</qt>"


def button(text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
    """A button that calls `slot`."""
    widget = QPushButton(text)
    widget.setToolTip(plain_tip(tip))
    widget.clicked.connect(lambda: slot())
    return widget


def check(text: str, tip: str, slot: Callable[[bool], object]) -> QCheckBox:
    """A check box that calls `slot`, and only when the user changed it."""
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

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 2
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Paragraph(QLabel):
    """Text that wraps."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setText(text)

    @override
    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())  # a long path is one unbreakable word


class Banner(QWidget):
    """A message across the top, which blocks nothing."""

    dismissed = Signal()

    def __init__(self, colour: str, large: bool = False, closable: bool = True) -> None:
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
        close.setVisible(closable)
        self._fit_type()
        self.hide()

    def say(self, text: str) -> None:
        """Shows this text, or with none hides the banner."""
        self.label.setText(text[:600])
        self.setVisible(bool(text))

    @override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_type()

    def _fit_type(self) -> None:
        self.label.setFont(scaled_font(self, 1.25 if self._large else 1))

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._colour)


@dataclass(frozen=True)
class Heading:
    """Among a `Choice`'s options, one that only names those below it."""

    text: str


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
        """The option that is on show."""
        return list(self.options)[self.currentIndex()]

    def offer(self, options: dict[Any, str], tips: dict[Any, str] = {}) -> None:
        """Lists these options: each a value and its text."""
        if list(options.items()) != list(self.options.items()):
            self.options = options
            self.clear()
            self.addItems(list(options.values()))
            for index, value in enumerate(options):
                self.setItemData(index, tips.get(value), Qt.ItemDataRole.ToolTipRole)
                if isinstance(value, Heading):
                    cast(QStandardItemModel, self.model()).item(index).setEnabled(False)

    def select(self, value: object) -> None:
        """Shows an option, without calling the slot."""
        self.setCurrentIndex(list(self.options).index(value))

    @override
    def showPopup(self) -> None:
        widest = max(map(self.fontMetrics().horizontalAdvance, self.options.values()), default=0)
        self.view().setMinimumWidth(widest + 4 * self.fontMetrics().height())
        super().showPopup()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        box, kind = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(box)
        room = self.style().subControlRect(kind, box, QStyle.SubControl.SC_ComboBoxEditField, self)
        box.currentText = self.fontMetrics().elidedText(
            box.currentText.strip(), Qt.TextElideMode.ElideRight, room.width()
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(kind, box)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, box)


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
        """Shows a number and sets its limits, without calling the slot."""
        with QSignalBlocker(self):
            if (low, high) != (self.minimum(), self.maximum()):
                self.setRange(low, high)
            # Left alone while the user is typing into it.
            typing = self.hasFocus() and self.lineEdit().isModified()
            if round(value, self.decimals()) != self.value() and not typing:
                self.setValue(value)
