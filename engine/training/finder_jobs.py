"""The training job behind `train --clutter`."""

from functools import partial
from pathlib import Path

from engine.common.errors import UserError
from engine.sources.folders import list_files
from engine.sources.reading import read_ahead
from engine.storage.parts import Part
from engine.training.run import PartJob, TrainingRun

MAX_CLUTTER = 600


def _detector(clutter: Path, run: TrainingRun) -> Part:
    from engine.training.detectors import train_detector  # scikit-image is slow to load

    results = read_ahead(list_files(clutter)[:MAX_CLUTTER], lambda picture: picture)
    photos = [result for result in results if not isinstance(result, UserError)]
    if not photos:
        raise UserError(f"No image in {clutter} can be read.")
    return Part(train_detector(run.training, photos, run.recipe), {"clutter photos": len(photos)})


def detector_job(clutter: Path) -> PartJob:
    """`clutter` is a folder of photos that show no handwriting."""
    return PartJob("detector", partial(_detector, clutter))
