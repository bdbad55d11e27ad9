"""The example on show: its frame, the network's input, the noisy input, and both answers."""

from PySide6.QtWidgets import QWidget

from engine.live.snapshot import Snapshot
from engine.scenes.scene import PAD, TEST_SET
from engine.switching.methods import colour_of
from gui.live.frame_view import FrameView
from gui.live.verdict_view import VerdictView
from gui.state import State
from gui.widgets.basics import Line, column, holding, plain_tip, row
from gui.widgets.images import PictureView


class Stages(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.frame, self.clean, self.noisy = FrameView(state), PictureView(), PictureView()
        self.frame.setToolTip(
            plain_tip("Drag to read only a region, or to write on the pad. A right click clears.")
        )
        self.verdicts = VerdictView(), VerdictView()
        self.titles = [Line(bold=True, centred=True) for _ in range(5)]
        views = (self.frame, self.clean, self.noisy, *self.verdicts)
        self._columns = [
            holding(column(title, (view, 1), spacing=2)) for title, view in zip(self.titles, views)
        ]
        self._row = row(*zip(self._columns, (17, 10, 10, 12, 12)), spacing=8)
        self.setLayout(self._row)

    def show_snapshot(self, snapshot: Snapshot | None, with_frame: bool = True) -> None:
        shown, state = snapshot and snapshot.showcase, self._state
        scene = snapshot.scene if snapshot else state.scene
        self._columns[0].setVisible(scene.source != TEST_SET)
        for index in (1, 2):
            self._row.setStretch(index, 12 if scene.source == TEST_SET else 9)
        if with_frame or not shown:
            self.frame.show_picture(shown.frame if shown else None, "Waiting for a picture…")
        self.frame.boxes = shown.boxes if shown else ()
        nothing = "No digit" if shown else ""
        self.clean.show_picture(shown.clean if shown else None, nothing)
        self.noisy.show_picture(shown.noisy if shown else None, nothing)

        names = snapshot.names[:2] if snapshot else ["", ""]
        for index, (view, name) in enumerate(zip(self.verdicts, names)):
            view.show_verdict(
                shown.verdicts[index] if shown and shown.verdicts else None, colour_of(name)
            )
        frame = "Drawing pad" if scene.source == PAD else (shown and shown.name) or "Frame"
        label = (
            f"Input: {shown.target}"
            if snapshot and snapshot.labelled and shown and shown.target
            else "Network input"
        )
        untouched = names[1] == "zero" and not state.model.abilities.trainable
        titles = [
            frame + " (held)" * state.cues.hold + " + noise" * scene.framing.on_frame,
            label,
            "→ from noisy frame" if scene.framing.on_frame else "→ with noise",
            names[0],
            "zero: the untouched model" if untouched else names[1] and f"{names[1]} (baseline)",
        ]
        for title, text in zip(self.titles, titles, strict=True):
            title.setText(text)
