"""LeNet's forward pass, rearranged for a CPU. `LeNet.forward` is the definition.

- The batch is the last axis, so every step is a matrix product or a contiguous pass.
- The second convolution is Winograd's, with a tenth of the products.
- tanh(x) is 1 - 2 / (1 + exp(2x)), with the factors folded into the layers on either side.
- The products are NumPy's, whose BLAS picks its kernels by instruction set and not by maker.
"""

from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.common.arrays import Floats, Images
from engine.common.scratch import Scratch, borrowed_scratch
from engine.common.threads import side_by_side

# Images at a time. A power of two would make the rows of a product collide in the cache, and from
# 167 on the first layer's products are too large for OpenBLAS's kernels for small matrices.
CHUNK = 144


def _winograd(outputs: int, taps: int) -> tuple[Floats, Floats, Floats]:
    """Three matrices with which a correlation is `after @ ((of_taps @ taps) * (before @ signal))`.

    Each row evaluates a polynomial at one point. Twelve real points would do, but they amplify
    rounding errors 45 times as much as these: ten real ones, and i at three phases.
    """

    def evaluations(size: int) -> Floats:
        powers = np.arange(size)
        rows: list[Floats] = [np.eye(size)[0], np.eye(size)[-1]]
        rows += [(sign * x) ** powers for x in (1 / 2, 5 / 6, 6 / 5, 2.0) for sign in (1, -1)]
        rows += [np.cos(np.pi * (powers / 2 + phase / 3)) for phase in range(3)]
        return np.array([row / np.linalg.norm(row) for row in rows])

    after, of_taps = evaluations(outputs), evaluations(taps)
    pairs = np.einsum("po,pt->otp", after, of_taps).reshape(outputs * taps, -1)
    meets = np.eye(outputs + taps - 1)[np.add.outer(range(outputs), range(taps)).ravel()]
    before = np.linalg.solve(pairs.T @ pairs, pairs.T @ meets)
    return before.astype(np.float32), of_taps, np.ascontiguousarray(after.T, np.float32)


_BEFORE, _OF_TAPS, _AFTER = _winograd(outputs=8, taps=5)
_POINTS = len(_BEFORE)


def _squashed(values: Floats) -> Floats:
    """1 / (1 + exp(values)), in place. OpenCV's exp is four times as fast as NumPy's."""
    flat = values.reshape(1, -1)
    cv2.exp(flat, flat)
    flat += 1
    np.divide(1, flat, out=flat)
    return values


