"""Tunes a frozen classifier: each of its methods, and the estimator that they go by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.networks.front import Front
from engine.networks.fronted import FRONT, FrontedNetwork
from engine.networks.wrapped import WrappedNetwork
from engine.noise.injector import Noise, seeded
from engine.noise.kinds import UNKNOWN
from engine.storage.tuned_folders import ShippedStart, shipped_start
from engine.switching.model import Model
from engine.training.frozen.estimators import train_photo_estimator
from engine.training.frozen.fitting import Fitting
from engine.training.frozen.lessons import Lessons
from engine.training.frozen.pictures import Pictures
from engine.training.frozen.rows import Rows

# The usual kinds. Those that ImageNet-C has end at its worst level; None is the kind's own end.
PHOTO_TOPS = {
    "gaussian": 0.38,
    "salt-pepper": 0.27,
    "poisson": 0.58,
    "fog": None,
    "glare": 0.7,
    "rain": 0.4,
    "snow": 0.3,
    "blur": None,
    "motion": None,
    "jpeg": None,
    "low-light": None,
}
METHODS = ("adaptive", "zero+bias", "mixed")
ESTIMATOR = "estimator"


@dataclass(frozen=True)
class Tuning:
    """How to tune. `steps` is for each noise kind, and for each method."""

    kinds: tuple[str, ...] = tuple(PHOTO_TOPS)
    steps: int = 80
    seed: int = 0
    # Start from random weights, and not from the shipped front and estimator.
    from_scratch: bool = False

    def check(self, model: Model) -> None:
        """Raises UserError if the model cannot be tuned in this way."""
        if not self.kinds or self.steps < 1 or self.seed < 0:
            raise UserError(
                "Tuning needs at least one noise kind and one step, and a seed from 0 up."
            )
        model.check_noise([Noise(kind, 0) for kind in self.kinds], on_frame=True)
        if not classifier_of(model).differentiable:
            raise UserError("The module's output has no gradient, so its biases cannot be tuned.")


def classifier_of(model: Model) -> WrappedNetwork:
    """A frozen model's untouched network."""
    classifier = model.sets["zero"]
    assert isinstance(classifier, WrappedNetwork)
    return classifier


def check_methods(names: Sequence[str]) -> None:
    """Raises UserError unless `tune` makes all of these methods."""
    if unknown := [name for name in names if name not in METHODS]:
        raise UserError(f"tune does not make '{unknown[0]}'. Choose from: {', '.join(METHODS)}.")


def with_part(
    model: Model, part: str, pictures: Pictures, tuning: Tuning, progress: Progress
) -> Model:
    """The model with one of METHODS, or ESTIMATOR, newly tuned."""
    classifier = classifier_of(model)
    tops = {kind: PHOTO_TOPS.get(kind) or model.kinds[kind].top for kind in tuning.kinds} | {
        UNKNOWN: 1.0
    }
    lessons = Lessons(
        pictures.tuning, classifier.size, tops, model.kinds, seeded(tuning.seed, "lessons")
    )
    start, steps = None if tuning.from_scratch else shipped_start(), tuning.steps * len(tops)
    if part == ESTIMATOR:
        steps = max(steps // 2, 3 * tuning.steps) if start else steps * 5 // 4
        estimator = train_photo_estimator(
            lessons, start and start.estimator, steps, tuning.seed, progress
        )
        return replace(model, estimator=estimator)

    front, switching, device = None, part != "mixed", classifier.device
    if part != "zero+bias":
        front = Front.of(start.front, device) if start else Front.random(tuning.seed, device)
    else:
        steps = max(1, steps * 3 // 4)  # biases alone have less to learn
    fitting = Fitting(classifier, front, lessons, switching, seeded(tuning.seed, "fitting"))
    if front and start and switching:
        _start_rows(fitting.rows, start)
    if front and not start:
        _follow(fitting.on_pixels(steps), f"Training the front of {part}", steps, progress)
    _follow(fitting.on_features(steps, 4e-4 if start else 1e-3), f"Tuning {part}", steps, progress)
    if not all(rows.isfinite().all() for rows in fitting.rows.learned.values()):
        raise UserError("The tuning gave numbers that are not finite. Check the mean and std.")

    if not front:
        return replace(
            model, tables=model.tables | {"zero": fitting.rows.tables(classifier.biases)}
        )
    tensors = fitting.network.tensors
    # Rounded as they are stored, so that a saved model gives the same answers.
    tensors |= {name: each.half() for name, each in tensors.items() if name.startswith(FRONT)}
    if not switching:
        offsets = fitting.rows.offsets(np.zeros(1, int), np.zeros(1))
        tensors |= {f"offsets.{name}": rows[0] for name, rows in offsets.items()}
    network = FrontedNetwork.of(tensors, classifier)
    tables = {part: fitting.rows.tables(network.biases)} if switching else {}
    return replace(model, sets={**model.sets, part: network}, tables=model.tables | tables)


def _start_rows(rows: Rows, start: ShippedStart) -> None:
    """Gives the front's rows the shipped ones' values, where the kind is the same."""
    for index, kind in enumerate(rows.tops):
        for layer, offsets in start.rows.get(kind, {}).items():
            rows.given[layer][index] = torch.from_numpy(offsets)


def _follow(steps: Iterator[int], task: str, total: int, progress: Progress) -> None:
    progress.begin(task, total)
    for _ in steps:
        progress.advance()
