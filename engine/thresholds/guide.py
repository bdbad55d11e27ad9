"""The two lines at the top of the tab: what is going on, and what to try next."""

from engine.thresholds.board import Board
from engine.thresholds.edits import Edits
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.reversal import BothWays
from engine.thresholds.snapshot import Focus

RULE = (
    "A neuron fires where its response passes its threshold. Noise shifts the responses, so the "
    "best thresholds shift too."
)


def reversal_step(sample: NoisySample, ways: BothWays) -> str:
    """Which of the reversal page's two steps comes next."""
    if sample.scale < 0:
        return "The shaded side has flipped: the neuron now fires below. Undo takes a step back."
    if ways.helps:
        return "The strokes are on the wrong side of the threshold. Take step 2, on the right."
    return "Take step 1, on the right, to make noise that turns every edge round."


def next_step(board: Board, edits: Edits, focus: Focus) -> str:
    """One thing to try, by how far the user has come."""
    share, blended = board.blend_of(edits)
    if any(edit.parameter_set == board.set_name for edit in edits):
        if focus.picture is None:
            where = "Click" if focus.page == "why" else "Under Why?, click"
            return f"{where} a mended or a broken picture to see why its answer changed."
        if board.can_blend and not blended:
            return "Now drag Blend, which moves every threshold at once. Undo takes a move back."
        return "Undo takes a move back. Next, try Reversal or another page on the right."
    if not board.can_blend:
        return "Drag the red line, and watch the score. Tune here looks for better thresholds."
    mark = "green tuned" if share < 0.5 else f"grey {board.clean_name}"
    handle = "Blend" if board.crowded else "the red line"
    return f"Drag {handle} to the {mark} mark, and watch the score."