def _pooled(maps: Floats, scratch: Scratch) -> Floats:
    """2x2 max-pool over the first two axes."""
    height, width, *rest = maps.shape
    pooled = scratch.next(height // 2, width // 2, *rest)
    maps.reshape(height // 2, 2, width // 2, 2, *rest).max((1, 3), out=pooled)
    return pooled


def _in_chunks(count: int, work: Callable[[slice, Scratch], Floats]) -> list[Floats]:
    """The result of `work` on the rows of each chunk."""

    def run(start: int) -> Floats:
        with borrowed_scratch() as scratch:
            return work(slice(start, start + CHUNK), scratch).copy()

    return side_by_side(run, range(0, count, CHUNK))


class FastLeNet:
    """One LeNet's weights, ready for the fast pass. Its responses are twice the definition's, and
    its maps are (1 - tanh) / 2. Biases and scales have a row for each image."""

    def __init__(self, tensors: Mapping[str, Floats]) -> None:
        self._first = 2 * tensors["conv1.weight"].reshape(20, 25)
        second = -4 * tensors["conv2.weight"]
        self.second_by_map = second.transpose(1, 0, 2, 3).reshape(20, 50, 25)
        spectra = np.einsum("yi,xj,ocij->yxoc", _OF_TAPS, _OF_TAPS, second, optimize=True)
        self._second = np.ascontiguousarray(spectra, np.float32)
        self._second_shift = second.sum((1, 2, 3)) / 2
        self._hidden = tensors["hidden.weight"]
        self._hidden_bias = 2 * (tensors["hidden.bias"] + self._hidden.sum(1))[:, None]
        self._output = -2 * tensors["output.weight"]
        self._output_bias = (tensors["output.bias"] - self._output.sum(1) / 2)[:, None]

    def probabilities(self, images: Images, first: Floats, second: Floats, scale: Floats) -> Floats:
        """Class probabilities, with these biases in the two convolution layers."""

        def answer(rows: slice, scratch: Scratch) -> Floats:
            responses = self.first_responses(images[rows], scale[rows], scratch)
            sums = self.second_sums(self.first_maps(responses, first[rows], responses), scratch)
            return self.classify(sums, second[rows], scratch)

        return np.concatenate(_in_chunks(len(images), answer))

    def first_responses(self, images: Images, scale: Floats, scratch: Scratch) -> Floats:
        """The first layer's pooled responses, as (y, neuron, x, image)."""
        pixels = scratch.copy(cv2.transpose(images.reshape(-1, 28 * 28)))
        pixels *= (scale / 255).astype(np.float32)
        # The shifts across are copied, as (x's parity, y, shift, x // 2, image). A filter's 25
        # pixels then lie one after another, for any y.
        shifted = sliding_window_view(pixels.reshape(28, 28, -1), 24, 1).reshape(28, 5, -1, 12, 2)
        flat = scratch.copy(shifted.transpose(4, 0, 1, 3, 2)).reshape(2, 28 * 5, -1)
        windows = sliding_window_view(flat, 25, 1)[:, ::5].transpose(1, 0, 3, 2)
        return _pooled(scratch.product(self._first, windows), scratch).reshape(12, 20, 12, -1)

    @staticmethod
    def first_maps(responses: Floats, biases: Floats, out: Floats | None = None) -> Floats:
        """The first layer's output, laid out as its responses are."""
        rows = (2 * biases.T).astype(np.float32)[:, None].repeat(12, 1)
        return _squashed(np.add(responses, rows, out=out, order="C"))

    def second_sums(self, maps: Floats, scratch: Scratch) -> Floats:
        """The second convolution, as (y, x, neuron, image)."""
        down = scratch.product(_BEFORE, maps.reshape(12, -1)).reshape(_POINTS, 20, 12, -1)
        spectra = scratch.next(_POINTS, _POINTS, 20, maps.shape[3])
        np.matmul(_BEFORE, down, out=spectra.swapaxes(1, 2))
        products = scratch.product(self._second, spectra).reshape(_POINTS, _POINTS, -1)
        across = scratch.product(_AFTER, products).reshape(_POINTS, -1)
        return scratch.product(_AFTER, across).reshape(8, 8, 50, -1)

    def classify(self, sums: Floats, biases: Floats, scratch: Scratch) -> Floats:
        """From the second convolution and its biases to probabilities, as (image, class)."""
        maps = _pooled(sums, scratch)
        maps += np.ascontiguousarray((2 * biases - self._second_shift).T, np.float32)
        maps = scratch.copy(_squashed(maps).transpose(2, 0, 1, 3))
        hidden = scratch.product(self._hidden, maps.reshape(800, -1))
        hidden *= -4
        hidden += self._hidden_bias
        logits = self._output @ _squashed(hidden) + self._output_bias
        odds = np.exp(logits - logits.max(0))
        probabilities: Floats = (odds / odds.sum(0)).T
        return probabilities


class FastRescorer:
    """Answers fixed images again after an edit. The second convolution is a sum over first-layer
    maps, so when one threshold moves, only one map's change is convolved."""

    def __init__(
        self, network: FastLeNet, images: Images, first: Floats, second: Floats, scale: Floats
    ) -> None:
        self._network, self._first, self._second = network, first, second
        self._responses = _in_chunks(
            len(images),
            lambda rows, scratch: network.first_responses(images[rows], scale[rows], scratch),
        )
        # The first layer's offsets for which the second convolution is known.
        self._known: Floats = np.full(20, np.nan, np.float32)
        self._sums: list[Floats] = []

    def __call__(self, offsets: Mapping[str, Floats]) -> Floats:
        """Class probabilities, with these amounts added to the layers' biases."""
        first, count = offsets.get("conv1", np.zeros(20, np.float32)), len(self._first)
        if np.count_nonzero(first != self._known) > 1:
            self._sums, self._known = _in_chunks(count, partial(self._sum, first)), first.copy()
        answer = partial(self._answer, first, self._second + offsets.get("conv2", 0))
        return np.concatenate(_in_chunks(count, answer))

    def _maps(self, offsets: Floats, rows: slice, neurons: slice = slice(None)) -> Floats:
        responses = self._responses[rows.start // CHUNK][:, neurons]
        return self._network.first_maps(responses, self._first[rows, neurons] + offsets[neurons])

    def _sum(self, offsets: Floats, rows: slice, scratch: Scratch) -> Floats:
        return self._network.second_sums(self._maps(offsets, rows), scratch)

    def _answer(self, first: Floats, second: Floats, rows: slice, scratch: Scratch) -> Floats:
        sums = known = self._sums[rows.start // CHUNK]
        for neuron in np.flatnonzero(first != self._known):
            one = slice(neuron, neuron + 1)
            change = self._maps(first, rows, one) - self._maps(self._known, rows, one)
            windows = sliding_window_view(change[:, 0], (8, 8), (0, 1)).transpose(3, 4, 0, 1, 2)
            taps = self._network.second_by_map[neuron]
            sums = scratch.product(taps, scratch.copy(windows).reshape(8, 8, 25, -1))
            sums += known
        return self._network.classify(sums, second[rows], scratch)
