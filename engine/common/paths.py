"""Where the bundled files lie, and where the user's files go."""

from pathlib import Path

from platformdirs import PlatformDirs

_ROOT = Path(__file__).resolve().parents[2]
ASSETS = _ROOT / "assets"
WEIGHTS = _ROOT / "weights"
USER = PlatformDirs("biasswitch", appauthor=False)
