"""Where the bundled files lie, and where the user's files go."""

from pathlib import Path

from platformdirs import PlatformDirs

_ROOT = Path(__file__).resolve().parents[2]
ASSETS = _ROOT / "assets"
WEIGHTS = _ROOT / "weights"
USER = PlatformDirs("biasswitch", appauthor=False)


def relocated(stored: Path, beside: Path) -> Path:
    """Where a stored absolute path is now, if it was moved together with the folder `beside`.

    The longest ending of the path that exists in or above that folder wins.
    """
    if stored.exists():
        return stored
    folders = [beside.resolve(), *beside.resolve().parents]
    endings = (Path(*stored.parts[start:]) for start in range(1, len(stored.parts)))
    moved = (folder / ending for ending in endings for folder in folders)
    return next((path for path in moved if path.exists()), stored)
