"""A CNN as a descriptor, with and without bias switching."""

import numpy as np

from engine.common.arrays import Floats, Picture
from engine.pipeline import Framing, Pipeline
from engine.storage.parts import fingerprint
from engine.switching.methods import method_named
from engine.switching.model import Model


class NetworkDescriptors:
    """The descriptor is the network's logits, centred and of length one. Levels are measured."""

    names = ("cnn", "cnn+bias")

    def __init__(self, model: Model) -> None:
        self._methods = [method_named("zero"), method_named("zero+bias")]
        model.check(self._methods[1])
        assert model.estimator
        self._pipeline = Pipeline(model, stills=True)
        rows = [
            rows for table in model.tables["zero"].tables.values() for rows in table.biases.values()
        ]
        weights = model.sets["zero"].tensors, model.estimator.network.state_dict()
        self.key = (
            *map(fingerprint, weights),
            float(sum(np.abs(each).sum(dtype=float) for each in rows)),
        )

    def describe(self, pictures: list[Picture]) -> dict[str, Floats]:
        """For each of the two descriptors, one row for each picture."""
        inputs = np.concatenate(
            [self._pipeline.prepare(picture, Framing("raw")).inputs for picture in pictures]
        )
        described = {}
        for name, answers in zip(self.names, self._pipeline.answer(self._methods, inputs).answers):
            logits = np.log(answers.probabilities.clip(1e-30))
            logits -= logits.mean(1, keepdims=True)
            described[name] = logits / np.linalg.norm(logits, axis=1, keepdims=True).clip(1e-9)
        return described
