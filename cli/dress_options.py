"""The options that say how a figure looks, which `evaluate` and `figures` share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from engine.common.errors import UserError

if TYPE_CHECKING:
    from engine.charts.dress import Dress, Limits

Title = Annotated[str, Option(metavar="T", help="The figure's title.")]
XLabel = Annotated[str, Option(metavar="T", help="The label of the figure's x axis.")]
YLabel = Annotated[str, Option(metavar="T", help="The label of its y axis.")]
XLimits = Annotated[str, Option(metavar="LOW,HIGH", help="The x axis's ends. One may be empty.")]
YLimits = Annotated[str, Option(metavar="LOW,HIGH", help="The y axis's ends, such as 50,100.")]
Names = Annotated[
    list[str] | None,
    Option(metavar="SERIES=T", help="What the legend calls a series. May be repeated."),
]
Error = Annotated[
    bool | None,
    Option("--error/--accuracy", help="What to plot.  [default: as the figure has it]"),
]
Columns = Annotated[
    int | None, Option(min=1, max=2, metavar="N", help="Span 1 column (3.4 inches) or 2 (7).")
]
Grey = Annotated[bool, Option("--grey", help="Draw in black and grey, with dashes, for print.")]
NoNote = Annotated[bool, Option("--no-note", help="Leave out the note under the figure.")]


def dress_of(given: Mapping[str, Any]) -> Dress:
    """The dress that a command's parameters ask for."""
    from engine.charts.dress import Dress

    pairs = [each.partition("=") for each in given["name"] or ()]
    if not all(equals for _, equals, _ in pairs):
        raise UserError("--name needs a series and its new name, such as --name adaptive=Ours.")
    dress = Dress(
        given["title"],
        given["x_label"],
        given["y_label"],
        _limits(given["x_limits"]),
        _limits(given["y_limits"]),
        {name: label for name, _, label in pairs},
        None if given["error"] is None else "error" if given["error"] else "accuracy",
        given["columns"],
        given["grey"],
        not given["no_note"],
    )
    dress.check()
    return dress


def _limits(text: str) -> Limits:
    try:
        low, high = (float(end) if end.strip() else None for end in (text or ",").split(","))
    except ValueError:
        raise UserError(f"'{text}' is not two limits. Write them as 50,100.") from None
    return low, high
