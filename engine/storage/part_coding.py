"""Turns tables, plans and estimators into a model's parts, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Images
from engine.common.errors import UserError
from engine.measuring.calibration import Anchor, Calibrator
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.measuring.photo_estimator import PhotoEstimator
from engine.networks.architectures import ARCHITECTURES
from engine.networks.lenet import LeNet
from engine.networks.network import Network
from engine.networks.noise_reader import NoiseReader
from engine.networks.perceptron import Perceptron
from engine.noise.kinds import KINDS, UNKNOWN, Kinds, NoiseKind
from engine.noise.recorded import Recording, recorded_kind
from engine.sources.mnist import SIDE
from engine.storage.parts import Part, fingerprint
from engine.switching.model import ANY_KIND, Plan
from engine.switching.tables import BiasTable, Depth, SetTables, Steps, TableKey

_READER = "noise-reader"
BLANK_DIGIT = np.zeros((1, SIDE, SIDE), np.uint8)


def encode_tables(name: str, network: Network, tables: SetTables) -> Part:
    """The tables of the parameter set `name`, with the fingerprint of its weights.

    Where float16 holds them exactly, rows are stored as what they add to the set's own biases.
    """
    rows, offsets = {}, {}
    for key, table in tables.tables.items():
        for column, values in ({"gain": table.gain} | table.biases).items():
            place = _tensor_name(key, column)
            rows[place] = torch.tensor(values, dtype=torch.float32)
            offsets[place] = rows[place] - torch.tensor(network.biases.get(column, 0))
    compact = all(torch.allclose(each.half().float(), each, 0, 2e-6) for each in offsets.values())
    tensors = {place: each.half() for place, each in offsets.items()} if compact else rows
    record = {
        "set": name,
        "weights": fingerprint(network.tensors),
        "offsets": compact,
        "tables": [
            key._asdict() | {"levels": table.levels.tolist()}
            for key, table in tables.tables.items()
        ],
        "polarities": {
            kind: {layers: vars(steps) for layers, steps in by_layers.items()}
            for kind, by_layers in tables.polarities.items()
        },
    }
    return Part(tensors, record)


def require_weights(part: Part, weights: str) -> None:
    """Raises UserError unless the part was made for the weights with this fingerprint."""
    if part.record["weights"] != weights:
        raise UserError(
            f"The bias tables for '{part.record['set']}' were made for other weights. "
            "Tune new ones for these."
        )


def decode_tables(part: Part, network: Network, weights: str | None = None) -> SetTables:
    """A network's stored tables. `weights` is their fingerprint, if it is known already."""
    require_weights(part, weights or fingerprint(network.tensors))
    own = network.biases if part.record.get("offsets") else {}
    tables = {}
    for entry in part.record["tables"]:
        key = TableKey(entry["kind"], Depth(entry["layers"]), entry["polarity"])
        levels = np.array(entry["levels"], np.float64)
        if len(levels) < 2 or not (np.diff(levels) > 0).all():
            raise ValueError("a table needs two or more rising levels")
        layers = key.layers.of(network.biases)
        biases = {
            name: part.tensors[_tensor_name(key, name)].view(len(levels), len(network.biases[name]))
            for name in layers
        }
        gain = part.tensors[_tensor_name(key, "gain")].view(len(levels)).numpy()
        tables[key] = BiasTable(
            levels, {name: rows.numpy() + own.get(name, 0) for name, rows in biases.items()}, gain
        )
    polarities = {
        kind: {
            Depth(int(layers)): _decode_steps(steps, {1, -1}) for layers, steps in by_layers.items()
        }
        for kind, by_layers in part.record["polarities"].items()
    }
    return SetTables(tables, polarities)


def encode_plan(plan: Plan) -> Part:
    """A plan, as a part with no tensors."""
    return Part({}, {"plan": {kind: vars(steps) for kind, steps in plan.items()}})


def encode_estimator(estimator: Estimator | PhotoEstimator) -> Part:
    """An estimator of either sort."""
    record = {name: value for name, value in vars(estimator).items() if name != "network"}
    tensors = estimator.network.state_dict()
    if isinstance(estimator, Estimator):
        return Part(tensors, record)
    return Part(
        {name: each.half() for name, each in tensors.items()}, record | {"architecture": _READER}
    )


def encode_calibrator(calibrator: Calibrator) -> Part:
    """A calibrator, with its anchors in the record."""
    anchors = [anchor._asdict() for anchor in calibrator.anchors]
    return Part(calibrator.network.state_dict(), {"anchors": anchors})


