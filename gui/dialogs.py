"""Every question that the window asks."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    """The file that the user chose, or None."""
    name, _ = QFileDialog.getOpenFileName(parent, title, "", kinds)
    return Path(name) if name else None


def folder(parent: QWidget, title: str) -> Path | None:
    """The folder that the user chose, or None."""
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def file_to_save(
    parent: QWidget, title: str, suggestion: str, suffixes: tuple[str, ...]
) -> Path | None:
    """The path, with the first suffix. The caller writes a file for each of `suffixes`."""
    kinds = " ".join(f"*.{suffix}" for suffix in suffixes)
    name, _ = QFileDialog.getSaveFileName(parent, title, f"{suggestion}.{suffixes[0]}", kinds)
    if not name:
        return None
    chosen = Path(name)
    stem = chosen.stem if chosen.suffix[1:].lower() in suffixes else chosen.name
    paths = [chosen.with_name(f"{stem}.{suffix}") for suffix in suffixes]
    return paths[0] if may_replace(parent, [path for path in paths if path != chosen]) else None


def file_of_one_kind(
    parent: QWidget, title: str, suggestion: str, suffixes: tuple[str, ...]
) -> Path | None:
    """A path to save to. Its suffix is the one that was typed or, failing that, the filter's."""
    kinds = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in suffixes}
    name, kind = QFileDialog.getSaveFileName(parent, title, suggestion, ";;".join(kinds))
    if not name or Path(name).suffix.lower() in suffixes:
        return Path(name) if name else None
    path = Path(name + kinds.get(kind, suffixes[0]))
    return path if may_replace(parent, [path]) else None


def may_replace(parent: QWidget, paths: list[Path]) -> bool:
    """Whether these files may be written. It asks if any of them exists."""
    if existing := [path.name for path in paths if path.exists()]:
        more = f" and {len(existing) - 1} more" if len(existing) > 1 else ""
        return (
            ask(parent, f"Replace {existing[0]}{more}?", Button.Yes | Button.Cancel) == Button.Yes
        )
    return True


def ask(parent: QWidget, question: str, buttons: Button) -> Button:
    """The button that the user answered with."""
    box = QMessageBox(QMessageBox.Icon.Question, "BiasSwitch", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def number(parent: QWidget, title: str, label: str, value: int) -> int | None:
    """The whole number that the user entered, or None."""
    entered, accepted = QInputDialog.getInt(parent, title, label, value, 0)
    return entered if accepted else None


def inform(parent: QWidget, title: str, html: str) -> None:
    """Opens a box with our own markup in it, and returns at once."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, html, parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
