"""What the catalogue's figures are computed on, and the command that asks for the same."""

from dataclasses import dataclass
from pathlib import Path

from engine.charts.recipe import Word, options
from engine.measuring.readings import Sensor


@dataclass(frozen=True)
class Request:
    """The data and the noise's seed. The defaults are those of the shipped results."""

    data: Path | None = None
    limit: int | None = None
    seed: int = 0
    sensor: Sensor | None = None
    raw: bool = False

    def words(self, name: str, model: str | None) -> tuple[Word, ...]:
        """The `figures` command that computes one figure with the model of that location."""
        return (
            *("figures", "out", name),
            *options(model=model_word(model), data=self.data, limit=self.limit),
            *options(seed=self.seed or None, raw=self.raw),
            *sensor_words(self.sensor),
        )


def model_word(location: str | None) -> Word | None:
    """A model's location on a command line: a folder's path, or a Hugging Face name."""
    return Path(location) if location and Path(location).is_absolute() else location


def sensor_words(sensor: Sensor | None) -> list[Word]:
    """The options that ask for this sensor."""
    if sensor is None:
        return []
    return options(sensor=sensor.reading is None, reading=sensor.reading)
