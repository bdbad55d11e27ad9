"""Answers a batch again, quickly, after edits to its biases."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.common.arrays import Floats
from engine.common.recent import Recent
from engine.pipeline import Answers
from engine.switching.methods import Edit, offsets_of
from engine.switching.model import Model


class Rescorer:
    """Gives what the pipeline would give for the same images and method, with edits added."""

    def __init__(self, model: Model, unedited: Answers) -> None:
        settings, self._unedited = unedited.settings, unedited.probabilities
        self._sets = {}
        for index in np.unique(settings.parameter_set):
            name, rows = model.set_names[index], np.flatnonzero(settings.parameter_set == index)
            biases = {layer: values[rows] for layer, values in settings.biases.items()}
            rescore = model.sets[name].rescorer(unedited.given[rows], biases, settings.scale[rows])
            self._sets[name] = rows, rescore, Recent[Floats](2)

    def __call__(self, edits: Sequence[Edit]) -> Floats:
        """Class probabilities for each image."""
        probabilities = self._unedited.copy()
        for name, (rows, rescore, recent) in self._sets.items():
            if own := tuple(edit for edit in edits if edit.parameter_set == name):
                probabilities[rows] = recent.get(own, partial(rescore, offsets_of(own, name)))
        return probabilities
