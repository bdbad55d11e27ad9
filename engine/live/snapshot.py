"""What the Live tab and the audience view are given to show."""

from dataclasses import dataclass, replace

from engine.live.comparison import Comparison
from engine.live.feeds import DatasetFeed, Feed
from engine.live.plots import Plots, live_plots
from engine.live.references import Curves
from engine.live.showcase import Showcase, Tile
from engine.live.standings import Standings, describe_basis, describe_lead, standings_by_level
from engine.live.story import Story, tell_story
from engine.live.tally import BASELINE
from engine.scenes.scene import Scene
from engine.sources.folders import NO_LABEL


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The live run at one moment. It has plots for the Live tab, or a story for an audience."""

    scene: Scene
    names: list[str]
    showcase: Showcase | None
    strip: tuple[Tile, ...]
    plots: Plots | None
    story: Story | None
    # At the current level. None while there is no score.
    standings: Standings | None
    # Sentences: what the scores are, and how ours compares with the baseline.
    basis: str
    verdict: str
    labelled: bool
    # The label that the user keyed in, or NO_LABEL. None if the source has its own.
    keyed_label: int | None
    # Whether the source gives network inputs, and not frames.
    is_prepared: bool
    status: str
    rate: str
    # What the reader found in the source, and what is wrong with it.
    description: str
    trouble: str

    @property
    def scores(self) -> list[float]:
        """At the current level, in percent, for each of `names`. Empty while there is none."""
        return self.standings.scores.tolist() if self.standings else []

    def with_pictures_of(self, comparison: Comparison) -> Snapshot:
        """This snapshot with newer pictures. The plots stay, since they are slow to draw."""
        strip = tuple(comparison.strip)
        return replace(self, showcase=comparison.shown, strip=strip, status=comparison.status)


def take_snapshot(
    scene: Scene,
    comparison: Comparison,
    feed: Feed,
    references: Curves,
    rate: float,
    audience: bool,
) -> Snapshot:
    """The comparison as it stands. `rate` is in pictures a second."""
    model, tally = comparison.model, comparison.tally
    standings, compared = standings_by_level(tally, scene, feed), comparison.compared
    now, unit = standings.get(scene.level), "images" if feed.is_collection else "frames"
    label = "" if comparison.label == NO_LABEL else model.labels[comparison.label].split(",")[0]
    is_contest = tally.labelled and compared[0] != compared[BASELINE]
    return Snapshot(
        scene=scene,
        names=tally.names,
        showcase=comparison.shown,
        strip=tuple(comparison.strip),
        plots=None if audience else live_plots(model, scene, tally, standings, references),
        story=(
            tell_story(model, scene, compared, tally, standings, references) if audience else None
        ),
        standings=now,
        basis=describe_basis(tally, now, scene, label),
        verdict=describe_lead(now, tally.names, 0, BASELINE) if now and is_contest else "",
        labelled=tally.labelled,
        keyed_label=None if feed.labelled else comparison.label,
        is_prepared=isinstance(feed, DatasetFeed),
        status=comparison.status,
        rate=f"{rate:,.0f} {unit}/s" if rate else "",
        description=feed.description,
        trouble=" ".join(filter(None, [feed.trouble(), feed.warning])),
    )
