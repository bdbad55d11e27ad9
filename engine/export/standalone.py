"""Measuring, switching and classifying as one torch module, with no NumPy on the way.

It is the pipeline for images that are each measured alone, said again in tensors. Every export is
checked against the pipeline itself.
"""

import copy
from typing import NamedTuple, override

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.common.errors import UserError
from engine.measuring.calibration import MIN_CONTRAST, Calibrator
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe_tensor
from engine.measuring.photo_estimator import PhotoEstimator
from engine.networks.network import Network
from engine.switching.methods import Method
from engine.switching.model import Model
from engine.switching.schedule import schedule_of


class Reading(NamedTuple):
    """What was measured in each image."""

    level: Tensor
    # The noise that the setting is for. Under self-calibration it is the anchor's.
    setting_kind: Tensor
    setting_level: Tensor
    # What takes the image to its anchor.
    scale: Tensor
    shift: Tensor


class Standalone(nn.Module):
    """A copy of one method of a model. It takes uint8 images as (count, height, width, channels),
    at the network's size, and gives their class probabilities and their noise levels."""

    def __init__(self, model: Model, method: Method) -> None:
        super().__init__()
        model.check(method)
        names = model.sets_used(method.sets)
        if method.denoiser or any(
            model.sets[name].for_stream(True) is not model.sets[name] for name in names
        ):
            raise UserError(
                f"{method.name} cannot be exported: it is a rival that cleans up or adapts. "
                f"Choose a method that switches, such as {model.default_method}."
            )
        self.input_shape = np.atleast_3d(model.blank_input[0]).shape
        estimator = copy.deepcopy(model.estimator)
        assert estimator
        self.meter = (
            _PhotoMeter(estimator)
            if isinstance(estimator, PhotoEstimator)
            else _Meter(
                estimator,
                copy.deepcopy(model.calibrator) if method.calibrate else None,
                self.input_shape,
            )
        )
        self.lookup = _Lookup(model, method, self.meter.kinds)
        self.networks = nn.ModuleList(copy.deepcopy([model.sets[name] for name in names]))
        self._classes = len(model.labels)
        self.to("cpu").eval()

    @override
    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        if images.dtype != torch.uint8 or tuple(images.shape[1:]) != self.input_shape:
            raise UserError(
                f"The images must be uint8, as {('count', *self.input_shape)}; these are "
                f"{images.dtype}, {tuple(images.shape)}."
            )
        reading = self.meter(images)
        return self.switched(images, *reading[1:]), reading.level

    def switched(
        self, images: Tensor, kind: Tensor, level: Tensor, scale: Tensor, shift: Tensor
    ) -> Tensor:
        """Class probabilities under the settings that the rest of a `Reading` asks for."""
        chosen, biases, scale = self.lookup(kind, level, scale, shift)
        pixels = as_pixels(images)
        networks = [each for each in self.networks if isinstance(each, Network)]
        if len(networks) == 1:
            return networks[0].normalised(networks[0](pixels, biases, scale))
        probabilities = pixels.new_zeros(pixels.shape[0], self._classes)
        for index, network in enumerate(networks):
            rows = (chosen == index).nonzero()[:, 0]
            own = {name: each[rows] for name, each in biases.items()}
            found = network.normalised(network(pixels[rows], own, scale[rows]))
            probabilities = probabilities.index_put((rows,), found)
        return probabilities


def as_pixels(images: Tensor) -> Tensor:
    """uint8 images with their channels last, as a network's input."""
    return (images.float() * (1 / 255)).permute(0, 3, 1, 2)


def _buffer(values: object, kind: torch.dtype = torch.float32) -> Tensor:
    return nn.Buffer(torch.tensor(np.asarray(values), dtype=kind))


class _PhotoMeter(nn.Module):
    def __init__(self, estimator: PhotoEstimator) -> None:
        super().__init__()
        self.network, self.kinds = estimator.network, estimator.kinds
        self.tops, self._clean_above = _buffer(estimator.tops, torch.float64), estimator.clean_above

    @override
    def forward(self, images: Tensor) -> Reading:
        scores, shares = self.network(as_pixels(images))
        noisy = scores.softmax(1)[:, -1] <= self._clean_above
        kind = scores[:, :-1].argmax(1) * noisy.long()
        share = shares.clamp(0, 1).gather(1, kind[:, None])[:, 0] * noisy.float()
        level = share.double() * self.tops[kind]
        return Reading(level.float(), kind, level, torch.ones_like(share), torch.zeros_like(share))


