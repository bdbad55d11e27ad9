"""The study's own descriptors and filter give what the libraries' give."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import hog, local_binary_pattern
from skimage.metrics import structural_similarity

from engine.study import descriptors
from engine.study.non_local_means import non_local_means


@st.composite
def pictures(draw, colour=False):
    """Flat patches with sharp edges, in any amount of grain."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    size = draw(st.integers(8, 70)), draw(st.integers(8, 70))
    patches = rng.integers(0, 256, (4, 4, 3) if colour else (4, 4), np.uint8)
    flat = cv2.resize(patches, size, interpolation=cv2.INTER_NEAREST)
    grain = rng.normal(0, draw(st.sampled_from([0, 1, 20, 300])), flat.shape)
    return np.clip(flat + grain, 0, 255).astype(np.uint8)


@given(pictures())
def test_lbp_is_scikit_images(plane):
    codes = local_binary_pattern(plane, 8, 1, "uniform").astype(int)
    expected = np.bincount(codes.ravel(), minlength=10) / codes.size
    np.testing.assert_allclose(descriptors.lbp(plane), expected)


@given(pictures(), st.integers(2, 8))
def test_hog_is_scikit_images(plane, cell):
    expected = hog(plane, descriptors.ORIENTATIONS, (cell, cell), (1, 1))
    np.testing.assert_allclose(descriptors.hog(plane, cell), expected, atol=1e-5)


@given(pictures())
def test_ssim_is_scikit_images(plane):
    other = cv2.medianBlur(plane, 5) // 2 * 2
    expected = structural_similarity(plane, other)
    assert descriptors.ssim(plane, other) == pytest.approx(expected, abs=2e-4)


@given(pictures() | pictures(colour=True), st.sampled_from([(25, 7, 21), (50, 3, 9)]))
def test_non_local_means_is_opencvs_but_for_rounding(picture, settings):
    expected = cv2.fastNlMeansDenoising(picture, None, *settings)
    gaps = cv2.absdiff(non_local_means(picture, *settings), expected)
    assert gaps.max() <= 1
    assert gaps.mean() < 0.1
