"""A small CNN that says whether a patch shows one whole digit on a plain ground."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Floats

SHAPES = {
    "conv1": (16, 3, 4, 4),
    "conv2": (32, 16, 3, 3),
    "conv3": (48, 32, 3, 3),
    "hidden": (64, 48 * 4 * 4),
    "output": (1, 64),
}


@dataclass(frozen=True, eq=False)
class Detector:
    tensors: dict[str, Tensor]

    def log_odds(self, patches: Tensor) -> Tensor:
        def of(layer: str) -> tuple[Tensor, Tensor]:
            return self.tensors[f"{layer}.weight"], self.tensors[f"{layer}.bias"]

        maps = patches.contiguous(memory_format=torch.channels_last)
        maps = functional.conv2d(maps, *of("conv1"), stride=2, padding=1).relu()
        for layer in ("conv2", "conv3"):
            maps = functional.max_pool2d(functional.conv2d(maps, *of(layer), padding=1), 2).relu()
        hidden = functional.linear(maps.flatten(1), *of("hidden")).relu()
        return functional.linear(hidden, *of("output"))[:, 0]

    @torch.inference_mode()
    def __call__(self, patches: Floats) -> Floats:
        # In steps of 16, since torch builds and keeps a convolution plan for every batch size.
        padded = np.pad(patches, [(0, -len(patches) % 16), (0, 0), (0, 0), (0, 0)])
        return self.log_odds(torch.from_numpy(padded)).numpy()[: len(patches)]
