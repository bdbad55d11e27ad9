"""The `figures` command: computes figures and writes them to a folder."""

from typing import Annotated

from typer import Argument, Context

from cli import dress_options, options
from cli.output import Bar, print_paths


def figures(
    context: Context,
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
    title: dress_options.Title = "",
    x_label: dress_options.XLabel = "",
    y_label: dress_options.YLabel = "",
    x_limits: dress_options.XLimits = "",
    y_limits: dress_options.YLimits = "",
    name: dress_options.Names = None,
    error: dress_options.Error = None,
    columns: dress_options.Columns = None,
    grey: dress_options.Grey = False,
    no_note: dress_options.NoNote = False,
) -> None:
    """Compute figures, and write each as PNG, SVG, PDF, CSV and a LaTeX table.

    Example: biasswitch figures out fig11 kinds --limit 2000
    """
    from cli.scenes import open_model
    from engine.charts.dress import dressed, series
    from engine.charts.export import export_chart
    from engine.common.files import require_writable_folder
    from engine.figures.catalogue import check_names, compute
    from engine.figures.request import Request

    check_names(names or [])
    dress = dress_options.dress_of(context.params)
    request = Request(data, limit, seed, options.sensor_of(sensor, reading), raw)
    loaded, paths, unused = open_model(model, device), [], set(dress.names)
    require_writable_folder(out)
    with Bar() as progress:
        for figure, chart in compute(loaded, request, names or [], progress, progress.found):
            paths += export_chart(dressed(chart, dress), out, figure, progress)
            unused -= set(series(chart))
        for each in sorted(unused):
            progress.warn(f"--name is of no use for '{each}', since no figure has that series.")
    print_paths(paths, as_json)
