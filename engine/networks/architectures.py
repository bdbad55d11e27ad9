"""The architectures that a stored parameter set can name."""

from collections.abc import Callable, Mapping

from torch import Tensor

from engine.networks.lenet import LeNet
from engine.networks.network import Network

# Each builds a network from its tensors, on a device.
ARCHITECTURES: dict[str, Callable[[Mapping[str, Tensor], str], Network]] = {
    LeNet.architecture: LeNet.of
}
