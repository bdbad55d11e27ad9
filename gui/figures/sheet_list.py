"""The list of figures, under headings."""

from collections.abc import Collection

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem

from engine.experiments.sheets import Group, Sheet
from gui.widgets.basics import plain_tip

_KEY = Qt.ItemDataRole.UserRole


def heading(text: str) -> QListWidgetItem:
    """A list's row that cannot be chosen."""
    item, font = QListWidgetItem(text), QFont()
    font.setBold(True)
    item.setFont(font)
    item.setFlags(Qt.ItemFlag.NoItemFlags)
    item.setForeground(QApplication.palette().brush(QPalette.ColorRole.PlaceholderText))
    return item


class SheetList(QListWidget):
    """Tells of the sheet that the user picks, by its key."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[str | None, str]] = []
        self.setSpacing(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentItemChanged.connect(self._pick)

    def display(self, sheets: Collection[Sheet], current: str) -> None:
        """Lists the sheets by group, and marks the one with the key `current`."""
        rows: list[tuple[str | None, str]] = []
        for group in Group:
            members = [(sheet.key, sheet.title) for sheet in sheets if sheet.group == group]
            rows += [(None, str(group)), *members] if members else []
        with QSignalBlocker(self):
            if rows != self._rows:
                self._rows = rows
                self.clear()
                for key, title in rows:
                    item = QListWidgetItem(title) if key else heading(title)
                    item.setData(_KEY, key)
                    item.setToolTip(plain_tip(title))
                    self.addItem(item)
            self.setCurrentRow(next((at for at, (key, _) in enumerate(rows) if key == current), -1))

    def _pick(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_KEY):
            self.picked.emit(item.data(_KEY))
