"""Shows a whole chart as it will print."""

from collections.abc import Callable
from typing import override

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent

from engine.charts.export import preview
from engine.charts.panels import Chart
from engine.common.arrays import Picture
from gui.widgets.basics import column
from gui.widgets.exportable import Exportable
from gui.widgets.images import PictureView
from gui.worker import Job, Worker


class ChartView(Exportable):
    """Draws off the window's thread, and again when its size has settled."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.picture, self.worker = PictureView(), Worker(self)
        self._make: Callable[[], Chart] | None = None
        self._resized = QTimer(self, singleShot=True, interval=150)
        self._resized.timeout.connect(self._render)
        self.setLayout(column(self.picture))

    def show_chart(
        self, make: Callable[[], Chart] | None, message: str = "Drawing…", keep: bool = False
    ) -> None:
        """Shows what `make` gives. With `keep`, the old picture stays until the new is drawn."""
        self._make = make
        if not keep:
            self.chart = None
            self.picture.show_picture(None, message)
            self.worker.stop()
        if self.isVisible():
            self._render()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._render()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.picture.image:
            self._resized.start()
        elif self.isVisible():
            self._render()

    def _render(self) -> None:
        if not (make := self._make):
            return
        size = self.size() * self.devicePixelRatioF()

        def draw(progress: object) -> list[tuple[Chart, Picture]]:
            chart = make()
            return [(chart, preview(chart, size.width(), size.height()))]

        job = Job(draw, lambda message: self.picture.show_picture(None, message), self._show)
        # Gently, or changes that come faster than it draws would never be seen.
        self.worker.start(job, gently=True)

    def _show(self, drawn: tuple[Chart, Picture]) -> None:
        self.chart = drawn[0]
        self.picture.show_picture(drawn[1])
