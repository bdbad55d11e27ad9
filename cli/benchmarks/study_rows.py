"""The noise study, beside a single-threaded loop over the same library calls."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cli.benchmarks.rows import Row, race, require_same
from cli.benchmarks.staged import write_classes
from engine.common.arrays import Floats
from engine.study.classifier import fit, weighted_f1
from engine.study.protocol import DESCRIPTORS
from engine.study.run import Options, Study, run_study


def _loop(study: Study) -> list[Floats]:
    protocol, labels = study.protocol, study.subjects.labels
    train, test = study.subjects.split(protocol.seed)
    described = [
        protocol.describe(item.load(), item.key, False)[0] for item in study.subjects.items
    ]
    scores: list[Floats] = []
    for name in DESCRIPTORS:
        versions = np.stack([rows[name] for rows in described], 1)
        machines = [fit(features[train], labels[train], protocol.seed) for features in versions]
        scores.append(
            np.array(
                [
                    [
                        weighted_f1(labels[test], machine.predict(features[test]))
                        for features in versions
                    ]
                    for machine in machines
                ]
            )
        )
    return scores


def study(seed: int) -> Iterator[Row]:
    """A first run beside the loop, and a second run beside the first."""
    studies: list[Study] = []
    looped: list[Floats] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_classes(folder / "images", 3, 14, (200, 300), seed)

        def ours() -> None:
            studies.extend(run_study(folder / "images", Options(seed=seed, cache=folder / "cache")))

        first, theirs, again = race(ours, lambda: looped.extend(_loop(studies[-1])), ours, rounds=1)
    require_same("study", list(studies[-1].f1.values()), looped, 1e-6)
    yield Row("study", "s", first, theirs, "a single-threaded loop")
    yield Row("study-again", "s", again, first, "our first run")
