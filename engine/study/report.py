"""Writes a study's numbers, its pictures, and a report that answers the paper's questions."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.charts.export import SUFFIXES, csv_bytes, export_chart
from engine.charts.panels import Chart
from engine.charts.recipe import Recipe
from engine.common.files import require_writable_folder, write_atomically
from engine.common.progress import SILENT, Progress
from engine.study import charts
from engine.study.chance import Gap, f1_interval, gap_between
from engine.study.protocol import PAPER_LEVELS
from engine.study.run import Study

COLUMNS = ("descriptor", "train", "test", "f1")
_VERDICTS = {1: "yes", -1: "no", 0: "no clear difference"}
_Cells = tuple[list[int], list[int]]


def file_names(study: Study) -> list[str]:
    """The files that `write_study` writes."""
    pictures = [*(f"heatmap-{name}" for name in study.f1), "levels", "quality", "samples"]
    return [
        "results.csv",
        "versions.csv",
        "report.md",
        *(f"{name}.{suffix}" for name in pictures for suffix in SUFFIXES),
    ]


def write_study(
    study: Study, folder: Path, progress: Progress = SILENT, recipe: Recipe | None = None
) -> None:
    """Writes a finished study's numbers, pictures and report. results.csv comes last."""
    require_writable_folder(folder)
    pictures = {f"heatmap-{name}": Chart([charts.heatmap(study, name)]) for name in study.f1}
    pictures |= {
        "levels": charts.f1_by_level(study),
        "quality": charts.quality_against_f1(study),
        "samples": charts.sample_strips(study),
    }
    progress.begin("Writing", len(pictures))
    for name, chart in pictures.items():
        export_chart(replace(chart, recipe=recipe), folder, name, progress)
        progress.advance()
    qualities = ((name, *row) for name, row in zip(study.names, study.quality))
    write_atomically(folder / "versions.csv", csv_bytes(("version", "psnr", "ssim"), qualities))
    write_atomically(folder / "report.md", report(study).encode(errors="replace"))
    rows = ([record[key] for key in COLUMNS] for record in records(study))
    write_atomically(folder / "results.csv", csv_bytes(COLUMNS, rows))


def records(study: Study) -> list[dict[str, object]]:
    """Each cell's F1, with its number of test images and its 95% interval."""
    names, images = study.names, len(study.test_rows)
    found: list[dict[str, object]] = []
    for name, f1 in study.f1.items():
        low, high = f1_interval(f1, images)
        for cell, value in np.ndenumerate(f1):
            row = name, names[cell[0]], names[cell[1]], float(value)
            ends = {"low": float(low[cell]), "high": float(high[cell])}
            found.append({**dict(zip(COLUMNS, row)), "n": images, **ends})
    return found


def report(study: Study) -> str:
    """The paper's three questions in Markdown, answered from this study."""
    subjects, protocol, images = study.subjects, study.protocol, len(study.test_rows)
    split = "the data's own test split" if subjects.comes_split else "30% of each class"
    lines = [
        "# Noise study",
        "",
        _as_text(" ".join([f"Found {subjects.description}", *subjects.left_out])),
        "",
        f"{len(subjects.items):,} images in {len(subjects.class_names)} classes, of which "
        f"{images:,} are for testing ({split}); {subjects.unreadable} unreadable file(s) left "
        f"out; seed {protocol.seed}. HOG has {protocol.cell}-pixel cells, on images of "
        f"{protocol.long_side}x{protocol.short_side}. Figures are weighted F1 against the data's "
        f"labels, averaged over the {len(protocol.versions) // 2} noisy or restored versions. "
        f"A gap gets a verdict only if it is beyond chance for {images:,} test images, by a "
        "paired permutation test at 5%.",
    ]
    questions = (
        "Does noise hamper the classifier?",
        "Are the classes harder to separate, or does a clean model not carry over?",
        "Does denoising help?",
    )
    for question, answers in zip(questions, zip(*(_answers(study, name) for name in study.f1))):
        lines += ["", f"## {question}", "", *answers]
    return "\n".join(lines) + "\n"


def _answers(study: Study, name: str) -> tuple[str, str, str]:
    noisy, restored = (
        [row for kind in PAPER_LEVELS for row in charts.rows_of(study, kind, done)]
        for done in (False, True)
    )
    # Groups of cells: the versions trained on, and those tested on.
    clean, unprepared, matched = ([0], [0]), ([0], noisy), (noisy, noisy)
    both, crossed, tested = (restored, restored), (restored, noisy), ([0], restored)
    f1, answers = study.f1[name], study.answers[name]

    def mean(cells: _Cells) -> str:
        return f"{f1[cells].mean():.2f}"

    def gap(first: _Cells, second: _Cells) -> Gap:
        return gap_between(study.truth, answers[first], answers[second])

    lost, gained = gap(clean, unprepared), gap(both, matched)
    harder, brittle = gap(clean, matched), gap(matched, unprepared)
    causes = ["harder classes"] * (harder.sign > 0)
    causes += ["a model that does not carry over"] * (brittle.sign > 0)
    low, high = f1_interval(f1[0, 0], len(study.test_rows))
    return (
        f"- {name}: {_VERDICTS[lost.sign]}. Trained clean, F1 is {mean(clean)} on clean images "
        f"(95% interval {low:.2f} to {high:.2f}) and {mean(unprepared)} on noisy ones: a loss of "
        f"{lost}. The best of all cells is {f1.max():.2f}.",
        f"- {name}: {' and '.join(causes) or 'neither is clear'}. Trained on the same noise, F1 "
        f"is {mean(matched)}. The noise itself costs {harder}. Training clean costs a further "
        f"{brittle}.",
        f"- {name}: {_VERDICTS[gained.sign]}. With both sides restored, F1 is {mean(both)}, "
        f"against {mean(matched)} noisy: a gain of {gained}. Restoring only the test images takes "
        f"a clean model from {mean(unprepared)} to {mean(tested)}. A model trained on restored "
        f"images gets {mean(crossed)} on noisy ones.",
    )


def _as_text(words: str) -> str:
    """Markdown that shows these words, whatever a folder is called."""
    return re.sub(r"([\\`*<\[$&~]|\b_)", r"\\\1", " ".join(words.split()))
