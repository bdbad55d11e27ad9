"""The commands that write files: figures, train, tune and study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli import options
from cli.output import Bar, print_json, print_paths, print_text

Out = Annotated[Path, Argument(metavar="OUT", help="The folder to write to.")]


def figures(
    out: Out,
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME...]", help="Such as fig07 or cost.  [default: all]"),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="P", help="Labelled images.  [default: the model's test set]")
    ] = None,
    limit: options.Limit = None,
    model: options.ModelName = None,
    seed: options.Seed = 0,
    sensor: options.UseSensor = False,
    reading: options.Reading = None,
    raw: options.Raw = False,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Compute figures, and write each as PNG, SVG, PDF and CSV.

    Example: biasswitch figures out fig11 kinds --limit 2000
    """
    from cli.scenes import open_model
    from engine.evaluation import as_dataset, open_labelled
    from engine.export import export_chart
    from engine.figures.catalogue import check_names, compute
    from engine.files import require_writable_folder
    from engine.pipeline import Framing
    from engine.scoring import Scorer

    check_names(names or [])
    told, loaded = options.sensor_of(sensor, reading), open_model(model, device)
    labelled = open_labelled(loaded, data, limit)
    require_writable_folder(out)
    paths = []
    with Bar() as progress:
        images = as_dataset(loaded, labelled, Framing("raw" if raw else "auto"), progress)
        for name, chart in compute(Scorer(loaded, images, seed, told), names or [], progress):
            paths += export_chart(chart, out, name)
    print_paths(paths, as_json)


def train(
    out: Annotated[
        Path | None,
        Argument(metavar="[OUT]", help="The model's folder.  [default: in your user data folder]"),
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Class folders, or MNIST-format files.  [default: download MNIST]",
        ),
    ] = None,
    labels: Annotated[
        str | None, Option(metavar="A,B,...", help="Class names, for files that only number them.")
    ] = None,
    parts: Annotated[
        str | None,
        Option(
            metavar="P,...",
            help="Patterns such as 'sets/*' or '*'.  [default: all for MNIST; else adaptive, "
            "switch and baselines]",
        ),
    ] = None,
    steps: Annotated[
        int | None,
        Option(
            min=10,
            metavar="N",
            help="Steps for each set.  [default: 300 to 8,000, by the data's size]",
        ),
    ] = None,
    clutter: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Photos with no handwriting: also train the digit detector."),
    ] = None,
    workers: options.Workers = None,
    seed: options.Seed = 0,
    device: options.TrainingDevice = None,
    as_json: options.Json = False,
) -> None:
    """Train a complete model. An interrupted run resumes.

    Example: biasswitch train --data my-images my-model
    """
    from engine.devices import best_device
    from engine.mnist import download_training_set
    from engine.paths import USER
    from engine.training import build
    from engine.training.own_data import read_material

    folder = out or USER.user_data_path / "models" / (data.resolve().name if data else "mnist")
    with Bar() as progress:
        material = read_material(
            data or download_training_set(), options.items(labels), seed, progress
        )
        patterns = options.items(parts) or (
            ["*"] if material.test is None else list(build.CORE_PARTS)
        )
        shop = build.open_workshop(
            folder, material, build.recipe_for(material, steps, seed), device or best_device()
        )
        build.train_model(shop, patterns, clutter, workers, progress)
    print_paths([folder], as_json)


def tune(
    out: Out,
    model: Annotated[
        str, Option(metavar="NAME", help="A Hugging Face classifier: its name or its folder.")
    ],
    data: Annotated[Path, Option(metavar="FOLDER", help="Clean photos. They need no labels.")],
    noise: Annotated[
        str | None, Option(metavar="K,...", help="[default: gaussian,salt-pepper,fog,rain,snow]")
    ] = None,
    steps: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Steps for each table row, on average.  [default: 200]"),
    ] = None,
    seed: options.Seed = 0,
    device: options.TrainingDevice = None,
    as_json: options.Json = False,
) -> None:
    """Make bias tables for a frozen, pretrained network. An interrupted run resumes.

    Example: biasswitch tune --model microsoft/resnet-50 --data photos tables
    """
    from engine.devices import best_device, check_device
    from engine.files import require_writable_folder
    from engine.pretrained import load_pretrained
    from engine.training.pretrained import PHOTO_LEVELS, Tuning, levels_for
    from engine.training.tune_run import folder_views, tune_into

    levels, device = levels_for(options.items(noise) or list(PHOTO_LEVELS)), device or best_device()
    check_device(device)
    with Bar() as progress:
        loaded = load_pretrained(model, device, progress)
        require_writable_folder(out)
        views = folder_views(loaded, data, seed, progress)
        tune_into(
            out, loaded, views, levels, Tuning(steps=steps or Tuning.steps, seed=seed), progress
        )
    print_paths([out], as_json)


def study(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A folder of class folders.")],
    out: Out,
    levels: Annotated[
        list[str] | None,
        Option(
            metavar="K=L,...",
            help="Other levels for one kind, such as gaussian=0.1,0.2. May be repeated.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="M", help="Add this network as a descriptor, with and without bias switching."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    cache: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help="Where finished work is kept.  [default: your user cache folder]"
        ),
    ] = None,
    workers: options.Workers = None,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Train on one noise and test on another, for every pair. An interrupted run resumes.

    Example: biasswitch study my-images out
    """
    from engine.files import require_writable_folder
    from engine.study.report import COLUMNS, report, results, write_study
    from engine.study.run import Options, run_study

    networks = None
    if model is not None:
        from cli.scenes import open_model
        from engine.study.networks import NetworkDescriptors

        networks = NetworkDescriptors(open_model(model, device))
    chosen = Options(
        dict(map(options.kind_and_levels, levels or [])), seed, workers, scheduler, cache, networks
    )
    require_writable_folder(out)
    with Bar() as progress:
        *_, finished = run_study(folder, chosen, progress)
        write_study(finished, out, progress)
    if as_json:
        print_json([dict(zip(COLUMNS, row)) for row in results(finished)])
    else:
        print_text(report(finished))
