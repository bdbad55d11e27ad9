"""The shipped weights on the 10,000 test images, with the level measured."""

from dataclasses import replace

import numpy as np
import pytest

from engine.charts.export import chart_csv
from engine.common.paths import WEIGHTS
from engine.figures.catalogue import FIGURES
from engine.figures.stored import stored_chart, stored_curve
from engine.noise.injector import Noise
from engine.noise.kinds import KINDS
from engine.scoring.scorer import Scorer, Trial
from engine.sources.mnist import bundled_test
from engine.switching.methods import method_named
from tests.helpers import accuracy


def shipped(method, kind="gaussian"):
    return 100 * stored_curve(method, kind).mean(1)


@pytest.mark.parametrize(
    ("method", "kind", "row"),
    [
        ("adaptive", "gaussian", 10),
        ("switch", "background", 10),
        ("mixed", "gaussian", 5),
        ("mixed-all", "snow", 7),
        ("zero+bias", "gaussian", 10),
        ("adaptive", "fog", 9),
    ],
)
def test_a_sample_of_the_stored_curves_recomputes(model, method, kind, row):
    trial = Trial((Noise(kind, KINDS[kind].levels[row]),))
    correct = Scorer(model, bundled_test()).correct(method_named(method), trial)
    assert (correct != stored_curve(method, kind)[row]).sum() <= 3  # processors round differently


def test_a_stored_figure_recomputes(model):
    fresh = FIGURES["fig12"].make(Scorer(model, bundled_test()))
    for ours, stored in zip(
        fresh.panels[0].curves, stored_chart("fig12").panels[0].curves, strict=True
    ):
        np.testing.assert_allclose(ours.y, stored.y, atol=0.04)


def test_every_figure_ships_with_its_numbers():
    assert all(chart_csv(stored_chart(name)).count(b"\n") > 10 for name in FIGURES)


def test_the_papers_method_meets_its_targets(model):
    assert min(shipped("zero")[0], shipped("switch")[0]) >= 99
    assert shipped("zero+bias")[10] >= 60
    assert (shipped("mixed")[[0, 5, 10]] >= (98.8, 97.1, 82)).all()
    assert (shipped("switch") > shipped("mixed"))[[0, 10]].all()
    for level in (0.15, 0.85, 1):
        assert accuracy(model, bundled_test(), "switch", ("background", level)) >= 94


def test_a_bright_background_needs_reversal(model):
    unreversed = replace(method_named("switch"), reversal="off")
    assert accuracy(model, bundled_test()[:2000], unreversed, ("background", 1)) < 75


def test_adaptive_has_the_least_error_over_all_kinds(model):
    error = {
        name: 100 - np.mean([shipped(name, kind) for kind in model.ranges])
        for name in ("adaptive", "mixed", "mixed-all")
    }
    assert error["adaptive"] < min(error["mixed"] / 3, error["mixed-all"])


def test_the_weights_stay_small():
    files = [path for path in WEIGHTS.rglob("*.safetensors") if path.parent.name != "ablation"]
    assert sum(path.stat().st_size for path in files) < 30e6


@pytest.mark.parametrize(("edge", "share"), [(30, 0.95), (128, 0.95), (200, 0.7)])
@pytest.mark.parametrize("softness", [1, 50])
def test_strokes_of_pure_white_are_read_as_clean(model, digits, edge, share, softness):
    """At an edge of 200, thin strokes break into dots, as they do in heavy Poisson noise."""
    drawn = np.rint(255 * ((digits.images[:300] - float(edge)) / softness).clip(0, 1))
    levels = model.meter(stills=True).measure(drawn.astype(np.uint8)).level
    assert np.quantile(levels, share) < 0.02


def test_zero_has_a_table_that_helps_in_every_kind(model, digits):
    for kind, top in model.ranges.items():
        plain, switched = (
            accuracy(model, digits[:300], name, (kind, 0.8 * top)) for name in ("zero", "zero+bias")
        )
        assert switched > plain + 2 or (kind == "poisson" and switched > 90), kind
