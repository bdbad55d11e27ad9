"""Every part of a digit model: its name, the parts that it needs, and how it is made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from torch import Tensor
from torch.nn import functional

from engine import autoencoder
from engine.autoencoder import Autoencoder
from engine.errors import UserError
from engine.lenet import LeNet, as_input, random_tensors
from engine.methods import Method, switched
from engine.mnist import Dataset
from engine.model import Model
from engine.model_files import (
    encode_calibrator,
    encode_estimator,
    encode_plan,
    encode_tables,
    load_parts,
)
from engine.noise import Noise, seeded
from engine.noise_kinds import KINDS
from engine.parts import Part, part_path, read_part, write_part
from engine.sources.folders import list_files
from engine.sources.reading import read_ahead
from engine.tables import SetTables, TableKey
from engine.training import switch_points
from engine.training.calibrators import train_calibrator
from engine.training.descent import descend, finish
from engine.training.estimators import train_estimator
from engine.training.joint import ADAPTIVE_SETS, covered_levels, train_jointly
from engine.training.recipe import Batch, Recipe, Span, batches, rounded
from engine.training.sets import EVERY_KIND, PAPER_SETS, SPECIALISTS, train_set
from engine.training.tuning import TUNING_RATE, tune_table

STEEPNESSES = (2, 4, 8, 16)
MAX_CLUTTER = 600


@dataclass(frozen=True)
class Workshop:
    """What a job works with. Test data is not among it."""

    folder: Path
    training: Dataset
    validation: Dataset
    recipe: Recipe
    device: str

    def model(self) -> Model:
        return load_parts(self.folder, self.device)

    def read(self, name: str) -> Part:
        return read_part(part_path(self.folder, name))

    def write(self, name: str, part: Part) -> None:
        record = {"recipe": vars(self.recipe)} | part.record
        write_part(part_path(self.folder, name), Part(part.tensors, record))


@dataclass(frozen=True)
class Job:
    """Writes the part `name`, last, so that the file's presence means that the job is done."""

    name: str
    make: Callable[[Workshop], Part]
    needs: tuple[str, ...] = ()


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


def coverage() -> dict[str, dict[str, list[float]]]:
    return {
        name: {key.kind: levels for key, levels in covered_levels(spans).items()}
        for name, spans in ADAPTIVE_SETS.items()
    }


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
