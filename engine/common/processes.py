"""Worker processes."""

import signal
from typing import Any

import joblib


def worker_processes(count: int, **options: Any) -> joblib.Parallel:
    """joblib's workers, deaf to Ctrl-C. The main process stops them, and each would otherwise
    print a traceback."""
    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    return joblib.Parallel(count, batch_size=1, **deaf, **options)
