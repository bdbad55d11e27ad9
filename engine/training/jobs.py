"""Every part of a digit model: its name, the parts that it needs, and how it is made."""

from functools import partial

from engine.storage.part_coding import encode_calibrator, encode_estimator, encode_plan
from engine.storage.parts import Part
from engine.switching.methods import switched
from engine.training import switch_points
from engine.training.calibrators import train_calibrator
from engine.training.estimators import train_estimator
from engine.training.joint import ADAPTIVE_SETS, covered_levels
from engine.training.recipe import trained_tops
from engine.training.run import PartJob, TrainingRun
from engine.training.set_parts import denoiser, joint_set, paper_tables, plain_set
from engine.training.sets import EVERY_KIND, PAPER_SETS, SPECIALISTS

STEEPNESSES = (2, 4, 8, 16)


def coverage() -> dict[str, dict[str, list[float]]]:
    """By set and then kind, the levels at which `adaptive` has table rows."""
    return {
        name: {key.kind: levels for key, levels in covered_levels(spans).items()}
        for name, spans in ADAPTIVE_SETS.items()
    }


def _estimator(run: TrainingRun) -> Part:
    return encode_estimator(
        train_estimator(run.training, trained_tops(), run.recipe, run.recipe.share(60))
    )


def _calibrator(run: TrainingRun) -> Part:
    calibrator = train_calibrator(run.model(), switched("adaptive"), run.training, run.recipe)
    return encode_calibrator(calibrator)


def _adaptive_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.shared_plan(run.model(), coverage(), run.validation))


def _switch_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.switch_plan(run.model(), run.validation))


def _specialist_plan(run: TrainingRun) -> Part:
    return encode_plan(switch_points.specialist_plan())


def model_jobs() -> list[PartJob]:
    """The job of every part, each listed after those that it needs."""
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
