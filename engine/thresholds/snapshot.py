"""What the Thresholds tab asks for, and what it is given."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.charts.panels import Heatmap, Lines, Mark, Pictures
from engine.common.arrays import Images, Ints
from engine.scenes.scene import Scene
from engine.scoring.score import Score
from engine.thresholds.board import Board, Neuron
from engine.thresholds.changes import Case, Changes
from engine.thresholds.edits import Edits
from engine.thresholds.hypotheses import Hypotheses
from engine.thresholds.reversal import BothWays

Page = Literal["why", "reversal", "maps", "mistakes", "paper"]


@dataclass(frozen=True)
class Focus:
    """What the user is looking into. It is not part of a scene."""

    page: Page = "why"
    # A row of the sample. None leaves the choice to the tab.
    picture: int | None = None
    # A cell of the confusion matrix.
    cell: tuple[int, int] | None = None
    # How often the user has asked for new frames from the source.
    takes: int = 0


class Reading(NamedTuple):
    """A score, with whose it is."""

    name: str
    score: Score
    colour: str
    explanation: str

    @property
    def interval(self) -> str:
        """The ends of the score's 95% interval, in percent."""
        low, high = self.score.interval
        return f"{100 * low:.0f}–{100 * high:.0f}%"


class Mistakes(NamedTuple):
    """The confusion matrix, and the pictures of its chosen cell or else all that are misread."""

    confusion: Heatmap
    cell: tuple[int, int] | None
    title: str
    rows: Ints


class PaperTerms(NamedTuple):
    """The chosen neuron as the paper shows it."""

    roc: Lines
    table: Heatmap | None


@dataclass(frozen=True, eq=False)
class ThresholdsSnapshot:
    """Everything that the tab shows of one scene."""

    scene: Scene
    edits: Edits
    status: str
    # The rule of thresholds or, in its place, what is missing here.
    note: str
    next_step: str
    # The score now comes first.
    readings: list[Reading]
    scored_on: str
    can_tune: bool

    board: Board
    neuron: Neuron
    hypotheses: Hypotheses
    marks: list[Mark]
    # The score in percent at other thresholds of this neuron. Empty until all are scored.
    tried: dict[float, float]

    labels: tuple[str, ...]
    clean: Images
    noisy: Images
    changes: Changes
    picture: int
    page: Page
    # Only the open page is worked out. None is reversal on a network that has none.
    detail: Case | BothWays | Pictures | Mistakes | PaperTerms | None

    @property
    def level(self) -> float:
        """The noise level shown, which a sweep moves."""
        return self.scene.level

    @property
    def score(self) -> Score:
        """The method's score with the edits."""
        return self.readings[0].score
