"""The commands. They import the engine only when they run, so that `--help` is instant."""

import gc

# At the default, collections take a fifth of the time that torch needs to load.
gc.set_threshold(20_000)
