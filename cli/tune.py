"""The `tune` command: makes a frozen network fit for noise."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cli import options
from cli.output import Bar, print_json, print_table, print_text

if TYPE_CHECKING:
    from engine.scoring.evaluation import Result


def tune(
    out: options.Out,
    model: Annotated[
        str, Option(metavar="NAME", help="A Hugging Face classifier: its name or its folder.")
    ],
    data: Annotated[Path, Option(metavar="FOLDER", help="Clean photos. They need no labels.")],
    noise: Annotated[
        list[str] | None, Option(metavar="K,...", help="[default: every kind but background]")
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="M,...", help="Of adaptive, zero+bias and mixed.  [default: the first two]"),
    ] = None,
    steps: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Steps for each noise kind and method.  [default: 80]"),
    ] = None,
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Start from random weights, and not the shipped front.")
    ] = False,
    seed: options.Seed = 0,
    device: options.TrainingDevice = None,
    as_json: options.Json = False,
) -> None:
    """Make a front and bias tables for a frozen, pretrained network. An interrupted run resumes.

    Example: biasswitch tune --model microsoft/resnet-50 --data photos tables
    """
    from engine.common.devices import best_device, check_device
    from engine.common.files import require_writable_folder
    from engine.storage.pretrained import load_pretrained
    from engine.training.frozen.check import before_and_after
    from engine.training.frozen.folders import folder_pictures, tune_into
    from engine.training.frozen.tuning import METHODS, Tuning, check_methods

    kinds, methods = (options.items(",".join(each or ())) for each in (noise, method))
    tuning = Tuning(tuple(kinds) or Tuning.kinds, steps or Tuning.steps, seed, from_scratch)
    check_methods(methods)
    check_device(device := device or best_device())
    with Bar() as progress:
        loaded = load_pretrained(model, device, progress)
        tuning.check(loaded)
        require_writable_folder(out)
        pictures = folder_pictures(loaded, data, progress)
        tuned = tune_into(out, loaded, pictures, methods or METHODS[:2], tuning, progress)
        results = before_and_after(tuned, pictures.aside, seed, progress)
    if as_json:
        print_json([{"path": str(out), "agreement": list(map(_record, results))}])
    else:
        print_text(out)
        _print_results(results)


def _record(result: "Result") -> dict[str, object]:
    (kind, level), score = result.noise[0], result.score
    record = {"method": result.method, "noise": kind, "level": level, "agreement": score.accuracy}
    return record | dict(zip(("low", "high"), score.interval)) | {"n": score.images}


def _print_results(results: "list[Result]") -> None:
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
