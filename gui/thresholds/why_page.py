"""The page that shows which answers changed, and takes one of them apart."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.thresholds.changes import Case
from engine.thresholds.snapshot import ThresholdsSnapshot
from gui.state import State
from gui.thresholds.class_bars import ClassBars
from gui.thresholds.maps_row import MapsRow
from gui.thresholds.picture_strip import PictureStrip
from gui.widgets.basics import Paragraph, column, scaled_font


class WhyPage(QWidget):
    """Before any edit, its strips show the pictures that are misread and those that are not."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.mended, self.broken = PictureStrip("Mended pictures"), PictureStrip("Broken pictures")
        self.maps, self.bars = MapsRow("Maps before and after", ("before", "now")), ClassBars()
        self.sentence = Paragraph()
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        parts = self.mended, self.broken, self.maps, self.bars, (self.sentence, 1)
        self.setLayout(column(*parts, margin=6, spacing=7))
        for strip in (self.mended, self.broken):
            strip.picked.connect(lambda row: state.look(picture=row))

    def show_view(self, view: ThresholdsSnapshot) -> None:
        """Shows a view that was made for this page."""
        case = view.detail
        assert isinstance(case, Case)
        strips = (
            [
                ("{} mended: were wrong, are right", False, True),
                ("{} broken: were right, are wrong", True, False),
            ]
            if view.edits
            else [
                ("{} misread in this noise", False, False),
                ("{} still read rightly", True, True),
            ]
        )
        for strip, (title, was_right, is_right) in zip((self.mended, self.broken), strips):
            rows = view.changes.rows(was_right, is_right)
            strip.show_rows(view, title.format(f"{len(rows):,}"), rows, "none")
        self.maps.show_maps(case, view.hypotheses.sought)
        self.bars.show_bars(case.bars)
        self.sentence.setFont(scaled_font(self, 1.08))
        self.sentence.setText(case.sentence)
