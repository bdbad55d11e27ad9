"""Reads images, folders and videos."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import UserError
from engine.common.progress import SILENT, Progress
from engine.measuring.readings import Sensor
from engine.pipeline import Framing, Pipeline
from engine.preparation.frames import Prepared
from engine.sources.folders import list_files
from engine.sources.pictures import IMAGE_SUFFIXES
from engine.sources.reading import map_ahead, read_ahead
from engine.sources.videos import VIDEO_SUFFIXES, is_video, read_video
from engine.switching.methods import Method
from engine.switching.model import Model

Prediction = dict[str, Any]
_BATCH_PIXELS = 64 * 28 * 28


def text_of(labels: Sequence[str], lines: list[list[int]], probabilities: Floats) -> str:
    """Each input's likeliest label, in reading order, with a newline between lines."""
    answers = probabilities.argmax(1)
    return "\n".join("".join(labels[answers[index]] for index in line) for line in lines)


def predict(
    model: Model,
    paths: Sequence[Path],
    method: Method,
    sensor: Sensor | None = None,
    framing: Framing = Framing(),  # noqa: B008
    progress: Progress = SILENT,
) -> Iterator[Prediction]:
    """One record for each image and each frame of a video, in the order given."""
    model.check(method)
    entries = [entry for given in paths for entry in _listed(given)]
    progress.begin("Reading", len(entries))

    def stills(files: list[Path]) -> Iterator[Prediction]:
        pipeline = Pipeline(model, sensor=sensor, stills=True)
        found = read_ahead(files, partial(pipeline.prepare, framing=framing))
        for path, record in zip(files, _records(pipeline, method, found), strict=True):
            yield {"path": str(path)} | record
            progress.advance()

    def video(path: Path) -> Iterator[Prediction]:
        pipeline = Pipeline(model, sensor=sensor)
        found = map_ahead(partial(pipeline.prepare, framing=framing), read_video(path))
        try:
            for number, record in enumerate(_records(pipeline, method, found)):
                yield {"path": str(path), "frame": number} | record
        except UserError as error:
            yield {"path": str(path), "error": str(error)}

    for are_stills, run in groupby(entries, lambda each: not (each.error or is_video(each.path))):
        if are_stills:
            yield from stills([entry.path for entry in run])
            continue
        for path, error in run:
            yield from [{"path": str(path), "error": error}] if error else video(path)
            progress.advance()


class _Entry(NamedTuple):
    path: Path
    error: str = ""


def _listed(given: Path) -> list[_Entry]:
    try:
        files = list_files(given, IMAGE_SUFFIXES | VIDEO_SUFFIXES) if given.is_dir() else [given]
    except UserError as error:
        return [_Entry(given, str(error))]
    return list(map(_Entry, files))


def _records(
    pipeline: Pipeline, method: Method, frames: Iterator[Prepared | UserError]
) -> Iterator[Prediction]:
    """The confidence is that of the least sure digit; the noise is the most prominent one's."""
    while batch := list(islice(frames, pipeline.model.batch_size(_BATCH_PIXELS))):
        inputs = [each.inputs for each in batch if isinstance(each, Prepared) and len(each.inputs)]
        outcome, row = pipeline.answer([method], np.concatenate(inputs)) if inputs else None, 0
        for frame in batch:
            if isinstance(frame, UserError):
                yield {"error": str(frame)}
                continue
            record: Prediction = {"text": "", "confidence": 0.0, "noise": None, "level": None}
            if outcome and len(frame.inputs):
                probabilities = outcome.answers[0].probabilities[row : row + len(frame.inputs)]
                kind, level = frame.noise or outcome.measured.noise(row)
                row += len(frame.inputs)
                record = {
                    "text": text_of(pipeline.model.labels, frame.lines, probabilities),
                    "confidence": round(min(float(probabilities.max(1).min()), frame.certainty), 4),
                    "noise": kind,
                    "level": round(level, 4),
                }
            yield record | ({"warning": frame.warning} if frame.warning else {})
