"""Takes the noise out of a recording, and leaves the scene behind."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from engine.common.arrays import Flags, Floats, Images
from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.noise.injector import seeded
from engine.noise.recorded import Recording, blurred, colour_terms, spread_at
from engine.rescue.footage import Footage
from engine.rescue.movement import changed_places, moved_by, reach_of, shake, without_scene

_KEPT_FRAMES = 48
_MIN_SIDE = 8
_MOST_MOVED = 0.4
_BLURS = 0, 0.5, 0.7, 1, 1.4, 2, 2.8, 4
_BRIGHTNESS_BINS = 12
# A quarter of an 8-bit step.
_LEAST_NOISE = 0.001
_PATTERN_NOTE = (
    "A pattern that is the same in every frame cannot be told from the scene: it needs clean and "
    "noisy pairs, or a clip with the lens covered."
)


class Extracted(NamedTuple):
    """A recording's noise, in two parts that share no frame."""

    tuning: Recording
    # From the last fifth of the frames, which only the verdict sees.
    aside: Recording
    frames_aside: int
    # What was found, in sentences.
    notes: list[str]


def extract(footage: Footage, seed: int, progress: Progress) -> Extracted:
    """The noise in some footage. Raises UserError if there is none, or if too much moved."""
    frames, count = _floats(footage.noisy), len(footage.noisy)
    if min(frames.shape[1:3]) < _MIN_SIDE:
        raise UserError(f"A recording's frames must be {_MIN_SIDE} pixels or more each way.")
    split, channels = count - max(1, count // 5), frames.shape[3]
    colours: Floats = np.zeros((2 * channels + 1, channels), np.float32)
    blur = 0.0
    progress.begin("Finding the noise", 2 * count)
    if footage.clean is not None:
        scenes, colours, blur = _twins(_floats(footage.clean), frames, split, progress)
        residuals, notes = frames - scenes, [f"The recording has {count} clean and noisy pairs."]
    elif _lens_is_covered(frames):
        scenes = np.broadcast_to(np.median(frames[:, ::2, ::2], (0, 1, 2)), frames.shape)
        residuals = frames - scenes
        # Black hides the noise's lower half, so another frame's upper half stands in for it.
        residuals -= (frames == 0) * (np.roll(frames, 1, 0) - np.median(frames, 0)).clip(0)
        notes = [f"The {count} frames look like a covered lens, so a fixed pattern is learned too."]
    else:
        scenes, residuals = _still_scene(frames, progress)
        notes = [f"The recording has {count} frames of a still scene. {_PATTERN_NOTE}"]

    changed = changed_places(residuals)
    share = max(changed[:split].mean(), changed[split:].mean())
    if share > _MOST_MOVED:
        raise UserError(
            f"Too much moved in this recording: {share:.0%} of the picture. "
            + (
                "Put the camera down, and record a scene in which nothing moves."
                if footage.clean is None
                else "Each clean picture must show just what its noisy twin does."
            )
        )
    if changed.mean() >= 0.005:
        notes.append(f"{changed.mean():.0%} of the picture moved, and was left out.")
    spreads = _spreads(residuals[:split], scenes[:split], ~changed[:split])
    if spreads.max() < 1.01 * _LEAST_NOISE and not blur and np.abs(colours).max() < 0.01:
        same = f"Nothing changes from frame to frame. {_PATTERN_NOTE}"
        raise UserError(
            same if footage.clean is None else "The clean and noisy pictures are alike."
        )

    def recording(rows: slice) -> Recording:
        kept = np.arange(count)[rows]
        kept = kept[np.linspace(0, len(kept) - 1, min(len(kept), _KEPT_FRAMES)).astype(int)]
        even = (residuals[kept] / spread_at(scenes[kept], spreads)).clip(-1000, 1000)
        noise = _scattered(even, changed[kept], seeded(seed, "recording"))
        # Rounded as they are stored, so that a saved model injects the same noise.
        parts = noise, spreads, colours, np.array(blur)
        return Recording._make(each.astype(np.float16).astype(np.float32) for each in parts)

    tuning = recording(slice(split))
    notes.append(f"As the network sees it, the noise has a deviation of {tuning.deviation:.3f}.")
    return Extracted(tuning, recording(slice(split, None)), count - split, notes)


def _floats(images: Images) -> Floats:
    return images.reshape(*images.shape[:3], -1) * np.float32(1 / 255)


def _lens_is_covered(frames: Floats) -> bool:
    """Whether the frames are dark, and show nothing but specks and stripes."""
    usual = np.median(frames[:: -(-len(frames) // 15)], 0).mean(2)
    even = usual - np.median(usual, 0)
    even -= np.median(even, 1, keepdims=True)
    shapes = blurred(even, min(usual.shape) / 30).std()
    # Specks that are independent of their neighbours all but vanish in the blur.
    return bool(np.median(usual) < 0.2 and shapes < 0.003 + 0.1 * even.std() and shapes < 0.01)


def _still_scene(frames: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """The scene as each frame shows it, and what is left of each frame without it. The scene is
    moved and not the frames, since moving would smooth their noise."""
    scene, changed = frames[len(frames) // 2], np.zeros(frames.shape[:3], bool)
    # The second time, the scene is free of noise, and what moved in it is known.
    for every in (-(-len(frames) // 25), 1):
        moves = []
        for frame, ignored in zip(frames, changed):
            moves.append(shake(scene, frame, ignored))
            progress.advance()
        steadied = [moved_by(*each, back=True) for each in zip(frames[::every], moves[::every])]
        scene = np.median(steadied, 0)
        scenes = np.stack([moved_by(scene, move) for move in moves])
        changed = changed_places(frames - scenes)
    residuals = np.stack(list(map(without_scene, frames - scenes, scenes, changed)))
    # Not every frame shows the scene's rim.
    rim = math.ceil(max(reach_of(move, min(scene.shape[:2])) for move in moves))
    inner = np.s_[:, rim : scene.shape[0] - rim, rim : scene.shape[1] - rim]
    return scenes[inner], residuals[inner]


def _twins(
    clean: Floats, noisy: Floats, split: int, progress: Progress
) -> tuple[Floats, Floats, float]:
    """What the camera would give for each clean picture but for its noise, and the change of
    colour and the blur that it takes. Left in the residuals, those would show the scene."""
    for row, frame in enumerate(noisy):
        clean[row] = moved_by(clean[row], shake(clean[row], frame))
        progress.advance(2)
    some = slice(0, split, -(-split // 24))

    def fitted(blur: float) -> tuple[float, float, Floats]:
        soft = np.stack([blurred(each, blur)[::3, ::3] for each in clean[some]])
        terms = colour_terms(soft).reshape(soft[..., 0].size, -1).astype(float)
        change = (noisy[some, ::3, ::3] - soft).reshape(len(terms), -1)
        # The ridge keeps colours that the scenes lack as they are.
        ridge = 1e-4 * len(terms) * np.eye(terms.shape[1])
        colours = np.linalg.solve(terms.T @ terms + ridge, terms.T @ change)
        return float(np.square(change - terms @ colours).mean()), blur, colours.astype(np.float32)

    _, blur, colours = min(map(fitted, _BLURS), key=lambda each: each[0])
    soft = (blurred(each, blur) for each in clean)
    return np.stack([each + colour_terms(each) @ colours for each in soft]), colours, blur


def _spreads(residuals: Floats, scenes: Floats, usable: Flags) -> Floats:
    """The deviation at each 8-bit brightness. Past the scene's own range, it stays level."""
    thinned = usable & (np.arange(usable.shape[2]) % -(-usable.size // 2_000_000) == 0)
    curves = []
    for noise, brightness in zip(residuals[thinned].T, scenes[thinned].T.clip(0, 1)):
        bins = (brightness * (_BRIGHTNESS_BINS - 1e-3)).astype(int)
        counts = np.bincount(bins)
        seen = counts > 0.005 * len(bins)
        centres, variances = (
            np.bincount(bins, each)[seen] / counts[seen] for each in (brightness, noise**2)
        )
        curve = np.interp(np.linspace(0, 1, 256), centres, np.sqrt(variances))
        curves.append(np.maximum(curve, max(_LEAST_NOISE, 0.1 * curve.max())))
    return np.stack(curves, 1).astype(np.float32)


def _scattered(residuals: Floats, holes: Flags, rng: Generator) -> Floats:
    """The frames, with their holes filled from the others. Each is then rolled by a random amount,
    so that no average of them can bring back a trace of the scene."""

    def rolled(frames: Floats, lacking: Flags) -> tuple[Floats, Flags]:
        shifts = rng.integers(frames.shape[1:3], size=(len(frames), 2))
        moved = [
            [np.roll(each, by, (0, 1)) for each, by in zip(part, shifts.tolist())]
            for part in (frames, lacking)
        ]
        return np.stack(moved[0]), np.stack(moved[1])

    residuals, holes = rolled(residuals * ~holes[..., None], holes)
    for _ in range(6):
        if holes.any():
            order = rng.permutation(len(residuals))
            spare, lacking = rolled(residuals[order], holes[order])
            residuals, holes = np.where(holes[..., None], spare, residuals), holes & lacking
    return residuals
