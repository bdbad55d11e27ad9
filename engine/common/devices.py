"""Where torch runs."""

import torch

from engine.common.errors import UserError


def best_device() -> str:
    """The name of this machine's accelerator, or "cpu"."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator.type if accelerator else "cpu"


def check_device(device: str) -> None:
    """Raises UserError if torch cannot use the device."""
    try:
        torch.ones(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(
            f"Torch cannot use the device '{device}' here. Try --device cpu."
        ) from error
