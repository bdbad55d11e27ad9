"""The noise, and how the methods learn of it."""

from dataclasses import replace
from typing import override

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from engine.measuring.readings import MAX_READING, Sensor
from engine.noise.injector import Noise
from engine.scenes.rules import kinds_for, with_kind
from gui.controls.group import Group
from gui.state import State
from gui.widgets.basics import Choice, Number, check, plain_tip, row

_STEPS = 100  # of the slider, for a level of 1


class NoiseControls(Group):
    """Up to two kinds of noise, where they go in, and where the level is known from."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "Noise")
        self.kind = Choice("The kind of noise to inject.", lambda kind: self._choose_kind(0, kind))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setToolTip(plain_tip("How much noise. The keys + and - also move it."))
        self.slider.valueChanged.connect(lambda value: self._set_level(value / _STEPS))
        self.level = Number("The level, as a number.", self._set_level)
        self.sweep = check(
            "Sweep the level",
            "Move the level up and down its range.",
            lambda on: state.update(sweep=on),
        )
        self.second = Choice(
            "A second noise, applied after the first.", lambda kind: self._choose_kind(1, kind)
        )
        self.second_level = Number("The second noise's level.", self._set_second_level)
        self.place = Choice(
            "After preparation is the paper's setting. On the frame, noise can also hide the "
            "digit from the finder.",
            lambda on: state.update(on_frame=on),
            {False: "after preparation", True: "on the frame"},
        )
        self.sensor = Choice(
            "Measured: from the pixels alone. Sensor: the methods are told the true level, as in "
            "the paper. Wrong: they are told the number beside it.",
            self._choose_sensor,
            {"measured": "measured", "true": "sensor", "wrong": "wrong"},
        )
        self.reading = Number(
            "What the wrong sensor says.", lambda level: state.update(sensor=Sensor(level))
        )
        self.add("Kind", self.kind)
        self.add("Level", row((self.slider, 1), self.level, spacing=4))
        self.add("", self.sweep)
        self.add("Then", row((self.second, 1), self.second_level, spacing=4))
        self.add("Inject", self.place)
        self.add("Level from", row((self.sensor, 1), self.reading, spacing=4))
        self.optional = {
            "second level": self.second_level,
            "on_frame": self.place,
            "reading": self.reading,
        }

    def nudge(self, direction: int) -> None:
        """Moves the level a step up or down."""
        self.slider.setValue(self.slider.value() + 5 * direction)

    @override
    def sync(self) -> None:
        model, scene = self.state.model, self.state.scene
        tips = {kind.name: kind.meaning for kind in model.kinds.values()}
        first, second = scene.noise[0], scene.noise[1] if len(scene.noise) > 1 else None
        self.kind.offer({kind: kind for kind in kinds_for(model)}, tips)
        self.kind.select(first.kind)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(round(max(model.top(first.kind), first.level) * _STEPS))
            self.slider.setValue(round(first.level * _STEPS))
        self.level.display(first.level, 0, model.kinds[first.kind].top)
        self.sweep.setChecked(scene.sweep)
        self.second.offer(
            {None: "nothing"} | {kind: kind for kind in kinds_for(model, second=True)}, tips
        )
        self.second.select(second and second.kind)
        self.second_level.display(
            second.level if second else 0, 0, model.kinds[(second or first).kind].top
        )
        self.place.select(scene.framing.on_frame)
        reading = scene.sensor.reading if scene.sensor else None
        self.sensor.select(
            "measured" if not scene.sensor else "true" if reading is None else "wrong"
        )
        self.reading.display(reading or 0, 0, MAX_READING)

    def _choose_kind(self, position: int, kind: str | None) -> None:
        self.state.set_scene(with_kind(self.state.scene, self.state.model, position, kind))

    def _set_level(self, level: float) -> None:
        scene = replace(self.state.scene.at_level(level), sweep=False)
        dragging = self.slider.isSliderDown() and not self.state.scene.sweep
        self.state.set_scene(scene, dragging)

    def _set_second_level(self, level: float) -> None:
        first, second = self.state.scene.noise
        self.state.update(noise=(first, Noise(second.kind, level)))

    def _choose_sensor(self, mode: str) -> None:
        self.state.update(
            sensor={"true": Sensor(), "wrong": Sensor(self.state.scene.level)}.get(mode)
        )
