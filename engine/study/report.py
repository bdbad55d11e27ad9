"""Writes a study's numbers, its pictures, and a report that answers the paper's questions."""

from pathlib import Path

import numpy as np

from engine.charts.export import FORMATS, csv_bytes, export_chart
from engine.charts.panels import Chart
from engine.common.files import require_writable_folder, write_atomically
from engine.common.progress import SILENT, Progress
from engine.study import charts
from engine.study.protocol import PAPER_LEVELS
from engine.study.run import Study

# Differences in mean F1 below this are called a tie.
TIE = 0.02
COLUMNS = ("descriptor", "train", "test", "f1")


def file_names(study: Study) -> list[str]:
    pictures = [*(f"heatmap-{name}" for name in study.f1), "levels", "quality", "samples"]
    return [
        "results.csv",
        "versions.csv",
        "report.md",
        *(f"{name}.{suffix}" for name in pictures for suffix in (*FORMATS, "csv")),
    ]


def write_study(study: Study, folder: Path, progress: Progress = SILENT) -> None:
    require_writable_folder(folder)
    pictures = {f"heatmap-{name}": Chart([charts.heatmap(study, name)]) for name in study.f1}
    pictures |= {
        "levels": charts.f1_by_level(study),
        "quality": charts.quality_against_f1(study),
        "samples": charts.sample_strips(study),
    }
    progress.begin("Writing", len(pictures))
    for name, chart in pictures.items():
        export_chart(chart, folder, name)
        progress.advance()
    qualities = ((name, *row) for name, row in zip(study.names, study.quality))
    write_atomically(folder / "versions.csv", csv_bytes(("version", "psnr", "ssim"), qualities))
    write_atomically(folder / "report.md", report(study).encode())
    write_atomically(folder / "results.csv", csv_bytes(COLUMNS, results(study)))


def results(study: Study) -> list[tuple[str, str, str, float]]:
    names = study.names
    return [
        (name, names[train], names[test], float(value))
        for name, f1 in study.f1.items()
        for (train, test), value in np.ndenumerate(f1)
    ]


def report(study: Study) -> str:
    subjects, protocol = study.subjects, study.protocol
    noisy, restored = (
        [row for kind in PAPER_LEVELS for row in charts.rows_of(study, kind, done)]
        for done in (False, True)
    )
    hampered, cause, denoising = [], [], []
    for name, f1 in study.f1.items():
        clean, unprepared, matched = f1[0, 0], f1[0, noisy].mean(), f1[noisy, noisy].mean()
        both, crossed, tested = (
            f1[restored, restored].mean(),
            f1[restored, noisy].mean(),
            f1[0, restored].mean(),
        )
        hampered.append(
            f"- {name}: {_verdict(clean - unprepared)}. Trained clean, F1 is {clean:.2f} on clean "
            f"images and {unprepared:.2f} on noisy ones. The best of all cells is {f1.max():.2f}."
        )
        harder, brittle = clean - matched, matched - unprepared
        causes = [
            text
            for text, loss in (
                ("harder classes", harder),
                ("a model that does not carry over", brittle),
            )
            if loss > TIE
        ]
        cause.append(
            f"- {name}: {' and '.join(causes) or 'neither'}. Trained on the same noise, F1 is "
            f"{matched:.2f}: {harder:+.2f} is lost to the noise itself, and {brittle:+.2f} more "
            "by training clean."
        )
        denoising.append(
            f"- {name}: {_verdict(both - matched)}. With both sides restored, F1 is {both:.2f}, "
            f"against {matched:.2f} noisy and {clean:.2f} clean. Restoring only the test images "
            f"takes a clean model from {unprepared:.2f} to {tested:.2f}. A model trained on "
            f"restored images gets {crossed:.2f} on noisy ones."
        )
    lines = [
        "# Noise study",
        "",
        f"{len(subjects.items):,} images in {len(subjects.class_names)} classes, of which "
        f"{len(study.test_rows):,} are for testing; {subjects.unreadable} file(s) left out; seed "
        f"{protocol.seed}. HOG has {protocol.cell}-pixel cells, on images of {protocol.long_side}x"
        f"{protocol.short_side}. Figures are weighted F1, averaged over the {len(noisy)} noisy or "
        f"restored versions. A gap under {TIE} counts as a tie.",
    ]
    for question, answers in (
        ("Does noise hamper the classifier?", hampered),
        ("Are the classes harder to separate, or does a clean model not carry over?", cause),
        ("Does denoising help?", denoising),
    ):
        lines += ["", f"## {question}", "", *answers]
    return "\n".join(lines) + "\n"


def _verdict(gap: float) -> str:
    return "yes" if gap > TIE else "no" if gap < -TIE else "no clear difference"
