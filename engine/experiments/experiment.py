"""What an experiment is: methods, in one noise at several levels, on some data, over seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.common.errors import UserError
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.pipeline import Framing
from engine.preparation.frames import Mode
from engine.scenes.scene import Scene
from engine.scoring.evaluation import check_methods_and_noise
from engine.scoring.scorer import Trial
from engine.switching.methods import Method
from engine.switching.model import Model

MAX_METHODS, MAX_LEVELS, MAX_SEEDS = 50, 10_000, 100
MAX_SEED = 2**31 - 1
# What the window proposes.
_USUAL_SEEDS, _USUAL_PHOTOS = 3, 100


@dataclass(frozen=True)
class Experiment:
    """All that decides an experiment's numbers."""

    methods: tuple[Method, ...]
    kind: str
    levels: tuple[float, ...]
    # A second noise after the first, at one level.
    then: Noise | None = None
    # None is the model's own test set, and all of its images.
    data: Path | None = None
    limit: int | None = None
    seeds: tuple[int, ...] = (0,)
    sensor: Sensor | None = None
    preparation: Mode = "auto"
    on_frame: bool = False
    # What `load_model` takes. None is the shipped digit model.
    model: str | None = None

    @property
    def framing(self) -> Framing:
        """How files become inputs."""
        return Framing(self.preparation, on_frame=self.on_frame)

    @property
    def trials(self) -> list[Trial]:
        """The stream that each level stands for."""
        second = (self.then,) if self.then else ()
        return [Trial((Noise(self.kind, level), *second), self.sensor) for level in self.levels]

    @property
    def names(self) -> list[str]:
        """Each method's code name."""
        return distinct_names(self.methods)

    @property
    def title(self) -> str:
        """The noise, in words."""
        second = f", then {self.then.kind} {self.then.level:g}" if self.then else ""
        return f"{self.kind.capitalize()} noise{second}"

    def check_sizes(self) -> None:
        """Raises UserError if it has too little or too much of anything."""
        for things, what, most in (
            (self.methods, "method", MAX_METHODS),
            (self.levels, "level", MAX_LEVELS),
            (self.seeds, "seed", MAX_SEEDS),
        ):
            if not things:
                raise UserError(f"An experiment needs at least one {what}.")
            if len(things) > most:
                raise UserError(f"An experiment has a limit of {most:,} {what}s.")
        if not all(0 <= seed <= MAX_SEED for seed in self.seeds):
            raise UserError(f"A seed goes from 0 to {MAX_SEED}.")
        if self.limit is not None and self.limit < 1:
            raise UserError("An experiment needs at least one image.")

    def check(self, model: Model) -> None:
        """Raises UserError if the model cannot run it."""
        self.check_sizes()
        stacks = [trial.noise for trial in self.trials]
        check_methods_and_noise(model, self.methods, stacks, self.framing)


def distinct_names(methods: Sequence[Method]) -> list[str]:
    """The methods' code names. Where several share one, the later ones get a number."""
    names = [method.name for method in methods]
    places = (names[: at + 1].count(name) for at, name in enumerate(names))
    return [name if place == 1 else f"{name} {place}" for name, place in zip(names, places)]


def from_scene(model: Model, scene: Scene) -> Experiment:
    """The scene's methods, noise and data, across the noise's whole range."""
    first, *second = scene.noise
    framing, quick = scene.framing, model.abilities.quick
    seeds = range(scene.seed, scene.seed + (_USUAL_SEEDS if quick else 1))
    return Experiment(
        tuple(dict.fromkeys(method for _, method in scene.compared(model))),
        first.kind,
        tuple(model.levels(first.kind, 11 if quick else 6)),
        next(iter(second), None),
        Path(scene.source).absolute() if scene.is_path else None,
        None if quick else _USUAL_PHOTOS,
        tuple(seed % (MAX_SEED + 1) for seed in seeds),
        scene.sensor,
        framing.mode,
        framing.on_frame,
        model.location,
    )


def evenly(low: float, high: float, count: int) -> tuple[float, ...]:
    """`count` levels from `low` to `high`, each once."""
    levels = (low + (high - low) * step / max(count - 1, 1) for step in range(count))
    return tuple(dict.fromkeys(round(level, 4) for level in levels))


def typed_levels(text: str) -> tuple[float, ...]:
    """The levels in a text such as `0, 0.5, 1`, each once."""
    try:
        levels = [float(item) for item in text.replace(",", " ").split()]
    except ValueError:
        levels = [math.nan]
    if not all(map(math.isfinite, levels)):
        raise UserError(f"'{text}' is not a list of levels. Write numbers such as 0,0.5,1.")
    return tuple(dict.fromkeys(levels))


def typed_seeds(text: str) -> tuple[int, ...]:
    """The seeds in a text such as `0, 1, 2`, each once."""
    try:
        return tuple(dict.fromkeys(int(item) for item in text.replace(",", " ").split()))
    except ValueError:
        raise UserError(
            f"'{text}' is not a list of seeds. Write whole numbers such as 0,1,2."
        ) from None
