"""The command that measures speed."""

from typing import Annotated

from typer import Argument

from cli import options
from cli.output import Bar, print_json, print_table


def bench(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME...]",
            help="Rows to run. The long ones are window, camera, photo, photo-stream, study, "
            "scale and endurance.  [default: the short ones]",
        ),
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Measure speed and memory beside the baselines. A ratio above 1 is in our favour.

    Example: biasswitch bench sweep threshold-edit
    """
    from cli.benchmarks.catalogue import measure

    with Bar() as progress:
        rows = list(measure(names or [], seed, progress))
    if as_json:
        print_json([row.record() for row in rows])
        return
    cells = [
        [
            row.name,
            f"{row.ours:,.4g}",
            f"{row.baseline:,.4g}",
            row.unit,
            f"{row.ratio:.2f}",
            row.baseline_name,
        ]
        for row in rows
    ]
    print_table(["name", "ours", "baseline", "unit", "ratio", "against"], cells)
