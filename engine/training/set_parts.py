"""Makes the parts that hold a network or its tables, each with its validation scores."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor
from torch.nn import functional

from engine.networks import autoencoder
from engine.networks.autoencoder import Autoencoder
from engine.networks.lenet import LeNet
from engine.networks.tensors import as_input, random_tensors
from engine.noise.injector import Noise, seeded
from engine.noise.kinds import KINDS, NoiseKind
from engine.storage.part_coding import encode_set, encode_tables
from engine.storage.parts import Part
from engine.switching.methods import Method, switched
from engine.switching.model import Model
from engine.switching.tables import BiasTable, Depth, SetTables, TableKey
from engine.training import switch_points
from engine.training.descent import descend, finish
from engine.training.recipe import Batch, Span, batches, rounded, trained_tops
from engine.training.run import TrainingRun
from engine.training.sets import PAPER_SETS, train_set
from engine.training.tuning import TUNING_RATE, tune_table


def scores(
    run: TrainingRun, model: Model, method: Method, spans: Sequence[Span]
) -> dict[str, dict[str, float]]:
    """A method's validation accuracy at both ends of each span, for a part's record."""
    noises = sorted({Noise(span.kind, end) for span in spans for end in (span.low, span.high)})
    accuracies = switch_points.accuracies(model, method, run.validation, noises)
    return {"validation accuracy": dict(zip(map(str, noises), accuracies.tolist()))}


def noise_record(spans: Sequence[Span]) -> dict[str, object]:
    """The noise that a part was trained in, for its record."""
    return {"noise": [span._asdict() for span in spans]}


def plain_set(span: Span, run: TrainingRun) -> Part:
    """A parameter set with no tables, trained from random weights in this span of noise."""
    network = train_set(run.training, [span], run.recipe, run.device)
    record = noise_record([span]) | scores(run, _alone(network), Method("set"), [span])
    return encode_set(network, record)


def paper_tables(name: str, steepness: int, run: TrainingRun) -> Part:
    """Tables for one of the paper's sets, in the noise that it was trained in. `zero`, which stands
    for a network that cannot be retrained, gets them for every kind."""
    network = LeNet.of(run.read(f"sets/{name}").tensors, run.device).sharpened(steepness)
    span = PAPER_SETS[name]
    kinds = list(trained_tops()) if name == "zero" and steepness == 1 else [span.kind]
    tables: dict[TableKey, BiasTable] = {}
    for kind in kinds:
        tables |= _kind_tables(network, span, KINDS[kind], steepness, run)
    chosen = with_polarities(network, SetTables(tables), run)
    part = encode_tables(name, network, chosen)
    whole_range = [Span(kind, 0, KINDS[kind].top) for kind in kinds]
    part.record.update(scores(run, _alone(network, chosen), switched("set"), whole_range))
    return part


def _kind_tables(
    network: LeNet, span: Span, kind: NoiseKind, steepness: int, run: TrainingRun
) -> dict[TableKey, BiasTable]:
    """One kind's tables, at each depth and polarity, for a set that was trained in `span`."""
    own_kind = kind.name == span.kind
    # Every other row is enough for a side experiment, and for the paper's missing kinds.
    levels = kind.levels if own_kind and steepness == 1 else kind.levels[::2]
    recipe = run.recipe if own_kind else replace(run.recipe, steps=run.recipe.share(1 / 2))
    home = Noise(kind.name, (span.low + span.high) / 2)
    at_home = span.low == span.high and steepness == 1 and (own_kind or not kind.needs_foreground)
    return {
        TableKey(kind.name, layers, polarity): tune_table(
            network,
            run.training,
            home,
            levels,
            layers,
            polarity,
            recipe,
            keep_home=at_home,
            rate=TUNING_RATE * steepness,
        )
        for layers in (Depth.FIRST_LAYER, Depth.ALL_LAYERS)
        for polarity in ((1, -1) if kind.needs_foreground else (1,))
    }


def denoiser(span: Span, run: TrainingRun) -> Part:
    """An autoencoder that is trained in this span of noise."""
    recipe = run.recipe
    tensors = random_tensors(autoencoder.SHAPES, recipe.seed)
    network = Autoencoder(tensors, run.device)

    def loss(batch: Batch) -> Tensor:
        clean = as_input(batch.clean, run.device).flatten(1)
        logits = network(as_input(batch.noisy, run.device))
        return functional.binary_cross_entropy_with_logits(logits, clean)

    feed = batches(run.training, [span], recipe.batch, seeded(recipe.seed, "training"))
    parameters = network.parameters()
    finish(descend(parameters, loss, feed, recipe.steps, recipe.peak_rate, recipe.weight_decay))
    shipped = rounded(network.state_dict())
    restore = Autoencoder(shipped).restore
    model = replace(run.model(), denoisers={"dae": restore})
    record = scores(run, model, Method("zero", denoiser="dae"), [span])
    return Part(shipped, noise_record([span]) | record)


def _alone(network: LeNet, tables: SetTables | None = None) -> Model:
    labels = tuple(map(str, range(len(network.tensors["output.bias"]))))
    return Model(labels, {"set": network}, {"set": tables or SetTables()})


def with_polarities(network: LeNet, tables: SetTables, run: TrainingRun) -> SetTables:
    """The tables, with the levels at which the set is better reversed."""
    model = _alone(network, tables)
    polarities = {
        kind: switch_points.choose_polarities(model, "set", run.validation, kind)
        for kind in {key.kind for key in tables.tables if key.polarity < 0}
    }
    return SetTables(tables.tables, polarities)