class _Meter(nn.Module):
    def __init__(
        self, estimator: Estimator, calibrator: Calibrator | None, shape: tuple[int, ...]
    ) -> None:
        super().__init__()
        if shape[2] != 1:
            raise UserError(
                "This model's estimator is from release 0.2, and cannot be exported. Run "
                "`biasswitch tune` for the network again."
            )
        anchors = calibrator.anchors if calibrator else ()
        self.kinds = tuple(dict.fromkeys([*estimator.kinds, *(each.kind for each in anchors)]))
        self.network, self._size = estimator.network, shape[:2]
        self.calibrator = calibrator.network if calibrator else None
        self.tops = _buffer(estimator.tops)
        self.floors = _buffer(estimator.floors or np.zeros(len(estimator.tops)))
        self.built_in = _buffer(np.logical_not(estimator.recorded), torch.bool)
        self.anchor_kinds = _buffer([self.kinds.index(each.kind) for each in anchors], torch.long)
        self.anchor_levels = _buffer([each.level for each in anchors], torch.float64)
        self.anchor_looks = _buffer(
            [(each.polarity * each.contrast, each.mean) for each in anchors]
        )

    @override
    def forward(self, images: Tensor) -> Reading:
        features = describe_tensor(images.float(), *self._size)
        scores, shares = self.network(features.values).chunk(2, dim=1)
        kind = scores.argmax(1)
        level = shares.clamp(0, 1).gather(1, kind[:, None])[:, 0] * self.tops[kind]
        level = level * (level >= self.floors[kind]).float()
        one, zero = torch.ones_like(level), torch.zeros_like(level)
        if self.calibrator is None:
            return Reading(level, kind, level.double(), one, zero)
        odds = self.calibrator(features.values).clamp(-Calibrator.MAX_ODDS, Calibrator.MAX_ODDS)
        best = odds[:, 1:].argmin(1)
        moved, anchor = (odds[:, 0] > 0) & (best > 0) & self.built_in[kind], (best - 1).abs()
        contrast, mean = self.anchor_looks[anchor].unbind(1)
        scale = contrast / features.contrast.clamp(min=MIN_CONTRAST)
        return Reading(
            level,
            torch.where(moved, self.anchor_kinds[anchor], kind),
            torch.where(moved, self.anchor_levels[anchor], level.double()),
            torch.where(moved, scale, one),
            torch.where(moved, mean - scale * features.mean, zero),
        )


class _Lookup(nn.Module):
    """A method's `Schedule`."""

    def __init__(self, model: Model, method: Method, kinds: tuple[str, ...]) -> None:
        super().__init__()
        schedule, names = schedule_of(model, method), model.sets_used(method.sets)
        pieces, rows = schedule.pieces, [schedule.kind_rows.get(kind, 0) for kind in kinds]
        used = [model.set_names[index] for index in pieces.parameter_set]
        self._columns, self._first_layer = schedule.columns, model.first_layer
        self.stretch_at = _buffer(schedule.stretch_at[rows], torch.long)
        self.piece_at = _buffer(schedule.piece_at, torch.long)
        self.switch_points = _buffer(schedule.switch_points, torch.float64)
        self.piece_ends = _buffer(schedule.piece_ends, torch.float64)
        self.networks = _buffer([names.index(name) for name in used], torch.long)
        self.slopes, self.intercepts = _buffer(pieces.slopes), _buffer(pieces.intercepts)
        calibrates = method.calibrate and model.calibrator
        self.filter_sums = _buffer(model.filter_sums[pieces.parameter_set]) if calibrates else None

    @override
    def forward(
        self, kind: Tensor, level: Tensor, scale: Tensor, shift: Tensor
    ) -> tuple[Tensor, dict[str, Tensor], Tensor]:
        def at(table: Tensor, rows: Tensor, ends: Tensor) -> Tensor:
            return table[rows].gather(1, (ends < level[:, None]).long().sum(1, keepdim=True))[:, 0]

        piece = at(self.piece_at, at(self.stretch_at, kind, self.switch_points), self.piece_ends)
        values = functional.embedding(piece, self.slopes) * level.float()[:, None]
        values = values + functional.embedding(piece, self.intercepts)
        biases = {layer: values[:, columns] for layer, columns in self._columns.items()}
        if self.filter_sums is not None:
            moved = (values[:, -1] * shift)[:, None] * self.filter_sums[piece]
            biases[self._first_layer] = biases[self._first_layer] + moved
        return self.networks[piece], biases, values[:, -1] * scale
