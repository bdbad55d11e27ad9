"""The paper's denoising autoencoder: 784-500-784, with sigmoid units."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from engine.common.arrays import Images
from engine.networks.lenet import as_input

SHAPES = {"encoder": (500, 784), "decoder": (784, 500)}


@dataclass(frozen=True, eq=False)
class Autoencoder:
    tensors: dict[str, Tensor]

    def logits(self, images: Images) -> Tensor:
        tensors = self.tensors
        pixels = as_input(images, tensors["encoder.weight"].device).flatten(1)
        code = functional.linear(pixels, tensors["encoder.weight"], tensors["encoder.bias"])
        return functional.linear(code.sigmoid(), tensors["decoder.weight"], tensors["decoder.bias"])

    @torch.inference_mode()
    def __call__(self, images: Images) -> Images:
        restored = self.logits(images).sigmoid_().mul_(255).round_().to(torch.uint8)
        return restored.numpy(force=True).reshape(images.shape)
