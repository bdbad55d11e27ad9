"""The figures that the Figures tab lists, wherever their numbers came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count
from pathlib import Path

from engine.charts.dress import Dress, dressed
from engine.charts.panels import Chart
from engine.common.errors import UserError
from engine.experiments.chart import experiment_chart, file_name_for
from engine.experiments.experiment import Experiment
from engine.experiments.files import Saved, kept_paths, read_experiment
from engine.experiments.running import Outcome
from engine.figures.catalogue import FIGURES, shipped_chart, shipped_for
from engine.switching.model import Model

# The keys of other tabs' plots start with this, so that none is taken for a figure's.
PLOT_KEY = "plot-"


class Group(StrEnum):
    """The list's headings, in order."""

    EXPERIMENTS = "Your experiments"
    PLOTS = "From other tabs"
    PAPER = "The paper's figures"
    FURTHER = "Beyond the paper"


@dataclass(frozen=True)
class Sheet:
    """One figure with its dress. It has a `chart`, or an `experiment`, or no numbers yet."""

    # A figure's or a plot's name, or the file in which an experiment is kept.
    key: str
    group: Group
    chart: Chart | None = None
    dress: Dress = field(default_factory=Dress)
    experiment: Experiment | None = None
    outcome: Outcome | None = None
    running: bool = False

    @classmethod
    def of(cls, path: Path, saved: Saved) -> Sheet:
        """The sheet of an experiment that is kept at `path`."""
        return cls(str(path), Group.EXPERIMENTS, None, saved.dress, saved.experiment, saved.outcome)

    @property
    def saved(self) -> Saved:
        """What an experiment's file holds."""
        assert self.experiment
        return Saved(self.experiment, self.outcome, self.dress)

    @property
    def in_catalogue(self) -> bool:
        """Whether it is one of the figures that come with the program."""
        return self.group in (Group.PAPER, Group.FURTHER)

    @property
    def title(self) -> str:
        """What the list calls it."""
        if self.experiment:
            return self.dress.title or self.experiment.title
        if self.in_catalogue:
            return f"{self.key}: {FIGURES[self.key].title}"
        return self.file_name.replace("-", " ").capitalize()

    @property
    def file_name(self) -> str:
        """The name that is proposed for its files."""
        return file_name_for(self.title) if self.experiment else self.key.removeprefix(PLOT_KEY)

    @property
    def origin(self) -> str:
        """Where its numbers came from, or how far they have come."""
        if self.experiment and self.outcome:
            done, wanted = self.outcome.experiment, self.experiment
            if done == wanted:
                return f"your experiment, with {Path(wanted.model or 'the digit model').name}"
            share = (
                f"{len(done.levels)} of {len(wanted.levels)} levels"
                if done.levels != wanted.levels
                else f"{len(done.seeds)} of {len(wanted.seeds)} seeds"
            )
            return f"{share} so far" if self.running else f"stopped after {share}"
        if self.chart is None:
            return "computing" if self.running else "not computed yet"
        if not self.in_catalogue:
            return "as it stood in its tab"
        return "shipped result" if self.chart.shipped else "recomputed here"

    @property
    def undressed(self) -> Chart | None:
        """The figure as its numbers came."""
        if self.experiment and self.outcome:
            to_come = self.experiment.levels if self.running else ()
            return experiment_chart(self.outcome, self.file_name, to_come)
        return self.chart

    @property
    def figure(self) -> Chart | None:
        """The figure as the user wants it."""
        chart = self.undressed
        return chart and dressed(chart, self.dress)


def catalogue_sheets(model: Model) -> list[Sheet]:
    """The figures that come with the program, with such numbers as ship for this model."""
    shipped = shipped_for(model)
    return [
        Sheet(
            name,
            Group.PAPER if name.startswith("fig") else Group.FURTHER,
            shipped_chart(name) if name in shipped else None,
        )
        for name in FIGURES
    ]


def kept_sheets() -> tuple[list[Sheet], list[str]]:
    """The user's experiments, and a sentence for each that cannot be read."""
    sheets, troubles = [], []
    for path in kept_paths():
        try:
            sheets.append(Sheet.of(path, read_experiment(path)))
        except UserError as error:
            troubles.append(str(error))
    return sheets, troubles


def named_figures(sheets: Iterable[Sheet]) -> dict[str, Chart]:
    """The dressed figure of each sheet that has numbers, under a file name of its own."""
    figures: dict[str, Chart] = {}
    for sheet in sorted(sheets, key=lambda each: not each.in_catalogue):
        if figure := sheet.figure:
            names = (sheet.file_name + f"-{number}" * (number > 1) for number in count(1))
            figures[next(name for name in names if name not in figures)] = figure
    return figures
