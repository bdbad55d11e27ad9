"""Tunes a frozen classifier: each of its methods, and the estimator that they go by."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.networks.front import Front
from engine.networks.fronted import FRONT, FrontedNetwork
from engine.networks.wrapped import WrappedNetwork
from engine.noise.injector import Noise, seeded
from engine.noise.kinds import UNKNOWN
from engine.switching.model import Model
from engine.training.frozen.estimators import train_photo_estimator
from engine.training.frozen.fitting import Fitting
from engine.training.frozen.lessons import Lessons
from engine.training.frozen.pace import pace_on
from engine.training.frozen.pictures import Pictures
from engine.training.frozen.start import start_for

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
# Adding a recorded kind takes the steps of this many kinds.
_FOCUS_KINDS = 8


@dataclass(frozen=True)
class Tuning:
    """How to tune. `steps` is for each noise kind, and for each method."""

    kinds: tuple[str, ...] = tuple(PHOTO_TOPS)
    steps: int = 35
    seed: int = 0
    # Start from random weights, and not from the shipped front and estimator.
    from_scratch: bool = False
    # Further processes that draw the noise, which an accelerator would otherwise wait for.
    workers: int = 0

    @property
    def recipe(self) -> dict[str, object]:
        """All that decides the result."""
        return {name: value for name, value in vars(self).items() if name != "workers"}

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
    model: Model,
    part: str,
    pictures: Pictures,
    tuning: Tuning,
    progress: Progress,
    focus: str | None = None,
) -> Model:
    """The model with one of METHODS, or ESTIMATOR, newly tuned. With a `focus`, the run is a short
    one that adds this recorded kind."""
    classifier = classifier_of(model)
    tops = {kind: PHOTO_TOPS.get(kind) or model.kinds[kind].top for kind in tuning.kinds}
    tops[UNKNOWN] = 1.0
    lessons = Lessons(
        pictures.tuning, classifier.size, tops, model.kinds, tuning.seed, focus, tuning.workers
    )
    start = None if tuning.from_scratch else start_for(model)
    steps = tuning.steps * (_FOCUS_KINDS if focus else len(tops))
    if part == ESTIMATOR:
        steps = max(steps // 3, 3 * tuning.steps) if start else 6 * steps
        estimator = train_photo_estimator(
            lessons, start and start.estimator, steps, tuning.seed, classifier.device, progress
        )
        return replace(model, estimator=estimator)

    front, switching, device = None, part != "mixed", classifier.device
    if part != "zero+bias":
        front = Front.of(start.front, device) if start else Front.random(tuning.seed, device)
    else:
        steps = max(1, steps * 3 // 4)  # biases alone have less to learn
    fitting = Fitting(classifier, front, lessons, switching, seeded(tuning.seed, "fitting"))
    if front and start and switching:
        fitting.go_on_from(start)
    if front and not start:
        first = math.ceil(steps * pace_on(device).patch_steps)
        _follow(fitting.on_pixels(first), f"Training the front of {part}", first, progress)
    haste = 0.6 if focus else 0.05 if start else 0.2
    _follow(fitting.on_features(steps, haste), f"Tuning {part}", steps, progress)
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


def _follow(steps: Iterator[int], task: str, total: int, progress: Progress) -> None:
    progress.begin(task, total)
    for _ in steps:
        progress.advance()
