"""Every part of a digit model: its name, the parts that it needs, and how it is made."""

from functools import partial

from engine.storage.part_coding import encode_calibrator, encode_estimator, encode_plan
from engine.storage.parts import Part
from engine.switching.methods import switched
from engine.training import switch_points
from engine.training.adaptive_parts import (
    GENERALIST,
    adaptive_plan,
    adaptive_set,
    generalist,
    mixed_all,
)
from engine.training.calibrators import train_calibrator
from engine.training.division import ADAPTIVE_SETS
from engine.training.estimators import train_estimator
from engine.training.recipe import trained_tops
from engine.training.run import PartJob, TrainingRun
from engine.training.set_parts import denoiser, paper_tables, plain_set
from engine.training.sets import PAPER_SETS, SPECIALISTS

STEEPNESSES = (2, 4, 8, 16)


def _estimator(run: TrainingRun) -> Part:
    return encode_estimator(
        train_estimator(run.training, trained_tops(), run.recipe, run.recipe.share(60))
    )


def _calibrator(run: TrainingRun) -> Part:
    calibrator = train_calibrator(run.model(), switched("adaptive"), run.training, run.recipe)
    return encode_calibrator(calibrator)


def _switch_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.switch_plan(run.model(), run.validation))


def _specialist_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.specialist_plan())


def model_jobs() -> list[PartJob]:
    """The job of every part, each listed after those that it needs."""
    specialists = tuple(f"sets/{name}" for name in ("zero", "max", *SPECIALISTS))
    return [
        PartJob(GENERALIST, generalist, interim=True),
        PartJob("sets/mixed-all", mixed_all, (GENERALIST,)),
        *(
            PartJob(f"sets/{name}", partial(adaptive_set, name), (GENERALIST,))
            for name in ADAPTIVE_SETS
        ),
        *(
            PartJob(f"sets/{name}", partial(plain_set, span))
            for name, span in (PAPER_SETS | SPECIALISTS).items()
        ),
        PartJob("estimator", _estimator),
        PartJob("plans/adaptive", adaptive_plan, tuple(f"sets/{name}" for name in ADAPTIVE_SETS)),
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
