"""Runs a study, reusing whatever the cache holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.common.arrays import Floats, Ints
from engine.common.paths import USER
from engine.common.progress import SILENT, Progress
from engine.study.cache import key_of, open_cache
from engine.study.classifier import REVISION, fit, weighted_f1
from engine.study.protocol import QUALITY, Protocol, versions_for
from engine.study.store import Store
from engine.study.subjects import Subject, Subjects, bundled_digits, survey
from engine.study.workers import Runner, open_workers

if TYPE_CHECKING:
    from engine.study.networks import NetworkDescriptors

# Test descriptors up to this size stay in memory. The rest are read again for each classifier.
_KEPT_BYTES = 400 << 20


@dataclass(frozen=True)
class Options:
    """What the user may choose about a study."""

    levels: Mapping[str, Sequence[float]] = field(default_factory=dict)
    seed: int = 0
    workers: int | None = None
    scheduler: str | None = None
    cache: Path | None = None
    networks: NetworkDescriptors | None = None
    limit: int | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """A study's pictures and results, so far or whole."""

    subjects: Subjects
    protocol: Protocol
    test_rows: Ints
    quality: Floats  # (version, 2): mean PSNR and SSIM
    # By descriptor: (training version, test version). Rows not yet done are NaN.
    f1: dict[str, Floats]
    answers: dict[str, Ints]  # the same, then by test image

    @property
    def names(self) -> list[str]:
        """The name of each version."""
        return [str(version) for version in self.protocol.versions]

    @property
    def truth(self) -> Ints:
        """The class of each test image."""
        return self.subjects.labels[self.test_rows]


def run_study(
    folder: Path | None,
    options: Options,
    progress: Progress = SILENT,
    found: Callable[[str], None] = lambda description: None,
) -> Iterator[Study]:
    """Yields the study as each row of a heatmap is done. No folder means bundled digits.

    `found` is told what the data holds, before the long work.
    """
    versions = versions_for(options.levels)
    with open_cache(options.cache or USER.user_cache_path) as cache:
        subjects = survey(folder, options.limit, cache, progress) if folder else bundled_digits()
        protocol = Protocol.fitting([item.size for item in subjects.items], versions, options.seed)
        store = Store(cache, protocol, options.networks)
        with open_workers(options.workers, options.scheduler) as run:
            found(subjects.description)
            store.describe(subjects.items, run, progress)
            yield from _classify(subjects, store, run, progress)


class _TestSets:
    """One descriptor of the test pictures, in each version."""

    def __init__(self, store: Store, name: str, items: list[Subject]) -> None:
        self._read = partial(store.matrix, name, items)
        self._versions = range(len(store.protocol.versions))
        self._kept: list[Floats] = []

    def __iter__(self) -> Iterator[Floats]:
        yield from self._kept
        for version in self._versions[len(self._kept) :]:
            features = self._read(version)
            if (version + 1) * features.nbytes <= _KEPT_BYTES:
                self._kept.append(features)
            yield features


def _classify(subjects: Subjects, store: Store, run: Runner, progress: Progress) -> Iterator[Study]:
    protocol, labels = store.protocol, subjects.labels
    count, (train, test) = len(protocol.versions), subjects.split(protocol.seed)
    train_items, test_items = ([subjects.items[row] for row in rows] for rows in (train, test))
    qualities = np.ma.masked_invalid(
        [store.matrix(QUALITY, subjects.items, version) for version in range(count)]
    )
    f1 = {name: np.full((count, count), np.nan) for name in store.descriptors}
    answers = {name: np.zeros((count, count, len(test)), np.int16) for name in store.descriptors}
    study = Study(subjects, protocol, test, qualities.mean(1).filled(np.nan), f1, dict(answers))
    whole = key_of(REVISION, [item.key for item in subjects.items], labels.tolist(), test.tolist())
    progress.begin("Training classifiers", count * len(store.descriptors))

    for name in store.descriptors:
        keys = [key_of(whole, store.keys[name], version) for version in range(count)]
        missing = [version for version in range(count) if store.cache.get(keys[version]) is None]
        tests = _TestSets(store, name, test_items)
        tasks = (
            partial(fit, store.matrix(name, train_items, version), labels[train], protocol.seed)
            for version in missing
        )
        fitted = run(tasks)
        for version, key in enumerate(keys):
            if version in missing:
                machine = next(fitted)
                found = [machine.predict(features) for features in tests]
                scores = [weighted_f1(labels[test], row) for row in found]
                store.cache.put({key: np.column_stack([scores, found])})
            row = np.asarray(store.cache.get(key)).reshape(count, -1)
            f1[name][version], answers[name][version] = row[:, 0], row[:, 1:]
            progress.advance()
            yield replace(study, f1={name: values.copy() for name, values in f1.items()})
