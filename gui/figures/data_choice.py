"""Chooses the labelled images to score on."""

from collections.abc import Callable
from pathlib import Path

from engine.switching.model import Model
from gui import dialogs
from gui.widgets.basics import Choice

_FOLDER, _FILE = "folder", "file"
_ARRAY_FILES = "Data sets (*.npy *.npz *.csv *ubyte* *.gz);;All files (*)"


class DataChoice(Choice):
    """The model's own test set, or a folder or file that the user picks."""

    def __init__(self, changed: Callable[[], object] = lambda: None) -> None:
        super().__init__(
            "The labelled images to score on: class folders, or IDX, .npy, .npz or .csv files.",
            self._choose,
        )
        self.path: Path | None = None
        self._changed, self._own = changed, ""
        self.setMinimumContentsLength(14)

    def display(self, model: Model, path: Path | None) -> None:
        """Shows `path`, or with None this model's own test set."""
        self._own = "The model's test set" if model.samples else "No data chosen"
        self._show(path)

    def _show(self, path: Path | None) -> None:
        self.path = path
        chosen = {path: path.name or str(path)} if path else {}
        self.offer({None: self._own, **chosen, _FOLDER: "A folder…", _FILE: "A file…"})
        self.select(path)

    def _choose(self, value: Path | str | None) -> None:
        if value == _FOLDER:
            value = dialogs.folder(self, "Choose labelled images") or self.path
        elif value == _FILE:
            value = dialogs.file_to_open(self, "Choose a data set", _ARRAY_FILES) or self.path
        self._show(Path(value) if value else None)
        self._changed()
