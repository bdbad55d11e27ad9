"""The paper's denoising autoencoder."""

from collections.abc import Mapping
from typing import override

import torch
from torch import Tensor, nn

from engine.common.arrays import Images
from engine.networks.tensors import EmptyLinear, as_input, filled

SHAPES = {"encoder": (500, 784), "decoder": (784, 500)}


class Autoencoder(nn.Module):
    """784-500-784, with sigmoid units. It gives the logit of each clean pixel."""

    def __init__(self, tensors: Mapping[str, Tensor], device: str = "cpu") -> None:
        super().__init__()
        self.encoder = EmptyLinear(*SHAPES["encoder"][::-1])
        self.decoder = EmptyLinear(*SHAPES["decoder"][::-1])
        filled(self, tensors, device)

    @override
    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.decoder(self.encoder(pixels.flatten(1)).sigmoid())
        return logits

    @torch.inference_mode()
    def restore(self, images: Images) -> Images:
        """The images, denoised."""
        logits = self(as_input(images, self.encoder.weight.device))
        restored: Tensor = logits.sigmoid_().mul_(255).round_().to(torch.uint8)
        return restored.numpy(force=True).reshape(images.shape)
