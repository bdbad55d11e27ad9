"""Talks and scenes as JSON files. docs/formats.md describes them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic_core import SchemaValidator

from engine.common.errors import UserError
from engine.common.files import write_atomically
from engine.common.paths import relocated
from engine.scenes.scene import PASTED, Scene
from engine.storage.parts import check_format, damaged

ONE_SCENE, TALK = 1, 2  # the formats
MAX_BYTES = 64 << 20
MAX_VALUES = 2_000_000
MAX_SCENES = 1000
_RULES = ConfigDict(
    extra="forbid", allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64"
)


# Not pydantic's own dataclasses: their ready-made validators would take the place of `_validator`.
@with_config(_RULES)
@dataclass
class _SceneFile:
    format: int
    scene: Scene


@with_config(_RULES)
@dataclass
class _TalkFile:
    format: int
    scenes: Annotated[tuple[Scene, ...], Field(min_length=1, max_length=MAX_SCENES)]


def write_scene(path: Path, scene: Scene) -> None:
    """Writes one scene, as format 1."""
    _write(path, f'{{\n  "format": {ONE_SCENE},\n  "scene": {_as_json(scene, path)}\n}}\n')


def write_talk(path: Path, scenes: Sequence[Scene]) -> None:
    """Writes scenes in order, as format 2."""
    if len(scenes) > MAX_SCENES:
        raise UserError(f"A talk has a limit of {MAX_SCENES:,} scenes.")
    listed = ", ".join(_as_json(scene, path) for scene in scenes)
    _write(path, f'{{\n  "format": {TALK},\n  "scenes": [{listed}]\n}}\n')


def read_scene(path: Path) -> Scene:
    """The scene in a file or, of a talk, the first."""
    return read_talk(path)[0]


def read_talk(path: Path) -> tuple[Scene, ...]:
    """The scenes in a file of either format, with their paths as they lie now."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        _check_size(path, content)
        stored = json.loads(content)  # from bytes it takes Notepad's UTF-16 and byte order mark
        check_format(path, stored["format"], TALK)
        layout = _TalkFile if stored["format"] == TALK else _SceneFile
        text = json.dumps(stored)
        del stored  # as Python's objects it takes twenty times the file's size
        found = _validator(layout).validate_json(text)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        unknown = problem["type"] == "unexpected_keyword_argument"
        cause = "there is no such field" if unknown else problem["msg"]
        raise damaged(path, f"{'.'.join(map(str, problem['loc']))}: {cause}") from error
    except UnicodeDecodeError as error:
        raise damaged(path, "it is not Unicode text; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        raise damaged(path, f"it is not valid JSON ({error})") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged(path, error) from error
    scenes = found.scenes if layout is _TalkFile else [found.scene]
    return tuple(_with_found_paths(scene, path.resolve().parent) for scene in scenes)


def _validator(layout: type) -> SchemaValidator:
    """Stops at a list's first wrong value. An error for each of a million would take gigabytes."""

    def hasty(part: Any) -> Any:
        if isinstance(part, dict):
            stop = {"fail_fast": True} if part.get("type") == "tuple" else {}
            return {key: hasty(value) for key, value in part.items()} | stop
        return list(map(hasty, part)) if isinstance(part, list) else part

    return SchemaValidator(hasty(TypeAdapter(layout).core_schema))


def _as_json(scene: Scene, path: Path) -> str:
    if scene.is_path:
        scene = replace(scene, source=_stored_path(Path(scene.source), path.parent))
    if scene.model and Path(scene.model).is_absolute():
        scene = replace(scene, model=_stored_path(Path(scene.model), path.parent))
    if scene.source != PASTED:
        scene = replace(scene, pasted=b"")
    stored = TypeAdapter(_SceneFile).dump_python(_SceneFile(ONE_SCENE, scene), mode="json")
    # One line for each field: short enough to edit by hand, even with strokes and biases in it.
    fields = ",\n".join(
        f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in stored["scene"].items()
    )
    return f"{{\n{fields}\n  }}"


def _write(path: Path, text: str) -> None:
    _check_size(path, content := text.encode())
    write_atomically(path, content)


def _check_size(path: Path, content: bytes) -> None:
    if len(content) > MAX_BYTES or content.count(b",") > MAX_VALUES:
        raise UserError(
            f"{path} is past a talk's limit of {MAX_BYTES >> 20} MB or {MAX_VALUES:,} values."
        )


def _stored_path(target: Path, folder: Path) -> str:
    """Relative if it lies beside the scene, so that a talk's folder can be moved as a whole."""
    target, folder = target.resolve(), folder.resolve()
    return (
        f"./{target.relative_to(folder).as_posix()}"
        if target.is_relative_to(folder)
        else str(target)
    )


def _with_found_paths(scene: Scene, folder: Path) -> Scene:
    def found(stored: str) -> str:
        return str(
            relocated(Path(stored), folder) if Path(stored).is_absolute() else folder / stored
        )

    if scene.is_path:
        scene = replace(scene, source=found(scene.source))
    # Any other name is a Hugging Face model's.
    if scene.model and (scene.model[0] == "." or Path(found(scene.model)).is_dir()):
        scene = replace(scene, model=found(scene.model))
    return scene
