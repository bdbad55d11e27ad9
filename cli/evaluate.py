"""The `evaluate` command: the accuracy of methods on labelled images."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cli import options
from cli.output import Bar, print_json, print_table, print_text
from engine.common.errors import UserError

if TYPE_CHECKING:
    from engine.scenes.scene import Scene
    from engine.scoring.evaluation import Result


def evaluate(
    data: options.TestData = None,
    method: Annotated[
        options.Several, Option(metavar="M,...", help="[default: adaptive and its baseline]")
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
    sensor: options.UseSensor = False,
    reading: options.Reading = None,
    raw: options.Raw = False,
    real_light: options.RealLight = False,
    on_frame: options.OnFrame = False,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Print the accuracy of methods on labelled images.

    Example: biasswitch evaluate --method adaptive,mixed --noise gaussian --levels 0,0.5,1
    """
    from cli.scenes import open_scene, with_options
    from engine.noise.injector import Noise, noise_kind
    from engine.pipeline import Framing
    from engine.scoring import evaluation
    from engine.scoring.labelled_data import open_examples
    from engine.switching.methods import method_named

    loaded, setup = open_scene(scene, model, device)
    setup = with_options(
        setup, seed, options.sensor_of(sensor, reading), raw, real_light, on_frame, then
    )
    if noise is not None:
        setup = replace(
            setup, noise=(Noise(noise_kind(noise, loaded.kinds).name, 0.0), *setup.noise[1:])
        )
    steps = [setup.level] if noise is None else loaded.levels(noise)
    if levels:
        if noise is None and scene is None:
            raise UserError("--levels needs a noise kind. Add --noise gaussian, or another.")
        steps = options.numbers(levels)
    if scene:
        setup.check(loaded)
    methods = [
        setup.with_method(loaded, method_named(name)).chosen(loaded)
        for name in options.items(method)
    ]
    if not methods:
        ours = setup.chosen(loaded)
        methods = [ours, replace(ours, edits=()), method_named(setup.baseline_name(loaded))]

    with Bar() as progress:
        results = evaluation.evaluate(
            loaded,
            open_examples(loaded, data, limit, progress=progress).data,
            list(dict.fromkeys(map(loaded.in_effect, methods))),
            [setup.at_level(level).noise for level in steps],
            setup.seed,
            setup.sensor,
            Framing(setup.preparation, on_frame=setup.on_frame),
            progress,
        )
    if as_json:
        print_json([_record(score, setup) for score in results])
    else:
        _print_scores(results, setup)


def _record(score: "Result", setup: "Scene") -> dict[str, object]:
    (kind, level), *rest = score.noise
    record = {
        "method": score.method,
        "noise": kind,
        "level": level,
        "accuracy": score.score.accuracy,
        "n": score.score.images,
    }
    record |= {"sensor": setup.sensor is not None, "reading": setup.sensor and setup.sensor.reading}
    return record | ({"then": rest[0]._asdict()} if rest else {})


def _print_scores(scores: "list[Result]", setup: "Scene") -> None:
    cells = {
        (score.noise[0].level, score.method): f"{score.score.accuracy:.2%}" for score in scores
    }
    levels, methods = (list(dict.fromkeys(keys)) for keys in zip(*cells))
    header = " + ".join([setup.noise[0].kind, *map(str, setup.noise[1:])])
    print_table(
        [header, *methods],
        [[f"{level:g}", *(cells[level, name] for name in methods)] for level in levels],
    )
    print_text(
        f"{scores[0].score.images:,} images, {setup.sensor or 'level measured'}, seed {setup.seed}"
    )
