"""Labelled images, as batches of network inputs to score on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Flags, Images, Ints, Picture
from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.noise.injector import Noise
from engine.pipeline import Framing, Pipeline
from engine.sources.mnist import Dataset
from engine.sources.pictures import Source
from engine.sources.reading import read_ahead
from engine.switching.model import Model

# Inputs up to this size stay in memory, so that files are prepared only once.
_KEPT_BYTES = 300 << 20
_FILES_AT_ONCE = 100
_FRAMES_AT_ONCE = 8


class LabelledFiles(NamedTuple):
    """Pictures that are yet to be read and prepared, each with its class."""

    paths: Sequence[Source]
    labels: list[int]


class Batch(NamedTuple):
    """Some labelled images. Each has one input, or none if no digit was found in it."""

    labels: Ints
    found: Flags
    inputs: Images

    @classmethod
    def of(cls, labels: Sequence[int] | Ints, inputs: Sequence[Images]) -> Batch:
        """The batch of each image's most prominent input."""
        found = np.array([len(each) > 0 for each in inputs])
        return cls(np.array(labels), found, np.concatenate([each[:1] for each in inputs]))

    def in_noise(self, pipeline: Pipeline, noise: Sequence[Noise]) -> Batch:
        """The batch with noise injected into its inputs."""
        return self._replace(inputs=pipeline.inject(self.inputs, noise))


class Frames(NamedTuple):
    """Some labelled pictures that get their noise before they are prepared."""

    labels: Ints
    pictures: Sequence[Picture]
    framing: Framing

    def in_noise(self, pipeline: Pipeline, noise: Sequence[Noise]) -> Batch:
        """The inputs that are found in the noisy pictures."""
        exposed = (pipeline.expose(picture, self.framing, noise) for picture in self.pictures)
        return Batch.of(self.labels, [prepared.inputs for _, prepared in exposed])


class Examples:
    """Labelled inputs or files. A file that cannot be read is named once, and left out."""

    def __init__(
        self,
        model: Model,
        data: Dataset | LabelledFiles,
        framing: Framing = Framing(),  # noqa: B008
        progress: Progress = SILENT,
        name: str = "the test set",
        description: str = "",
        left_out: Sequence[str] = (),
    ) -> None:
        """A caption calls the images `name`. The sentences after it are their reader's account."""
        self.data, self.framing, self.name, self.description = data, framing, name, description
        self._model, self._progress, self.left_out = model, progress, left_out
        self.unreadable: set[str] = set()
        self._kept: list[Batch | Frames] = []

    def __len__(self) -> int:
        return len(self.data.labels) - len(self.unreadable)

    @property
    def stays_in_memory(self) -> bool:
        """Whether a second pass over the images needs no file to be read again."""
        small = len(self) * self._model.blank_input.size <= _KEPT_BYTES
        return isinstance(self.data, Dataset) or (small and not self.framing.on_frame)

    def first(self, count: int) -> Examples:
        """The first images alone, read afresh and in silence."""
        data = self.data
        if isinstance(data, Dataset):
            return Examples(self._model, data[:count])
        few = LabelledFiles(data.paths[:count], data.labels[:count])
        return Examples(self._model, few, self.framing)

    def batches(self, pixels: int) -> Iterator[Batch | Frames]:
        """Every readable image in order, in batches of at most about this many input pixels."""
        if isinstance(self.data, Dataset):
            size = max(1, pixels // self.data.images[0].size)
            for start in range(0, len(self.data), size):
                part = self.data[start : start + size]
                yield Batch(part.labels, np.ones(len(part), bool), part.images)
        elif self._kept:
            yield from self._kept
        else:
            keep = self.stays_in_memory
            kept: list[Batch | Frames] = []
            for batch in self._read(self.data, self._model.batch_size(pixels)):
                kept += [batch] * keep
                yield batch
            self._kept = kept
        if not len(self):
            raise UserError("None of the images could be read.")

    def clean(self, most: int) -> Dataset:
        """The first inputs, without noise, for a figure that shows or studies single images."""
        pipeline, images, labels = Pipeline(self._model), [], []
        for batch in (
            each.in_noise(pipeline, ())
            for each in self.batches(most * self._model.blank_input.size)
        ):
            images += list(batch.inputs)
            labels += list(batch.labels[batch.found])
            if len(labels) >= most:
                break
        if not labels:
            raise UserError("No digit was found in any of the images.")
        return Dataset(np.stack(images), np.array(labels))[:most]

    def _read(self, files: LabelledFiles, size: int) -> Iterator[Batch | Frames]:
        pipeline, on_frame = Pipeline(self._model), self.framing.on_frame
        size = min(size, _FRAMES_AT_ONCE if on_frame else _FILES_AT_ONCE)

        def prepared(frame: Picture) -> Images:
            return frame if on_frame else pipeline.prepare(frame, self.framing).inputs

        for start in range(0, len(files.paths), size):
            paths, labels, results = files.paths[start : start + size], [], []
            for path, label, result in zip(
                paths, files.labels[start : start + size], read_ahead(paths, prepared), strict=True
            ):
                if not isinstance(result, UserError):
                    labels.append(label)
                    results.append(result)
                elif str(path) not in self.unreadable:
                    self.unreadable.add(str(path))
                    self._progress.warn(str(result))
            if labels and on_frame:
                yield Frames(np.array(labels), results, self.framing)
            elif labels:
                yield Batch.of(labels, results)
