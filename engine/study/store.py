"""The descriptors of a study's pictures: made by the workers, and kept in the cache."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.common.arrays import Floats
from engine.common.progress import Progress
from engine.study.cache import Cache, key_of
from engine.study.protocol import DESCRIPTORS, QUALITY, Protocol
from engine.study.subjects import Subject
from engine.study.workers import Runner

if TYPE_CHECKING:
    from engine.study.networks import NetworkDescriptors

# Raise it when a descriptor or the decoding of files changes, so that cached ones are not reused.
_REVISION = 3


class Store:
    """Descriptors in the cache, a row for each picture and version, so no step holds them all."""

    def __init__(
        self, cache: Cache, protocol: Protocol, networks: NetworkDescriptors | None
    ) -> None:
        self.cache, self.protocol, self._networks = cache, protocol, networks
        self.descriptors = [*DESCRIPTORS, *(networks.names if networks else ())]
        self.keys = {name: key_of(_REVISION, protocol, name) for name in (*DESCRIPTORS, QUALITY)}
        if networks:
            self.keys |= {
                name: key_of(_REVISION, protocol, name, networks.key) for name in networks.names
            }

    def describe(self, items: list[Subject], run: Runner, progress: Progress) -> None:
        """Makes the descriptors that the cache lacks."""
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
        """One descriptor of these pictures in one version, as (picture, value)."""
        return np.array([self.cache.get(self._key(name, item, version)) for item in items])

    def _key(self, name: str, item: Subject, version: int) -> str:
        return f"{item.key} {self.keys[name]} {version}"
