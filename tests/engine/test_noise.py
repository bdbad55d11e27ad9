import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.common.errors import UserError
from engine.noise.injector import Injector, Noise, check_noise
from engine.noise.kinds import KINDS
from engine.sources.pictures import read_picture
from tests.helpers import save


def flat(value, shape=(50, 64, 64)):
    return np.full(shape, value, np.uint8)


@pytest.mark.parametrize("kind", KINDS)
@given(
    height=st.integers(1, 40),
    width=st.integers(1, 40),
    colour=st.booleans(),
    share=st.floats(0, 1),
    cut=st.integers(0, 5),
)
def test_noise_fits_any_image_and_ignores_batching(kind, height, width, colour, share, cut):
    images = np.random.default_rng(0).integers(
        256, size=(5, height, width, *[3] * colour), dtype=np.uint8
    )
    stack, in_parts = [Noise(kind, share * KINDS[kind].top)], Injector(1)
    whole = Injector(1)(images, stack)
    assert (whole.shape, whole.dtype) == (images.shape, np.uint8)
    assert np.array_equal(
        whole, np.concatenate([in_parts(images[:cut], stack), in_parts(images[cut:], stack)])
    )


def test_noise_is_fresh_for_each_frame_and_seed():
    stack, inject = [Noise("gaussian", 0.2)], Injector(0)
    first, second, other = (
        inject(flat(128), stack),
        inject(flat(128), stack),
        Injector(1)(flat(128), stack),
    )
    assert len({each.tobytes() for each in (*first, *second, *other)}) == 150


def test_gaussian_keeps_the_mean_of_grey_and_never_wraps_black():
    grey, black = (Injector(0)(flat(value), [Noise("gaussian", 0.1)]) for value in (128, 0))
    assert grey.mean() == pytest.approx(128, abs=0.2)
    assert grey.std() == pytest.approx(25.5, abs=0.3)
    assert black.max() < 160


@pytest.mark.parametrize("kind", ["salt-pepper", "rain", "snow"])
def test_level_is_the_share_of_pixels_touched(kind):
    assert (Injector(0)(flat(100), [Noise(kind, 0.3)]) != 100).mean() == pytest.approx(
        0.3, abs=0.03
    )


def test_background_halves_the_digit():
    noisy = Injector(0)(np.array([[[0, 254]]], np.uint8), [Noise("background", 0.8)])
    assert noisy.tolist() == [[[204, 127]]]


def test_bit_depth_does_not_change_the_level(tmp_path, digits):
    image = digits.images[0]
    copies = [image, image.astype(np.uint16) * 257, image.astype(np.float32) / 255]
    read = [
        read_picture(save(tmp_path / f"{index}.tif", copy)) for index, copy in enumerate(copies)
    ]
    assert (
        len({Injector(0)(picture[None], [Noise("gaussian", 0.3)]).tobytes() for picture in read})
        == 1
    )


@pytest.mark.parametrize(
    "stack", [[("hail", 0)], [("fog", 0.95)], [("fog", np.nan)], [("fog", 0.1), ("background", 0)]]
)
def test_impossible_noise_is_refused(stack):
    with pytest.raises(UserError):
        check_noise([Noise(*pair) for pair in stack])
