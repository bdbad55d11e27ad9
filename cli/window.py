"""The command that opens the window."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

from cli import options
from engine.common.errors import UserError

if TYPE_CHECKING:
    from engine.scenes.scene import Scene


def window(
    context: Context,
    source: Annotated[
        str | None,
        Option(metavar="S", help="mnist, sample-photos, camera, camera:N, pad, or a path."),
    ] = None,
    noise: Annotated[
        str | None, Option(metavar="K", help="The noise kind.  [default: gaussian]")
    ] = None,
    level: Annotated[
        float | None, Option(metavar="L", help="A fixed level.  [default: a sweep]")
    ] = None,
    then: options.Then = None,
    method: Annotated[str | None, Option(metavar="M", help="[default: adaptive]")] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="M", help="[default: mixed, or mixed-all outside Gaussian noise]"),
    ] = None,
    scene: Annotated[Path | None, Option(metavar="F", help="Open a saved scene or talk.")] = None,
    tab: Annotated[
        str | None, Option(metavar="T", help="live, thresholds, figures, study or rescue.")
    ] = None,
    screenshot: Annotated[
        Path | None,
        Option(metavar="F.png", help="Save a 1280x720 picture and exit. Needs no display."),
    ] = None,
    record: Annotated[
        Path | None,
        Option(
            metavar="F.mp4",
            help="Record one sweep or a whole talk as .mp4 or .gif, and exit. Needs no display.",
        ),
    ] = None,
    present: Annotated[bool, Option("--present", help="Start in the audience view.")] = False,
    tour: Annotated[bool, Option("--tour", help="Start on the tour.")] = False,
    theme: Annotated[
        Literal["system", "light", "dark"] | None, Option(help="[default: as last time]")
    ] = None,
    model: options.ModelName = None,
    seed: options.SceneSeed = None,
    sensor: options.UseSensor = False,
    reading: options.Reading = None,
    raw: options.Raw = False,
    real_light: options.RealLight = False,
    on_frame: options.OnFrame = False,
    device: options.Device = "cpu",
    version: options.Version = False,
) -> None:
    """See what noise does to a CNN, and how switching its biases undoes it.

    With no command, opens the window.

    Example: biasswitch --source camera --noise fog --level 0.6
    """
    if command := context.invoked_subcommand:
        if any(
            context.params[option.name] != option.default
            for option in context.command.params
            if option.name
        ):
            raise UserError(f"Put the options after the command: biasswitch {command} --option.")
        return
    # The engine comes first: on Windows, torch is reported to fail when it loads after Qt.
    from cli.output import Bar
    from cli.scenes import open_model, with_options
    from engine.noise.injector import Noise
    from engine.scenes.scene import PHOTOS, TABS, TEST_SET, fresh_scene
    from engine.switching.methods import method_named
    from gui.launch import Opening, run_offscreen, run_window

    if tab is not None and tab not in TABS:
        raise UserError(f"There is no tab '{tab}'. Choose from: {', '.join(TABS)}.")
    if tour and scene:
        raise UserError("Choose --tour or --scene, not both.")

    def as_asked(shown: Scene) -> Scene:
        shown = with_options(
            shown, seed, options.sensor_of(sensor, reading), raw, real_light, on_frame, then
        )
        if source is not None:
            shown = replace(
                shown, source=source, sweep=shown.sweep and source in (TEST_SET, PHOTOS)
            )
        if noise is not None:
            shown = replace(shown, noise=(Noise(noise, 0.0), *shown.noise[1:]))
        if level is not None:
            shown = replace(shown.at_level(level), sweep=False)
        if method is not None:
            shown = shown.with_method(loaded, method_named(method))
        if model is not None:
            shown = replace(shown, model=loaded.location)
        return replace(shown, tab=tab or shown.tab, baseline=baseline or shown.baseline)

    # A talk's scenes load their models in the window, where one that is missing stops nothing.
    stored = _scenes_in(scene)
    is_talk = len(stored) > 1
    loaded = open_model(model or (stored[0].model if len(stored) == 1 else None), device)
    talk = tuple(map(as_asked, stored))
    first = fresh_scene(loaded) if is_talk else talk[0] if talk else as_asked(fresh_scene(loaded))
    first = replace(first, model=loaded.location)
    opening = Opening(talk, present or (is_talk and bool(record)), tour, theme, own_process=True)
    if screenshot or record:
        with Bar() as progress:
            run_offscreen(loaded, first, opening, screenshot, record, progress)
    elif not run_window(loaded, first, opening):
        _leave_at_once()


def _scenes_in(path: Path | None) -> tuple[Scene, ...]:
    if path is None:
        return ()
    from engine.scenes.files import read_talk  # pydantic would slow every other start

    return read_talk(path)


def _leave_at_once() -> None:
    """Ends the process while a thread is inside a library, which would abort a normal exit."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(0)
