"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from engine.common.errors import UserError

if TYPE_CHECKING:
    from engine.measuring.readings import Sensor

MAX_SEED = 2**31 - 1

# A list option: its items have commas between, or it is given again. `items` reads it.
Several = list[str] | None
Seed = Annotated[
    int, Option(min=0, max=MAX_SEED, metavar="N", help="The same seed gives the same numbers.")
]
SceneSeed = Annotated[
    int | None,
    Option(
        min=0, max=MAX_SEED, metavar="N", help="The same seed gives the same noise.  [default: 0]"
    ),
]
Out = Annotated[Path, Argument(metavar="OUT", help="The folder to write to.")]
Json = Annotated[bool, Option("--json", help="Print one JSON array.")]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        parser=os.path.expanduser,  # a figure's recipe has ~ for the home folder, in quotes
        metavar="M",
        help="A folder made by train or tune, or microsoft/resnet-18.  [default: the digit model]",
    ),
]
Device = Annotated[str, Option(metavar="D", help="A torch device, such as cpu or cuda.")]
TrainingDevice = Annotated[
    str | None, Option(metavar="D", help="A torch device.  [default: a GPU if there is one]")
]
UseSensor = Annotated[
    bool, Option("--sensor", help="Tell the methods the true level, in place of measuring it.")
]
Reading = Annotated[float | None, Option(metavar="L", help="Use a sensor that always says L.")]
Raw = Annotated[bool, Option("--raw", help="The images are network input already: find no digits.")]
RealLight = Annotated[
    bool, Option("--real-light", help="Only crop and resize the digits that are found.")
]
OnFrame = Annotated[
    bool, Option("--on-frame", help="Put the noise on the frame, before preparation.")
]
Then = Annotated[
    str | None, Option(metavar="K=L", help="A second noise after the first, such as gaussian=0.2.")
]
Limit = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Use a sample of N images, drawn evenly from the whole."),
]
TestData = Annotated[
    Path | None,
    Option(
        "--data",
        parser=lambda text: Path(os.path.expanduser(text)),
        metavar="P",
        help="Class folders, or IDX, .npy, .npz or .csv files.  [default: the model's test set]",
    ),
]
Workers = Annotated[
    int | None, Option(min=1, max=256, metavar="N", help="Processes.  [default: one for each core]")
]


def _print_version(wanted: bool) -> bool:
    if wanted:
        from engine.common.version import program_version

        print(f"biasswitch {program_version()}")
        raise Exit
    return wanted


Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
]


def sensor_of(sensor: bool, reading: float | None) -> Sensor | None:
    """The sensor that `--sensor` and `--reading` ask for, or None to measure."""
    from engine.measuring.readings import Sensor

    return Sensor(reading) if sensor or reading is not None else None


def items(given: Several | str) -> list[str]:
    """The items of a list option, from every time that it was given."""
    texts = [given] if isinstance(given, str) else given or []
    return [item.strip() for text in texts for item in text.split(",") if item.strip()]


def numbers(given: list[str] | str) -> list[float]:
    """The levels in a list option, each once."""
    from engine.experiments.experiment import typed_levels

    if not (levels := typed_levels(",".join(items(given)))):
        raise UserError("A list of levels is empty. Write numbers such as 0,0.5,1.")
    return list(levels)


def kind_and_levels(text: str) -> tuple[str, list[float]]:
    """The two sides of `gaussian=0.1,0.2`."""
    kind, equals, levels = text.partition("=")
    if not equals:
        raise UserError(f"'{text}' needs a noise kind and a level, such as gaussian=0.2.")
    return kind.strip(), numbers(levels)


def levels_by_kind(given: Several) -> dict[str, list[float]]:
    """The levels of each kind, from every `K=L,...` that was given."""
    found: dict[str, list[float]] = {}
    for kind, levels in map(kind_and_levels, given or []):
        found.setdefault(kind, []).extend(levels)
    return found
