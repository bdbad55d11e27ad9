from difflib import SequenceMatcher

import cv2
import numpy as np
import pytest

from engine.common.boxes import Box
from engine.noise.injector import corrupt, seeded
from engine.noise.kinds import KINDS
from engine.pipeline import Framing, Pipeline
from engine.preparation.digits.picture_noise import FRAME_KINDS
from engine.scoring.labelled_data import open_labelled
from engine.scoring.prediction import predict, text_of
from engine.sources.pictures import resized
from engine.switching.methods import method_named
from tests.helpers import accuracy, save, sheet

ADAPTIVE = method_named("adaptive")


def read(model, frame, framing=None, pipeline=None):
    pipeline = pipeline or Pipeline(model, stills=True)
    prepared = pipeline.prepare(frame, framing or Framing())
    if not len(prepared.inputs):
        return ""
    return text_of(
        model.labels,
        prepared.lines,
        pipeline.answer([ADAPTIVE], prepared.inputs).answers[0].probabilities,
    )


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        ((20, 20, 20), (230, 230, 230)),
        ((200, 40, 40), (240, 235, 200)),
        ((150, 150, 150), (235, 235, 235)),
        ((235, 235, 220), (30, 60, 40)),
    ],
    ids=["marker", "red", "pencil", "chalk"],
)
def test_lines_of_digits_are_read_in_order(model, ink, paper):
    assert read(model, sheet("3075\n8264", ink, paper)) == "3075\n8264"


def test_redrawn_digits_are_measured_as_clean(model):
    pipeline = Pipeline(model, stills=True)
    inputs = pipeline.prepare(sheet("3075\n8264"), Framing()).inputs
    assert pipeline.answer([], inputs).measured.level.max() < 0.02


def test_ruled_paper_is_ignored(model):
    frame = sheet("407")
    frame[10::30] = frame[10::30] * 0.7
    assert read(model, frame) == "407"


@pytest.mark.parametrize("shade", [0, 128, 255])
def test_a_blank_frame_has_no_digit(model, shade):
    grain = np.random.default_rng(0).normal(shade, 3, (300, 400, 3))
    assert read(model, grain.clip(0, 255).astype(np.uint8)) == read(model, sheet("")) == ""


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2, 3), (5, 5, 3)])
def test_a_sliver_has_no_digit(model, shape):
    assert read(model, np.full(shape, 200, np.uint8)) == ""


def test_a_region_limits_what_is_read(model):
    assert read(model, sheet("307"), Framing(region=Box(0.27, 0.05, 0.46, 0.6))) == "0"


def test_real_light_leaves_the_ink_dark_for_the_engine(model):
    (image,) = Pipeline(model).prepare(sheet("3"), Framing("light")).inputs
    assert image[0].mean() > 120 > image.min()
    assert read(model, sheet("3"), Framing("light")) == "3"


