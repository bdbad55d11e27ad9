"""What the audience view shows: a card for each method, one plot, and a caption."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.charts.panels import Lines, Mark
from engine.live.plots import live_curves, reference_curves
from engine.live.references import Curves, reference_levels
from engine.live.standings import Standings
from engine.live.tally import Tally
from engine.live.threshold_shifts import ShiftScale, shift_scale
from engine.scenes.contest import FIXED, OURS, Entrant, entrants, usual_caption
from engine.scenes.scene import Compared, Scene
from engine.switching.model import Model

# A gap that is within chance is still pointed out from this size on, though never as a win.
_NOTABLE_POINTS = 5
_FINE_POINTS = 2


class Card(NamedTuple):
    """One method's standing. Scores are in percent."""

    entrant: Entrant
    score: float | None = None
    interval: str = ""
    # How it compares, such as "wins by 8 points".
    remark: str = ""
    leads: bool = False
    # The score as it is written: to a tenth of a point only where the contest is that close.
    figure: str = ""


@dataclass(frozen=True, eq=False)
class Story:
    """All of the audience view but the example on show."""

    usual_caption: str
    cards: list[Card]
    plot: Lines
    scale: ShiftScale


def tell_story(
    model: Model,
    scene: Scene,
    compared: Compared,
    tally: Tally,
    standings: dict[float, Standings],
    references: Curves,
) -> Story:
    """The story of `compared`, which are a scene's `contenders`."""
    shown, kind = entrants(model, compared), scene.noise[0].kind
    titles, rows = [each.title for each in shown], [each.row for each in shown]
    if references.extent:
        title = f"Accuracy on {references.extent}"
        known = [(each, references.correct[each.row]) for each in shown]
        curves = [
            replace(curve, name=each.title)
            for each, correct in known
            for curve in reference_curves([each.name], reference_levels(model, kind), [correct])
        ]
    else:
        title = "Accuracy so far" if tally.labelled else "Agreement so far"
        live = live_curves(tally.names, standings)
        curves = [replace(live[row], name=name) for row, name in zip(rows, titles)]
    top = max(model.top(kind), scene.level)
    marks = [Mark("", scene.level)]
    return Story(
        usual_caption(model, compared),
        cards(shown, standings.get(scene.level), tally.labelled),
        Lines(title, f"{kind} level", "Accuracy (%)", curves, [], marks, (0, top), (0, 100)),
        shift_scale(model, compared[OURS][1], kind),
    )


def cards(shown: list[Entrant], now: Standings | None, labelled: bool) -> list[Card]:
    """The entrants with their scores. Those in front are marked, and say by how much."""
    if now is None:
        return [Card(each) for each in shown]
    best, *rest = sorted((each.row for each in shown), key=lambda row: -now.scores[row])
    leads = {row: now.lead(best, row) for row in rest}
    beaten = [row for row in rest if leads[row].is_clear or leads[row].points >= _NOTABLE_POINTS]
    front = [row for row in (best, *rest) if row not in beaten]
    remarks = dict.fromkeys(front, "a tie" if rest else "")
    if beaten and len(front) == 1:
        lead = leads[beaten[0]]
        verb = "steadier" if not labelled else "wins" if lead.is_clear else "ahead"
        remarks[best] = f"{verb} by {_points(lead.points)}"
    if OURS in beaten and FIXED in beaten and (gain := now.lead(OURS, FIXED)).is_clear:
        remarks[OURS] = f"{'up' if gain.points > 0 else 'down'} {_points(abs(gain.points))}"
    decimals = int(bool(rest) and leads[rest[0]].points < _FINE_POINTS and now.trials >= 1000)
    return [
        Card(
            each,
            float(now.scores[each.row]),
            "95% interval: {1:.{0}f} to {2:.{0}f}".format(decimals, *now.intervals[each.row]),
            remarks.get(each.row, ""),
            bool(beaten) and each.row in front,
            f"{now.scores[each.row]:.{decimals}f}%",
        )
        for each in shown
    ]


def _points(gap: float) -> str:
    return f"{gap:.1f} points" if gap < _FINE_POINTS else f"{np.rint(gap):.0f} points"
