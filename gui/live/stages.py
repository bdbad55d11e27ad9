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
    """Five views in a row, each under a title."""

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
        """Shows the snapshot's example. Without `with_frame`, a newer frame stays on show."""
        shown, state = snapshot.showcase if snapshot else None, self._state
        scene = snapshot.scene if snapshot else state.scene
        is_prepared = snapshot.is_prepared if snapshot else scene.source == TEST_SET
        self._columns[0].setVisible(not is_prepared)
        for index in (1, 2):
            self._row.setStretch(index, 12 if is_prepared else 8)
        if with_frame or not shown:
            self.frame.show_example(shown)
        nothing = "No digit" if shown else ""
        self.clean.show_picture(shown.clean if shown else None, nothing)
        self.noisy.show_picture(shown.noisy if shown else None, nothing)

        names = snapshot.names[:2] if snapshot else ["", ""]
        for index, (view, name) in enumerate(zip(self.verdicts, names)):
            view.show_verdict(
                shown.verdicts[index] if shown and shown.verdicts else None, colour_of(name)
            )
        frame = "Drawing pad" if scene.source == PAD else (shown and shown.name) or "Frame"
        label = f"Input: {shown.label.split(',')[0]}" if shown and shown.label else "Input"
        titles = [
            frame + " (held)" * state.cues.hold + " + noise" * scene.framing.on_frame,
            label,
            "→ as found" if scene.framing.on_frame else "→ with noise",
            names[0],
            names[1] and f"{names[1]} (baseline)",
        ]
        for title, text in zip(self.titles, titles, strict=True):
            title.setText(text)
