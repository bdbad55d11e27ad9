"""A small CNN that reads the kind and level of a photo's noise."""

from collections.abc import Mapping
from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.networks.tensors import EmptyConv, EmptyLinear, filled, random_tensors, weight_shapes

_WIDTHS = 32, 32, 48, 48
_SUMS = 2 * sum(_WIDTHS) + 4 + 11
_HIDDEN = 128


class NoiseReader(nn.Module):
    """It averages each layer's maps over the picture, so it takes pictures of any size."""

    def __init__(self, kinds: int) -> None:
        """The layers have no values yet: use `of` or `random`."""
        super().__init__()
        self.convolutions = nn.ModuleList(
            EmptyConv(inputs, outputs, 3, 2, 1) for inputs, outputs in zip((12, *_WIDTHS), _WIDTHS)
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
        contrast, mean = torch.std_mean(pixels, (1, 2, 3), keepdim=True)
        # Stretched, so that fog hides nothing else. The sums tell what that took away.
        maps = ((pixels - mean) / (contrast + 0.01)).expand(-1, 3, -1, -1)
        clipped = (((pixels - end).abs() < 0.02).float().mean((1, 2, 3)) for end in (0, 1))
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
        height, width = (side - side % 2 for side in pixels.shape[2:])
        maps = functional.pixel_unshuffle(maps[..., :height, :width], 2)
        maps = maps.contiguous(memory_format=torch.channels_last)
        for convolution, norm in zip(self.convolutions, self.norms):
            maps = norm(convolution(maps)).relu()
            average = maps.mean((2, 3)).float()
            sums += [average, (average + 0.002).log() / 2 + 1]
        with torch.autocast(pixels.device.type, enabled=False):
            hidden = functional.gelu(self.hidden(self.sums_norm(torch.cat(sums, 1))))
            return torch.cat([self.scores(hidden), self.clean(hidden)], 1), self.shares(hidden)


def _texture(pixels: Tensor) -> Tensor:
    """Eleven statistics of blur, shake and compression, which the layers are slow to learn."""

    def size(values: Tensor) -> Tensor:
        return (values.abs().mean((1, 2)) + 1e-4).log()

    def steps(plane: Tensor) -> Tensor:
        corner = plane[:, :-1, :-1]
        return (plane[:, 1:, :-1] - corner).abs() + (plane[:, :-1, 1:] - corner).abs()

    grey, found = pixels.mean(1), []
    # Defocus takes the bends out of every direction, and a shake out of just one.
    for reach in (1, 2, 3):
        before, here, after = (slice(at, at - 2 * reach or None) for at in (0, reach, 2 * reach))
        middle = 2 * grey[:, here, here]
        ways = (here, before, here, after), (before, here, after, here)
        diagonals = (before, before, after, after), (before, after, after, before)
        bends = torch.stack(
            [size(grey[:, a, b] + grey[:, c, d] - middle) for a, b, c, d in (*ways, *diagonals)]
        )
        found += [bends.amin(0), bends.amax(0) - bends.amin(0)]
    # Compression leaves flat blocks, in colour most of all, with steps at every eighth pixel.
    light, colour = steps(grey), steps(pixels[:, 0] - pixels[:, -1])
    found += [(each < 0.002).float().mean((1, 2)) for each in (light, colour)]
    seams = functional.pad(light, (0, 1, 0, 1))[:, 7::8, 7::8]
    return torch.stack([*found, size(light), size(colour), size(seams) - size(light)], 1)
