"""Hands freed memory back to the system."""

import ctypes
import sys

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, and every tab works on a thread of its own."""
    if _TRIM:
        _TRIM(0)
