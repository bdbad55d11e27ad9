"""The `study` command: runs the noise study on a folder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli import options
from cli.output import Bar, print_json, print_text


def study(
    data: Annotated[
        Path, Argument(metavar="DATA", help="Class folders, or IDX, .npy, .npz or .csv files.")
    ],
    out: options.Out,
    levels: Annotated[
        options.Several,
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
    limit: options.Limit = None,
    workers: options.Workers = None,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Train on one noise and test on another, for every pair. An interrupted run resumes.

    Example: biasswitch study my-images out
    """
    from engine.common.files import require_writable_folder
    from engine.study.recipe import study_recipe
    from engine.study.report import records, report, write_study
    from engine.study.run import Options, run_study

    networks, location = None, None
    if model is not None:
        from cli.scenes import open_model
        from engine.study.networks import NetworkDescriptors

        loaded = open_model(model, device)
        networks, location = NetworkDescriptors(loaded), loaded.location
    chosen = Options(
        options.levels_by_kind(levels), seed, workers, scheduler, cache, networks, limit
    )
    require_writable_folder(out)
    with Bar() as progress:
        *_, finished = run_study(data, chosen, progress, progress.found)
        write_study(finished, out, progress, study_recipe(data, chosen, location))
    if as_json:
        print_json(records(finished))
    else:
        print_text(report(finished))
