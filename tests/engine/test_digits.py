import cv2
import numpy as np
import pytest

from engine.common.boxes import Box
from engine.pipeline import Framing, Pipeline
from engine.scoring.labelled_data import open_labelled
from engine.scoring.prediction import predict, text_of
from engine.sources.pictures import resized
from engine.switching.methods import method_named
from tests.helpers import accuracy, sheet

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


def test_a_live_stream_follows_what_is_shown(model):
    stream, live = Pipeline(model), Framing(live=True)
    for text, colours in (("30", ()), ("", ()), ("752", ((235,) * 3, (30,) * 3))):
        frame = sheet(text, *colours)
        assert [read(model, frame, live, stream) for _ in range(30)][-5:] == [text] * 5


@pytest.mark.parametrize(("folder", "least"), [("digit_photos", 96), ("digit_scans", 93)])
def test_real_handwriting(model, shared, folder, least):
    """These hold what is reached today. docs/results.md has the targets, which are higher."""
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
