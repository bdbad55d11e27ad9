"""Every part of a digit model: its name, the parts that it needs, and how it is made."""

from functools import partial
from pathlib import Path

from engine.errors import UserError
from engine.methods import switched
from engine.noise_kinds import KINDS
from engine.part_coding import encode_calibrator, encode_estimator, encode_plan
from engine.parts import Part
from engine.sources.folders import list_files
from engine.sources.reading import read_ahead
from engine.training import switch_points
from engine.training.calibrators import train_calibrator
from engine.training.estimators import train_estimator
from engine.training.joint import ADAPTIVE_SETS, covered_levels
from engine.training.set_parts import denoiser, joint_set, paper_tables, plain_set
from engine.training.sets import EVERY_KIND, PAPER_SETS, SPECIALISTS
from engine.training.workshop import Job, Workshop

STEEPNESSES = (2, 4, 8, 16)
MAX_CLUTTER = 600


def coverage() -> dict[str, dict[str, list[float]]]:
    return {
        name: {key.kind: levels for key, levels in covered_levels(spans).items()}
        for name, spans in ADAPTIVE_SETS.items()
    }


def _estimator(shop: Workshop) -> Part:
    tops = {kind.name: kind.top for kind in KINDS.values()}
    return encode_estimator(
        train_estimator(shop.training, tops, shop.recipe, shop.recipe.share(60))
    )


def _calibrator(shop: Workshop) -> Part:
    calibrator = train_calibrator(shop.model(), switched("adaptive"), shop.training, shop.recipe)
    return encode_calibrator(calibrator)


def _adaptive_plan(shop: Workshop) -> Part:
    return encode_plan(switch_points.shared_plan(shop.model(), coverage(), shop.validation))


def _switch_plan(shop: Workshop) -> Part:
    return encode_plan(switch_points.switch_plan(shop.model(), shop.validation))


def _specialist_plan(shop: Workshop) -> Part:
    return encode_plan(switch_points.specialist_plan())


def _detector(clutter: Path, shop: Workshop) -> Part:
    from engine.training.detectors import train_detector  # scikit-image is slow to load

    results = read_ahead(list_files(clutter)[:MAX_CLUTTER], lambda picture: picture)
    photos = [result for result in results if not isinstance(result, UserError)]
    if not photos:
        raise UserError(f"No image in {clutter} can be read.")
    return Part(train_detector(shop.training, photos, shop.recipe), {"clutter photos": len(photos)})


def detector_job(clutter: Path) -> Job:
    """`clutter` is a folder of photos that show no handwriting."""
    return Job("detector", partial(_detector, clutter))


def model_jobs() -> list[Job]:
    specialists = tuple(f"sets/{name}" for name in ("zero", "max", *SPECIALISTS))
    return [
        Job("sets/mixed-all", partial(plain_set, EVERY_KIND, len(ADAPTIVE_SETS))),
        *(
            Job(f"sets/{name}", partial(joint_set, name, f"tables/{name}", spans))
            for name, spans in ADAPTIVE_SETS.items()
        ),
        *(
            Job(f"sets/{name}", partial(plain_set, [span], 1))
            for name, span in (PAPER_SETS | SPECIALISTS).items()
        ),
        Job("estimator", _estimator),
        Job("plans/adaptive", _adaptive_plan, tuple(f"sets/{name}" for name in ADAPTIVE_SETS)),
        Job("calibrator", _calibrator, ("plans/adaptive", "estimator")),
        *(
            Job(f"tables/{name}", partial(paper_tables, name, 1), (f"sets/{name}",))
            for name in PAPER_SETS
        ),
        Job("plans/switch", _switch_plan, ("tables/zero", "tables/max", "tables/dark")),
        Job("plans/specialist", _specialist_plan, specialists),
        *(
            Job(f"denoisers/dae-{name}", partial(denoiser, PAPER_SETS[name]), ("sets/zero",))
            for name in ("zero", "max", "mixed")
        ),
        *(
            Job(f"experiments/steep-{k}", partial(paper_tables, "zero", k), ("sets/zero",))
            for k in STEEPNESSES
        ),
    ]
