"""Scenes as JSON files. docs/formats.md describes them."""

import json
from dataclasses import replace
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from engine.common.errors import UserError
from engine.common.files import write_atomically
from engine.scenes.scene import PASTED, Scene
from engine.storage.parts import check_format, damaged

FORMAT = 1
MAX_BYTES = 8 << 20
# Validation keeps an error for every wrong value, so millions of them would take gigabytes.
MAX_VALUES = 250_000


@dataclass(
    config=ConfigDict(
        extra="forbid", allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64"
    )
)
class _File:
    format: int
    scene: Scene


_ADAPTER = TypeAdapter(_File)


def write_scene(path: Path, scene: Scene) -> None:
    if scene.is_path:
        scene = replace(scene, source=_stored_path(Path(scene.source), path.parent))
    if scene.source != PASTED:
        scene = replace(scene, pasted=b"")
    stored = _ADAPTER.dump_python(_File(FORMAT, scene), mode="json")
    # One line for each field: short enough to edit by hand, even with strokes and biases in it.
    fields = ",\n".join(
        f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in stored["scene"].items()
    )
    content = f'{{\n  "format": {FORMAT},\n  "scene": {{\n{fields}\n  }}\n}}\n'.encode()
    _check_size(path, content)
    write_atomically(path, content)


def read_scene(path: Path) -> Scene:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        _check_size(path, content)
        stored = json.loads(content)  # from bytes it takes Notepad's UTF-16 and byte order mark
        check_format(path, stored["format"], FORMAT)
        scene = _ADAPTER.validate_json(json.dumps(stored)).scene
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
    return (
        replace(scene, source=str(path.resolve().parent / scene.source)) if scene.is_path else scene
    )


def _check_size(path: Path, content: bytes) -> None:
    if len(content) > MAX_BYTES or content.count(b",") > MAX_VALUES:
        raise UserError(
            f"{path} is past a scene's limit of {MAX_BYTES >> 20} MB or {MAX_VALUES:,} values."
        )


def _stored_path(source: Path, folder: Path) -> str:
    """Relative if it lies beside the scene, so that a talk's folder can be moved as a whole."""
    source, folder = source.resolve(), folder.resolve()
    return (
        f"./{source.relative_to(folder).as_posix()}"
        if source.is_relative_to(folder)
        else str(source)
    )
