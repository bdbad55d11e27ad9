"""The `tune` command: makes a frozen network fit for noise."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cli import options
from cli.output import Bar, print_json, print_table, print_text
from engine.common.errors import UserError

if TYPE_CHECKING:
    from engine.rescue.job import Request
    from engine.scoring.evaluation import Result
    from engine.training.frozen.tuning import Tuning

# Processes that draw noise for a GPU.
_MOST_WORKERS = 6


def tune(
    out: options.Out,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A Hugging Face classifier: its name or its folder. With --recording, any model."
            "  [default with --recording: the digit model]",
        ),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="FOLDER", help="Clean photos. They need no labels.")
    ] = None,
    recording: Annotated[
        Path | None,
        Option(
            metavar="PATH",
            help="Learn a camera's noise from a video or frames of a still scene, or from a folder "
            "with clean/ and noisy/ pairs.",
        ),
    ] = None,
    name: Annotated[str, Option(metavar="K", help="What to call the recorded noise.")] = "recorded",
    noise: Annotated[
        options.Several, Option(metavar="K,...", help="[default: every kind but background]")
    ] = None,
    method: Annotated[
        options.Several,
        Option(metavar="M,...", help="Of adaptive, zero+bias and mixed.  [default: the first two]"),
    ] = None,
    steps: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Steps for each noise kind and method.  [default: 35]"),
    ] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from random weights, and not the shipped front.")
    ] = False,
    seed: options.Seed = 0,
    device: options.TrainingDevice = None,
    as_json: options.Json = False,
) -> None:
    """Tune a frozen network for noise: for the built-in kinds, or for your own camera's.

    Example: biasswitch tune --model microsoft/resnet-50 --data photos tables

    Example: biasswitch tune --model microsoft/resnet-18 --data photos --recording clip.mp4 my-cam
    """
    from joblib import cpu_count

    from engine.common.devices import best_device, check_device
    from engine.training.frozen.tuning import METHODS, Tuning, check_methods

    methods = options.items(method)
    check_methods(methods)
    check_device(device := device or best_device())
    kinds = tuple(options.items(noise)) or Tuning.kinds
    can_fork = device != "cpu" and sys.platform == "linux"
    workers = min(cpu_count() - 1, _MOST_WORKERS) if can_fork else 0
    tuning = Tuning(kinds, steps or Tuning.steps, seed, from_scratch, workers)
    if recording:
        from engine.rescue.job import Request

        if methods or from_scratch:
            raise UserError(
                "--recording adds to the model's best method, so it takes no --method and no "
                "--from-scratch."
            )
        _learn_recording(Request(model, recording, data, out, name, tuning, device), as_json)
    elif model and data:
        _tune_kinds(out, model, data, methods or METHODS[:2], tuning, device, as_json)
    else:
        raise UserError("tune needs --model and --data, or --recording. See --help.")


def _learn_recording(request: Request, as_json: bool) -> None:
    from engine.rescue.job import rescue

    with Bar() as progress:
        *_, verdict, page = rescue(request, progress)
    if as_json:
        record = {"path": str(request.out), "noise": request.name, "page": str(page)}
        print_json([record | verdict.record()])
    else:
        print_text(f"{verdict.headline}\n")
        print_table(*verdict.table())
        print_text(
            "\n".join(["", *verdict.notes, f"The verdict is also in {page}.", str(request.out)])
        )


def _tune_kinds(
    out: Path,
    model: str,
    data: Path,
    methods: Sequence[str],
    tuning: Tuning,
    device: str,
    as_json: bool,
) -> None:
    from engine.common.files import require_writable_folder
    from engine.storage.pretrained import load_pretrained
    from engine.training.frozen.check import before_and_after
    from engine.training.frozen.folders import tune_into
    from engine.training.frozen.pictures import folder_pictures

    with Bar() as progress:
        loaded = load_pretrained(model, device, progress)
        tuning.check(loaded)
        require_writable_folder(out)
        pictures = folder_pictures(loaded, data, progress)
        tuned = tune_into(out, loaded, pictures, methods, tuning, progress)
        results = before_and_after(tuned, pictures.aside, tuning.seed, progress)
    if as_json:
        print_json([{"path": str(out), "agreement": list(map(_record, results))}])
    else:
        _print_results(results)
        print_text(out)


def _record(result: Result) -> dict[str, object]:
    (kind, level), score = result.noise[0], result.score
    record = {"method": result.method, "noise": kind, "level": level, "agreement": score.accuracy}
    return record | dict(zip(("low", "high"), score.interval)) | {"n": score.images}


def _print_results(results: list[Result]) -> None:
    rows: dict[str, list[str]] = {}
    for _, (noise,), score in results:
        low, high = score.interval
        cell = f"{score.accuracy:.0%} ({100 * low:.0f} to {100 * high:.0f})"
        rows.setdefault(str(noise) if noise.level else "none", []).append(cell)
    header = ["noise", "before", f"after: {results[-1].method}"]
    print_table(header, [[name, *cells] for name, cells in rows.items()])
    print_text(
        f"Agreement with the untouched model's clean answers, on {results[0].score.images} "
        "pictures that were kept out of the tuning; 95% intervals."
    )
