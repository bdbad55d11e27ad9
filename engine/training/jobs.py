"""Every part of a digit model: its name, the parts that it needs, and how it is made."""

from functools import partial
from pathlib import Path

from engine.common.errors import UserError
from engine.noise.kinds import KINDS
from engine.sources.folders import list_files
from engine.sources.reading import read_ahead
from engine.storage.part_coding import encode_calibrator, encode_estimator, encode_plan
from engine.storage.parts import Part
from engine.switching.methods import switched
from engine.training import switch_points
from engine.training.calibrators import train_calibrator
from engine.training.estimators import train_estimator
from engine.training.joint import ADAPTIVE_SETS, covered_levels
from engine.training.run import PartJob, TrainingRun
from engine.training.set_parts import denoiser, joint_set, paper_tables, plain_set
from engine.training.sets import EVERY_KIND, PAPER_SETS, SPECIALISTS

STEEPNESSES = (2, 4, 8, 16)
MAX_CLUTTER = 600


def coverage() -> dict[str, dict[str, list[float]]]:
    return {
        name: {key.kind: levels for key, levels in covered_levels(spans).items()}
        for name, spans in ADAPTIVE_SETS.items()
    }


def _estimator(run: TrainingRun) -> Part:
    tops = {kind.name: kind.top for kind in KINDS.values()}
    return encode_estimator(train_estimator(run.training, tops, run.recipe, run.recipe.share(60)))


def _calibrator(run: TrainingRun) -> Part:
    calibrator = train_calibrator(run.model(), switched("adaptive"), run.training, run.recipe)
    return encode_calibrator(calibrator)


def _adaptive_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.shared_plan(run.model(), coverage(), run.validation))


def _switch_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.switch_plan(run.model(), run.validation))


def _specialist_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.specialist_plan())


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


def model_jobs() -> list[PartJob]:
    specialists = tuple(f"sets/{name}" for name in ("zero", "max", *SPECIALISTS))
    return [
        PartJob("sets/mixed-all", partial(plain_set, EVERY_KIND, len(ADAPTIVE_SETS))),
        *(
            PartJob(f"sets/{name}", partial(joint_set, name, f"tables/{name}", spans))
            for name, spans in ADAPTIVE_SETS.items()
        ),
        *(
            PartJob(f"sets/{name}", partial(plain_set, [span], 1))
            for name, span in (PAPER_SETS | SPECIALISTS).items()
        ),
        PartJob("estimator", _estimator),
        PartJob("plans/adaptive", _adaptive_plan, tuple(f"sets/{name}" for name in ADAPTIVE_SETS)),
        PartJob("calibrator", _calibrator, ("plans/adaptive", "estimator")),
        *(
            PartJob(f"tables/{name}", partial(paper_tables, name, 1), (f"sets/{name}",))
            for name in PAPER_SETS
        ),
        PartJob("plans/switch", _switch_plan, ("tables/zero", "tables/max", "tables/dark")),
        PartJob("plans/specialist", _specialist_plan, specialists),
        *(
            PartJob(f"denoisers/dae-{name}", partial(denoiser, PAPER_SETS[name]), ("sets/zero",))
            for name in ("zero", "max", "mixed")
        ),
        *(
            PartJob(f"experiments/steep-{k}", partial(paper_tables, "zero", k), ("sets/zero",))
            for k in STEEPNESSES
        ),
    ]
