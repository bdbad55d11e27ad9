"""The same networks in plain PyTorch and in ONNX Runtime, each at its best batch size."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cli.benchmarks.rows import race
from engine.common.arrays import Floats, Images
from engine.networks.lenet import SWITCHED_LAYERS
from engine.switching.model import Model
from engine.switching.settings import Settings

Forward = Callable[[Floats], Floats]
_LAYERS = {"conv1": "0", "conv2": "3", "hidden": "7", "output": "9"}
_BATCHES = (32, 64, 128, 256, 1000)


def with_setting(model: Model, settings: Settings) -> dict[str, Tensor]:
    """An ordinary network that has the first of `settings` built in."""
    tensors = dict(model.sets[model.set_names[settings.parameter_set[0]]].tensors)
    tensors["conv1.weight"] = tensors["conv1.weight"] * float(settings.scale[0])
    return tensors | {
        f"{layer}.bias": torch.tensor(settings.biases[layer][0]) for layer in SWITCHED_LAYERS
    }


def sequential(tensors: Mapping[str, Tensor]) -> nn.Sequential:
    """LeNet with these weights, written as anyone would in PyTorch."""
    network = nn.Sequential(
        *(nn.Conv2d(1, 20, 5), nn.MaxPool2d(2), nn.Tanh()),
        *(nn.Conv2d(20, 50, 5), nn.MaxPool2d(2), nn.Tanh()),
        *(nn.Flatten(), nn.Linear(800, 500), nn.Tanh(), nn.Linear(500, 10), nn.Softmax(1)),
    )
    names = (
        (layer, place, part) for layer, place in _LAYERS.items() for part in ("weight", "bias")
    )
    network.load_state_dict(
        {f"{place}.{part}": tensors[f"{layer}.{part}"] for layer, place, part in names}
    )
    return network.eval()


def channels_last(module: nn.Module) -> Callable[[Floats], Any]:
    """A module's forward pass, in the memory format that is fastest on a CPU."""
    layout = torch.channels_last
    network = torch.inference_mode()(module.to(memory_format=layout))
    return lambda pixels: network(torch.from_numpy(pixels).contiguous(memory_format=layout))


def plain_pytorch(tensors: Mapping[str, Tensor]) -> Forward:
    """LeNet's forward pass in plain PyTorch."""
    network = channels_last(sequential(tensors))
    return lambda pixels: network(pixels).numpy()


def onnx_runtime(tensors: Mapping[str, Tensor]) -> Forward:
    """LeNet's forward pass in ONNX Runtime, with as many threads as torch has."""
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    pool = {"kernel_shape": [2, 2], "strides": [2, 2]}
    steps: list[tuple[str, str, dict[str, Any]]] = [
        step
        for layer in SWITCHED_LAYERS
        for step in (("Conv", layer, {}), ("MaxPool", "", pool), ("Tanh", "", {}))
    ]
    steps += [
        ("Flatten", "", {}),
        ("Gemm", "hidden", {"transB": 1}),
        ("Tanh", "", {}),
        ("Gemm", "output", {"transB": 1}),
        ("Softmax", "", {}),
    ]
    nodes = [
        helper.make_node(
            kind,
            [f"x{at}", *([f"{layer}.weight", f"{layer}.bias"] if layer else [])],
            [f"x{at + 1}"],
            **attributes,
        )
        for at, (kind, layer, attributes) in enumerate(steps)
    ]
    graph = helper.make_graph(
        nodes,
        "lenet",
        [helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["n", 1, 28, 28])],
        [helper.make_tensor_value_info(f"x{len(steps)}", TensorProto.FLOAT, ["n", 10])],
        [
            numpy_helper.from_array(tensor.contiguous().numpy(), name)
            for name, tensor in tensors.items()
        ],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Threads that spin on after a run would slow whichever side is timed next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    session = onnxruntime.InferenceSession(
        proto.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    return lambda pixels: session.run(None, {"x0": pixels})[0]


def pixels_of(images: Images) -> Floats:
    """Images as the baselines take them."""
    return images[:, None] * np.float32(1 / 255)


def in_batches(forward: Forward, pixels: Floats, size: int) -> Floats:
    """The answers for all pixels, `size` images at a time."""
    return np.concatenate(
        [forward(pixels[start : start + size]) for start in range(0, len(pixels), size)]
    )


def best_batch(forward: Forward, pixels: Floats, sizes: Sequence[int] = _BATCHES) -> int:
    """The batch size at which a baseline is fastest."""
    some = pixels[: max(sizes)]
    seconds = race(*(partial(in_batches, forward, some, size) for size in sizes), rounds=3)
    return sizes[int(np.argmin(seconds))]
