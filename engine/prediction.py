"""Reads images, folders and videos."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from engine.arrays import Floats
from engine.errors import UserError
from engine.methods import Method
from engine.model import Model
from engine.pipeline import Framing, Pipeline
from engine.preparation import Prepared
from engine.progress import SILENT, Progress
from engine.readings import Sensor
from engine.sources.folders import list_files
from engine.sources.pictures import IMAGE_SUFFIXES
from engine.sources.reading import read_ahead
from engine.sources.videos import VIDEO_SUFFIXES, is_video, read_video

Prediction = dict[str, Any]


def text_of(labels: Sequence[str], lines: list[list[int]], probabilities: Floats) -> str:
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
    stills = Pipeline(model, sensor=sensor, stills=True)
    for given in paths:
        try:
            files = (
                list_files(given, IMAGE_SUFFIXES | VIDEO_SUFFIXES) if given.is_dir() else [given]
            )
        except UserError as error:
            yield {"path": str(given), "error": str(error)}
            continue
        progress.begin("Reading", len(files))
        for videos, group in groupby(files, is_video):
            run = list(group)
            if videos:
                for path in run:
                    yield from _video(Pipeline(model, sensor=sensor), path, method, framing)
                    progress.advance()
                continue
            results = read_ahead(run, lambda frame: stills.prepare(frame, framing))
            for path, result in zip(run, results, strict=True):
                failed = isinstance(result, UserError)
                found = {"error": str(result)} if failed else _read(stills, method, result)  # type: ignore[arg-type]
                yield {"path": str(path)} | found
                progress.advance()


def _video(stream: Pipeline, path: Path, method: Method, framing: Framing) -> Iterator[Prediction]:
    try:
        for number, frame in enumerate(read_video(path)):
            found = _read(stream, method, stream.prepare(frame, framing))
            yield {"path": str(path), "frame": number} | found
    except UserError as error:
        yield {"path": str(path), "error": str(error)}


def _read(pipeline: Pipeline, method: Method, prepared: Prepared) -> Prediction:
    """The confidence is that of the least sure digit; the noise is the most prominent one's."""
    if not len(prepared.inputs):
        return {"text": "", "confidence": 0.0, "noise": None, "level": None}
    outcome = pipeline.answer([method], prepared.inputs)
    probabilities = outcome.answers[0].probabilities
    kind, level = outcome.measured.noise(0)
    return {
        "text": text_of(pipeline.model.labels, prepared.lines, probabilities),
        "confidence": round(float(probabilities.max(1).min()), 4),
        "noise": kind,
        "level": round(level, 4),
    }
