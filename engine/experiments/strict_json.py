"""Dataclasses from JSON and back. An unknown field or a number that is not finite is refused."""

import json
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError


def parsed[Value](kind: type[Value], text: str) -> Value:
    """The value that the text describes. Raises ValueError with the first thing that is wrong."""
    try:
        value: Value = _adapter(kind).validate_json(f"[{text}]")[0]
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        unknown = problem["type"] == "unexpected_keyword_argument"
        cause = "there is no such field" if unknown else problem["msg"]
        place = ".".join(map(str, problem["loc"][1:]))
        raise ValueError(f"{place}: {cause}" if place else cause) from error
    return value


def as_json(value: object) -> str:
    """The text that `parsed` reads back."""
    (plain,) = _adapter(type(value)).dump_python((value,), mode="json")
    return json.dumps(plain, indent=1)


def _adapter(kind: Any) -> TypeAdapter[Any]:
    """Of a tuple of one, since pydantic takes no rules for a bare dataclass."""
    return TypeAdapter(tuple[kind], config=ConfigDict(extra="forbid", allow_inf_nan=False))
