"""The images that threshold edits are scored on, and the others that tuning learns from."""

import time

import numpy as np

from engine.common.arrays import Images, Picture
from engine.common.errors import UserError
from engine.live.feeds import CameraFeed, Feed, Frame
from engine.live.session import Session
from engine.pipeline import Framing, Pipeline
from engine.scenes.scene import Scene
from engine.sources.mnist import Dataset

SAMPLE_SIZE = 1000
SAMPLE_FRAMES = 12
_PATIENCE_SECONDS = 3


def samples_for(session: Session, scene: Scene) -> tuple[Dataset, Dataset]:
    """A model with no images of its own gets a few frames, labelled with its clean answers."""
    model = session.model
    if model.samples is None:
        images = _clean_inputs(Pipeline(model), session.feed_for(scene), scene.framing)
        sample = Dataset(images, model.sets["zero"].probabilities(images).argmax(1))
        return sample, sample
    validation = model.samples("validation")
    cut = min(SAMPLE_SIZE, len(validation) // 2)
    return validation[:cut], validation[cut:]


def _clean_inputs(pipeline: Pipeline, feed: Feed, framing: Framing) -> Images:
    found: list[Picture] = []
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (
        len(found) < SAMPLE_FRAMES
        and time.monotonic() < deadline
        and not (isinstance(feed, CameraFeed) and feed.trouble())
    ):
        if isinstance(frame := feed.take(1), Frame):
            found.append(pipeline.prepare(frame.picture, framing).inputs[0])
    trouble = feed.trouble()
    feed.rest()
    if not found:
        raise UserError(trouble or "The source has given no picture yet.")
    return np.stack(found)
