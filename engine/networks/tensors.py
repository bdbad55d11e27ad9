"""Makes a module's tensors, and puts stored ones into it."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from engine.common.arrays import Images


def sent(tensor: Tensor, device: torch.device | str) -> Tensor:
    """A CPU tensor on `device`. CUDA copies it at once, so there is no need to wait for the GPU."""
    return tensor.to(device, non_blocking=torch.device(device).type == "cuda")


def as_input(images: Images, device: torch.device | str = "cpu") -> Tensor:
    """Pixels in [0, 1] as (count, channels, height, width). In memory the channels are last,
    where the CPU's convolutions are fastest."""
    pixels = sent(torch.from_numpy(np.array(images, order="C")), device).float().mul_(1 / 255)
    return (pixels if images.ndim == 4 else pixels.unsqueeze(3)).permute(0, 3, 1, 2)


def centred(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Pictures less their means, those means, and their deviations. Torch's `std_mean` takes
    several times as long."""
    mean = pixels.mean((1, 2, 3), keepdim=True)
    rest = pixels - mean
    return rest, mean, (rest.square().mean((1, 2, 3), keepdim=True) + 1e-12).sqrt()


class _Empty(nn.Module):
    """A layer with no values until it is `filled`. Torch's own start values would draw on the host
    program's random numbers, and even on the meta device they take half a second to load."""

    def __init__(self, *sizes: int) -> None:
        super().__init__(*sizes, device="meta")

    def reset_parameters(self) -> None:
        pass


class EmptyConv(_Empty, nn.Conv2d):
    """A convolution that is yet to be `filled`."""


class EmptyLinear(_Empty, nn.Linear):
    """A dense layer that is yet to be `filled`."""


def filled[Module: nn.Module](
    module: Module, tensors: Mapping[str, Tensor], device: torch.device | str = "cpu"
) -> Module:
    """`module`, frozen, with float32 copies of `tensors`. Any that do not fit raise ValueError."""

    def placed(tensor: Tensor) -> Tensor:
        layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
        return tensor.detach().to(device, torch.float32, copy=True, memory_format=layout)

    def shapes(named: Mapping[str, Tensor]) -> dict[str, torch.Size]:
        return {name: tensor.shape for name, tensor in named.items()}

    if shapes(tensors) != shapes(module.state_dict()):
        raise ValueError("its tensors have the wrong names or shapes")
    module.load_state_dict({name: placed(each) for name, each in tensors.items()}, assign=True)
    return module.requires_grad_(False).eval()


def random_tensors(shapes: Mapping[str, tuple[int, ...]], seed: int) -> dict[str, Tensor]:
    """For each layer, uniform weights within one over the root of the fan-in, and zero biases."""
    generator = torch.Generator().manual_seed(seed)
    tensors = {}
    for layer, shape in shapes.items():
        bound = math.prod(shape[1:]) ** -0.5
        tensors[f"{layer}.weight"] = torch.empty(shape).uniform_(-bound, bound, generator=generator)
        tensors[f"{layer}.bias"] = torch.zeros(shape[0])
    return tensors


def weight_shapes(module: nn.Module) -> dict[str, tuple[int, ...]]:
    """The shape of each convolution's and dense layer's weights, by the layer's name."""
    return {
        name: tuple(layer.weight.shape)
        for name, layer in module.named_modules()
        if isinstance(layer, nn.Conv2d | nn.Linear)
    }
