"""Turns tables, plans and estimators into a model's parts, and back."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from engine.common.arrays import Images
from engine.common.errors import UserError
from engine.measuring.calibration import Anchor, Calibrator
from engine.measuring.estimator import Estimator
from engine.measuring.features import describe
from engine.networks.architectures import ARCHITECTURES
from engine.networks.lenet import LeNet
from engine.networks.network import Network
from engine.networks.perceptron import Perceptron
from engine.noise.kinds import KINDS, Kinds, NoiseKind
from engine.noise.recorded import recorded_kind
from engine.sources.mnist import SIDE
from engine.storage.parts import Part, fingerprint
from engine.switching.model import ANY_KIND, Plan
from engine.switching.tables import BiasTable, Depth, SetTables, Steps, TableKey

Built = TypeVar("Built")
BLANK_DIGIT = np.zeros((1, SIDE, SIDE), np.uint8)


def encode_tables(name: str, network: Network, tables: SetTables) -> Part:
    tensors = {}
    for key, table in tables.tables.items():
        for column, values in ({"gain": table.gain} | table.biases).items():
            tensors[_tensor_name(key, column)] = torch.tensor(values, dtype=torch.float32)
    record = {
        "set": name,
        "weights": fingerprint(network.tensors),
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


def decode_tables(part: Part, network: Network) -> SetTables:
    if part.record["weights"] != fingerprint(network.tensors):
        raise UserError(
            f"The bias tables for '{part.record['set']}' were made for other weights. "
            "Tune new ones for these."
        )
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
        tables[key] = BiasTable(levels, {name: rows.numpy() for name, rows in biases.items()}, gain)
    polarities = {
        kind: {
            Depth(int(layers)): _decode_steps(steps, {1, -1}) for layers, steps in by_layers.items()
        }
        for kind, by_layers in part.record["polarities"].items()
    }
    return SetTables(tables, polarities)


def encode_plan(plan: Plan) -> Part:
    return Part({}, {"plan": {kind: vars(steps) for kind, steps in plan.items()}})


def encode_estimator(estimator: Estimator) -> Part:
    record = {name: value for name, value in vars(estimator).items() if name != "network"}
    return Part(estimator.network.state_dict(), record)


def encode_calibrator(calibrator: Calibrator) -> Part:
    anchors = [anchor._asdict() for anchor in calibrator.anchors]
    return Part(calibrator.network.state_dict(), {"anchors": anchors})


def shaped(part: Part, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Tensor]:
    wanted = {f"{layer}.weight": shape for layer, shape in shapes.items()}
    wanted |= {f"{layer}.bias": shape[:1] for layer, shape in shapes.items()}
    if {name: tensor.shape for name, tensor in part.tensors.items()} != wanted:
        raise ValueError("its tensors have the wrong names or shapes")
    return part.tensors


def _tensor_name(key: TableKey, column: str) -> str:
    return f"{key.kind}/{key.layers}/{key.polarity}/{column}"


def _decode_steps(stored: dict[str, Any], allowed: set[Built]) -> Steps[Built]:
    if unknown := set(stored["values"]) - allowed:
        raise KeyError(unknown.pop())
    return Steps(tuple(map(float, stored["points"])), tuple(stored["values"]))


def decode_plan(part: Part, sets: Mapping[str, Network]) -> Plan:
    plan = {kind: _decode_steps(steps, set(sets)) for kind, steps in part.record["plan"].items()}
    if ANY_KIND not in plan:
        raise KeyError(ANY_KIND)
    return plan


def _decode_perceptron(part: Part, sample: Images, outputs: int) -> Perceptron:
    network = Perceptron.of(part.tensors)
    if network(describe(sample).values).shape != (1, outputs):
        raise ValueError("its network has the wrong number of outputs")
    return network


def decode_estimator(part: Part, sample: Images, known: Kinds = KINDS) -> Estimator:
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


def decode_calibrator(part: Part) -> Calibrator:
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
    return Part({"residuals": torch.tensor(kind.data).half()}, {"name": kind.name, "top": kind.top})


def decode_kind(part: Part) -> NoiseKind:
    """A stored noise kind."""
    residuals = part.tensors["residuals"].numpy()
    return recorded_kind(str(part.record["name"]), residuals, float(part.record["top"]))
