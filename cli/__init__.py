"""The commands. They import the engine only when they run, so that `--help` is instant."""

import gc
import os

# At the default, collections take a fifth of the time that torch needs to load.
gc.set_threshold(20_000)
# By default torch's idle threads spin for milliseconds. Beside another busy program, that makes
# it up to three times as slow; alone, it gains nothing over this.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
