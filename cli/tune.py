"""The `tune` command: makes a frozen network fit for noise."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cli import options
from cli.output import Bar, print_paths


def tune(
    out: options.Out,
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
    from engine.common.devices import best_device, check_device
    from engine.common.files import require_writable_folder
    from engine.storage.pretrained import load_pretrained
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
