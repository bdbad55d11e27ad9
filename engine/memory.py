"""Hands freed memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, and every tab works on a thread of its own."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
