"""The `figures` command: computes figures and writes them to a folder."""

from typing import Annotated

from typer import Argument

from cli import options
from cli.output import Bar, print_paths


def figures(
    out: options.Out,
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME...]", help="Such as fig07 or cost.  [default: all]"),
    ] = None,
    data: options.TestData = None,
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
    from engine.charts.export import export_chart
    from engine.common.files import require_writable_folder
    from engine.figures.catalogue import check_names, compute
    from engine.pipeline import Framing
    from engine.scoring.labelled_data import open_examples
    from engine.scoring.scorer import Scorer

    check_names(names or [])
    told, loaded = options.sensor_of(sensor, reading), open_model(model, device)
    paths = []
    with Bar() as progress:
        images = open_examples(loaded, data, limit, Framing("raw" if raw else "auto"), progress)
        require_writable_folder(out)
        for name, chart in compute(Scorer(loaded, images, seed, told), names or [], progress):
            paths += export_chart(chart, out, name)
    print_paths(paths, as_json)
