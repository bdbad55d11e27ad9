"""What all plots share: they can be copied, and exported as a figure."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.charts.panels import Chart


class Exportable(QWidget):
    """A plot that keeps what it shows in `chart`, and has a menu for it."""

    # A name for the files, the chart, and whether to dress it first.
    export_wanted = Signal(str, object, bool)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.setAccessibleName(name)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy plot", self.copy)
        self.addAction("Export figure…", self.export)
        self.dress_action = self.addAction("Dress in the Figures tab", self.dress)

    def copy(self) -> None:
        """Puts a picture of it on the clipboard."""
        QApplication.clipboard().setImage(self.grab().toImage())

    def export(self) -> None:
        """Asks for it to be written in every format."""
        self._offer(dress_first=False)

    def dress(self) -> None:
        """Asks for it to be opened where its title, axes and style can be changed."""
        self._offer(dress_first=True)

    def _offer(self, dress_first: bool) -> None:
        if self.chart:
            name = self.accessibleName().lower().replace(" ", "-")
            self.export_wanted.emit(name, self.chart, dress_first)
