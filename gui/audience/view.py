"""The audience view: one noisy picture, the methods' cards, the thresholds and one plot."""

from typing import override

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from engine.live.snapshot import Snapshot
from engine.scenes.scene import PAD
from engine.switching.methods import colour_of
from gui.audience.captions import LargeText
from gui.audience.card import CardView
from gui.audience.curves_view import CurvesView
from gui.audience.noise_view import NoiseView
from gui.audience.threshold_tracks import ThresholdTracks
from gui.live.frame_view import FrameView
from gui.runner import Runner
from gui.state import State
from gui.widgets.basics import CENTRE, column, holding, row


class AudienceView(QWidget):
    """Shows the runner's story or, in its place, why this scene cannot be shown."""

    def __init__(self, state: State, runner: Runner) -> None:
        super().__init__()
        self._state, self._runner = state, runner
        self.noise, self.cards = NoiseView(state), [CardView() for _ in range(3)]
        self.tracks, self.curves = ThresholdTracks(not runner.repeatable), CurvesView()
        self.frame = FrameView(state)
        self.frame.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.footnote, self.message = LargeText(17), LargeText(34, align=CENTRE)
        cards = row(*((card, 1) for card in self.cards))
        top = row((self.noise, 24), (cards, 76))
        bottom = row((self.frame, 24), (self.tracks, 38), (self.curves, 38))
        whole = column((top, 61), (bottom, 34), (self.footnote, 5))
        self._rows = cards, top, bottom, whole
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holding(whole))
        self._pages.addWidget(self.message)
        runner.streamed.connect(self._show)
        runner.outdated.connect(self._show)
        state.changed.connect(self._show)
        self._show()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        for layout in self._rows:
            layout.setSpacing(round(10 * self.noise.unit))

    def _show(self) -> None:
        if not self._state.presenting:
            return
        snapshot = self._runner.snapshot
        snapshot = snapshot if snapshot and snapshot.story else None
        trouble = snapshot.trouble if snapshot and not snapshot.showcase else ""
        self.message.say(self._state.obstacle or trouble)
        self._pages.setCurrentIndex(bool(self.message.text) or not snapshot)
        if snapshot:
            self._show_story(snapshot)

    def _show_story(self, snapshot: Snapshot) -> None:
        story, shown, scene = snapshot.story, snapshot.showcase, snapshot.scene
        assert story
        self.noise.show_example(shown)
        for index, view in enumerate(self.cards):
            view.setVisible(index < len(story.cards))
        for view, card in zip(self.cards, story.cards):
            verdicts = shown.verdicts if shown else ()
            view.show_card(card, verdicts[card.entrant.row] if verdicts else None)
        if shown and shown.setting:
            shares, colour = story.scale.shares(shown.setting), colour_of(snapshot.names[0])
            self.tracks.aim_at(shares, shown.setting.is_reversed, colour)
        self.curves.show_lines(story.plot)
        # Digits are found in a frame, which the presenter must see to aim or to write.
        needs_frame = self._state.model.reads_digits and not snapshot.is_prepared
        self.frame.setVisible(needs_frame or scene.source == PAD)
        if self.frame.isVisibleTo(self):
            self.frame.show_example(shown)
        self.footnote.say(f"{snapshot.trouble} {snapshot.basis}".strip())
