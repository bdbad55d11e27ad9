"""The whole state of the window, as one value."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from engine.common.boxes import Box
from engine.common.errors import UserError
from engine.measuring.readings import Sensor
from engine.noise.injector import CLEAN, Noise
from engine.pipeline import Framing
from engine.preparation.frames import Mode
from engine.scenes.sample_photos import photo_labels
from engine.sources.pad import Stroke
from engine.switching.methods import Edit, Method, method_named
from engine.switching.model import Model
from engine.switching.tables import Depth

Tab = Literal["live", "thresholds", "figures", "study", "rescue"]
TABS: tuple[Tab, ...] = get_args(Tab)
# Sources that are not paths. A camera may also be "camera:N".
TEST_SET, PHOTOS, CAMERA, PAD, PASTED = "mnist", "sample-photos", "camera", "pad", "pasted"
# Methods by name, with ours first and the baseline second.
Compared = list[tuple[str, Method]]


@dataclass(frozen=True)
class Scene:
    """All that the controls set. docs/formats.md describes each field."""

    model: str | None = None
    source: str = TEST_SET
    preparation: Mode = "auto"
    region: Box | None = None
    mirror: bool = False
    strokes: tuple[Stroke, ...] = ()
    pasted: bytes = b""  # a PNG file

    noise: tuple[Noise, ...] = (CLEAN,)
    on_frame: bool = False
    sweep: bool = False
    seed: int = 0
    sensor: Sensor | None = None

    # None stands for the model's default, and for the strongest baseline in this noise.
    method: Method | None = None
    baseline: str | None = None
    others: tuple[str, ...] = ("switch", "zero")
    show_unswitched: bool = False
    difference: bool = False

    tab: Tab = "live"
    layer: int = 0
    # None leaves the choice to the Thresholds tab.
    neuron: int | None = None
    caption: str = ""

    @property
    def framing(self) -> Framing:
        """How the source's frames become network inputs."""
        if self.source == TEST_SET:
            return Framing()
        return Framing(self.preparation, self.region, self.on_frame)

    @property
    def camera_index(self) -> int | None:
        """The camera's number, if the source is a camera."""
        name, _, index = self.source.partition(":")
        if name != CAMERA:
            return None
        if index and not (index.isdecimal() and len(index) < 4):
            raise UserError(f"'{self.source}' is not a camera. Write camera, or camera:1.")
        return int(index or 0)

    @property
    def is_path(self) -> bool:
        """Whether the source is a file or a folder."""
        return self.source not in (TEST_SET, PHOTOS, PAD, PASTED) and self.camera_index is None

    @property
    def level(self) -> float:
        """The first noise's level, which is the one that sweeps."""
        return self.noise[0].level

    @property
    def adds_noise(self) -> bool:
        """Whether anything is injected at this level."""
        return any(noise.changes_pixels for noise in self.noise)

    def at_level(self, level: float) -> Scene:
        """The scene with its first noise at another level."""
        return replace(self, noise=(Noise(self.noise[0].kind, level), *self.noise[1:]))

    def chosen(self, model: Model) -> Method:
        """Our method: the scene's own, or else the model's default."""
        return self.method or method_named(model.default_method)

    def with_method(self, model: Model, method: Method) -> Scene:
        """The scene with another method. Edits stay, since they belong to parameter sets."""
        return replace(self, method=replace(method, edits=self.chosen(model).edits))

    def with_edits(self, model: Model, edits: tuple[Edit, ...]) -> Scene:
        """The scene with other edits to the same method."""
        return replace(self, method=replace(self.chosen(model), edits=edits))

    def baseline_name(self, model: Model) -> str:
        """The method that ours is measured against."""
        return self.baseline or model.baseline_for([noise.kind for noise in self.noise])

    def compared(self, model: Model) -> Compared:
        """Ours first, the baseline second, then the rest, each once."""
        ours, baseline = model.in_effect(self.chosen(model)), self.baseline_name(model)
        first = [(ours.name, ours), (baseline, method_named(baseline))]
        rest = {name: method_named(name) for name in self.others if name in model.method_names}
        if self.show_unswitched:
            rest["biases off"] = ours.without_biases()
        shown = [method for _, method in first]
        return first + [(name, method) for name, method in rest.items() if method not in shown]

    def check(self, model: Model) -> None:
        """Raises UserError if this model cannot show the scene. The source is not tried."""
        if not 1 <= len(self.noise) <= 2:
            raise UserError("A scene has one noise kind, or two.")
        model.check_noise(self.noise, self.framing.on_frame)
        model.check(self.chosen(model))
        for name in self.others:
            method_named(name)
        model.check(method_named(self.baseline_name(model)))
        if self.chosen(model).layers == Depth.NO_LAYERS:
            raise UserError("A method's layers are 1, for the first alone, or 2, for all.")
        if self.seed < 0:
            raise UserError("A seed cannot be negative.")
        widths = list(model.layer_widths.values())
        if not (0 <= self.layer < len(widths) and 0 <= (self.neuron or 0) < widths[self.layer]):
            raise UserError(f"The model has no neuron {self.neuron} in layer {self.layer}.")
        if (box := self.region) and not (
            0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1
        ):
            raise UserError("A region's edges go from 0 to 1: left, top, right, bottom.")


def fresh_scene(model: Model, seed: int = 0) -> Scene:
    """A sweep over a model's test images or the sample photos. With neither, the camera."""
    kind = CLEAN.kind if CLEAN.kind in model.ranges else next(iter(model.ranges))
    scene = Scene(model.location, noise=(Noise(kind, 0.0),), seed=seed)
    if model.samples or photo_labels(model):
        return replace(scene, source=TEST_SET if model.samples else PHOTOS, sweep=True)
    return replace(scene, source=CAMERA)
