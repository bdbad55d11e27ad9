"""Reads a foreign module's output as class scores, whatever form it has."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from engine.common.errors import UserError

# Steps that only rearrange or copy a tensor, by the start of their names in torch's graph.
_REARRANGING = ("View", "UnsafeView", "Reshape", "Squeeze", "Unsqueeze", "Select", "Clone", "Alias")
_TINY = 1e-30


class OutputForm(NamedTuple):
    """What a module's numbers stand for."""

    # It ends in a softmax or a sigmoid.
    probabilities: bool = False
    # Its logits are each meant for a sigmoid of their own, as in a multi-label model.
    separate: bool = False

    @classmethod
    def of(cls, output: object, count: int) -> OutputForm:
        """The form of an output for `count` pictures, which was computed with gradients."""
        scores = _scores(output, count)
        step: Any = scores.grad_fn
        while step and step.name().startswith(_REARRANGING):
            step = step.next_functions[0][0]
        sums = scores.detach().sum(1)
        sum_to_one = (scores >= 0).all() and torch.allclose(sums, torch.ones_like(sums), atol=1e-4)
        return cls(bool(sum_to_one or (step and step.name().startswith("Sigmoid"))))

    def logits(self, output: object, count: int) -> Tensor:
        """(picture, class). A lone number is the second of two classes, as in a binary model."""
        scores = _scores(output, count).float()
        if scores.shape[1] == 1:
            other = 1 - scores if self.probabilities else torch.zeros_like(scores)
            scores = torch.cat([other, scores], 1)
        return scores.clamp(min=_TINY).log() if self.probabilities else scores

    def normalised(self, logits: Tensor) -> Tensor:
        """The module's own probabilities. Those of separate sigmoids need not sum to one."""
        if self.separate and logits.shape[1] > 2:
            return logits.sigmoid()
        return logits.exp() if self.probabilities else logits.softmax(1)


def _scores(output: Any, count: int) -> Tensor:
    if isinstance(output, Mapping) and "logits" not in output:
        found = [key for key, value in output.items() if isinstance(value, Tensor)]
        named = [key for key in found if key in ("out", "output", "scores", "probabilities")]
        if len(named or found) != 1:
            raise UserError(
                f"The module returns {', '.join(map(repr, output))}, and it is not clear which "
                "holds the class scores. Name that one 'logits'."
            )
        output = output[(named or found)[0]]
    output = output["logits"] if isinstance(output, Mapping) else getattr(output, "logits", output)
    output = output[0] if isinstance(output, tuple | list) and output else output
    if not isinstance(output, Tensor) or not output.is_floating_point():
        form = output.dtype if isinstance(output, Tensor) else type(output).__name__
        raise UserError(f"The module returns {form}, and not a tensor of class scores.")
    sides = [side for side in output.shape if side > 1]
    if len(sides) > 1 + (count > 1) or (count > 1 and sides[:1] != [count]):
        raise UserError(
            f"For {count} picture(s), the module returns the shape {tuple(output.shape)}. "
            "A classifier gives one row of class scores for each."
        )
    return output.reshape(count, -1)
