"""Every benchmark by name. One may give several rows."""

from collections.abc import Callable, Iterator, Sequence

from cli.benchmarks import engine_rows, window_rows
from cli.benchmarks.photo_rows import photo
from cli.benchmarks.rows import Row
from cli.benchmarks.scale_rows import scale
from cli.benchmarks.study_rows import study
from engine.common.errors import UserError
from engine.common.progress import Progress

SHORT: dict[str, Callable[[int], Iterator[Row]]] = {
    "forward": engine_rows.forward_pass,
    "evaluate": engine_rows.one_level,
    "sweep": engine_rows.sweep,
    "sweep-ort": engine_rows.sweep_ort,
    "threshold-edit": engine_rows.threshold_edit,
    "measure": engine_rows.measuring,
    "stream": window_rows.stream,
    "drag": window_rows.drag,
    "start": window_rows.start,
}
LONG: dict[str, Callable[[int], Iterator[Row]]] = {
    "window": window_rows.responsiveness,
    "camera": window_rows.camera,
    "photo": photo,
    "photo-stream": window_rows.photo_stream,
    "study": study,
    "scale": scale,
    "endurance": window_rows.endurance,
}


def measure(names: Sequence[str], seed: int, progress: Progress) -> Iterator[Row]:
    """The rows of the named benchmarks, or of all the short ones."""
    known = SHORT | LONG
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"There is no row '{unknown[0]}'. Choose from: {', '.join(known)}.")
    progress.begin("Measuring", len(names or SHORT))
    for name in names or SHORT:
        yield from known[name](seed)
        progress.advance()
