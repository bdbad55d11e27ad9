"""Makes the networks of `adaptive` and of `mixed-all`, which all go on from one generalist.

`mixed-all` gets as many further steps as the three sets together.
"""

from collections.abc import Sequence

from engine.networks.lenet import LeNet
from engine.storage.part_coding import encode_plan, encode_set, encode_tables
from engine.storage.parts import Part
from engine.switching.tables import SetTables
from engine.training import switch_points
from engine.training.division import ADAPTIVE_SETS, Division, divide
from engine.training.joint import train_jointly
from engine.training.recipe import Span
from engine.training.run import TrainingRun
from engine.training.set_parts import noise_record, with_polarities
from engine.training.sets import EVERY_KIND, train_set

GENERALIST = "experiments/generalist"


def generalist(run: TrainingRun) -> Part:
    """A set for every kind of noise. Its record says how the noise is divided among the sets."""
    network = train_set(run.training, EVERY_KIND, run.recipe, run.device)
    division = divide(network, run.validation, run.recipe.seed)
    return encode_set(network, noise_record(EVERY_KIND) | {"division": division})


def starting_point(run: TrainingRun) -> tuple[LeNet, Division]:
    """The finished generalist, and its division of the noise."""
    tensors, record = run.read(GENERALIST)
    division = {name: list(map(Span._make, record["division"][name])) for name in ADAPTIVE_SETS}
    return LeNet.of(tensors, run.device), division


def further_set(spans: Sequence[Span], sets: int, run: TrainingRun) -> Part:
    """The generalist, trained further with no tables for as long as `sets` of `adaptive`'s."""
    start, recipe = starting_point(run)[0], run.recipe.further(sets)
    network = train_set(run.training, spans, recipe, run.device, start)
    return encode_set(network, noise_record(spans) | {"further": vars(recipe)})


def mixed_all(run: TrainingRun) -> Part:
    """The one set that is `adaptive`'s rival. It stays in the generalist's noise: in the three
    sets' noise together, it makes more errors."""
    return further_set(EVERY_KIND, len(ADAPTIVE_SETS), run)


def adaptive_set(name: str, run: TrainingRun) -> Part:
    """One of `adaptive`'s sets. Its tables, which are trained with it, are written on the way."""
    (start, division), recipe = starting_point(run), run.recipe.further()
    network, tables = train_jointly(start, run.training, division[name], recipe)
    chosen = with_polarities(network, SetTables(tables), run)
    run.write(f"tables/{name}", encode_tables(name, network, chosen))
    return encode_set(network, noise_record(division[name]) | {"further": vars(recipe)})


def adaptive_plan(run: TrainingRun) -> Part:
    """Where `adaptive` changes from one set to another."""
    return encode_plan(switch_points.adaptive_plan(run.model(), run.validation))
