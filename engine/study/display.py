"""A study as the Study tab shows it, while it runs and after."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.charts.panels import Chart, Heatmap, Pictures
from engine.charts.recipe import Recipe
from engine.common.paths import WEIGHTS
from engine.common.progress import Progress
from engine.study import charts
from engine.study.networks import NetworkDescriptors
from engine.study.recipe import study_recipe
from engine.study.report import file_names, report, write_study
from engine.study.run import Options, Study, run_study
from engine.switching.model import Model


class Display:
    """A study's heatmaps so far and, once it is finished, its report and charts."""

    def __init__(self, study: Study, recipe: Recipe) -> None:
        self._study, self._recipe = study, recipe
        self.heatmaps = {name: charts.heatmap(study, name) for name in study.f1}
        finished = not any(np.isnan(each).any() for each in study.f1.values())
        self.report = report(study) if finished else ""
        makers = charts.f1_by_level, charts.quality_against_f1, charts.sample_strips
        self.charts: list[Callable[[], Chart]] = [partial(self._chart, make) for make in makers]

    def cell(self, descriptor: str, train: int, test: int) -> tuple[Heatmap, Pictures] | None:
        """One cell's confusion matrix and samples, or None if it is not done."""
        done = not np.isnan(self._study.f1[descriptor][train, test])
        return charts.cell(self._study, descriptor, train, test) if done else None

    def paths_in(self, folder: Path) -> list[Path]:
        """The files that `write` would write."""
        return [folder / name for name in file_names(self._study)]

    def write(self, folder: Path, progress: Progress) -> Path:
        """Writes the study's files into a folder, and gives that folder."""
        write_study(self._study, folder, progress, self._recipe)
        return folder

    def _chart(self, make: Callable[[Study], Chart]) -> Chart:
        return replace(make(self._study), recipe=self._recipe)


def watch_study(
    folder: Path | None, model: Model | None, seed: int, cache: Path | None, progress: Progress
) -> Iterator[Display]:
    """Runs a study, and yields what to show after each row of a heatmap."""
    options = Options(seed=seed, cache=cache, networks=NetworkDescriptors(model) if model else None)
    location = (model.location or str(WEIGHTS)) if model else None
    # The quick run on bundled digits has no command of its own.
    quick = Recipe(("--tab", "study", "--seed", str(seed)))
    recipe = study_recipe(folder, options, location) if folder else quick
    for study in run_study(folder, options, progress):
        yield Display(study, recipe)
