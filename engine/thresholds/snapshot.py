"""What the Thresholds tab asks for, and what it is given."""

from dataclasses import dataclass

import numpy as np

from engine.charts.panels import Heatmap, Lines, Pictures
from engine.common.arrays import Floats, Images
from engine.switching.methods import offsets_of
from engine.thresholds.edits import Edits, with_set


@dataclass(frozen=True)
class Focus:
    """What the user is looking into. It is not part of a scene."""

    frozen: int | None = None
    cell: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class ThresholdsSnapshot:
    level: float
    edits: Edits
    set_name: str
    layer: str
    neuron: int
    table_biases: Floats
    accuracy: float
    untouched_accuracy: float
    baseline: str
    baseline_accuracy: float
    sample_name: str
    status: str
    histogram: Lines
    roc: Lines
    curve: Lines
    table: Heatmap
    confusion: Heatmap
    maps: Pictures
    example: int
    example_images: Images  # clean, then noisy
    example_caption: str
    cell: tuple[int, int] | None
    cell_title: str
    cell_rows: list[int]
    cell_images: Images

    def threshold_under(self, edits: Edits) -> float:
        """`edits` may be newer than this view, as they are during a drag."""
        return -float((self.table_biases + self._offsets(edits))[self.neuron])

    def with_threshold(self, edits: Edits, threshold: float, whole_layer: bool) -> Edits:
        """The edits that put this neuron's threshold there, alone or with all its layer in step."""
        offsets = self._offsets(edits)
        offsets[slice(None) if whole_layer else self.neuron] += (
            self.threshold_under(edits) - threshold
        )
        return with_set(edits, self.set_name, {self.layer: offsets})

    def _offsets(self, edits: Edits) -> Floats:
        return offsets_of(edits, self.set_name).get(self.layer, np.zeros(len(self.table_biases)))
