"""The `biasswitch` program."""

import logging
import os
import sys
import warnings
from typing import NoReturn

import typer
from PIL import Image

from cli import bench, evaluate, export, figures, predict, study, train, tune, window
from cli.repeats import Command, Group
from engine.common.errors import UserError

app = typer.Typer(
    cls=Group,
    rich_markup_mode=None,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(window.window)
for command in (
    evaluate.evaluate,
    predict.predict,
    figures.figures,
    train.train,
    tune.tune,
    export.export,
    study.study,
    bench.bench,
):
    app.command(cls=Command)(command)

INTERRUPTED = 130


def main() -> NoReturn:
    """A user's mistake ends in one line and a non-zero status."""
    set_up_process()
    try:
        status = app(
            prog_name="biasswitch", standalone_mode=False, windows_expand_args=_has_paths(sys.argv)
        )
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except typer.Abort:
        status = INTERRUPTED
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See --help.", 2)
    except (UserError, OSError) as error:
        _fail(str(error), 1)
    sys.exit(status)


def set_up_process() -> None:
    """Settings of the whole process that the program wants, and that the library leaves alone."""
    Image.MAX_IMAGE_PIXELS = None  # the engine has a limit of its own, with a clearer message
    # About odd metadata, which changes no pixel, and about damage, which gets our own message.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    warnings.filterwarnings("ignore", "Glyph .* missing")  # exports name them in one line
    logging.getLogger("tifffile").disabled = True


def _has_paths(arguments: list[str]) -> bool:
    """Windows leaves `*.png` to the program, but `--parts '*'` is no pattern of files."""
    return "predict" in arguments


def _fail(message: str, status: int) -> NoReturn:
    print(f"biasswitch: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(status)
