"""The accuracy of methods on labelled images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Images, Ints, Picture
from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.pipeline import Framing, Pipeline
from engine.scoring.parallel import each_stream
from engine.scoring.scorer import PIXELS_AT_ONCE
from engine.sources.labelled import class_folders, labels_for
from engine.sources.mnist import Dataset, find_file, read_split
from engine.sources.reading import read_ahead
from engine.switching.methods import Method
from engine.switching.model import Model


class LabelledFiles(NamedTuple):
    paths: list[Path]
    labels: list[int]


class Score(NamedTuple):
    method: str
    noise: tuple[Noise, ...]
    accuracy: float
    images: int


@dataclass
class Evaluation:
    scores: list[Score]
    unreadable: int


def own_test_set(model: Model) -> Dataset:
    if model.samples is None:
        raise UserError(
            "This model has no test images of its own. Give the command a folder of them with "
            "--data."
        )
    return model.samples("test")


def open_labelled(
    model: Model, folder: Path | None, limit: int | None = None
) -> Dataset | LabelledFiles:
    if folder is None:
        return own_test_set(model)[:limit]
    if folder.is_dir() and any(find_file(folder, "t10k", part) for part in ("images", "labels")):
        data = read_split(folder, "t10k")
        if not model.is_lenet or data.classes > len(model.labels):
            raise UserError(
                f"The images or labels in {folder} do not fit the model '{model.name}'."
            )
        return data[:limit]
    found = class_folders(folder)
    labels = labels_for(found, model.labels)
    # Evenly spread, since the first few files would all be of one class.
    count = min(limit or len(labels), len(labels))
    kept = np.arange(count) * len(labels) // count
    return LabelledFiles([found.paths[row] for row in kept], [labels[row] for row in kept])


def evaluate(
    model: Model,
    data: Dataset | LabelledFiles,
    methods: Sequence[Method],
    stacks: Sequence[tuple[Noise, ...]],
    seed: int = 0,
    sensor: Sensor | None = None,
    framing: Framing = Framing(),  # noqa: B008
    progress: Progress = SILENT,
) -> Evaluation:
    """Each noise in `stacks` is a stream of its own."""
    for method in methods:
        model.check(method)
    for stack in stacks:
        model.check_noise(stack, framing.on_frame)
    pipelines = [Pipeline(model, seed, sensor) for _ in stacks]
    right = np.zeros((len(stacks), len(methods)), np.int64)
    total = len(data.labels)
    progress.begin("Evaluating", total * len(stacks))

    def score(stream: int, noisy: Images, labels: Ints) -> None:
        if len(labels):
            answers = pipelines[stream].answer(methods, noisy, stacks[stream]).answers
            right[stream] += [(each.probabilities.argmax(1) == labels).sum() for each in answers]

    def inject_and_score(batch: Dataset, stream: int) -> None:
        score(stream, pipelines[stream].inject(batch.images, stacks[stream]), batch.labels)

    size, count = model.batch_size(PIXELS_AT_ONCE), 0
    if isinstance(data, LabelledFiles) and framing.on_frame:
        for label, frame in _readable(data, read_ahead(data.paths, lambda frame: frame), progress):
            count += 1
            for stream, stack in enumerate(stacks):
                noisy = pipelines[stream].expose(frame, framing, stack)[1].inputs[:1]
                score(stream, noisy, np.full(len(noisy), label))
                progress.advance()
    else:
        for batch, seen in _batches(data, pipelines[0], framing, size, progress):
            count += seen
            each_stream(model, partial(inject_and_score, batch), range(len(stacks)))
            progress.advance(seen * len(stacks))
    if not count:
        raise UserError("None of the images could be read.")
    scores = [
        Score(method.name, stack, float(right[stream, column] / count), count)
        for column, method in enumerate(methods)
        for stream, stack in enumerate(stacks)
    ]
    return Evaluation(scores, total - count)


def as_dataset(
    model: Model, data: Dataset | LabelledFiles, framing: Framing, progress: Progress
) -> Dataset:
    """The clean inputs, all at once. Images in which no digit is found are left out."""
    if isinstance(data, Dataset):
        return data
    progress.begin("Reading images", len(data.labels))
    parts = []
    for batch, seen in _batches(data, Pipeline(model), framing, len(data.labels), progress):
        parts.append(batch)
        progress.advance(seen)
    if not sum(map(len, parts)):
        raise UserError("None of the images could be read.")
    return Dataset(
        np.concatenate([part.images for part in parts]),
        np.concatenate([part.labels for part in parts]),
    )


def _readable(
    data: LabelledFiles, results: Iterator[Picture | UserError], progress: Progress
) -> Iterator[tuple[int, Picture]]:
    for label, result in zip(data.labels, results, strict=True):
        if isinstance(result, UserError):
            progress.warn(str(result))
        else:
            yield label, result


def _batches(
    data: Dataset | LabelledFiles,
    pipeline: Pipeline,
    framing: Framing,
    size: int,
    progress: Progress,
) -> Iterator[tuple[Dataset, int]]:
    """Clean inputs, and how many images they stand for: one with no digit counts as wrong."""
    if isinstance(data, Dataset):
        for start in range(0, len(data), size):
            batch = data[start : start + size]
            yield batch, len(batch)
        return
    size = min(size, 100)
    for start in range(0, len(data.paths), size):
        files = LabelledFiles(data.paths[start : start + size], data.labels[start : start + size])
        prepared = read_ahead(
            files.paths, lambda frame: pipeline.prepare(frame, framing).inputs[:1]
        )
        if read := list(_readable(files, prepared, progress)):
            labels = np.array([label for label, inputs in read if len(inputs)], np.int64)
            yield Dataset(np.concatenate([inputs for _, inputs in read]), labels), len(read)
