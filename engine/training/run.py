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
    """What a job works with. Test data is not among it."""

    folder: Path
    training: Dataset
    validation: Dataset
    recipe: Recipe
    device: str

    def model(self) -> Model:
        return load_parts(self.folder, self.device)

    def read(self, name: str) -> Part:
        return read_part(part_path(self.folder, name))

    def write(self, name: str, part: Part) -> None:
        record = {"recipe": vars(self.recipe)} | part.record
        write_part(part_path(self.folder, name), Part(part.tensors, record))


@dataclass(frozen=True)
class PartJob:
    """Writes the part `name`, last, so that the file's presence means that the job is done."""

    name: str
    make: Callable[[TrainingRun], Part]
    needs: tuple[str, ...] = ()