@pytest.mark.parametrize("inverted", [False, True])
def test_tight_low_resolution_crops_read_nearly_as_well_as_mnist(model, digits, inverted):
    def postal(image):
        left, top, width, height = cv2.boundingRect(image)
        side = max(width, height)
        square = np.pad(
            image[top : top + height, left : left + width],
            [((side - size) // 2, (side - size + 1) // 2) for size in (height, width)],
        )
        return resized(255 - square if inverted else square, 16, 16)

    data = digits[1000:1300]
    right = 100 * np.mean(
        [read(model, postal(image)) == str(label) for image, label in zip(data.images, data.labels)]
    )
    assert right >= accuracy(model, data, "adaptive") - 2.5


@pytest.mark.parametrize(
    "stored",
    [np.asarray, np.invert, lambda image: resized(image, 280, 280)],
    ids=["as it is", "inverted", "enlarged"],
)
def test_a_noisy_picture_of_one_digit_needs_no_option(model, digits, stored):
    data = digits[:200]
    noisy = corrupt(data.images, "gaussian", 0.6, seeded(0, "files"))

    def right(frames, framing):
        return np.mean(
            [read(model, each, framing) == str(n) for each, n in zip(frames, data.labels)]
        )

    assert right(map(stored, noisy), Framing()) >= right(noisy, Framing("raw")) - 0.02


@pytest.mark.parametrize("kind", FRAME_KINDS)
def test_digits_are_read_in_a_noisy_frame(model, kind):
    close = resized(sheet("307")[:200, 30:430], 800, 400)
    frame = corrupt(close[None], kind, KINDS[kind].top / 3, seeded(0, kind))[0]
    assert read(model, frame) == "307"


@pytest.mark.parametrize("noise", [("gaussian", 0), ("gaussian", 0.25), ("salt-pepper", 0.2)])
def test_predict_reports_the_noise_in_the_picture(model, tmp_path, noise):
    path = save(tmp_path / "a.png", corrupt(sheet("307")[None], *noise, seeded(0, "frame"))[0])
    (record,) = predict(model, [path], ADAPTIVE)
    assert (record["noise"], record["level"]) == (noise[0], pytest.approx(noise[1], abs=0.06))


def page(digits, rows, columns, size, step):
    """A white page of `rows` lines in a black pen, and its text. `size` and `step` are pixels."""
    data = digits[: rows * columns]
    ink = np.zeros((2 * size * (rows + 1), step * columns + 3 * size), np.uint8)
    for place, image in enumerate(data.images):
        top, left = size * (1 + 2 * (place // columns)), size + step * (place % columns)
        spot = ink[top : top + size, left : left + size]
        np.maximum(spot, resized(image, size, size), out=spot)
    lines = data.labels.reshape(rows, columns).astype(str)
    return 255 - ink, "\n".join(map("".join, lines))


@pytest.mark.parametrize(("size", "margin"), [(44, 0), (60, 1500)], ids=["full", "small writing"])
def test_a_page_is_read_whole(model, digits, tmp_path, size, margin):
    pixels, text = page(digits, 10, 15, size, size)
    path = save(tmp_path / "page.png", np.pad(pixels, (0, margin), constant_values=255))
    (record,) = predict(model, [path], ADAPTIVE)
    assert SequenceMatcher(None, record["text"], text, autojunk=False).ratio() >= 0.98


def test_digits_that_stand_on_a_line_are_read(model):
    frame = sheet("2058")
    frame[142:146] = (30, 40, 120)
    assert read(model, frame) == "2058"


@pytest.mark.parametrize("first", range(0, 40, 4))
def test_touching_digits_are_read_or_reported_as_unsure(model, digits, tmp_path, first):
    pixels, text = page(digits[first:], 1, 4, 84, 44)
    (record,) = predict(model, [save(tmp_path / "a.png", pixels)], ADAPTIVE)
    assert record["text"] == text or record["confidence"] < 0.8


def test_a_live_stream_follows_what_is_shown(model):
    stream, live = Pipeline(model), Framing(live=True)
    for text, colours in (("30", ()), ("", ()), ("752", ((235,) * 3, (30,) * 3))):
        frame = sheet(text, *colours)
        assert [read(model, frame, live, stream) for _ in range(30)][-5:] == [text] * 5


@pytest.mark.parametrize(("folder", "least"), [("digit_photos", 96), ("digit_scans", 95)])
def test_real_handwriting(model, shared, folder, least):
    assert accuracy(model, open_labelled(model, shared / folder), "adaptive") >= least


def test_a_hand_held_sheet(model, shared):
    texts = [
        record["text"] for record in predict(model, [shared / "video/paper_indoor.mp4"], ADAPTIVE)
    ]
    assert texts.count("2021\n2019") >= 0.95 * len(texts)


def test_photos_of_other_things_have_no_digit(model, shared):
    paths = sorted((shared / "caltech101_600").glob("*/*"))[::3]
    texts = [record["text"] for record in predict(model, paths, ADAPTIVE)]
    assert texts.count("") >= 0.95 * len(texts)
