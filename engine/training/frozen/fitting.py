"""Learns the biases, and any front, that make noisy pictures look clean to a classifier."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from engine.networks.front import CALIBRATE, MIX, RESTORE, Front
from engine.networks.fronted import FRONT, FrontedNetwork
from engine.networks.self_calibration import SelfCalibration
from engine.networks.tensors import as_input
from engine.networks.wrapped import WrappedNetwork
from engine.training.descent import descend_at_rates, half_precision
from engine.training.frozen.lessons import Lesson, Lessons, cropped
from engine.training.frozen.pace import pace_on
from engine.training.frozen.rows import Rows
from engine.training.frozen.start import Start

# Softened answers also say which wrong classes are near, which few pictures need badly.
_TEMPERATURE = 2
_COMPARED_LAYERS = 5
# The answers' weight beside the maps', without and with a front. Biases alone cannot mend the maps.
_ANSWER_WEIGHTS = 1.0, 0.1
# Training reads the table at a slightly wrong level, as a measured one would be.
_LEVEL_JITTER = 0.05
_FILTER_RATE, _WEIGHT_RATE, _CALIBRATION_RATE = 0.025, 0.003, 0.03
# A row sees few pictures. At the front's rate, chance alone would move the classifier's thousands
# of thresholds far enough to undo the gain.
_FRONT_ROW_RATE, _ROW_RATE = 0.008, 0.0015


class Fitting:
    """One parameter set being learned. The classifier's weights never change."""

    def __init__(
        self,
        classifier: WrappedNetwork,
        front: Front | None,
        lessons: Lessons,
        switching: bool,
        rng: Generator,
    ) -> None:
        """Without `switching`, one setting is learned for all noise and for clean pictures."""
        self._classifier, self._lessons, self._rng = classifier, lessons, rng
        self._clean_share = 0 if switching else 0.1
        self._pace, layers = pace_on(classifier.device), classifier.neuron_layers
        with torch.no_grad():
            views = np.stack([lessons.view(rng) for _ in range(self._pace.batch)])
            sample = as_input(views, classifier.device)
            outputs = classifier.outputs(layers, partial(classifier, sample))[0]
        spreads = {name: each.transpose(0, 1).flatten(1).std(1) for name, each in outputs.items()}
        units = {name: each + 0.2 * each.mean() + 1e-4 for name, each in spreads.items()}
        self._spreads = {name: each.square().mean() + 1e-8 for name, each in spreads.items()}
        places = np.linspace(0.4, 1, _COMPARED_LAYERS) * (len(layers) - 1)
        self._compared = [layers[place] for place in sorted(set(places.round().astype(int)))]

        self.network: WrappedNetwork | FrontedNetwork = classifier
        # The front's parameters: those that Muon moves, and the rest.
        self._filters = front.inner_filters if front else []
        self._weights: list[Tensor] = []
        self._shares: list[Tensor] = []
        if front:
            calibration = (
                SelfCalibration.measured(outputs, classifier)
                if switching
                else SelfCalibration({}, classifier)
            )
            self.network = FrontedNetwork(front, classifier, calibration)
            self._weights = [each for each in front.parameters() if each not in set(self._filters)]
            self._shares = list(calibration.tensors.values())
            units |= {
                FRONT + name: torch.full_like(bias, 0.3) for name, bias in front.biases.items()
            }
            units[FRONT + MIX][[RESTORE, CALIBRATE]] = 0
        self.rows = Rows(lessons.tops, units, switching)
        if front:
            self.rows.given[FRONT + MIX][:, int(switching) :, RESTORE] = 1
            self.rows.given[FRONT + MIX][-1, 1:, CALIBRATE] = float(switching)

    def go_on_from(self, start: Start) -> None:
        """Takes over a start's rows. A kind that it lacks begins like its camera grain."""
        rows, focus = self.rows, self._lessons.focus
        for index, kind in enumerate(rows.tops):
            for layer, offsets in (start.rows.get(kind) or start.rows.get("low-light", {})).items():
                rows.given[layer][index] = torch.from_numpy(offsets)
        if start.calibration:
            assert isinstance(self.network, FrontedNetwork)
            self.network.calibration, self._shares = start.calibration, []
            # Rows that are tuned already would only be shaken by the few pictures that they get.
            rows.learning = np.array(
                [kind == focus or kind not in start.rows for kind in rows.tops]
            )

    def on_pixels(self, steps: int) -> Iterator[int]:
        """Teaches a new front alone to give back the clean pixels, which is cheap."""
        network = self.network
        assert isinstance(network, FrontedNetwork)

        def loss(lesson: Lesson) -> Tensor:
            biases = {name.removeprefix(FRONT): rows for name, rows in self._biases(lesson).items()}
            with half_precision(network.device):
                restored = network.front(as_input(lesson.noisy, network.device), biases)
            return functional.l1_loss(restored, as_input(lesson.clean, network.device))

        def patches() -> Iterator[Lesson]:
            for lesson in self._lessons.batches(2 * self._pace.batch, self._clean_share):
                yield from (cropped(lesson, self._pace.patch, self._rng) for _ in range(4))

        rows = [each for name, each in self.rows.learned.items() if name.startswith(FRONT)]
        groups = [(self._weights, _WEIGHT_RATE), (rows, _FRONT_ROW_RATE)]
        filters = self._filters, _FILTER_RATE
        return descend_at_rates(groups, loss, patches(), steps, filters=filters)

    def on_features(self, steps: int, haste: float) -> Iterator[int]:
        """Teaches everything together to give the classifier's clean maps and answers. The front
        learns at the share `haste` of the rates at which a new one does."""
        crops = [side for side in self._pace.crops if side < min(self._classifier.size)]
        crops = crops if all(self._classifier.takes_size(side, side) for side in crops) else []

        def lessons() -> Iterator[Lesson]:
            batches = self._lessons.batches(self._pace.batch, self._clean_share)
            for step, lesson in enumerate(batches):
                late = step > 0.75 * steps
                yield cropped(lesson, crops[-late], self._rng) if crops else lesson

        groups = [
            (self._weights, haste * _WEIGHT_RATE),
            (self._shares, _CALIBRATION_RATE),
            (list(self.rows.learned.values()), _ROW_RATE),
        ]
        groups, filters = (
            [each for each in groups if each[0]],
            (self._filters, haste * _FILTER_RATE),
        )
        return descend_at_rates(groups, self._loss, lessons(), steps, filters=filters)

    def _biases(self, lesson: Lesson) -> dict[str, Tensor]:
        share = (lesson.share * self._rng.normal(1, _LEVEL_JITTER, len(lesson.share))).clip(0, 1)
        own = self.network.own_biases
        return {
            name: own[name] + rows for name, rows in self.rows.offsets(lesson.kind, share).items()
        }

    def _loss(self, lesson: Lesson) -> Tensor:
        classifier, biases = self._classifier, self._biases(lesson)
        clean, noisy = (as_input(each, classifier.device) for each in (lesson.clean, lesson.noisy))
        with half_precision(classifier.device):
            with torch.no_grad():
                wanted, answers = classifier.outputs(self._compared, partial(classifier, clean))
            found, logits = classifier.outputs(self._compared, partial(self.network, noisy, biases))
        errors = [
            (found[name] - wanted[name]).float().square().mean() / self._spreads[name]
            for name in self._compared
        ]
        ours, theirs = ((each / _TEMPERATURE).log_softmax(1) for each in (logits, answers))
        divergence = functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
        return torch.stack(errors).mean() + _ANSWER_WEIGHTS[bool(self._weights)] * divergence
