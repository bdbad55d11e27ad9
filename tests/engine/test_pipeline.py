from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cli.benchmarks.baselines import pixels_of, plain_pytorch, with_setting
from engine.common.statistics import lead, positive_ranges, wilson
from engine.measuring.readings import NO_ANCHOR, Readings, Sensor
from engine.networks.lenet import pool
from engine.networks.tensors import as_input
from engine.noise.conditions import DEVELOPMENT
from engine.noise.injector import Injector, Noise, seeded
from engine.noise.kinds import KINDS
from engine.pipeline import Pipeline
from engine.scoring.evaluation import evaluate
from engine.switching.methods import PRESETS, Method, method_named, switched
from engine.switching.settings import apply, choose
from engine.switching.tables import Depth, TableKey
from engine.training.recipe import trained_tops
from tests.helpers import accuracy

ADAPTIVE = method_named("adaptive")


def told(model, method, kind, level, count=1):
    return choose(model, method, Readings.told(Noise(kind, level), count))


def test_the_digit_model_has_every_method_and_the_papers_size(model):
    assert model.method_names == [name for name in PRESETS if name != "bn-adapt"]
    assert sum(tensor.numel() for tensor in model.sets["zero"].tensors.values()) == 431_080
    assert len(model.sets_used("adaptive")) <= 3


@pytest.mark.parametrize(
    ("name", "kind", "level"),
    [("zero", "gaussian", 0), ("switch", "background", 0.9), ("adaptive", "fog", 0.7)],
)
def test_the_fast_network_equals_plain_pytorch(model, digits, name, kind, level):
    images = Injector(0)(digits.images[:150], [Noise(kind, level)])
    settings = told(model, method_named(name), kind, level, len(images))
    expected = plain_pytorch(with_setting(model, settings))(pixels_of(images))
    np.testing.assert_allclose(apply(model, settings, images), expected, atol=1e-4)


@given(
    kind=st.sampled_from(list(KINDS)),
    share=st.floats(0, 1),
    cuts=st.lists(st.integers(1, 39), unique=True, max_size=5),
)
def test_no_result_depends_on_the_batch_size(model, digits, kind, share, cuts):
    noise, images, stream = (
        [Noise(kind, share * KINDS[kind].top)],
        digits.images[:40],
        Pipeline(model),
    )
    whole = Pipeline(model).run([ADAPTIVE], images, noise).answers[0].probabilities
    parts = [
        stream.run([ADAPTIVE], part, noise).answers[0].probabilities
        for part in np.split(images, sorted(cuts))
    ]
    np.testing.assert_allclose(whole, np.concatenate(parts), atol=1e-3)


def test_streams_side_by_side_score_as_they_do_alone(model, digits):
    stacks, threads = (
        [(Noise("gaussian", level),) for level in (0.4, 0.7, 1)],
        torch.get_num_threads(),
    )
    together = evaluate(model, digits[:300], [ADAPTIVE], stacks)
    assert together == [evaluate(model, digits[:300], [ADAPTIVE], [stack])[0] for stack in stacks]
    assert torch.get_num_threads() == threads


def test_tables_interpolate_round_hold_and_extrapolate(model):
    rows = model.tables["zero"].tables[TableKey("gaussian")].biases["conv2"]

    def biases(level, **changes):
        return told(model, replace(switched("zero"), **changes), "gaussian", level).biases["conv2"][
            0
        ]

    np.testing.assert_allclose(biases(0.33), 0.7 * rows[3] + 0.3 * rows[4], atol=1e-5)
    np.testing.assert_allclose(biases(0.33, biases="nearest"), rows[3])
    np.testing.assert_allclose(biases(1.1), rows[10])
    np.testing.assert_allclose(biases(1.1, extrapolate=True), 2 * rows[10] - rows[9], atol=1e-5)
    np.testing.assert_allclose(
        biases(0.33, layers=Depth.FIRST_LAYER), model.sets["zero"].biases["conv2"]
    )


@given(levels=st.lists(st.floats(0, 2), min_size=1, max_size=9))
def test_each_image_of_a_batch_gets_its_own_sets_interpolated_row(model, levels):
    level = np.array(levels)
    readings = replace(Readings.told(Noise("gaussian", 0), len(levels)), level=level, steady=level)
    settings = choose(model, method_named("switch"), readings)
    for row, at in enumerate(levels):
        name = model.plan("switch", "gaussian").at(at)
        table = model.tables[name].tables[TableKey("gaussian")]
        assert model.set_names[settings.parameter_set[row]] == name
        for layer, rows in table.biases.items():
            expected = [np.interp(at, table.levels, column) for column in rows.T]
            np.testing.assert_allclose(settings.biases[layer][row], expected, atol=1e-4)


