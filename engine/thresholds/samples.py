"""The pictures that threshold edits are scored on, and the others that tuning learns from."""

import time
from typing import NamedTuple

import numpy as np

from engine.common.errors import UserError
from engine.live.feeds import CameraFeed, Feed, Frame
from engine.pipeline import Framing, Pipeline
from engine.sources.folders import NO_LABEL
from engine.sources.mnist import Dataset
from engine.switching.methods import Method
from engine.switching.model import Model

SAMPLE_SIZE = 1000
SAMPLE_FRAMES = 12
_PATIENCE_SECONDS = 5


class Samples(NamedTuple):
    """Clean network inputs. No picture is both scored and practised on."""

    scored: Dataset
    # Empty if the source has only one picture.
    practice: Dataset
    # What the scored pictures are, with their count.
    name: str

    @property
    def labelled(self) -> bool:
        """Whether the pictures came with their classes."""
        return bool((self.scored.labels != NO_LABEL).all())

    @property
    def description(self) -> str:
        """What a score on these pictures was measured on, and against."""
        against = "their labels" if self.labelled else "each method's own answers without noise"
        return f"{self.name}, against {against}"


def own_samples(validation: Dataset) -> Samples:
    """A model's validation images, split in two."""
    cut = min(SAMPLE_SIZE, len(validation) // 2)
    return Samples(validation[:cut], validation[cut:], f"{cut:,} validation pictures")


def frame_samples(model: Model, feed: Feed, framing: Framing) -> Samples:
    """A few different frames of the source, split in two. Too few are scored several times, each
    time in other noise."""
    frames = _different_frames(Pipeline(model), feed, framing)
    cut = -(-len(frames) // 2)
    copies = SAMPLE_FRAMES // cut
    name = f"{cut} frame{'s' * (cut > 1)} of the source"
    name = f"{cut * copies} noisy copies of {name}" if copies > 1 else name
    return Samples(frames[np.tile(np.arange(cut), copies)], frames[cut:], name)


def with_truth(model: Model, method: Method, data: Dataset) -> Dataset:
    """The pictures with their labels or, if they have none, the method's answers without noise."""
    if (data.labels != NO_LABEL).all():
        return data
    answers = Pipeline(model).run([method], data.images, ()).answers[0]
    return Dataset(data.images, answers.probabilities.argmax(1))


def _different_frames(pipeline: Pipeline, feed: Feed, framing: Framing) -> Dataset:
    found: dict[bytes, tuple[np.ndarray, int]] = {}
    deadline, repeats = time.monotonic() + _PATIENCE_SECONDS, 0
    while (
        max(len(found), repeats) < 2 * SAMPLE_FRAMES
        and time.monotonic() < deadline
        and not (isinstance(feed, CameraFeed) and feed.trouble())
    ):
        taken = feed.take(1)
        if isinstance(taken, Dataset):
            taken = Frame(taken.images[0], int(taken.labels[0]))
        if taken is not None:
            image = pipeline.prepare(taken.picture, framing).inputs[0]
            repeats += image.tobytes() in found
            found.setdefault(image.tobytes(), (image, taken.label))
    trouble = feed.trouble()
    feed.rest()
    if not found:
        raise UserError(trouble or "The source has given no picture yet.")
    images, labels = zip(*found.values())
    return Dataset(np.stack(images), np.array(labels))
