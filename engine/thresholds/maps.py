"""Neurons' filters and maps, as pictures."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.charts.panels import Pictures
from engine.common.arrays import Floats, Images, Picture
from engine.thresholds.board import Neuron
from engine.thresholds.colours import ABSENT, PRESENT
from engine.thresholds.edits import Edits
from engine.thresholds.noisy_sample import NoisySample

TILE = 60  # a multiple of the sides of LeNet's filters and maps
PAGE = 20
HEADINGS = ("filter", "clean", "before", "now")
# By twice whether a stroke is there, plus whether the neuron reports one.
_SHADES = np.array(
    [list(bytes.fromhex(colour[1:])) for colour in ("#202020", ABSENT, PRESENT, "#FFFFFF")],
    np.uint8,
)


class ErrorMap(NamedTuple):
    """Where in one picture a neuron reports a stroke: white if rightly, blue for a false alarm,
    and orange for a miss."""

    image: Picture
    false_alarms: int
    misses: int


def error_maps(
    sample: NoisySample, neuron: Neuron, row: int, *settings: tuple[Mapping[str, Floats], float]
) -> list[ErrorMap]:
    """The neuron's map of the clean picture, and then of the noisy one under each setting, which
    is biases and a scale."""
    layer = neuron.layer.name
    runs = [(sample.clean[row], sample.network.biases, 1.0)]
    runs += ((sample.noisy[row], *setting) for setting in settings)  # type: ignore[misc]
    on_blank = sample.fires_on_blank(layer)[neuron.number]
    reports = [(sample.margins(layer, *run)[neuron.number] > 0) != on_blank for run in runs]
    cases = [2 * reports[0] + each for each in reports]
    return [
        ErrorMap(_SHADES[each], int((each == 1).sum()), int((each == 2).sum())) for each in cases
    ]


def page_of(neuron: Neuron) -> range:
    """The numbers of the neurons whose maps are shown together with this one's."""
    first = neuron.number - neuron.number % PAGE
    return range(first, min(first + PAGE, neuron.layer.width))


def feature_maps(sample: NoisySample, neuron: Neuron, edits: Edits, row: int) -> Pictures:
    """Four tiles for each neuron of a page: its filter, and its output on the clean picture and
    on the noisy one, before the edits and with them."""
    layer, page = neuron.layer.name, page_of(neuron)
    outputs = [
        sample.margins(layer, sample.clean[row], sample.network.biases, 1),
        sample.margins(layer, sample.noisy[row], sample.biases, sample.scale),
        sample.margins(layer, sample.noisy[row], sample.edited_biases(edits), sample.scale),
    ]
    fired = np.tanh(np.stack([output[page] for output in outputs], 1))
    # One scale for a neuron's three maps, with mid-grey where it is just at its threshold.
    peaks = np.abs(fired[:, :1]).max((1, 2, 3), keepdims=True).clip(0.2)
    maps = (127.5 + 127.5 * (fired / peaks).clip(-1, 1)).astype(np.uint8)
    tiles = np.concatenate([_scaled(_filters(sample, neuron)[page, None]), _scaled(maps)], 1)
    captions = [f"{heading} {number}" for number in page for heading in HEADINGS]
    title = f"Feature maps of {neuron.layer.title.lower()}"
    return Pictures(title, captions, tiles.reshape(-1, *tiles.shape[2:]), 8)


def _filters(sample: NoisySample, neuron: Neuron) -> Images:
    """Averaged over the input channels. A normalisation layer shows the convolution before it."""
    found = None
    for name, tensor in sample.network.tensors.items():
        if tensor.ndim == 4 and len(tensor) == neuron.layer.width:
            found = tensor
        if f".{name}".endswith(f".{neuron.layer.name}.weight"):
            break
    weights = np.zeros((neuron.layer.width, 1, 1))
    if found is not None:
        weights = found.mean(1).numpy(force=True)
    peaks = np.abs(weights).max((1, 2), keepdims=True).clip(1e-9)
    return np.asarray(127.5 + 127.5 * weights / peaks, np.uint8)


def _scaled(tiles: Images) -> Images:
    rows, columns = (np.arange(TILE) * size // TILE for size in tiles.shape[-2:])
    return tiles[..., rows[:, None], columns]
