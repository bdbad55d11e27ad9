"""The `train` command: trains a model on labelled images."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli import options
from cli.output import Bar, print_paths


def train(
    out: Annotated[
        Path | None,
        Argument(metavar="[OUT]", help="The model's folder.  [default: in your user data folder]"),
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="P",
            help="Class folders, or IDX, .npy, .npz or .csv files.  [default: download MNIST]",
        ),
    ] = None,
    labels: Annotated[
        options.Several,
        Option(metavar="A,B,...", help="Class names, for files that only number them."),
    ] = None,
    parts: Annotated[
        options.Several,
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
        Option(metavar="FOLDER", help="Photos with no handwriting: also train the digit finder."),
    ] = None,
    workers: options.Workers = None,
    seed: options.Seed = 0,
    device: options.TrainingDevice = None,
    as_json: options.Json = False,
) -> None:
    """Train a complete model. An interrupted run resumes.

    Example: biasswitch train --data my-images my-model
    """
    from engine.common.devices import best_device
    from engine.common.paths import USER
    from engine.sources.mnist import download_training_set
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
        run = build.open_run(
            folder, material, build.recipe_for(material, steps, seed), device or best_device()
        )
        announce = partial(progress.say, f"Found {material.description}")
        build.train_model(run, patterns, clutter, workers, progress, announce)
    print_paths([folder], as_json)
