"""The steps from `mixed-all` to `adaptive`, and their rivals. All have the same number of steps."""

from dataclasses import replace
from functools import partial

from engine.networks.lenet import LeNet
from engine.storage.model_files import read_experiment
from engine.storage.part_coding import decode_calibrator, encode_calibrator
from engine.storage.parts import Part
from engine.switching.methods import Method, method_named, switched
from engine.switching.model import Model
from engine.training.adaptive_parts import GENERALIST, further_set, starting_point
from engine.training.calibrators import train_calibrator
from engine.training.division import ADAPTIVE_SETS
from engine.training.run import PartJob, TrainingRun

GAUSSIAN_RIVAL = "one set for Gaussian noise alone"


def ablation_jobs() -> list[PartJob]:
    """The jobs that make the ablation's own networks."""
    needs = (GENERALIST, "calibrator")  # the rows are compared with a finished `adaptive`
    return [
        PartJob("ablation/calibrator", _calibrator, ("sets/mixed-all", "estimator")),
        PartJob("ablation/gaussian", _gaussian_set, needs),
        *(
            PartJob(f"ablation/{name}", partial(_without_tables, name), needs)
            for name in ADAPTIVE_SETS
        ),
    ]


def ablation_rows(model: Model) -> dict[str, tuple[Model, Method]]:
    """By name, each step's model and method."""

    def network(name: str) -> LeNet:
        device = model.sets["mixed-all"].device
        return read_experiment(
            model, f"ablation/{name}", lambda part: LeNet.of(part.tensors, device)
        )

    calibrated = replace(
        model, calibrator=read_experiment(model, "ablation/calibrator", decode_calibrator)
    )
    own_sets = {name: network(name) for name in ("gaussian", *ADAPTIVE_SETS)}
    plain = replace(model, sets={**model.sets, **own_sets})
    return {
        GAUSSIAN_RIVAL: (plain, Method("gaussian")),
        "mixed-all": (model, method_named("mixed-all")),
        "mixed-all+norm": (model, method_named("mixed-all+norm")),
        "mixed-all + self-calibration": (calibrated, Method("mixed-all", calibrate=True)),
        "three sets": (plain, Method("adaptive")),
        "and tables, with gain and reversal": (model, switched("adaptive")),
        "and self-calibration: adaptive": (model, method_named("adaptive")),
    }


def _calibrator(run: TrainingRun) -> Part:
    return encode_calibrator(
        train_calibrator(run.model(), Method("mixed-all"), run.training, run.recipe)
    )


def _gaussian_set(run: TrainingRun) -> Part:
    # As often at each level as the three sets together draw it.
    spans = [
        span._replace(weight=span.weight / sum(each.weight for each in own))
        for own in starting_point(run)[1].values()
        for span in own
        if span.kind == "gaussian"
    ]
    return further_set(spans, len(ADAPTIVE_SETS), run)


def _without_tables(name: str, run: TrainingRun) -> Part:
    return further_set(starting_point(run)[1][name], 1, run)
