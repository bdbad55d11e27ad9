"""The command that opens the window."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from cli import options
from engine.common.errors import UserError


def window(
    context: Context,
    source: Annotated[
        str | None, Option(metavar="S", help="mnist, camera, camera:N, pad, or a path.")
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
    scene: Annotated[Path | None, Option(metavar="F", help="Open a saved scene.")] = None,
    tab: Annotated[
        str | None, Option(metavar="T", help="live, thresholds, figures or study.")
    ] = None,
    screenshot: Annotated[
        Path | None,
        Option(metavar="F.png", help="Save a 1280x720 picture and exit. Needs no display."),
    ] = None,
    model: options.ModelName = None,
    seed: options.SceneSeed = None,
    sensor: options.UseSensor = False,
    reading: options.Reading = None,
    raw: options.Raw = False,
    real_light: options.RealLight = False,
    on_frame: options.OnFrame = False,
    device: options.Device = "cpu",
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
    from cli.scenes import open_scene, with_options
    from engine.noise.injector import Noise
    from engine.scenes.scene import TABS, TEST_SET
    from engine.switching.methods import method_named
    from gui.launch import run_window

    loaded, shown = open_scene(scene, model, device)
    shown = with_options(
        shown, seed, options.sensor_of(sensor, reading), raw, real_light, on_frame, then
    )
    if source is not None:
        shown = replace(shown, source=source, sweep=shown.sweep and source == TEST_SET)
    if noise is not None:
        shown = replace(shown, noise=(Noise(noise, 0.0), *shown.noise[1:]))
    if level is not None:
        shown = replace(shown.at_level(level), sweep=False)
    if method is not None:
        shown = shown.with_method(loaded, method_named(method))
    if tab is not None:
        if tab not in TABS:
            raise UserError(f"There is no tab '{tab}'. Choose from: {', '.join(TABS)}.")
        shown = replace(shown, tab=tab)
    if not run_window(loaded, replace(shown, baseline=baseline or shown.baseline), screenshot):
        _leave_at_once()


def _leave_at_once() -> None:
    """A thread is still inside a library, and would delay or abort a normal exit."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(0)
