"""What the tuning of a frozen classifier starts from."""

from typing import NamedTuple

from torch import Tensor

from engine.common.arrays import Floats
from engine.measuring.photo_estimator import PhotoEstimator
from engine.networks.fronted import FrontedNetwork
from engine.networks.self_calibration import SelfCalibration
from engine.storage.tuned_folders import shipped_estimator, shipped_front
from engine.switching.model import Model


class Start(NamedTuple):
    """A trained front with its rows, and an estimator."""

    front: dict[str, Tensor]
    # By kind and then layer, what each row adds to the biases.
    rows: dict[str, dict[str, Floats]]
    estimator: PhotoEstimator
    # Only where the start was tuned for this very classifier.
    calibration: SelfCalibration | None = None


def start_for(model: Model) -> Start:
    """The model's own `adaptive` if it has one, or else what the shipped model can lend."""
    estimator = model.estimator
    estimator = estimator if isinstance(estimator, PhotoEstimator) else shipped_estimator()
    network = model.sets.get("adaptive")
    if not isinstance(network, FrontedNetwork):
        return Start(*shipped_front(), estimator)
    rows: dict[str, dict[str, Floats]] = {
        key.kind: {layer: each - network.biases[layer] for layer, each in table.biases.items()}
        for key, table in model.tables["adaptive"].tables.items()
    }
    return Start(network.front.state_dict(), rows, estimator, network.calibration)
