"""The methods' scores at one level, with their intervals and what they were measured on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Floats
from engine.common.statistics import paired, wilson
from engine.live.feeds import Feed, StillFeed
from engine.live.tally import LevelCount, Tally
from engine.scenes.scene import Scene


class Lead(NamedTuple):
    """How far one method is ahead of another, in points, with its 95% margin of error."""

    points: float
    margin: float

    @property
    def is_clear(self) -> bool:
        """Whether a gap of this size is beyond chance."""
        return abs(self.points) > self.margin


@dataclass(frozen=True, eq=False)
class Standings:
    """Every method's score at one level, in percent."""

    counts: LevelCount
    # How many independent trials the intervals rest on.
    trials: int
    # What was counted, such as "1,024 images".
    extent: str

    @property
    def scores(self) -> Floats:
        """Each method's share of right answers."""
        return 100 * self.counts.both_right.diagonal() / self.counts.answers

    @property
    def intervals(self) -> Floats:
        """The ends of each score's 95% interval, as (method, 2)."""
        return np.column_stack(wilson(self.scores / 100, self.trials)).clip(0, 100)

    def lead(self, first: int, second: int) -> Lead:
        """The first method's lead over the second, on the same noisy images."""
        shares = self.counts.both_right / self.counts.answers
        both = shares[first, second]
        found = paired(shares[first, first] - both, shares[second, second] - both, self.trials)
        return Lead(*map(float, found))


def standings_by_level(tally: Tally, scene: Scene, feed: Feed) -> dict[float, Standings]:
    """The standings at each level that has a score, in rising order."""
    return {
        level: _standings(counts, feed, scene.at_level(level).adds_noise)
        for level, counts in sorted(tally.by_level.items())
    }


def _standings(counts: LevelCount, feed: Feed, noisy: bool) -> Standings:
    if isinstance(feed, StillFeed):
        trials = counts.answers if noisy else 1
        extent = f"one picture in {trials:,} noise draws" if noisy else "one picture"
        missing = f"{counts.not_found / counts.pictures:.0%}"
    else:
        # More noise draws of the same pictures say no more about other pictures.
        trials = min(counts.pictures, feed.size or counts.pictures)
        extent = f"{trials:,} {'image' if feed.is_collection else 'frame'}{'s' * (trials > 1)}"
        if noisy and counts.answers > trials:
            extent += f" in {counts.answers:,} noise draws"
        missing = f"{max(round(trials * counts.not_found / counts.pictures), 1):,}"
    if counts.not_found:
        extent += f", {missing} with no digit found and counted wrong"
    return Standings(counts, trials, extent)


def describe_basis(tally: Tally, now: Standings | None, scene: Scene, label: str) -> str:
    """A sentence that says what the scores are, or why there are none. `label` is a keyed one."""
    if now is None:
        if tally.labelled or scene.adds_noise:
            return "No score yet."
        return "No score without a label: say what is shown, or add noise."
    if not tally.labelled:
        return f"No label: each method's agreement with its own clean answer, on {now.extent}."
    against = f"your label, {label}" if label else "the labels"
    return f"Accuracy against {against}, on {now.extent}."


def describe_lead(now: Standings, names: list[str], first: int, second: int) -> str:
    """A sentence that says which of two methods wins, and by how much."""
    lead = now.lead(first, second)
    gap = f"{abs(lead.points):.1f} ± {lead.margin:.1f} points"
    if not lead.is_clear:
        return f"{names[first]} and {names[second]} tie: {gap} apart"
    winner, loser = (first, second) if lead.points > 0 else (second, first)
    return f"{names[winner]} wins by {gap} over {names[loser]}"