def test_reversal_negates_the_response_before_pooling_and_the_bias(model, digits):
    network, settings = (
        model.sets["dark"],
        told(model, Method("dark", reversal="on"), "background", 1, 3),
    )
    sums = torch.nn.functional.conv2d(as_input(digits.images[:3]), network.tensors["conv1.weight"])
    np.testing.assert_allclose(
        network.responses("conv1", digits.images[:3], {}, settings.scale), pool(-sums), atol=1e-5
    )
    np.testing.assert_array_equal(settings.biases["conv1"][0], -network.biases["conv1"])


def test_a_blind_method_never_hears_the_injected_level(model, digits):
    noisy = Injector(0)(digits.images[:20], [Noise("gaussian", 0.5)])
    blind, sensed = (
        [
            Pipeline(model, sensor=sensor)
            .answer([ADAPTIVE], noisy, [Noise("snow", said)])
            .answers[0]
            .probabilities
            for said in (0.1, 0.5)
        ]
        for sensor in (None, Sensor())
    )
    assert np.array_equal(*blind)
    assert not np.allclose(*sensed)


def test_one_frame_gives_the_gaussian_level(model, digits):
    def error(level):
        outcome = Pipeline(model, stills=True).run(
            [], digits.images[:500], [Noise("gaussian", level)]
        )
        return np.abs(outcome.measured.level - level).mean()

    assert error(0) < 0.01
    assert np.mean([error(level) for level in KINDS["gaussian"].levels]) < 0.03


@pytest.mark.parametrize("kind", trained_tops())
def test_a_sudden_change_is_followed_within_ten_frames(model, digits, kind):
    stream, noise = Pipeline(model), Noise(kind, 0.6 * KINDS[kind].top)
    stream.run([], digits.images[:30], [Noise("gaussian", 0.1)])
    found = stream.run([], digits.images[30:40], [noise]).measured.noise(9)
    assert found == (kind, pytest.approx(noise.level, abs=0.06))


@pytest.mark.parametrize("name", ["switch", "adaptive"])
def test_the_set_does_not_flap_at_a_switch_point(model, digits, name):
    (point,) = model.plan(name, "gaussian").points
    outcome = Pipeline(model).run(
        [method_named(name)], digits.images[:1000], [Noise("gaussian", point)]
    )
    assert np.count_nonzero(np.diff(outcome.answers[0].settings.parameter_set)) <= 4


def test_a_stream_sorted_by_class_scores_as_a_shuffled_one(model, digits):
    stack = ("fog", 0.6), ("gaussian", 0.2)
    in_order = accuracy(model, digits[np.argsort(digits.labels)], "adaptive", *stack)
    assert in_order == pytest.approx(accuracy(model, digits, "adaptive", *stack), abs=1)


@pytest.mark.parametrize("condition", ["dim room", "inverted", "inverted, noisy"])
def test_self_calibration_holds_with_one_digit_in_view(model, digits, condition):
    images = DEVELOPMENT[condition](digits.images[[2] * 1500], seeded(0, "test"))
    answers = Pipeline(model).answer([ADAPTIVE], images).answers[0]
    assert (answers.probabilities[-500:].argmax(1) == digits.labels[2]).mean() > 0.95
    assert (answers.settings.anchor != NO_ANCHOR).mean() > 0.9


def test_self_calibration_helps_in_light_that_no_table_covers(model, digits):
    dim = replace(
        digits[:500], images=DEVELOPMENT["dim room"](digits.images[:500], seeded(0, "test"))
    )
    uncalibrated = accuracy(model, dim, replace(ADAPTIVE, calibrate=False))
    assert accuracy(model, dim, "adaptive") > uncalibrated + 2


def test_intervals_and_paired_tests_match_textbook_values():
    assert wilson(0.9, 100) == pytest.approx((82.56, 94.48), abs=0.01)
    # With 40 discordant pairs, McNemar's test needs 27 of them on one side.
    verdicts = [
        np.greater(
            *lead(
                np.arange(1000) >= 40 - won, (np.arange(1000) < 40 - won) | (np.arange(1000) >= 40)
            )
        )
        for won in (26, 27)
    ]
    assert verdicts == [False, True]
    assert positive_ranges(np.arange(4.0), np.array([-1, 1, 1, -3.0])) == [(0.5, 2.25)]
