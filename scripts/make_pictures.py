"""Makes the pictures in docs/pictures from the real window. It needs no display."""

from dataclasses import replace

import numpy as np

from engine.charts.drawing import render
from engine.common.paths import ASSETS
from engine.figures.stored import stored_chart
from engine.live.scene_loading import TOUR
from engine.scenes.files import read_talk
from engine.scenes.scene import fresh_scene
from engine.storage.loading import load_model
from gui.launch import Opening, run_offscreen

FOLDER = ASSETS.parent / "docs" / "pictures"
_STROKES = (
    ((0.12, 0.3), (0.3, 0.28), (0.2, 0.72)),
    tuple(
        (0.5 + 0.08 * np.sin(turn), 0.5 - 0.22 * np.cos(turn)) for turn in np.linspace(0, 6.4, 24)
    ),
    ((0.76, 0.28), (0.69, 0.55), (0.9, 0.55)),
    ((0.84, 0.32), (0.83, 0.74)),
)


def main() -> None:
    """Writes the screenshots, two figures, and the animation that `--present --record` makes."""
    model = load_model()
    scene, audience = fresh_scene(model), Opening(present=True)
    still = replace(scene.at_level(0.6), sweep=False)
    for name, shown, opening in (
        ("live", scene, Opening()),
        ("thresholds", replace(scene, tab="thresholds"), Opening()),
        ("pad", replace(still, source="pad", strokes=_STROKES), Opening()),
        ("audience", still, audience),
        ("photos", scene, Opening(read_talk(TOUR)[6:], present=True, theme="dark")),
    ):
        run_offscreen(
            model, shown, replace(opening, theme=opening.theme or "light"), FOLDER / f"{name}.png"
        )
    run_offscreen(model, scene, replace(audience, theme="light"), clip=FOLDER / "demo.gif")
    for name in ("fig11", "kinds"):
        (FOLDER / f"{name}.png").write_bytes(render(stored_chart(name), ["png"], dpi=130)[0])


if __name__ == "__main__":
    main()
