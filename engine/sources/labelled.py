"""Folders of class folders."""

from pathlib import Path
from typing import NamedTuple

from engine.common.errors import UserError
from engine.sources.folders import NO_LABEL, class_of, label_of, list_files


class ClassFolders(NamedTuple):
    paths: list[Path]
    classes: list[str]  # one for each path

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.classes))


def class_folders(folder: Path) -> ClassFolders:
    """Images that lie loose beside the class folders have no class, and are left out."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    found = [(path, name) for path in list_files(folder) if (name := class_of(path, folder))]
    if not found:
        raise UserError(f"{folder} has no class folders. Put each class's images in a subfolder.")
    return ClassFolders([path for path, _ in found], [name for _, name in found])


def labels_for(found: ClassFolders, labels: tuple[str, ...]) -> list[int]:
    numbers = {name: label_of(name, labels) for name in found.names}
    if unknown := [name for name, number in numbers.items() if number == NO_LABEL]:
        raise UserError(
            f"The class folder '{unknown[0]}' matches no single label of the model. "
            f"Name it after a label, such as '{labels[0]}', or start it with the label's number."
        )
    return [numbers[name] for name in found.classes]
