"""LeNet's forward pass, arranged so that it and its gradient take half the time on a CPU.

The batch is the last axis, so that every step is a matrix product or a contiguous pass. The first
convolution gives all four places of a pooling window from one 6x6 patch. The second is Winograd's
F(8, 5) in each direction, with an eleventh of the multiplications. `LeNet.forward` is the
definition.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Images
from engine.networks.lenet import LeNet, squash
from engine.networks.network import Network
from engine.networks.tensors import as_input

_POINTS = np.array([0, 1, -1, 2, -2, 1 / 2, -1 / 2, 3 / 4, -3 / 4, 4 / 3, -4 / 3])


def _powers(count: int) -> Tensor:
    """The matrix that evaluates a polynomial of `count` terms at each point, and at infinity."""
    return torch.from_numpy(np.vstack([np.vander(_POINTS, count, True), np.eye(count)[-1]]))


_MAPS_IN = _powers(12).inverse().T.float().contiguous()
_FILTERS_IN = torch.kron(_powers(5), _powers(5)).float()
_MAPS_OUT = _powers(8).T.float().contiguous()


def training_logits(
    network: Network, images: Images, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
) -> Tensor:
    """What the network's `forward` gives for these images, for a loss to be taken of."""
    if not isinstance(network, LeNet) or network.device.type != "cpu":
        return network(as_input(images, network.device), biases, scale)

    def bias(layer: str) -> Tensor:
        return torch.atleast_2d(biases.get(layer, getattr(network, layer).bias)).T.contiguous()

    count, filters = len(images), network.conv2.weight
    scale = torch.ones(1) if scale is None else scale
    # The gain comes after the pooling, so that learning it needs no gradient of the pixels.
    pixels = torch.from_numpy(np.ascontiguousarray(images.transpose(1, 2, 0), np.float32))
    responses = _first_responses(network.conv1.weight, pixels * (scale.detach().sign() / 255))
    # tanh(x) is 2 * sigmoid(2x) - 1. The second layer takes over the outer factor and the shift.
    maps = torch.addcmul(2 * bias("conv1"), responses, 2 * scale.abs()).sigmoid_()
    products = torch.bmm(
        (_FILTERS_IN @ (2 * filters).reshape(-1, 25).T).view(144, *filters.shape[:2]),
        _both_ways(_MAPS_IN, maps).view(144, -1, count),
    )
    responses = _pooled(_both_ways(_MAPS_OUT, products)[None]).view(16, -1, count)
    maps = squash(responses + (bias("conv2") - filters.sum((1, 2, 3))[:, None]))
    return network.classify(maps.transpose(0, 1).reshape(-1, count).T)


def _first_responses(filters: Tensor, pixels: Tensor) -> Tensor:
    """The first layer's pooled responses, as (place, neuron, image)."""
    shifted = [functional.pad(filters, (x, 1 - x, y, 1 - y)) for y in (0, 1) for x in (0, 1)]
    patches = pixels.unfold(0, 6, 2).unfold(1, 6, 2).movedim(2, -1).reshape(144, 36, -1)
    windows = torch.bmm(torch.cat(shifted).reshape(1, -1, 36).expand(144, -1, -1), patches)
    return _pooled(windows.view(144, 2, 2, -1)).view(144, len(filters), -1)


def _both_ways(transform: Tensor, maps: Tensor) -> Tensor:
    """Transforms the rows and the columns of 12x12 maps, which are the leading axes."""
    size = len(transform)
    rows = (transform @ maps.view(12, -1)).view(size, 12, -1)
    return torch.bmm(transform.expand(size, -1, -1), rows)


def _pooled(maps: Tensor) -> Tensor:
    """The 2x2 max-pool of (count, height, width, anything)."""
    return functional.max_pool2d(maps.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)
