"""The `predict` command: the answers for images and videos."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cli import options
from cli.output import Bar, print_json, print_text


def predict(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="Images, folders of them, and videos.", readable=False),
    ],
    method: Annotated[str | None, Option(metavar="M", help="[default: adaptive]")] = None,
    model: options.ModelName = None,
    seed: Annotated[int, Option(metavar="N", help="Has no effect: predict draws no noise.")] = 0,
    sensor: options.UseSensor = False,
    reading: options.Reading = None,
    raw: options.Raw = False,
    real_light: options.RealLight = False,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Read the digits in images and videos.

    Example: biasswitch predict photo.jpg scans/ clip.mp4
    """
    from cli.scenes import mode_of, open_model
    from engine.pipeline import Framing
    from engine.scoring import prediction
    from engine.switching.methods import method_named

    loaded, framing = open_model(model, device), Framing(mode_of(raw, real_light))
    chosen, told = method_named(method or loaded.default_method), options.sensor_of(sensor, reading)
    records, warned = [], set()
    with Bar() as progress:
        for record in prediction.predict(loaded, paths, chosen, told, framing, progress):
            records.append(record | ({"sensor": True, "reading": reading} if told else {}))
            if "error" in record:
                progress.warn(record["error"])
                continue
            if (warning := record.get("warning")) and (record["path"], warning) not in warned:
                warned.add((record["path"], warning))
                progress.warn(f"{record['path']}: {warning}")
            if not as_json:
                print_text(_line(record) + (f", {told}" if told else ""))
        failures = sum("error" in record for record in records)
        if failures and len(records) > 1:
            progress.warn(f"{failures} file(s) could not be read.")
    if as_json:
        print_json(records)
    if failures:
        raise Exit(1)


def _line(record: dict[str, object]) -> str:
    name = f"{record['path']}" + (f" frame {record['frame']}" if "frame" in record else "")
    if not record["text"]:
        return f"{name}: no digit"
    text = str(record["text"]).replace("\n", " / ")
    return (
        f"{name}: {text}  confidence {record['confidence']:.0%}, {record['noise']} "
        f"{record['level']:.2f}"
    )
