"""What every training job works with, and what a job is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.sources.mnist import Dataset
from engine.storage.model_files import load_parts
from engine.storage.parts import Part, part_path, read_part, write_part
from engine.switching.model import Model
from engine.training.recipe import Recipe


@dataclass(frozen=True)
class TrainingRun:
    """One run of `train`: its folder, recipe and data. Test data is not among it."""

    folder: Path
    training: Dataset
    validation: Dataset
    recipe: Recipe
    device: str

    def model(self) -> Model:
        """As much of the model as has been trained."""
        return load_parts(self.folder, self.device)

    def read(self, name: str) -> Part:
        """A finished part."""
        return read_part(part_path(self.folder, name))

    def write(self, name: str, part: Part) -> None:
        """Stores a part, with the recipe in its record."""
        record = {"recipe": vars(self.recipe)} | part.record
        write_part(part_path(self.folder, name), Part(part.tensors, record))


@dataclass(frozen=True)
class PartJob:
    """How the part `name` is made. Its file is written last, and so shows that the job is done."""

    name: str
    make: Callable[[TrainingRun], Part]
    needs: tuple[str, ...] = ()
    # It serves only to make other parts, so a model that has those does not need it.
    interim: bool = False
