"""Moves the level up and down its range."""

import numpy as np

from engine.scenes.scene import Scene
from engine.switching.model import Model

STOPS = 21


class Sweep:
    """An endless round of evenly spaced levels, which starts upward from the scene's own."""

    def __init__(self, model: Model, scene: Scene, stops: int = STOPS) -> None:
        rising = model.levels(scene.noise[0].kind, stops)
        self._cycle = rising + rising[-2:0:-1]
        self._start = int(np.abs(np.array(rising) - scene.level).argmin())
        self.steps = 0

    def advance(self) -> float:
        """The next level."""
        self.steps += 1
        return self._cycle[(self._start + self.steps) % len(self._cycle)]
