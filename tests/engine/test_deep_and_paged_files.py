"""Images of more than 8 bits, files with several pages, and awkward videos."""

import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from engine.sources.pictures import read_picture
from engine.sources.videos import PlayedVideo, is_video, read_video
from tests.helpers import ROOT, sheet, write_video

RAMP = np.dstack([np.linspace(0, top, 40 * 60).reshape(40, 60) for top in (1, 0.6, 0.3)])


def shows(picture, truth, tolerance=1.1):
    return np.abs(np.atleast_3d(picture) - 255 * np.atleast_3d(truth)).max() <= tolerance


@pytest.mark.parametrize("suffix", ["png", "tif", "pnm"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("truth", [RAMP, RAMP[..., :1]], ids=["colour", "grey"])
def test_fewer_bits_in_sixteen_keep_their_brightness(tmp_path, suffix, bits, truth):
    path = tmp_path / f"a.{suffix}"
    assert cv2.imwrite(str(path), np.rint(truth[..., ::-1] * (2**bits - 1)).astype(np.uint16))
    assert shows(read_picture(path), truth)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("white", [1, 255])
@pytest.mark.parametrize("truth", [RAMP, RAMP[..., 0]], ids=["colour", "grey"])
def test_floats_may_overshoot_white(tmp_path, kind, white, truth):
    tifffile.imwrite(
        tmp_path / "a.tif",
        (1.02 * white * truth).astype(kind),
        photometric="rgb" if truth.ndim == 3 else "minisblack",
    )
    assert shows(read_picture(tmp_path / "a.tif"), (1.02 * truth).clip(0, 1))


def test_a_dark_picture_on_the_full_scale_stays_dark(tmp_path):
    dark = (RAMP * 12).astype(np.uint16)
    cv2.imwrite(str(tmp_path / "a.png"), dark[..., ::-1] * 257)
    assert np.array_equal(read_picture(tmp_path / "a.png"), dark)


def test_a_deep_tiff_may_be_planar_and_turned(tmp_path):
    planes = np.moveaxis(np.rot90(RAMP * 4095), 2, 0).astype(">u2")
    tags = [(274, "H", 1, 6)]
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", extratags=tags)
    assert shows(read_picture(tmp_path / "a.tif"), RAMP)


@pytest.mark.parametrize("suffix", ["tif", "gif", "png", "webp"])
def test_every_page_is_a_frame(tmp_path, digits, suffix):
    first, *rest = map(Image.fromarray, digits.images[:3])
    first.save(path := tmp_path / f"a.{suffix}", save_all=True, append_images=rest, lossless=True)
    assert is_video(path)
    assert np.array_equal([frame[..., 0] for frame in read_video(path)], digits.images[:3])


def test_a_stack_shares_one_white_and_its_preview_is_no_page(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as tiff:
        for share, kind in ((1, 0), (1, 1), (0.2, 0)):
            tiff.write((RAMP[..., 0] * share * 4095).astype(np.uint16), subfiletype=kind)
    bright, dark = read_video(path)
    assert shows(bright, RAMP[..., 0]) and shows(dark, RAMP[..., 0] * 0.2)


def test_a_video_that_is_cut_short_says_so(tmp_path):
    path, warnings = write_video(tmp_path / "a.avi", [sheet("3")[::4, ::4]] * 40), []
    assert (len(list(read_video(path, warnings.append))), warnings) == (40, [])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    count = len(list(read_video(path, warnings.append)))
    assert warnings == [f"{path} is cut short: it holds {count} of the 40 frames it declares."]


def encoded(path, codec):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*codec), 30, (160, 96))
    for shade in range(0, 200, 40):
        writer.write(np.full((96, 160, 3), shade, np.uint8))
    writer.release()
    return path


def test_a_camcorders_wide_pixels_come_at_their_true_shape(tmp_path):
    content = bytearray(encoded(tmp_path / "a.ts", "mpg2").read_bytes())
    at = -1
    while (at := content.find(b"\0\0\1\xb3", at + 1)) >= 0:  # each sequence header
        content[at + 7] = content[at + 7] & 15 | 2 << 4  # shown at 4:3
    (tmp_path / "a.m2ts").write_bytes(content)
    assert is_video(tmp_path / "a.m2ts")
    assert next(read_video(tmp_path / "a.m2ts")).shape == (96, 128, 3)


def test_a_recording_with_no_duration_plays_and_loops(tmp_path):
    content = encoded(path := tmp_path / "a.webm", "VP80").read_bytes()
    at = content.index(b"\x44\x89\x88")  # the duration, which gives way to padding
    path.write_bytes(content[:at] + struct.pack("BB9x", 0xEC, 0x89) + content[at + 11 :])
    player = PlayedVideo(path)
    assert [round(player.read()[1].mean() / 40) for _ in range(7)] == [0, 1, 2, 3, 4, 0, 1]


_READ_UNDER_A_CAP = """
import psutil, resource, sys
from pathlib import Path
from engine.common.errors import UserError
from engine.sources.pictures import read_picture

cap = psutil.Process().memory_info().vms + (150 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in map(Path, sys.argv[1:]):
    try:
        print(read_picture(path).shape)
    except UserError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_picture_too_large_for_the_memory_costs_only_itself(tmp_path):
    for name, side in (("huge", 10_000), ("large", 4800)):
        tifffile.imwrite(tmp_path / f"{name}.tif", shape=(side, side), dtype=np.uint16)
    command = [sys.executable, "-c", _READ_UNDER_A_CAP, *sorted(tmp_path.iterdir())]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    refused, read = done.stdout.splitlines()
    assert "not enough memory" in refused and read == "(960, 960)"
