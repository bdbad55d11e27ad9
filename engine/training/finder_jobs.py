"""The training job behind `train --clutter`."""

from functools import partial
from pathlib import Path

from engine.common.errors import UserError
from engine.sources.folders import list_files
from engine.sources.pictures import grey
from engine.sources.reading import read_ahead
from engine.storage.digit_finder import FINDER, encode_finder
from engine.storage.parts import Part
from engine.training.run import PartJob, TrainingRun

MAX_CLUTTER = 2000


def finder_job(clutter: Path) -> PartJob:
    """The job that trains the digit finder. `clutter` is a folder of photos with no handwriting."""
    return PartJob(FINDER, partial(_finder, clutter))


def _finder(clutter: Path, run: TrainingRun) -> Part:
    from engine.training.finder.training import train_finder  # scikit-image is slow to load

    results = read_ahead(list_files(clutter)[:MAX_CLUTTER], grey)
    photos = [result for result in results if not isinstance(result, UserError)]
    if not photos:
        raise UserError(f"No image in {clutter} can be read.")
    return encode_finder(train_finder(run.training, photos, run.recipe), len(photos))
