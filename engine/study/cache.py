"""Finished work, by content and settings. SQLite keeps each write whole if a run is killed."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from engine.common.arrays import Floats
from engine.common.errors import UserError
from engine.common.files import require_writable_folder


def key_of(*parts: object) -> str:
    """A short name that is the same just when the parts are."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Cache:
    """Arrays by key."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._lock = database, threading.Lock()

    def get(self, key: str) -> Floats | None:
        """The array stored under a key, flat, or None."""
        with self._lock:
            row = self._database.execute(
                "SELECT value FROM arrays WHERE key = ?", (key,)
            ).fetchone()
        return None if row is None else np.frombuffer(row[0], np.float32)

    def put(self, arrays: Mapping[str, Floats]) -> None:
        """Stores all of these arrays, or none."""
        rows = ((key, np.asarray(array, np.float32).tobytes()) for key, array in arrays.items())
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO arrays VALUES (?, ?)", rows)


@contextmanager
def open_cache(folder: Path) -> Iterator[Cache]:
    """The cache in a folder, which is made if need be."""
    require_writable_folder(folder)
    path = folder / "study.sqlite"
    try:
        # joblib draws tasks, and so reads descriptors, from a thread of its own.
        with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS arrays (key TEXT PRIMARY KEY, value BLOB)")
            yield Cache(database)
    except sqlite3.Error as error:
        raise UserError(
            f"Cannot use the study's cache {path}: {error}. Free some space, or delete it."
        ) from error
