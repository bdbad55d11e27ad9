"""Writes a method as one ONNX file, once the file has given the same answers as the pipeline."""

import io
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, override

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from engine.common.arrays import Images
from engine.common.errors import UserError
from engine.common.files import require_writable_folder, write_atomically
from engine.common.paths import ASSETS
from engine.common.progress import SILENT, Progress
from engine.common.version import program_version
from engine.export.standalone import Standalone, as_pixels
from engine.measuring.photo_estimator import PhotoEstimator
from engine.noise.injector import Injector, Noise
from engine.pipeline import Pipeline
from engine.sources.folders import list_files
from engine.sources.pictures import read_picture
from engine.switching.methods import Method
from engine.switching.model import Model

OPSET = 18
# An ONNX file cannot pass 2 GB.
MAX_WEIGHTS = 450_000_000
_AGREEMENT = 0.999
# Where two classes are this close, rounding may pick either.
_TIE = 2e-3


class Exported(NamedTuple):
    """A written file, and how it compared with the pipeline."""

    path: Path
    size: int
    checked: int
    same: int
    largest_difference: float

    def __str__(self) -> str:
        return (
            f"The file has {self.size / 1e6:.1f} MB. In ONNX Runtime it gave this program's answer "
            f"on {self.same:,} of {self.checked:,} clean and noisy images."
        )


def export_onnx(model: Model, method: Method, path: Path, progress: Progress = SILENT) -> Exported:
    """Writes the file. If it fails its check, nothing is written."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file, such as {path / 'model.onnx'}.")
    if path.suffix.lower() != ".onnx":
        raise UserError(f"The file's name must end in .onnx; this is {path.name}.")
    if sum(each.numel() for each in model.sets[model.set_names[0]].parameters()) > MAX_WEIGHTS:
        raise UserError(f"An ONNX file holds at most {MAX_WEIGHTS:,} weights.")
    module = Standalone(model, method)
    require_writable_folder(path.parent)
    batches = _trial_images(model)
    progress.begin("Exporting", 1)
    content = _serialised(model, method, module, _as_input(batches[0][:3]))
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    progress.begin("Checking the file", len(batches))
    theirs, ours = [], []
    for images in batches:
        theirs.append(session.run(None, {"images": _as_input(images).numpy()})[0])
        ours.append(Pipeline(model, stills=True).answer([method], images).answers[0].probabilities)
        progress.advance()
    found, wanted = np.concatenate(theirs), np.concatenate(ours)
    same = wanted[np.arange(len(wanted)), found.argmax(1)] >= wanted.max(1) - _TIE
    differences = np.abs(found - wanted).max(1)
    if same.mean() < _AGREEMENT or not np.median(differences) < _TIE:
        raise UserError(
            f"The exported network answers {(~same).sum()} of {len(same)} images differently, so "
            f"{path.name} was not written. It may use a step that ONNX computes in another way."
        )
    write_atomically(path, content)
    return Exported(path, len(content), len(same), int(same.sum()), float(differences.max()))


def _trial_images(model: Model) -> list[Images]:
    """A batch of clean inputs, and one in each kind of noise, with a clean one among them."""
    if model.samples:
        clean = model.samples("validation").images[:400]
    else:
        photos = map(read_picture, list_files(ASSETS / "photos")[:5])
        clean = np.concatenate([model.preparation("auto")(each).inputs for each in photos])
    inject, batches = Injector(0, model.kinds), [clean]
    for kind, top in model.ranges.items():
        parts = zip(np.array_split(clean, 5), (0, 0.25, 0.5, 0.75, 1), strict=True)
        batches.append(
            np.concatenate([inject(part, [Noise(kind, top * share)]) for part, share in parts])
        )
    return [*batches, 255 - batches[-1]]


def _as_input(images: Images) -> Tensor:
    return torch.tensor(images.reshape(*images.shape[:3], -1))


def _serialised(model: Model, method: Method, module: Standalone, sample: Tensor) -> bytes:
    if isinstance(model.estimator, PhotoEstimator) and method.sets != "mixed":
        whole = _with_shortcut(module, sample)
    else:
        whole = _traced(module, module, {"images": sample}, ["probabilities", "level"])
    facts = {"labels": json.dumps(model.labels), "method": method.name}
    onnx.helper.set_model_props(whole, facts | {"biasswitch": program_version()})
    content: bytes = whole.SerializeToString()
    return content


def _traced(
    owner: nn.Module, call: Callable[..., object], inputs: dict[str, Tensor], outputs: list[str]
) -> Any:
    """The ONNX model of a function that uses `owner`'s weights."""
    file = io.BytesIO()
    # Torch's newer exporter cannot follow the hooks that switch a foreign module's biases.
    with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
        try:
            torch.onnx.export(
                _Call(owner, call).eval(),
                tuple(inputs.values()),
                file,  # type: ignore[arg-type]
                input_names=list(inputs),
                output_names=outputs,
                dynamic_axes={name: {0: "count"} for name in (*inputs, *outputs)},
                opset_version=OPSET,
                # Folding would store the classifier twice. ONNX Runtime folds when it loads.
                do_constant_folding=False,
                dynamo=False,
            )
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[0][:200]
            raise UserError(f"The network cannot be written as ONNX: {cause}") from error
    return onnx.load_from_string(file.getvalue())


def _with_shortcut(module: Standalone, sample: Tensor) -> Any:
    """The module's ONNX model, in which a batch of clean pictures runs only the classifier."""
    network: Any = getattr(module.networks[0], "classifier", module.networks[0])
    images, names = {"images": sample}, ["level", "kind", "setting level", "scale", "shift"]
    reading = dict(zip(names[1:], module.meter(sample)[1:], strict=True))
    whole = _traced(module, lambda each: tuple(module.meter(each)), images, names)
    untouched = _traced(
        module, lambda each: network.normalised(network(as_pixels(each))), images, ["answer"]
    )
    switched = _traced(module, module.switched, images | reading, ["answer"])
    graph, node = whole.graph, onnx.helper.make_node
    branches = {
        "else_branch": _as_branch(untouched.graph, "untouched/", graph),
        "then_branch": _as_branch(switched.graph, "switched/", graph),
    }
    graph.node.extend(
        [
            node("ReduceMax", ["level"], ["highest level"], keepdims=0),
            node("Cast", ["highest level"], ["is noisy"], to=onnx.TensorProto.BOOL),
            node("If", ["is noisy"], ["probabilities"], **branches),
        ]
    )
    del graph.output[1:]
    graph.output.insert(0, untouched.graph.output[0])
    graph.output[0].name = "probabilities"
    return whole


def _as_branch(branch: Any, prefix: str, outer: Any) -> Any:
    """A graph as a branch of `outer`, which gives it its inputs and holds each weight once."""
    branch = onnx.compose.add_prefix_graph(branch, prefix, rename_inputs=False)
    held = {(each.data_type, *each.dims, each.raw_data): each.name for each in outer.initializer}
    renamed = {}
    for weight in branch.initializer:
        key = weight.data_type, *weight.dims, weight.raw_data
        if key in held:
            renamed[weight.name] = held[key]
        else:
            outer.initializer.append(weight)
    for node in branch.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    del branch.initializer[:], branch.input[:]
    return branch


class _Call(nn.Module):
    """A function as a module, with the module whose weights it uses."""

    def __init__(self, owner: nn.Module, call: Callable[..., object]) -> None:
        super().__init__()
        self.owner, self._call = owner, call

    @override
    def forward(self, *inputs: Tensor) -> object:
        return self._call(*inputs)
