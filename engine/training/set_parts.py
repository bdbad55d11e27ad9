"""Makes the parts that hold a network or its tables, each with its validation scores."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor
from torch.nn import functional

from engine import autoencoder
from engine.autoencoder import Autoencoder
from engine.lenet import LeNet, as_input, random_tensors
from engine.methods import Method, switched
from engine.model import Model
from engine.noise import Noise, seeded
from engine.noise_kinds import KINDS
from engine.part_coding import encode_tables
from engine.parts import Part
from engine.tables import SetTables, TableKey
from engine.training import switch_points
from engine.training.descent import descend, finish
from engine.training.joint import train_jointly
from engine.training.recipe import Batch, Span, batches, rounded
from engine.training.sets import PAPER_SETS, train_set
from engine.training.tuning import TUNING_RATE, tune_table
from engine.training.workshop import Workshop


def scores(
    shop: Workshop, model: Model, method: Method, spans: Sequence[Span]
) -> dict[str, dict[str, float]]:
    noises = sorted({Noise(span.kind, end) for span in spans for end in (span.low, span.high)})
    accuracies = switch_points.accuracies(model, method, shop.validation, noises)
    return {"validation accuracy": dict(zip(map(str, noises), accuracies.tolist()))}


def plain_set(spans: Sequence[Span], budgets: int, shop: Workshop) -> Part:
    recipe = replace(shop.recipe, steps=budgets * shop.recipe.steps)
    network = train_set(shop.training, spans, recipe, shop.device)
    record = {"recipe": vars(recipe), "noise": [span._asdict() for span in spans]}
    record |= scores(shop, _alone(network), Method("set"), spans)
    return Part(rounded(network.tensors), record)


def joint_set(name: str, tables_name: str, spans: Sequence[Span], shop: Workshop) -> Part:
    """The set and its table rows come from one run. `tables_name` takes the rows."""
    network, tables = train_jointly(shop.training, spans, shop.recipe, shop.device)
    with_polarities = _with_polarities(network, SetTables(tables), shop)
    model = _alone(network, with_polarities)
    record: dict[str, object] = {"noise": [span._asdict() for span in spans]}
    record |= scores(shop, model, switched("set"), spans)
    part = encode_tables(name, network, with_polarities)
    shop.write(tables_name, part)
    return Part(rounded(network.tensors), record)


def paper_tables(name: str, steepness: int, shop: Workshop) -> Part:
    network = LeNet.of(shop.read(f"sets/{name}").tensors, shop.device).sharpened(steepness)
    span = PAPER_SETS[name]
    kind = KINDS[span.kind]
    tables = {
        TableKey(kind.name, layers, polarity): tune_table(
            network,
            shop.training,
            Noise(kind.name, (span.low + span.high) / 2),
            kind.levels if steepness == 1 else kind.levels[::2],
            layers,
            polarity,
            shop.recipe,
            keep_home=span.low == span.high and steepness == 1,
            rate=TUNING_RATE * steepness,
        )
        for layers in (1, 2)
        for polarity in ((1, -1) if kind.needs_foreground else (1,))
    }
    chosen = _with_polarities(network, SetTables(tables), shop)
    part = encode_tables(name, network, chosen)
    whole_range = [Span(kind.name, 0, kind.top)]
    part.record.update(scores(shop, _alone(network, chosen), switched("set"), whole_range))
    return part


def denoiser(span: Span, shop: Workshop) -> Part:
    recipe = shop.recipe
    tensors = random_tensors(autoencoder.SHAPES, recipe.seed)
    network = Autoencoder({name: tensor.to(shop.device) for name, tensor in tensors.items()})

    def loss(batch: Batch) -> Tensor:
        clean = as_input(batch.clean, shop.device).flatten(1)
        return functional.binary_cross_entropy_with_logits(network.logits(batch.noisy), clean)

    feed = batches(shop.training, [span], recipe.batch, seeded(recipe.seed, "training"))
    parameters = network.tensors.values()
    finish(descend(parameters, loss, feed, recipe.steps, recipe.peak_rate, recipe.weight_decay))
    shipped = rounded(network.tensors)
    restore = Autoencoder({name: tensor.float() for name, tensor in shipped.items()})
    model = replace(shop.model(), denoisers={"dae": restore})
    record = scores(shop, model, Method("zero", denoiser="dae"), [span])
    return Part(shipped, {"noise": [span._asdict()]} | record)


def _alone(network: LeNet, tables: SetTables | None = None) -> Model:
    labels = tuple(map(str, range(len(network.tensors["output.bias"]))))
    return Model(labels, {"set": network}, {"set": tables or SetTables()})


def _with_polarities(network: LeNet, tables: SetTables, shop: Workshop) -> SetTables:
    model = _alone(network, tables)
    polarities = {
        kind: switch_points.choose_polarities(model, "set", shop.validation, kind)
        for kind in {key.kind for key in tables.tables if key.polarity < 0}
    }
    return SetTables(tables.tables, polarities)
