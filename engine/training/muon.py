"""Muon, the optimiser of the front's filters."""

from collections.abc import Iterable
from typing import Any, override

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Moves a filter bank equally far along every direction of its gradient's momentum.

    Adam moves all of a filter's weights at once, which shifts its response so far that most of a
    plain network's units fall silent. Torch's own Muon takes no filters, and computes in bfloat16,
    which most processors lack.
    """

    def __init__(self, filters: Iterable[Tensor]) -> None:
        super().__init__(list(filters), {"lr": 0.0, "momentum": 0.9})

    @override
    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    recent = self.state[weight].setdefault("recent", torch.zeros_like(weight))
                    recent.mul_(group["momentum"]).add_(weight.grad)
                    ahead = weight.grad.add(recent, alpha=group["momentum"])
                    weight -= group["lr"] * _orthogonal(ahead.flatten(1)).view(weight.shape)


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with every singular value taken to about 1, by Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
