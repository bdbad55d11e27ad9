"""A study's pictures."""

import numpy as np

from engine.charts.panels import Chart, Curve, Heatmap, Lines, Panel, Pictures, confusion
from engine.common.arrays import Images
from engine.preparation.frames import in_colour
from engine.sources.pictures import resized
from engine.study.chance import f1_interval
from engine.study.protocol import PAPER_LEVELS, RESTORERS
from engine.study.run import Study
from engine.study.subjects import Subject

_COLOURS = ["#1E88D2", "#D55E00", "#009E73", "#CC79A7"]
_THUMBNAIL = 128
MAX_CONFUSED = 100


def rows_of(study: Study, kind: str, restored: bool) -> list[int]:
    """The versions of one noise kind, either noisy or restored."""
    versions = enumerate(study.protocol.versions)
    return [
        row
        for row, (noise, restorer) in versions
        if noise and noise.kind == kind and bool(restorer) == restored
    ]


def heatmap(study: Study, descriptor: str) -> Heatmap:
    """One descriptor's F1 for every pair of versions."""
    names, title = (
        study.names,
        f"{descriptor} on {study.subjects.name}, {len(study.test_rows):,} test images",
    )
    best = float(np.fmax.reduce(study.f1[descriptor], axis=None, initial=0.01))
    low, high = f1_interval(study.f1[descriptor], len(study.test_rows))
    return Heatmap(
        title,
        "Tested on",
        "Trained on",
        names,
        names,
        study.f1[descriptor],
        "Weighted F1",
        (0, best),
        low=low,
        high=high,
    )


def f1_by_level(study: Study) -> Chart:
    """F1 against the noise level, for each descriptor and kind."""
    panels: list[Panel] = []
    for descriptor, f1 in study.f1.items():
        for kind in PAPER_LEVELS:
            noisy, restored = [0, *rows_of(study, kind, False)], [0, *rows_of(study, kind, True)]
            x = np.array(
                [
                    noise.level if (noise := study.protocol.versions[row].noise) else 0
                    for row in noisy
                ]
            )
            series = {
                "trained clean": f1[0, noisy],
                "trained on the same noise": f1[noisy, noisy],
                "trained clean, test restored": f1[0, restored],
                "both restored": f1[restored, restored],
            }
            curves = [
                Curve(name, colour, x, y, *f1_interval(y, len(study.test_rows)))
                for colour, (name, y) in zip(_COLOURS, series.items())
            ]
            title = f"{descriptor}, {kind} ({RESTORERS[kind]})"
            panels.append(Lines(title, f"{kind} level", "Weighted F1", curves, y_range=(0, 1.02)))
    return Chart(panels, f"{_tested_on(study)}; bands are 95% intervals.", columns=3)


def quality_against_f1(study: Study) -> Chart:
    """F1 against each version's PSNR and SSIM."""
    panels: list[Panel] = [
        Lines(
            title,
            measure,
            "Weighted F1",
            [
                Curve(name, colour, study.quality[1:, column], pick(f1)[1:], style="points")
                for colour, (name, f1) in zip(_COLOURS, study.f1.items())
            ],
            y_range=(0, 1.02),
        )
        for title, pick in (
            ("Trained clean", lambda f1: f1[0]),
            ("Trained on the same version", np.diagonal),
        )
        for column, measure in enumerate(("PSNR (dB)", "SSIM"))
    ]
    return Chart(
        panels, f"{_tested_on(study)}; one point for each noisy or restored version.", columns=2
    )


def sample_strips(study: Study) -> Chart:
    """One picture in every version."""
    images = _thumbnails(study, study.subjects.items[0])
    panels: list[Panel] = []
    for kind in PAPER_LEVELS:
        rows = [0, *rows_of(study, kind, False), 0, *rows_of(study, kind, True)]
        captions = [study.names[row].removeprefix(f"{kind}-") for row in rows]
        panels.append(Pictures(kind, captions, images[rows], len(rows) // 2))
    return Chart(panels)


def cell(study: Study, descriptor: str, train: int, test: int) -> tuple[Heatmap, Pictures]:
    """One cell's confusion matrix, and a few test pictures as it trained on and as it saw them."""
    names, truth = study.subjects.class_names, study.truth
    answers = study.answers[descriptor][train, test]
    matrix = confusion(names[:MAX_CONFUSED], np.arange(len(names))[:MAX_CONFUSED], truth, answers)
    picked = np.linspace(0, len(truth) - 1, 4).astype(int)
    images = np.stack(
        [
            _thumbnails(study, study.subjects.items[study.test_rows[row]], [train, test])
            for row in picked
        ],
        1,
    )
    captions = [names[truth[row]] for row in picked] + [
        f"read as {names[answers[row]]}" for row in picked
    ]
    title = f"{study.names[train]} (above), {study.names[test]} (below)"
    return matrix, Pictures(title, captions, np.concatenate(list(images)), len(picked))


def _tested_on(study: Study) -> str:
    return f"{len(study.test_rows):,} test images of {study.subjects.name}"


def _thumbnails(study: Study, item: Subject, rows: list[int] | None = None) -> Images:
    versions = study.protocol.versions
    pictures = study.protocol.pictures(
        item.load(), item.key, [versions[row] for row in rows] if rows else versions
    )
    side = min(_THUMBNAIL, study.protocol.long_side)
    return np.stack(
        [in_colour(resized(_centre_square(picture), side, side)) for picture in pictures]
    )


def _centre_square(picture: Images) -> Images:
    side = min(picture.shape[:2])
    top, left = (picture.shape[0] - side) // 2, (picture.shape[1] - side) // 2
    return np.ascontiguousarray(picture[top : top + side, left : left + side])
