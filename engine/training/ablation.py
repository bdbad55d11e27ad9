"""The steps from `mixed-all` to `adaptive`, each with the networks that it needs."""

from dataclasses import replace
from functools import partial

from engine.networks.lenet import LeNet
from engine.noise.injector import Noise
from engine.storage.model_files import read_experiment
from engine.storage.part_coding import (
    decode_calibrator,
    decode_tables,
    encode_calibrator,
    encode_tables,
)
from engine.storage.parts import Part
from engine.switching.methods import Method, method_named, switched
from engine.switching.model import Model
from engine.switching.tables import Depth, SetTables
from engine.training.calibrators import train_calibrator
from engine.training.joint import ADAPTIVE_SETS, covered_levels
from engine.training.run import PartJob, TrainingRun
from engine.training.set_parts import joint_set, plain_set
from engine.training.tuning import tune_table

_UNREVERSED = {
    name: [span._replace(polarity=1) for span in spans] for name, spans in ADAPTIVE_SETS.items()
}
_REVERSING = [name for name, spans in ADAPTIVE_SETS.items() if spans != _UNREVERSED[name]]


def ablation_jobs() -> list[PartJob]:
    """The jobs that make the ablation's own networks."""
    jobs = [PartJob("ablation/calibrator", _calibrator, ("sets/mixed-all", "estimator"))]
    for name, spans in _UNREVERSED.items():
        plain = f"ablation/plain-{name}"
        jobs.append(PartJob(plain, partial(plain_set, spans, 1)))
        jobs.append(PartJob(f"{plain}-tables", partial(_tables_afterwards, name), (plain,)))
    for name in _REVERSING:
        joint = f"ablation/joint-{name}"
        jobs.append(PartJob(joint, partial(joint_set, name, f"{joint}-tables", _UNREVERSED[name])))
    return jobs


def ablation_rows(model: Model) -> dict[str, tuple[Model, Method]]:
    """By name, each step's model and method."""

    def swapped(prefix: str, names: list[str]) -> Model:
        sets, tables = dict(model.sets), dict(model.tables)
        for name in names:
            part, device = f"ablation/{prefix}-{name}", model.sets[name].device
            sets[name] = LeNet.of(read_experiment(model, part, lambda part: part.tensors), device)
            tables[name] = read_experiment(
                model, f"{part}-tables", partial(decode_tables, network=sets[name])
            )
        return replace(model, sets=sets, tables=tables)

    calibrated = replace(
        model, calibrator=read_experiment(model, "ablation/calibrator", decode_calibrator)
    )
    plain = swapped("plain", list(ADAPTIVE_SETS))
    return {
        "mixed-all": (model, Method("mixed-all")),
        "mixed-all + self-calibration": (calibrated, Method("mixed-all", calibrate=True)),
        "three sets": (plain, Method("adaptive")),
        "and tables, tuned afterwards": (plain, switched("adaptive")),
        "and joint training, with gain": (swapped("joint", _REVERSING), switched("adaptive")),
        "and reversal": (model, switched("adaptive")),
        "and self-calibration: adaptive": (model, method_named("adaptive")),
    }


def _calibrator(run: TrainingRun) -> Part:
    return encode_calibrator(
        train_calibrator(run.model(), Method("mixed-all"), run.training, run.recipe)
    )


def _tables_afterwards(name: str, run: TrainingRun) -> Part:
    network = LeNet.of(run.read(f"ablation/plain-{name}").tensors, run.device)
    tables = {}
    for key, levels in covered_levels(_UNREVERSED[name]).items():
        home = Noise(key.kind, levels[len(levels) // 2])
        # Every other row: the set already knows this noise, so its rows differ little.
        rows = sorted({*levels[::2], levels[-1]})
        tables[key] = tune_table(network, run.training, home, rows, Depth.ALL_LAYERS, 1, run.recipe)
    return encode_tables(name, network, SetTables(tables))
