"""A small CNN that reads the kind and level of a photo's noise."""

from collections.abc import Mapping
from itertools import pairwise
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.networks.tensors import (
    EmptyConv,
    EmptyLinear,
    centred,
    filled,
    random_tensors,
    weight_shapes,
)

_WIDTHS = 32, 32, 48, 48
_SUMS = 2 * sum(_WIDTHS) + 4 + 11
_HIDDEN = 128


class NoiseReader(nn.Module):
    """It averages each layer's maps over the picture, so it takes pictures of any size."""

    def __init__(self, kinds: int) -> None:
        """The layers have no values yet: use `of` or `random`."""
        super().__init__()
        self.convolutions = nn.ModuleList(
            [
                EmptyConv(3, _WIDTHS[0], 6, 4, 2),
                *(EmptyConv(*sides, 3, 2, 1) for sides in pairwise(_WIDTHS)),
            ]
        )
        self.norms = nn.ModuleList(
            nn.BatchNorm2d(width, eps=1e-3, momentum=0.02) for width in _WIDTHS
        )
        self.sums_norm = nn.BatchNorm1d(_SUMS, eps=1e-3, momentum=0.02)
        self.hidden = EmptyLinear(_SUMS, _HIDDEN)
        self.clean = EmptyLinear(_HIDDEN, 1)
        self.scores = EmptyLinear(_HIDDEN, kinds)
        self.shares = EmptyLinear(_HIDDEN, kinds)

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor]) -> NoiseReader:
        """The network with these weights."""
        return filled(cls(len(tensors["scores.bias"])), tensors)

    @classmethod
    def random(cls, kinds: int, seed: int) -> NoiseReader:
        """An untrained network."""
        network = cls(kinds)
        return cls.of(network.state_dict() | random_tensors(weight_shapes(network), seed))

    @override
    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """A score for each kind and last for "clean"; and each kind's level, as a share of its
        range."""
        rest, mean, contrast = centred(pixels)
        # Stretched, so that fog hides nothing else. The sums tell what that took away.
        maps = (rest / (contrast + 0.01)).expand(-1, 3, -1, -1)
        some = pixels[:, :, ::2]
        clipped = (each.float().mean((1, 2, 3)) for each in (some < 0.02, some > 0.98))
        sums = [
            torch.stack(
                [
                    4 * mean.flatten() - 2,
                    (contrast.flatten() + 0.01).log() + 1.6,
                    *(4 * each for each in clipped),
                ],
                1,
            )
        ]
        with torch.autocast(pixels.device.type, enabled=False):
            sums.append(_texture(pixels))
        maps = maps.contiguous(memory_format=torch.channels_last)
        for convolution, norm in zip(self.convolutions, self.norms):
            maps = norm(convolution(maps)).relu()
            average = maps.mean((2, 3)).float()
            sums += [average, (average + 0.002).log() / 2 + 1]
        with torch.autocast(pixels.device.type, enabled=False):
            hidden = functional.gelu(self.hidden(self.sums_norm(torch.cat(sums, 1))))
            return torch.cat([self.scores(hidden), self.clean(hidden)], 1), self.shares(hidden)


def _texture(pixels: Tensor) -> Tensor:
    """Eleven statistics of blur, shake and compression, which the layers are slow to learn. They
    are taken on every second row."""

    def size(amounts: Tensor) -> Tensor:
        return (amounts.mean((1, 2)) + 1e-4).log()

    def steps(plane: Tensor) -> Tensor:
        corner = plane[:, 1:-1:2, :-1]
        return (plane[:, 2::2, :-1] - corner).abs() + (plane[:, 1:-1:2, 1:] - corner).abs()

    planes, found = pixels.unbind(1), []
    grey = sum(planes[1:], planes[0]) / len(planes)  # `mean` is slow where the channels are last
    # Defocus takes the bends out of every direction, and a shake out of just one.
    for reach in (1, 2, 3):
        spans = [slice(at, at - 2 * reach or None) for at in (0, reach, 2 * reach)]
        rows = (grey[:, span.start : span.stop : 2] for span in spans)
        # The 3x3 neighbours at this reach, in reading order. Opposite ones add up to 8.
        near = [row[..., span] for row in rows for span in spans]
        middle = 2 * near[4]
        bends = torch.stack([size((near[at] + near[8 - at] - middle).abs()) for at in range(4)])
        found += [bends.amin(0), bends.amax(0) - bends.amin(0)]
    # Compression leaves flat blocks, in colour most of all, with steps at every eighth pixel.
    light, colour = steps(grey), steps(planes[0] - planes[-1])
    found += [(each < 0.002).float().mean((1, 2)) for each in (light, colour)]
    seams = functional.pad(light, (0, 1, 0, 1))[:, 3::4, 7::8]
    return torch.stack([*found, size(light), size(colour), size(seams) - size(light)], 1)
