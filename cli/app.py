"""The `biasswitch` program."""

import os
import sys
from typing import NoReturn

import typer

from cli import bench, evaluate, figures, predict, study, train, tune, window
from engine.common.errors import UserError

app = typer.Typer(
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
    study.study,
    bench.bench,
):
    app.command()(command)

INTERRUPTED = 130


def main() -> NoReturn:
    """A user's mistake ends in one line and a non-zero status."""
    try:
        status = app(prog_name="biasswitch", standalone_mode=False)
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


def _fail(message: str, status: int) -> NoReturn:
    print(f"biasswitch: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(status)
