"""`descent`'s optimiser for use inside the window, where it calls torch's AdamW as a function.

Torch's optimiser classes import its compiler, which would cost the window 120 MB and make the first
*Tune here* wait two seconds.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor
from torch.optim.adamw import adamw


def descend_lightly[Item](
    parameters: Iterable[Tensor],
    loss: Callable[[Item], Tensor],
    items: Iterator[Item],
    steps: int,
    peak_rate: float,
    weight_decay: float = 0.0,
) -> Iterator[int]:
    """The same steps as `descend`."""
    tensors = [tensor.requires_grad_() for tensor in parameters]
    means, squares = ([torch.zeros_like(tensor) for tensor in tensors] for _ in range(2))
    counts = [torch.zeros((), device=tensor.device) for tensor in tensors]
    for step in range(steps):
        for tensor in tensors:
            tensor.grad = None
        torch.autograd.backward(loss(next(items)))
        rate, momentum = _one_cycle(step, steps, peak_rate)
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in tensors]
        with torch.no_grad():
            adamw(
                tensors, gradients, means, squares, [], counts, fused=True, amsgrad=False,
                beta1=momentum, beta2=0.999, lr=rate, weight_decay=weight_decay, eps=1e-8,
                maximize=False,
            )  # fmt: skip
        yield step
    for tensor in tensors:
        tensor.requires_grad_(False)


def _one_cycle(step: int, steps: int, peak_rate: float) -> tuple[float, float]:
    """The rate and the momentum, as torch's OneCycleLR has them by default."""
    peak = 0.3 * steps - 1
    if step <= peak:
        low, part = peak_rate / 25, 1 - step / peak
    else:
        low, part = peak_rate / 250_000, (step - peak) / (steps - 1 - peak)
    height = (1 + math.cos(math.pi * part)) / 2
    return low + (peak_rate - low) * height, 0.95 - 0.1 * height
