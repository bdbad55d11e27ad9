"""What all plots share: they can be copied, and exported as a figure."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from engine.charts.panels import Chart


class Exportable(QWidget):
    export_wanted = Signal(str, object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.setAccessibleName(name)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, slot in (("Copy plot", self.copy), ("Export figure…", self.export)):
            action = QAction(text, self)
            action.triggered.connect(slot)
            self.addAction(action)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self.grab().toImage())

    def export(self) -> None:
        if self.chart:
            self.export_wanted.emit(self.accessibleName().lower().replace(" ", "-"), self.chart)
