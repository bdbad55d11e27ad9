"""Moves the level up and down its range."""

import numpy as np

from engine.scenes.scene import Scene
from engine.switching.model import Model

STOPS = 21


class Sweep:
    def __init__(self, model: Model, scene: Scene) -> None:
        rising = model.levels(scene.noise[0].kind, STOPS)
        self._cycle = rising + rising[-2:0:-1]
        self._start = int(np.abs(np.array(rising) - scene.level).argmin())
        self.steps = 0

    def advance(self) -> float:
        self.steps += 1
        return self._cycle[(self._start + self.steps) % len(self._cycle)]
