"""Hands freed memory back to the system."""

import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed_memory() -> None:
    """Asks glibc to give back the memory that it keeps for each thread."""
    if _TRIM:
        _TRIM(0)
