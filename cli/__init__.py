"""The commands. They import the engine only when they run, so that `--help` is instant.

What the program wants of its process is set here and in `app`, and never by the engine, which
may be a guest in somebody else's.
"""

import gc
import os

# At the default, collections take a fifth of the time that torch needs to load.
gc.set_threshold(20_000)
# By default torch's idle threads spin for milliseconds. Beside another busy program, that makes
# it up to three times as slow; alone, it gains nothing over this.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# Both would print their own complaints beside our one-line message.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
