"""Where torch runs."""

import warnings

import torch

from engine.common.errors import UserError


def best_device() -> str:
    """The name of this machine's accelerator if it can be used, and otherwise "cpu"."""
    with warnings.catch_warnings(action="ignore"):  # about a card that is too old, which is tried
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        return accelerator.type if accelerator and not _fault_of(accelerator.type) else "cpu"


def check_device(device: str) -> None:
    """Raises UserError if the device cannot be used."""
    if fault := _fault_of(device):
        raise UserError(f"{fault} Try --device cpu.")


def _fault_of(device: str) -> str:
    # See PyTorch's issues 175189 and 177116. The window also runs networks on several threads.
    if device.startswith("mps"):
        return "Apple's GPU is not used, since torch can give wrong gradients on it in silence."
    try:
        # A card can be listed, and yet be too old for torch's kernels or for cuDNN's.
        pixel = torch.ones(1, 1, 1, 1, device=device)
        torch.conv2d(pixel, pixel).cpu()
    except RuntimeError, AssertionError, ImportError:
        return f"Torch cannot use the device '{device}' here."
    return ""
