"""Runs a study, reusing whatever the cache holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Floats, Ints
from engine.paths import USER
from engine.progress import SILENT, Progress
from engine.study.cache import Cache, key_of, open_cache
from engine.study.classifier import fit, weighted_f1
from engine.study.protocol import DESCRIPTORS, QUALITY, Protocol, versions_for
from engine.study.subjects import Subject, Subjects, bundled_digits, survey
from engine.study.workers import Runner, open_workers

if TYPE_CHECKING:
    from engine.study.networks import NetworkDescriptors

# Raise it when a descriptor or the classifier changes, so that old results are not reused.
_REVISION = 1


@dataclass(frozen=True)
class Options:
    levels: Mapping[str, Sequence[float]] = field(default_factory=dict)
    seed: int = 0
    workers: int | None = None
    scheduler: str | None = None
    cache: Path | None = None
    networks: "NetworkDescriptors | None" = None


@dataclass(frozen=True, eq=False)
class Study:
    subjects: Subjects
    protocol: Protocol
    test_rows: Ints
    quality: Floats  # (version, 2): mean PSNR and SSIM
    # By descriptor: (training version, test version). Rows not yet done are NaN.
    f1: dict[str, Floats]
    answers: dict[str, Ints]  # the same, then by test image

    @property
    def names(self) -> list[str]:
        return [str(version) for version in self.protocol.versions]


def run_study(
    folder: Path | None, options: Options, progress: Progress = SILENT
) -> Iterator[Study]:
    """Yields the study as each row of a heatmap is done. No folder means bundled digits."""
    versions = versions_for(options.levels)
    with open_cache(options.cache or USER.user_cache_path) as cache:
        subjects = survey(folder, cache, progress) if folder else bundled_digits()
        protocol = Protocol.fitting([item.size for item in subjects.items], versions, options.seed)
        store = _Store(cache, protocol, options.networks)
        with open_workers(options.workers, options.scheduler) as run:
            store.describe(subjects.items, run, progress)
            yield from _classify(subjects, store, run, progress)


class _Store:
    """Descriptors, kept one picture and version to a row, so that no step holds them all."""

    def __init__(
        self, cache: Cache, protocol: Protocol, networks: "NetworkDescriptors | None"
    ) -> None:
        self.cache, self.protocol, self._networks = cache, protocol, networks
        self.descriptors = [*DESCRIPTORS, *(networks.names if networks else ())]
        self.keys = {name: key_of(_REVISION, protocol, name) for name in (*DESCRIPTORS, QUALITY)}
        if networks:
            self.keys |= {
                name: key_of(_REVISION, protocol, name, networks.key) for name in networks.names
            }

    def describe(self, items: list[Subject], run: Runner, progress: Progress) -> None:
        distinct = {item.key: item for item in items}.values()
        missing = [
            item
            for item in distinct
            if any(self.cache.get(self._key(name, item, 0)) is None for name in self.keys)
        ]
        if not missing:
            return
        progress.begin("Describing images", len(missing))
        tasks = (
            partial(self.protocol.describe, item.load(), item.key, bool(self._networks))
            for item in missing
        )
        for item, (described, pictures) in zip(missing, run(tasks), strict=True):
            if self._networks:
                described |= self._networks.describe(pictures)
            self.cache.put(
                {
                    self._key(name, item, version): row
                    for name, rows in described.items()
                    for version, row in enumerate(rows)
                }
            )
            progress.advance()

    def matrix(self, name: str, items: list[Subject], version: int) -> Floats:
        return np.array([self.cache.get(self._key(name, item, version)) for item in items])

    def _key(self, name: str, item: Subject, version: int) -> str:
        return f"{item.key} {self.keys[name]} {version}"


def _classify(
    subjects: Subjects, store: _Store, run: Runner, progress: Progress
) -> Iterator[Study]:
    protocol, labels = store.protocol, subjects.labels
    count, (train, test) = len(protocol.versions), subjects.split(protocol.seed)
    train_items, test_items = ([subjects.items[row] for row in rows] for rows in (train, test))
    qualities = np.ma.masked_invalid(
        [store.matrix(QUALITY, subjects.items, version) for version in range(count)]
    )
    f1 = {name: np.full((count, count), np.nan) for name in store.descriptors}
    answers = {name: np.zeros((count, count, len(test)), np.int16) for name in store.descriptors}
    study = Study(subjects, protocol, test, qualities.mean(1).filled(np.nan), f1, dict(answers))
    whole = key_of([item.key for item in subjects.items], labels.tolist())
    progress.begin("Training classifiers", count * len(store.descriptors))

    for name in store.descriptors:
        keys = [key_of(whole, store.keys[name], version) for version in range(count)]
        missing = [version for version in range(count) if store.cache.get(keys[version]) is None]
        tests = [store.matrix(name, test_items, version) for version in range(count) if missing]
        tasks = (
            partial(fit, store.matrix(name, train_items, version), labels[train], protocol.seed)
            for version in missing
        )
        fitted = run(tasks)
        for version, key in enumerate(keys):
            if version in missing:
                machine = next(fitted)
                found = [machine.predict(features) for features in tests]
                store.cache.put(
                    {
                        key: np.column_stack(
                            [[weighted_f1(labels[test], row) for row in found], found]
                        )
                    }
                )
            row = np.asarray(store.cache.get(key)).reshape(count, -1)
            f1[name][version], answers[name][version] = row[:, 0], row[:, 1:]
            progress.advance()
            yield replace(study, f1={name: values.copy() for name, values in f1.items()})
