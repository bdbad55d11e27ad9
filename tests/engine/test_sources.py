import struct
import time
import zlib
from functools import partial

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from engine.common.errors import UserError
from engine.scoring.prediction import predict
from engine.sources import camera as cameras
from engine.sources.camera import Camera
from engine.sources.folders import NO_LABEL, label_of, list_files
from engine.sources.pictures import read_picture
from engine.sources.videos import read_video
from engine.switching.methods import method_named
from tests.helpers import SimulatedCamera, save, sheet, wait_for, write_video

pillow_heif.register_heif_opener()  # to write the test files


def text(model, path):
    return [record.get("text") for record in predict(model, [path], method_named("adaptive"))]


@pytest.mark.parametrize(
    "name", ["é图 1.PNG", "a.JPG", "a.webp", "a.tiff", "a.bmp", "a.gif", "a.heic"]
)
def test_every_format_reads_the_same(tmp_path, model, name):
    assert text(model, save(tmp_path / name, sheet("72"))) == ["72"]


@pytest.mark.parametrize(
    "variant", ["turned", "cmyk", "palette", "12 bits", "black on clear", "white on clear", "huge"]
)
def test_files_as_people_save_them(tmp_path, model, variant):
    image, path, options = Image.fromarray(sheet("72")), tmp_path / "a.png", {}
    ink = 255 - sheet("72", (0, 0, 0), (255, 255, 255))[..., 0].astype(float) / np.linspace(
        0.6, 1, 640
    )
    if variant == "turned":
        exif = Image.Exif()
        exif[0x112] = 6
        image, path, options = image.rotate(90, expand=True), tmp_path / "a.jpg", {"exif": exif}
    elif variant in ("cmyk", "huge"):
        image, path = (
            image.convert("CMYK")
            if variant == "cmyk"
            else image.resize((9600, 5400), Image.Resampling.NEAREST),
            tmp_path / "a.jpg",
        )
    elif variant == "palette":
        image = image.quantize(64)
    elif variant == "12 bits":
        image = Image.fromarray(np.asarray(image.convert("L"), np.uint16) * 16)
    else:
        image = Image.new("RGB", image.size, variant.split()[0])
        image.putalpha(Image.fromarray(ink.clip(0, 255).astype(np.uint8)))
    image.save(path, **options)
    assert text(model, path) == ["72"]


def test_an_oversized_image_is_refused_from_its_header(tmp_path):
    content = save(tmp_path / "a.png", np.zeros((1, 1), np.uint8)).read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + content[24:29]
    (tmp_path / "a.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    with pytest.raises(UserError, match="megapixels"):
        read_picture(tmp_path / "a.png")


def test_a_folder_lists_its_images_in_natural_order(tmp_path):
    for name in ("10.png", "2.PNG", ".DS_Store", "._2.PNG", "Thumbs.db", "notes.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in list_files(tmp_path)] == ["2.PNG", "10.png"]


@pytest.mark.parametrize(
    ("folder", "labels", "label"),
    [
        ("Tiger_Shark", ("cat", "tiger shark, Galeocerdo"), 1),
        ("001_anything", ("cat", "dog"), 1),
        ("e\u0301", ("a", "é"), 1),
        ("crane", ("crane, bird", "crane, machine"), NO_LABEL),
        ("0", ("1", "2"), NO_LABEL),
        ("02 two", ("1", "2"), 1),
    ],
)
def test_a_class_folder_finds_its_label(folder, labels, label):
    assert label_of(folder, labels) == label


def test_pngsuite_decodes_as_opencv_does(shared):
    paths = list_files(shared / "pngsuite")
    assert len(paths) == 161
    for path in paths:
        ours, theirs = (
            np.atleast_3d(read_picture(path)),
            np.atleast_3d(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)),
        )
        theirs = theirs / np.iinfo(theirs.dtype).max * 255
        with Image.open(path) as image:
            opaque = np.asarray(image.convert("RGBA"))[..., 3] == 255
            if image.mode.startswith("I") and "transparency" in image.info:
                opaque = np.asarray(image) != image.info["transparency"]
        if theirs.shape[2] == 4:
            opaque &= theirs[..., 3] == 255
        assert np.abs(ours - theirs[..., :3][..., ::-1])[opaque].max(initial=0) <= 2, path.name


def test_exif_orientations_come_upright(shared):
    first, *rest = (
        read_picture(path).astype(float) for path in list_files(shared / "exif_orientation")
    )
    assert len(rest) == 7
    assert all(np.abs(picture - first).mean() < 6 for picture in rest)


@pytest.fixture
def device(tmp_path):
    return SimulatedCamera(write_video(tmp_path / "clip.avi", [sheet("3")] * 10))


@pytest.fixture
def camera(device):
    camera = Camera(partial(device.open, 0), "Camera 0")
    assert camera.take(10)
    yield camera
    device.mend()
    camera.close()


def test_a_slow_reader_gets_the_newest_frame(camera):
    first = camera.take(10)
    wait_for(lambda: time.monotonic() - first.taken > 0.5)
    assert camera.take(10).number - first.number > 3


@pytest.mark.parametrize("fault", ["unplugged", "blocked"])
def test_a_failing_camera_says_so_and_resumes(camera, device, fault):
    device.fault = fault
    wait_for(camera.trouble, 10)
    camera.take(0)
    assert camera.take(0.1) is None
    device.mend()
    assert camera.take(10)
    assert camera.trouble() is None


def test_a_constant_picture_is_a_working_camera(camera, device):
    device.fault = "frozen"
    first = camera.take(10)
    wait_for(lambda: camera.take(10).taken - first.taken > cameras.SILENCE_LIMIT)
    assert camera.trouble() is None


def test_a_resting_camera_turns_off_and_never_gives_an_old_frame(camera, device, monkeypatch):
    monkeypatch.setattr(cameras, "REST_LIMIT", 0.1)
    camera.rest()
    wait_for(lambda: device.released)
    asked = time.monotonic()
    assert camera.take(10).taken > asked
    assert device.opened == [0, 0]


def test_a_retry_never_opens_another_camera_that_took_the_index(monkeypatch):
    names = {0: "Document camera", 1: "Face camera"}
    monkeypatch.setattr(cameras, "list_cameras", lambda: names)
    monkeypatch.setattr(cameras, "open_camera", lambda index: names[index])
    connect = cameras.SameCamera(0)
    assert connect() == "Document camera"
    names = {0: "Face camera"}
    with pytest.raises(UserError, match="Document camera is unplugged"):
        connect()
    names = {0: "Face camera", 1: "Document camera"}
    assert connect() == "Document camera"


def test_a_phones_rotated_video_comes_upright(tmp_path):
    upright, path = sheet("30"), tmp_path / "clip.mp4"
    lying = np.ascontiguousarray(np.rot90(upright)[..., ::-1])
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"mp4v"), 30, lying.shape[1::-1])
    writer.write(lying)
    writer.release()
    content = bytearray(path.read_bytes())
    matrix = content.rindex(b"tkhd") + 44  # a quarter turn clockwise, in 16.16 fixed point
    struct.pack_into(">5i", content, matrix, 0, 1 << 16, 0, -(1 << 16), 0)
    path.write_bytes(content)
    (frame,) = read_video(path)
    assert np.abs(frame - upright.astype(int)).mean() < 5
