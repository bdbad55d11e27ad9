"""Makes the pictures in docs/pictures from the real window. It needs no display."""

import io
import os
from dataclasses import replace

import numpy as np
from PIL import Image

from engine.charts.drawing import render
from engine.charts.panels import Chart
from engine.common.paths import ASSETS
from engine.figures.stored import stored_chart
from engine.live.scene_loading import TOUR, open_scene
from engine.scenes.scene import fresh_scene
from engine.storage.loading import load_model
from gui.launch import start_qt

FOLDER = ASSETS.parent / "docs" / "pictures"
FRAME_MILLISECONDS = 330
_STROKES = (
    ((0.12, 0.3), (0.3, 0.28), (0.2, 0.72)),
    tuple(
        (0.5 + 0.08 * np.sin(turn), 0.5 - 0.22 * np.cos(turn)) for turn in np.linspace(0, 6.4, 24)
    ),
    ((0.76, 0.28), (0.69, 0.55), (0.9, 0.55)),
    ((0.84, 0.32), (0.83, 0.74)),
)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt()
    from gui.screenshot import run_for, take_screenshot
    from gui.thresholds.tab import ThresholdsTab
    from gui.widgets.images import png_of
    from gui.window import SIZE, Window

    model = load_model()
    scene, thresholds = (
        fresh_scene(model),
        replace(open_scene(TOUR[1], model, "cpu")[1], caption=""),
    )
    FOLDER.mkdir(parents=True, exist_ok=True)
    take_screenshot(model, scene, FOLDER / "live.png")
    take_screenshot(model, thresholds, FOLDER / "thresholds.png")
    take_screenshot(
        model,
        replace(scene.at_level(0.5), source="pad", strokes=_STROKES, sweep=False),
        FOLDER / "pad.png",
    )
    for name in ("fig11", "kinds"):
        chart: Chart = stored_chart(name)
        (FOLDER / f"{name}.png").write_bytes(render(chart, ["png"], dpi=130)[0])

    window, frames = Window(model, scene), []

    def film(seconds: float) -> None:
        run_for(seconds)
        image = Image.open(io.BytesIO(png_of(window.grab().toImage()))).convert("RGB")
        frames.append(
            image.resize((896, 504), Image.Resampling.LANCZOS).quantize(
                64, Image.Quantize.FASTOCTREE
            )
        )

    window.setFixedSize(SIZE)
    window.show()
    for _ in range(20):
        film(0.52)
    window.state.open(model, thresholds)
    run_for(4)
    page = window.page
    assert isinstance(page, ThresholdsTab)
    start = page.editor.threshold.value()
    for move in np.sin(np.linspace(0, 2 * np.pi, 14)):
        page.editor.drag(start - 1.2 * move)
        film(0.3)
    window.shut_down()
    frames[0].save(
        FOLDER / "demo.gif",
        save_all=True,
        append_images=frames[1:],
        duration=FRAME_MILLISECONDS,
        loop=0,
    )


if __name__ == "__main__":
    main()
