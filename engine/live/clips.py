"""Writes a recording as a GIF, or as an MP4 that slides and browsers play."""

import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

from engine.common.arrays import Picture
from engine.common.errors import UserError
from engine.common.files import require_writable_folder

# By suffix: frames a second, and the greatest width.
FORMATS = {".mp4": (20, 1920), ".gif": (10, 960)}
# Players other than FFmpeg's own need H.264 in 4:2:0, and guess the colours unless told.
_MP4 = (
    "-vf scale=out_color_matrix=bt709,format=yuv420p -c:v libx264 -preset veryfast -crf 20 "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -movflags +faststart -f mp4"
)
# A GIF's palette needs every frame first. They wait in a file, since memory would not hold them.
_LOSSLESS = "-c:v libx264rgb -preset ultrafast -qp 0 -f matroska"
_PALETTE = "-vf palettegen=max_colors=128 -c:v png -f image2 -update 1"
_GIF = "-lavfi paletteuse=dither=none:diff_mode=rectangle -f gif"


def check_clip_path(path: Path) -> None:
    """Raises UserError unless a clip can be written there."""
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise UserError(f"A recording is a .gif or an .mp4 file, which {path} is not.")
    require_writable_folder(path.parent)


class Clip:
    """A recording under way. Its file appears whole at `finish`, and until then not at all."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        """The size is the window's. Frames must have `size`, which may be smaller."""
        self.path, self._is_gif = path, path.suffix.lower() == ".gif"
        self.rate, widest = FORMATS[path.suffix.lower()]
        shrink = min(1, widest / width)
        self.size = 2 * round(width * shrink / 2), 2 * round(height * shrink / 2)
        stem = f".{uuid.uuid4().hex}"
        self._parts = [path.absolute().with_name(f"{stem}-{part}.partial") for part in range(3)]
        self._encoder: subprocess.Popen[bytes] | None = None
        self._is_over = False

    def add(self, frame: Picture, times: int = 1) -> None:
        """Appends an RGB frame."""
        if self._is_over:
            return
        if self._encoder is None:
            raw = "-f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i -".format(*self.size, self.rate)
            self._encoder = _ffmpeg(f"{raw} {_LOSSLESS if self._is_gif else _MP4}", self._parts[0])
        assert self._encoder.stdin
        try:
            for _ in range(times):
                self._encoder.stdin.write(frame.tobytes())
        except OSError:
            self._wait_for(self._encoder)  # which gives the encoder's own reason
            raise

    def finish(self) -> None:
        """Completes the file."""
        video, palette, gif = self._parts
        try:
            if self._encoder is None:
                raise UserError("Nothing was recorded.")
            self._wait_for(self._encoder)
            if self._is_gif:
                self._wait_for(_ffmpeg("-i", video, _PALETTE, palette))
                self._wait_for(_ffmpeg("-i", video, "-f png_pipe -i", palette, _GIF, gif))
            (gif if self._is_gif else video).replace(self.path)
        except OSError as error:
            raise UserError(f"Cannot write {self.path}: {error.strerror}.") from error
        finally:
            self.discard()

    def discard(self) -> None:
        """Stops, and removes whatever is unfinished."""
        if self._encoder and self._encoder.returncode is None:
            self._encoder.kill()
            self._encoder.communicate()
        self._encoder, self._is_over = None, True
        for part in self._parts:
            with suppress(OSError):
                part.unlink()

    def _wait_for(self, process: subprocess.Popen[bytes]) -> None:
        complaint = process.communicate()[1].decode(errors="replace").strip()
        if process.returncode:
            cause = complaint.splitlines()[-1] if complaint else "the encoder was stopped"
            raise UserError(f"Cannot write {self.path}: {cause}.")


def _ffmpeg(*arguments: str | Path) -> subprocess.Popen[bytes]:
    """Starts FFmpeg. A text is split into words, and a path is kept whole."""
    from imageio_ffmpeg import get_ffmpeg_exe

    words = (word for each in arguments for word in _words(each))
    return subprocess.Popen(
        [get_ffmpeg_exe(), "-loglevel", "error", "-y", *words],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def _words(argument: str | Path) -> list[str]:
    return argument.split() if isinstance(argument, str) else [str(argument)]
