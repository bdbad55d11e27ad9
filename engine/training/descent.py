"""The loop of all training: AdamW on a one-cycle schedule."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager

import torch
from torch import Tensor
from torch.optim.lr_scheduler import OneCycleLR

from engine.training.muon import Muon


def descend[Item](
    parameters: Iterable[Tensor],
    loss: Callable[[Item], Tensor],
    items: Iterator[Item],
    steps: int,
    peak_rate: float,
    weight_decay: float = 0.0,
) -> Iterator[int]:
    """Lowers `loss` on one item after another. Yields each step, so a caller can watch or stop."""
    return descend_at_rates([(parameters, peak_rate)], loss, items, steps, weight_decay)


def descend_at_rates[Item](
    groups: Iterable[tuple[Iterable[Tensor], float]],
    loss: Callable[[Item], Tensor],
    items: Iterator[Item],
    steps: int,
    weight_decay: float = 0.0,
    filters: tuple[Sequence[Tensor], float] = ((), 0.0),
) -> Iterator[int]:
    """`descend`, for groups of parameters that each have a peak rate of their own. `filters` is
    one more such group, which Muon moves."""
    tensors, rates = zip(*((list(group), rate) for group, rate in groups))
    learned = [each.requires_grad_() for group in (*tensors, filters[0]) for each in group]
    adam = torch.optim.AdamW(
        [{"params": group} for group in tensors], weight_decay=weight_decay, fused=True
    )
    schedules = [OneCycleLR(adam, list(rates), total_steps=steps)]
    if filters[0]:
        schedules.append(OneCycleLR(Muon(filters[0]), filters[1], total_steps=steps))
    for step in range(steps):
        for tensor in learned:
            tensor.grad = None
        torch.autograd.backward(loss(next(items)))
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.step()
        yield step
    for tensor in learned:
        tensor.requires_grad_(False)


def half_precision(device: torch.device) -> AbstractContextManager[object]:
    """Where the device has bfloat16, that halves the time, and gradients tolerate it."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(False))
    native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, native)


def finish(steps: Iterable[object]) -> None:
    """Runs a generator to its end."""
    for _ in steps:
        pass
