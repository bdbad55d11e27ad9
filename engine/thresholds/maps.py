"""Each neuron's filter and feature maps, as tiles."""

import numpy as np

from engine.charts.panels import Pictures
from engine.common.arrays import Images
from engine.thresholds.edits import Edits
from engine.thresholds.noisy_sample import NoisySample

TILE = 60  # a multiple of the sides of LeNet's filters and maps
MAX_NEURONS = 64


def feature_maps(sample: NoisySample, layer: str, edits: Edits, index: int) -> Pictures:
    """Four tiles for each neuron: its filter, and its output clean, noisy, and switched."""
    one, own = slice(index, index + 1), sample.network.biases[layer][:, None, None]
    switched = (
        sample.responses(layer, sample.upstream(edits, layer))[index]
        + sample.edited_biases(edits)[layer][index, :, None, None]
    )
    outputs = [
        sample.clean_responses(layer)[index] + own,
        sample.unswitched_responses(layer, sample.noisy[one])[0] + own,
        switched,
    ]
    fired = np.tanh(np.stack(outputs, 1)[:MAX_NEURONS])
    # One scale for a neuron's three maps, with mid-grey where it is just at its threshold.
    peaks = np.abs(fired[:, :1]).max((1, 2, 3), keepdims=True).clip(0.2)
    maps = (127.5 + 127.5 * (fired / peaks).clip(-1, 1)).astype(np.uint8)
    filters = _filter_tiles(sample, layer, len(maps))
    tiles = np.concatenate([_scaled(filters[:, None]), _scaled(maps)], 1)
    captions = [
        caption
        for neuron in range(len(maps))
        for caption in (f"filter {neuron}", "clean", "noisy", "switched")
    ]
    return Pictures(f"Feature maps of {layer}", captions, tiles.reshape(-1, *tiles.shape[2:]), 8)


def _filter_tiles(sample: NoisySample, layer: str, count: int) -> Images:
    """Averaged over the input channels. A normalisation layer shows the convolution before it."""
    weights = np.zeros((count, 1, 1))
    for name, tensor in sample.network.tensors.items():
        if tensor.ndim == 4 and len(tensor) >= count:
            weights = tensor[:count].mean(1).numpy(force=True)
        if name == f"{layer}.weight":
            break
    peaks = np.abs(weights).max((1, 2), keepdims=True).clip(1e-9)
    return np.asarray(127.5 + 127.5 * weights / peaks, np.uint8)


def _scaled(tiles: Images) -> Images:
    rows, columns = (np.arange(TILE) * size // TILE for size in tiles.shape[-2:])
    return tiles[..., rows[:, None], columns]
