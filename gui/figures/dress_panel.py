"""The controls that dress a figure."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit, QScrollArea, QWidget

from engine.charts.dress import (
    MAX_TEXT,
    Dress,
    Limits,
    axis_labels,
    dressed,
    main_panel,
    measure_of,
    series,
)
from engine.charts.panels import Bars, Chart, Lines
from engine.charts.recipe import exactly
from engine.common.errors import UserError
from gui.widgets.basics import (
    WRONG,
    Choice,
    Line,
    Paragraph,
    check,
    column,
    holding,
    plain_tip,
    row,
)

_WIDTHS = {None: "As it fits best", 1: "One column, 86 mm", 2: "Two columns, 178 mm"}


class DressPanel(QWidget):
    """An empty field leaves a thing as the figure has it, and shows that in grey."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._chart: Chart | None = None
        self._dress = Dress()
        self.title = self._field("The figure's title. It is printed as you type it.")
        self.x_label, self.y_label = (self._field(f"The {axis} axis's label.") for axis in "xy")
        self.x_limits, self.y_limits = (
            [self._field(f"The {axis} axis's {end} end.") for end in ("lower", "upper")]
            for axis in "xy"
        )
        self.measure = Choice(
            "Error is 100% less the accuracy.",
            self._take,
            {"accuracy": "Accuracy", "error": "Error"},
        )
        self.width_choice = Choice("How wide it is in print.", self._take, _WIDTHS)
        self.grey = check("Grey print", "Black and grey, with dashes and markers.", self._take)
        self.note = check("Note", "Say under the figure what was measured, and how.", self._take)
        self.names: dict[str, QLineEdit] = {}
        self._names_heading, self.trouble = Line("Series names", bold=True), Paragraph()
        self.trouble.setStyleSheet(f"color: {WRONG}")
        self._names_area = QScrollArea(widgetResizable=True)
        self._names_area.setFrameShape(QFrame.Shape.NoFrame)
        self._names_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        form = QFormLayout(verticalSpacing=4)
        form.addRow("Title", self.title)
        for axis, label, (low, high) in (
            ("X", self.x_label, self.x_limits),
            ("Y", self.y_label, self.y_limits),
        ):
            form.addRow(f"{axis} axis", label)
            form.addRow("", row(low, Line("to", elided=False), high))
        form.addRow("Show", self.measure)
        form.addRow("Width", self.width_choice)
        form.addRow("", row(self.grey, self.note))
        parts = Line("Appearance", bold=True), form, self.trouble, self._names_heading
        self.setLayout(column(*parts, (self._names_area, 1), spacing=6))

    def display(self, chart: Chart | None, dress: Dress) -> None:
        """Shows the dress of an undressed chart."""
        self._chart, self._dress = chart, dress
        self.setEnabled(chart is not None)
        self._list_names(series(chart) if chart else [])
        fields = [self.title, self.x_label, self.y_label, *self.x_limits, *self.y_limits]
        values = [dress.title, dress.x_label, dress.y_label, *dress.x_limits, *dress.y_limits]
        values += [dress.names.get(name) for name in self.names]
        for field, value in zip([*fields, *self.names.values()], values, strict=True):
            field.setText(exactly(value))
            field.setCursorPosition(0)
        self.measure.select(dress.measure or (chart and measure_of(chart)) or "accuracy")
        self.width_choice.select(dress.width)
        self.grey.setChecked(dress.grey)
        self.note.setChecked(dress.note)
        self._complain("")
        self._show_defaults()

    def follow(self, chart: Chart | None, dress: Dress) -> None:
        """The same for a figure that is on show already. What the user is typing is left alone."""
        if chart is None or self._chart is None or series(chart) != list(self.names):
            self.display(chart, dress)
        else:
            self._chart = chart
            self._show_defaults()

    def _field(self, tip: str) -> QLineEdit:
        field = QLineEdit(maxLength=MAX_TEXT)
        field.setToolTip(plain_tip(tip))
        field.textEdited.connect(self._take)
        return field

    def _list_names(self, names: list[str]) -> None:
        self._names_heading.setVisible(bool(names))
        if names != list(self.names):
            self.names = {name: self._field(f"What the figure calls {name}.") for name in names}
            self._names_area.setWidget(holding(column(*self.names.values(), None)))

    def _show_defaults(self) -> None:
        chart = self._chart and dressed(self._chart, Dress(measure=self._dress.measure))
        main = chart and main_panel(chart)
        self.title.setPlaceholderText(chart.heading if chart else "")
        labels = axis_labels(main) if main else (None, None)
        for field, label in zip((self.x_label, self.y_label), labels, strict=True):
            field.setPlaceholderText(label or "")
            field.setEnabled(label is not None)
        for fields, kinds in ((self.x_limits, (Lines, Bars)), (self.y_limits, (Lines,))):
            for field, end in zip(fields, ("lowest", "highest"), strict=True):
                field.setPlaceholderText(end)
                field.setEnabled(isinstance(main, kinds))
        for name, field in self.names.items():
            field.setPlaceholderText(chart.label(name) if chart else name)
        self.measure.setEnabled(bool(chart and measure_of(chart)))
        self.note.setEnabled(bool(chart and chart.note))

    def _take(self, *_: object) -> None:
        own = self._chart and measure_of(self._chart)
        measure = self.measure.value if own and self.measure.value != own else None
        if measure != self._dress.measure:
            # The old limits were of the other quantity, and would show an empty plot.
            lines = self._chart and isinstance(main_panel(self._chart), Lines)
            for field in self.y_limits if lines else self.x_limits:
                field.clear()
        try:
            dress = Dress(
                self.title.text(),
                self.x_label.text(),
                self.y_label.text(),
                _limits(self.x_limits),
                _limits(self.y_limits),
                {name: field.text() for name, field in self.names.items() if field.text()},
                measure,
                self.width_choice.value,
                self.grey.isChecked(),
                self.note.isChecked(),
            )
            dress.check()
        except UserError as error:
            self._complain(str(error))
            return
        self._dress = dress
        self._complain("")
        self._show_defaults()
        self.changed.emit(dress)

    def _complain(self, message: str) -> None:
        self.trouble.setText(message)
        self.trouble.setVisible(bool(message))


def _limits(fields: list[QLineEdit]) -> Limits:
    try:
        low, high = (float(each.text()) if each.text().strip() else None for each in fields)
    except ValueError:
        raise UserError("An axis's limits are numbers, such as 0.5.") from None
    return low, high
