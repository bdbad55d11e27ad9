"""What the Live tab is given to show."""

from dataclasses import dataclass, replace

from engine.common.arrays import Flags
from engine.live.comparison import Comparison
from engine.live.feeds import Feed
from engine.live.plots import Plots, live_plots
from engine.live.showcase import Showcase, Tile
from engine.scenes.scene import Scene
from engine.sources.folders import NO_LABEL


@dataclass(frozen=True, eq=False)
class Snapshot:
    scene: Scene
    names: list[str]
    showcase: Showcase | None
    strip: tuple[Tile, ...]
    plots: Plots
    # At the current level, in percent, for each of `names`.
    scores: list[float]
    labelled: bool
    status: str
    rate: str
    trouble: str | None

    def with_pictures_of(self, comparison: Comparison) -> "Snapshot":
        """The plots stay, since they are the slow part to draw."""
        strip = tuple(comparison.strip)
        return replace(self, showcase=comparison.shown, strip=strip, status=comparison.status)


def take_snapshot(
    scene: Scene, comparison: Comparison, feed: Feed, references: list[Flags], rate: float
) -> Snapshot:
    tally, keyed = comparison.tally, comparison.label != NO_LABEL
    labelled = feed.labelled or keyed
    measure = "Accuracy" if labelled else "Agreement"
    subject = "Accuracy over time" if labelled else "Agreement with the clean answer"
    if keyed:
        subject = f"Accuracy: one digit, {tally.total:,} noise draws"
    distinct = feed.size and min(feed.size, comparison.frames)
    points, unit = tally.by_level(), "images" if feed.is_collection else "frames"
    return Snapshot(
        scene=scene,
        names=tally.names,
        showcase=comparison.shown,
        strip=tuple(comparison.strip),
        plots=live_plots(comparison.model, scene, tally, references, measure, subject, distinct),
        scores=(100 * points.right[:, points.level == scene.level]).ravel().tolist(),
        labelled=labelled,
        status=comparison.status,
        rate=f"{rate:,.0f} {unit}/s" if rate else "",
        trouble=feed.trouble(),
    )
