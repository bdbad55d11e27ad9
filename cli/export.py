"""The `export` command: writes a model as one ONNX file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli import options
from cli.output import Bar, print_json, print_text


def export(
    out: Annotated[Path, Argument(metavar="OUT.onnx", help="The file to write.")],
    model: options.ModelName = None,
    method: Annotated[
        str | None, Option(metavar="M", help="The method to export.  [default: the model's best]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write one ONNX file that measures the noise, switches and classifies.

    Example: biasswitch export --model my-camera rescued.onnx
    """
    from engine.export.onnx_file import export_onnx
    from engine.storage.loading import load_model
    from engine.switching.methods import method_named

    with Bar() as progress:
        loaded = load_model(model, progress=progress)
        done = export_onnx(loaded, method_named(method or loaded.default_method), out, progress)
        progress.say(str(done))
    if as_json:
        print_json([done._asdict() | {"path": str(out)}])
    else:
        print_text(out)
