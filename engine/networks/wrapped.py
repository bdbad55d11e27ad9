"""Any torch image classifier, frozen, with its biases and normalisation shifts made switchable."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import Any, override

import torch
from torch import Tensor, nn

from engine.common.arrays import Floats, Images
from engine.common.errors import UserError
from engine.networks.in_place import plus_rows, set_overwriting
from engine.networks.network import Network
from engine.networks.outputs import OutputForm

_NORMALISERS = (nn.BatchNorm2d, nn.SyncBatchNorm, nn.InstanceNorm2d, nn.GroupNorm, nn.LayerNorm)
# Gets a layer's name and its output as (image, neuron, ...). It may return another output.
Watcher = Callable[[str, Tensor], Tensor | None]


class WrappedNetwork(Network):
    """A copy of a module, so that the caller's own never changes. It is tried once when made."""

    architecture = "wrapped"

    def __init__(
        self,
        module: nn.Module,
        mean: Sequence[float],
        std: Sequence[float],
        size: tuple[int, int],
        device: str = "cpu",
    ) -> None:
        """`mean` and `std` normalise pixels in [0, 1], and have one value for a grey network.
        `size` is the input's height and width."""
        super().__init__()
        self.module = _frozen_copy(module).to(device)
        self.mean, self.std, self.size = list(mean), list(std), size
        self._layers = _switchable_layers(self.module)
        self._mean, self._std = (
            nn.Buffer(torch.tensor(values, device=device).float().view(1, -1, 1, 1))
            for values in (mean, std)
        )
        # A call swaps the module's biases while it runs, and two threads may share one model.
        self._lock = threading.RLock()
        self._layout = torch.contiguous_format
        self._watchers: list[tuple[bool, Sequence[str], Watcher]] = []
        self._order: dict[str, None] = {}
        self.classes = self._try_out()

    @override
    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    @override
    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_lock": threading.RLock()})

    @override
    def forward(
        self, pixels: Tensor, biases: Mapping[str, Tensor] = {}, scale: Tensor | None = None
    ) -> Tensor:
        shared = {name: bias for name, bias in biases.items() if bias.ndim == 1}
        own = self.own_biases

        def add_row(name: str, output: Tensor) -> Tensor:
            return plus_rows(output, biases[name] - own[name])

        with self.watched(
            [name for name in self._order if name in biases.keys() - shared], add_row
        ):
            return self.form.logits(self._output(pixels, shared), pixels.shape[0])

    @override
    def normalised(self, logits: Tensor) -> Tensor:
        return self.form.normalised(logits)

    @cached_property
    def own_biases(self) -> dict[str, Tensor]:
        """`biases` as tensors, on the network's device."""
        with self._lock:
            return {name: layer.get_parameter("bias") for name, layer in self._layers.items()}

    @cached_property
    @override
    def biases(self) -> dict[str, Floats]:
        return {name: bias.numpy(force=True) for name, bias in self.own_biases.items()}

    @property
    @override
    def neuron_layers(self) -> list[str]:
        return list(self._order)

    @property
    @override
    def tensors(self) -> dict[str, Tensor]:
        return dict(self.module.state_dict())

    @override
    def responses(
        self, layer: str, images: Images, biases: Mapping[str, Floats], scale: Floats
    ) -> Floats:
        return self.responses_within(self, layer, images, biases)

    @torch.inference_mode()
    def responses_within(
        self, whole: Network, layer: str, images: Images, biases: Mapping[str, Floats]
    ) -> Floats:
        """`responses`, where this network is the last stage of `whole`."""
        parts: list[Tensor] = []
        for pixels, setting, _ in whole.chunks(images, biases, None):
            found = self.outputs([layer], partial(whole, pixels, setting))[0][layer]
            maps = found.reshape(*found.shape[:2], found.shape[2] if found.ndim > 2 else 1, -1)
            parts.append(
                maps - setting.get(layer, self.placed(whole.biases[layer]))[..., None, None]
            )
        return torch.cat(parts).numpy(force=True)

    def outputs(
        self, layers: Sequence[str], run: Callable[[], Tensor]
    ) -> tuple[dict[str, Tensor], Tensor]:
        """What these layers put out during `run`, as (image, neuron, ...), and `run`'s result."""
        found: dict[str, Tensor] = {}

        def keep(name: str, output: Tensor) -> None:
            found[name] = output.clone()  # the next step may work in place

        with self.watched(layers, keep, looks=True):
            return found, run()

    @contextmanager
    def watched(
        self, layers: Sequence[str], watcher: Watcher, looks: bool = False
    ) -> Iterator[None]:
        """Within this, `watcher` sees the output of each of `layers`. Watchers that only look
        come after those that change it; others act in the order in which they were entered."""

        def hook(name: str, layer: nn.Module, inputs: object, output: Tensor) -> Tensor:
            # Some libraries' layer norms take their channels first.
            last = isinstance(layer, nn.LayerNorm) and (
                getattr(layer, "data_format", "") != "channels_first"
                and output.shape[-1] == len(layer.bias)
            )
            maps = output.movedim(-1, 1) if last else output
            for _, names, each in sorted(self._watchers, key=lambda entry: entry[0]):
                if name in names and (changed := each(name, maps)) is not None:
                    maps = changed
            return maps.movedim(1, -1) if last else maps

        with self._lock, ExitStack() as hooks:
            hooked = {name for _, names, _ in self._watchers for name in names}
            for name in set(layers) - hooked:
                hooks.enter_context(self._layers[name].register_forward_hook(partial(hook, name)))
            self._watchers.append((looks, layers, watcher))
            hooks.callback(self._watchers.pop)
            yield

    @torch.inference_mode()
    def takes_size(self, height: int, width: int) -> bool:
        """Whether the module also runs on pictures of this size, as most convolutional ones do."""
        with suppress(Exception):  # a foreign module may refuse with an error of any type
            pixels = torch.zeros(2, len(self.mean), height, width, device=self.device)
            return bool(self(pixels).shape == (2, self.classes))
        return False

    def _output(self, pixels: Tensor, biases: Mapping[str, Tensor]) -> object:
        inputs = ((pixels - self._mean) / self._std).clone(memory_format=self._layout)
        swapped = {f"{layer}.bias": bias for layer, bias in biases.items()}
        with self._lock:
            if not swapped:  # a call that swaps cannot be traced
                return self.module(inputs)
            return torch.func.functional_call(self.module, swapped, (inputs,), tie_weights=False)

    @torch.inference_mode(False)
    @torch.enable_grad()
    def _try_out(self) -> int:
        """Runs the module on three pictures, to learn its outputs and its fastest safe ways."""
        shape = (3, len(self.mean), *self.size)
        pixels = torch.rand(shape, generator=torch.Generator().manual_seed(0)).to(self.device)

        def note(name: str, output: Tensor) -> None:
            if len(output) == len(pixels):  # not so in a layer that takes windows for pictures
                self._order[name] = None

        try:
            with self.watched(list(self._layers), note):
                output = self._output(pixels.requires_grad_(), {})
        except Exception as error:  # a foreign module may refuse with an error of any type
            raise UserError(
                f"The module does not run on {self.size[1]}x{self.size[0]} images with "
                f"{len(self.mean)} channel(s): {error}"
            ) from error
        self.form = OutputForm.of(output, len(pixels))
        logits = self.form.logits(output, len(pixels))
        if not logits.isfinite().all():
            raise UserError("The module's output is not finite. Check its weights, mean and std.")
        self.differentiable = logits.requires_grad and bool(self._order)
        # Channels-last is faster. Torch's group norm can crash on it, and `view` fails.
        grouped = (nn.GroupNorm, nn.InstanceNorm2d)
        if not any(isinstance(layer, grouped) for layer in self.module.modules()):
            self._use(torch.channels_last)
            if not self._still_gives(logits, pixels, rtol=0.02, atol=0.02):
                self._use(torch.contiguous_format)
        set_overwriting(self.module, True)
        if not self._still_gives(logits, pixels, rtol=0, atol=1e-4 * logits.abs().max().item()):
            set_overwriting(self.module, False)
        return logits.shape[1]

    @torch.inference_mode()
    def _still_gives(self, logits: Tensor, pixels: Tensor, rtol: float, atol: float) -> bool:
        """Whether it runs and gives these logits, within the tolerances."""
        with suppress(RuntimeError):
            return torch.allclose(self(pixels), logits, rtol, atol)
        return False

    def _use(self, layout: torch.memory_format) -> None:
        self._layout = layout
        for weight in self.module.parameters():
            if weight.ndim == 4:  # as the pixels are, or every call would reorder them
                weight.data = weight.data.clone(memory_format=layout)


def _frozen_copy(module: nn.Module) -> nn.Module:
    if not isinstance(module, nn.Module):
        raise UserError(f"The model must be a torch.nn.Module; this is {type(module).__name__}.")
    if isinstance(module, torch.jit.ScriptModule):
        raise UserError("A TorchScript module's biases cannot be switched. Pass the plain module.")
    try:
        return copy.deepcopy(module).float().eval().requires_grad_(False)
    except (RuntimeError, TypeError) as error:
        raise UserError(f"The module cannot be copied: {error}") from error


def _switchable_layers(module: nn.Module) -> dict[str, nn.Module]:
    layers: dict[str, nn.Module] = {
        name: layer
        for name, layer in module.named_modules()
        if isinstance(layer, (nn.Conv2d, *_NORMALISERS))
        and layer.bias is not None
        and layer.bias.ndim == 1
    }
    if not layers:
        raise UserError(
            "This model has no convolution biases or normalisation shifts to tune. "
            "Choose a classifier that has them, such as microsoft/resnet-18."
        )
    return layers
