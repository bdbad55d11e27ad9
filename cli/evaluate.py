"""The `evaluate` command: the accuracy of methods on labelled images."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from cli import dress_options, options
from cli.output import Bar, print_json, print_table, print_text
from engine.common.errors import UserError

if TYPE_CHECKING:
    from engine.charts.dress import Dress
    from engine.experiments.experiment import Experiment
    from engine.experiments.running import Outcome
    from engine.scenes.scene import Scene
    from engine.switching.methods import Method
    from engine.switching.model import Model


def evaluate(
    context: Context,
    data: options.TestData = None,
    method: Annotated[
        options.Several,
        Option(
            metavar="M,...",
            help="Code names, or one method as JSON.  [default: the best, and its baseline]",
        ),
    ] = None,
    noise: Annotated[
        str | None, Option(metavar="K", help="The noise kind to inject.  [default: none]")
    ] = None,
    levels: Annotated[
        options.Several, Option(metavar="L,...", help="[default: 11 across the kind's range]")
    ] = None,
    then: options.Then = None,
    limit: options.Limit = None,
    scene: Annotated[
        Path | None, Option(metavar="F", help="Score a scene's method and edits, in its noise.")
    ] = None,
    model: options.ModelName = None,
    seed: options.SceneSeed = None,
    seeds: Annotated[
        options.Several, Option(metavar="N,...", help="Take the mean over these seeds' noise.")
    ] = None,
    sensor: options.UseSensor = False,
    reading: options.Reading = None,
    raw: options.Raw = False,
    real_light: options.RealLight = False,
    on_frame: options.OnFrame = False,
    device: options.Device = "cpu",
    as_json: options.Json = False,
    figure: Annotated[
        Path | None,
        Option(metavar="PATH", help="Also write PATH.png, .svg, .pdf, .csv and .tex, in percent."),
    ] = None,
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
    """Print the accuracy of methods on labelled images, and draw it as a figure.

    Example: biasswitch evaluate --method adaptive,mixed --noise gaussian --levels 0,0.5,1

    With a figure: biasswitch evaluate --noise fog --seeds 0,1,2 --figure out/fog --title "In fog"
    """
    from cli.scenes import open_scene, with_options
    from engine.experiments.experiment import Experiment, typed_seeds
    from engine.experiments.running import open_data, outcomes
    from engine.noise.injector import noise_kind

    dress = dress_options.dress_of(context.params)
    if dress.words and figure is None:
        raise UserError(f"{dress.words[0]} needs a figure. Add --figure PATH.")
    if seeds and seed is not None:
        raise UserError("Choose --seed or --seeds, not both.")
    if levels and noise is None and scene is None:
        raise UserError("--levels needs a noise kind. Add --noise gaussian, or another.")
    loaded, setup = open_scene(scene, model, device)
    setup = with_options(
        setup, seed, options.sensor_of(sensor, reading), raw, real_light, on_frame, then
    )
    if scene:
        setup.check(loaded)
    kind = setup.noise[0].kind if noise is None else noise_kind(noise, loaded.kinds).name
    usual = [setup.level] if noise is None else loaded.levels(kind)
    experiment = Experiment(
        _methods(loaded, setup, kind, method or []),
        kind,
        tuple(options.numbers(levels) if levels else usual),
        next(iter(setup.noise[1:]), None),
        data,
        limit,
        typed_seeds(",".join(seeds)) if seeds else (setup.seed,),
        setup.sensor,
        setup.preparation,
        setup.on_frame,
        loaded.location,
    )
    with Bar() as progress:
        examples = open_data(loaded, experiment, progress)
        figure = figure and _figure_path(figure, experiment, dress)
        if examples.description:
            progress.found(examples.description)
        *_, outcome = outcomes(loaded, experiment, examples, progress)
    if as_json:
        print_json(_records(outcome))
    else:
        _print_scores(outcome)
    if figure:
        _write_figure(figure, outcome, dress)


def _methods(model: Model, scene: Scene, kind: str, typed: list[str]) -> tuple[Method, ...]:
    """Those that were typed, with the scene's edits; or else the scene's own and its baseline."""
    from engine.experiments.commands import typed_methods
    from engine.noise.injector import Noise
    from engine.switching.methods import method_named

    ours = scene.chosen(model)
    given = [method for text in typed for method in typed_methods(text)]
    methods = [replace(method, edits=method.edits or ours.edits) for method in given]
    if not methods:
        in_kind = replace(scene, noise=(Noise(kind, 0.0), *scene.noise[1:]))
        methods = [ours, replace(ours, edits=()), method_named(in_kind.baseline_name(model))]
    for method in methods:
        model.check(method)
    return tuple(dict.fromkeys(map(model.in_effect, methods)))


def _figure_path(given: Path, experiment: Experiment, dress: Dress) -> Path:
    """The path without a suffix. What would stop the figure is refused here, before the work."""
    from engine.charts.export import SUFFIXES
    from engine.common.files import require_writable_folder

    if unknown := [name for name in dress.names if name not in experiment.names]:
        raise UserError(
            f"There is no series '{unknown[0]}' to name. Choose from: "
            f"{', '.join(experiment.names)}."
        )
    if given.name in ("", ".."):
        raise UserError(f"--figure needs a name for the files, such as {given / 'figure'}.")
    path = given.with_suffix("") if given.suffix[1:].lower() in SUFFIXES else given
    if experiment.data and Path(f"{path}.csv").resolve() == experiment.data.resolve():
        raise UserError(f"The figure would replace the data in {experiment.data}. Rename it.")
    require_writable_folder(path.parent)
    return path


def _write_figure(path: Path, outcome: Outcome, dress: Dress) -> None:
    from engine.charts.dress import dressed
    from engine.charts.export import export_chart
    from engine.experiments.chart import experiment_chart, file_name_for

    chart = experiment_chart(outcome, file_name_for(dress.title or outcome.experiment.title))
    with Bar() as progress:
        paths = export_chart(dressed(chart, dress), path.parent, path.name, progress)
        progress.say(f"Wrote {paths[0]}, {', '.join(each.suffix for each in paths[1:])}")


def _records(outcome: Outcome) -> list[dict[str, object]]:
    experiment, sensor = outcome.experiment, outcome.experiment.sensor
    shared: dict[str, object] = {"sensor": sensor is not None, "reading": sensor and sensor.reading}
    if experiment.then:
        shared["then"] = experiment.then._asdict()
    if len(experiment.seeds) > 1:
        shared["seeds"] = experiment.seeds
    return [
        {
            "method": name,
            "noise": experiment.kind,
            "level": level,
            "accuracy": score.accuracy,
            "low": score.interval[0],
            "high": score.interval[1],
            "n": score.images,
            "not_found": score.not_found,
            **shared,
        }
        for name, scores in zip(experiment.names, outcome.scores, strict=True)
        for level, score in zip(experiment.levels, scores, strict=True)
    ]


def _print_scores(outcome: Outcome) -> None:
    from engine.experiments.chart import summary

    experiment = outcome.experiment
    header = experiment.kind + f" + {experiment.then}" * bool(experiment.then)
    rows = [
        [f"{level:g}"]
        + [
            f"{each.accuracy:.2%} ({100 * each.interval[0]:.1f}-{100 * each.interval[1]:.1f})"
            for each in scores
        ]
        for level, scores in zip(experiment.levels, zip(*outcome.scores), strict=True)
    ]
    print_table([header, *experiment.names], rows)
    print_text(f"{summary(outcome)} In brackets: the 95% interval.")
