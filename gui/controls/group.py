"""What the groups of controls share."""

from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from gui.state import State
from gui.widgets.basics import Line, plain_tip


class Group(QWidget):
    """Labelled controls under a title."""

    def __init__(self, state: State, title: str) -> None:
        super().__init__()
        self.state = state
        # By their names in `rules.unavailable`.
        self.optional: dict[str, QWidget] = {}
        self._tips: dict[str, str] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(Line(title, bold=True))

    def add(self, label: str, field: QWidget | QLayout) -> None:
        """Adds a row."""
        text = Line(label, elided=False)
        text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Level from"))
        self._form.addRow(text, field)
        if isinstance(field, QWidget):
            field.setAccessibleName(label)

    def add_wide(self, field: QWidget | QLayout) -> None:
        """Adds a row that has no label."""
        self._form.addRow(field)

    def sync(self) -> None:
        """Shows the state as it is now."""
        raise NotImplementedError

    def explain(self, reasons: dict[str, str]) -> None:
        """Disables each control that has a reason not to apply, which becomes its tooltip."""
        for name, widget in self.optional.items():
            tip = self._tips.setdefault(name, widget.toolTip())
            widget.setEnabled(name not in reasons)
            widget.setToolTip(
                plain_tip(f"Does not apply: {reasons[name]}") if name in reasons else tip
            )
