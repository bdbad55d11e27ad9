"""Works out a sample's board: where each threshold's marks are, and how much it matters."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from torch import Tensor

from engine.common.arrays import Floats
from engine.switching.methods import Method
from engine.switching.settings import choose
from engine.thresholds.board import Board, Layer
from engine.thresholds.influence import mean_slopes
from engine.thresholds.layer_names import place_of, titles_of
from engine.thresholds.noisy_sample import NoisySample
from engine.training.recipe import cross_entropy


def board_of(sample: NoisySample) -> Board:
    """The thresholds of the sample's typical setting."""
    model, network, names = sample.model, sample.network, sample.network.neuron_layers
    # Gain and polarity scale the first layer's responses, and its own biases with them.
    scales = {name: sample.scale if name == names[0] else 1 for name in network.biases}
    clean = {name: scales[name] * own.astype(float) for name, own in network.biases.items()}
    tuned = _tuned_biases(sample)
    widths = [len(own) for own in clean.values()]
    edges, numbers = np.cumsum([0, *widths]).tolist(), list(model.layer_widths)
    sides = np.repeat([-1.0 if scale < 0 else 1.0 for scale in scales.values()], widths)

    def row(by_layer: Mapping[str, Floats]) -> Floats:
        return np.concatenate([by_layer[name] for name in clean])

    def merit(logits: Tensor) -> Tensor:
        return -cross_entropy(logits, sample.data.labels[: len(logits)])

    few = sample.noisy[: 128 if network.abilities.quick else 4]
    slopes = row(mean_slopes(network, few, sample.scale, clean, tuned or clean, merit))
    moves = row(tuned or clean) - row(clean)
    matters = np.abs(np.nan_to_num(slopes * moves if np.abs(moves).max() > 1e-3 else slopes))
    trained_clean = sample.set_name == "zero" or not model.abilities.trainable
    return Board(
        set_name=sample.set_name,
        slots=dict(zip(clean, map(slice, edges, edges[1:]))),
        layers=[
            Layer(name, numbers.index(name), title, place_of(name), len(clean[name]))
            for name, title in zip(names, titles_of(names))
        ],
        sides=sides,
        start=-sides * row(sample.biases),
        clean=-sides * row(clean),
        clean_name="clean" if trained_clean else "untuned",
        tuned=None if tuned is None else -sides * row(tuned),
        matters=matters / max(float(matters.sum()), 1e-12),
    )


def tuned_method(sample: NoisySample) -> Method:
    """The sample's method with its biases switched on, and nothing else changed."""
    if sample.method.biases != "off":
        return sample.method
    return replace(
        sample.method, biases="interpolated", reversal="on" if sample.scale < 0 else "off"
    )


def missing_table(sample: NoisySample, board: Board) -> str:
    """A sentence that names the table that the method or the tuned marks lack, if any."""
    model, told = sample.model, sample.readings.noise(0)
    for noise in (*sample.scene.noise, told):
        if sentence := model.lacks_table(sample.method, noise):
            return sentence
    if board.tuned is None:
        return (
            f"The set {board.set_name} has no table for {told.kind} noise, so there are no "
            "tuned marks."
        )
    return ""


def _tuned_biases(sample: NoisySample) -> dict[str, Floats] | None:
    settings = choose(sample.model, tuned_method(sample), sample.readings)
    if np.isnan(settings.rows[0, 0]):
        return None
    biases = {name: rows.mean(0, dtype=np.float64) for name, rows in settings.biases.items()}
    # A table may also set a gain, which a method without switched biases does not apply.
    biases[sample.network.neuron_layers[0]] *= sample.scale / settings.scale.mean()
    return biases
