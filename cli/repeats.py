"""Refuses an option that takes one value, and was given two."""

from typing import Any, override

from typer.core import TyperCommand, TyperGroup

from engine.common.errors import UserError

# Given twice, these read as a wish for both. Of the other options, the last counts, as is usual.
_ONE_ONLY = {"noise", "then", "level", "method", "data", "source", "scene", "recording"}


def _refuse_repeats(command: Any, context: Any, arguments: list[str]) -> None:
    *_, given = command.make_parser(context).parse_args(list(arguments))
    for option in given:
        if option.name in _ONE_ONLY and not option.multiple and given.count(option) > 1:
            raise UserError(f"{option.opts[0]} takes one value here, and was given twice.")


class Command(TyperCommand):
    """A command that does not pass over the first of two values in silence."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)


class Group(TyperGroup):
    """The same for the program's own options, which are the window's."""

    @override
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)