def shaped(part: Part, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Tensor]:
    """A part's tensors, which must be the weights and biases of layers with these shapes."""
    wanted = {f"{layer}.weight": shape for layer, shape in shapes.items()}
    wanted |= {f"{layer}.bias": shape[:1] for layer, shape in shapes.items()}
    if {name: tensor.shape for name, tensor in part.tensors.items()} != wanted:
        raise ValueError("its tensors have the wrong names or shapes")
    return part.tensors


def _tensor_name(key: TableKey, column: str) -> str:
    return f"{key.kind}/{key.layers}/{key.polarity}/{column}"


def _decode_steps[Built](stored: dict[str, Any], allowed: set[Built]) -> Steps[Built]:
    if unknown := set(stored["values"]) - allowed:
        raise KeyError(unknown.pop())
    return Steps(tuple(map(float, stored["points"])), tuple(stored["values"]))


def decode_plan(part: Part, sets: Mapping[str, Network]) -> Plan:
    """A stored plan, which may name only these sets."""
    plan = {kind: _decode_steps(steps, set(sets)) for kind, steps in part.record["plan"].items()}
    if ANY_KIND not in plan:
        raise KeyError(ANY_KIND)
    return plan


def _decode_perceptron(part: Part, sample: Images, outputs: int) -> Perceptron:
    network = Perceptron.of(part.tensors)
    if network(describe(sample).values).shape != (1, outputs):
        raise ValueError("its network has the wrong number of outputs")
    return network


def decode_estimator(
    part: Part, sample: Images, known: Kinds = KINDS
) -> Estimator | PhotoEstimator:
    """A stored estimator of either sort, for inputs like `sample`."""
    if part.record.get("architecture") == _READER:
        return decode_photo_estimator(part, known)
    kinds = tuple(known[kind].name for kind in part.record["kinds"])

    def for_each_kind(values: list[float]) -> tuple[float, ...]:
        return tuple(float(value) for value, _ in zip(values, kinds, strict=True))

    return Estimator(
        _decode_perceptron(part, sample, 2 * len(kinds)),
        kinds,
        for_each_kind(part.record["tops"]),
        for_each_kind(part.record["slack"]),
        for_each_kind(part.record["floors"]) if part.record.get("floors") else (),
    )


def decode_photo_estimator(part: Part, known: Kinds = KINDS) -> PhotoEstimator:
    """A stored estimator that reads a photo's pixels."""
    network, (*named, last) = NoiseReader.of(part.tensors), part.record["kinds"]
    kinds, tops = (
        (*(known[kind].name for kind in named), last),
        tuple(map(float, part.record["tops"])),
    )
    if not named or last != UNKNOWN or not len(kinds) == len(tops) == network.scores.out_features:
        raise ValueError("its kinds do not fit its network")
    return PhotoEstimator(network, kinds, tops, float(part.record["clean_above"]))


def decode_calibrator(part: Part) -> Calibrator:
    """A stored calibrator."""
    anchors = tuple(
        Anchor(KINDS[entry["kind"]].name, *(float(entry[field]) for field in Anchor._fields[1:]))
        for entry in part.record["anchors"]
    )
    return Calibrator(_decode_perceptron(part, BLANK_DIGIT, 2 + len(anchors)), anchors)


def encode_set(network: Network, record: Mapping[str, object]) -> Part:
    """A parameter set as float16, with its architecture added to `record`."""
    tensors = {name: tensor.half() for name, tensor in network.tensors.items()}
    return Part(tensors, {"architecture": network.architecture, **record})


def decode_set(part: Part, device: str) -> Network:
    """A stored parameter set. Those of release 0.2 name no architecture, and are all LeNet."""
    name = part.record.get("architecture", LeNet.architecture)
    if name not in ARCHITECTURES:
        raise ValueError(f"its architecture '{name}' is unknown")
    return ARCHITECTURES[name](part.tensors, device)


def encode_kind(kind: NoiseKind) -> Part:
    """A model's own noise kind, with its recording."""
    tensors = {name: torch.tensor(values).half() for name, values in kind.data.items()}
    return Part(tensors, {"name": kind.name, "top": kind.top})


def decode_kind(part: Part) -> NoiseKind:
    """A stored noise kind."""
    recording = Recording._make(part.tensors[name].numpy() for name in Recording._fields)
    return recorded_kind(str(part.record["name"]), recording, float(part.record["top"]))
