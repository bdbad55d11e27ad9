from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.common.errors import UserError
from engine.live.session import Session
from engine.networks.network import Network
from engine.noise.injector import Noise
from engine.scenes.scene import Scene, fresh_scene
from engine.sources.folders import NO_LABEL
from engine.sources.mnist import Dataset
from engine.storage.loading import load_model
from engine.switching.methods import Method, method_named, switched
from engine.switching.theory import predicted_shift
from engine.thresholds.changes import case_of
from engine.thresholds.edits import with_set
from engine.thresholds.history import UndoHistory
from engine.thresholds.hypotheses import hypotheses
from engine.thresholds.inspection import Inspection
from engine.thresholds.layer_names import place_of, titles_of
from engine.thresholds.marks import board_of
from engine.thresholds.noisy_sample import NoisySample
from engine.thresholds.opening import lesson
from engine.thresholds.samples import Samples, frame_samples
from engine.thresholds.session import ThresholdsSession
from engine.thresholds.snapshot import Focus
from engine.thresholds.tune_here import tune_here
from tests.helpers import accuracy

HURT = Scene(noise=(Noise("gaussian", 0.6),), method=Method("zero"), neuron=0)


@pytest.fixture(scope="module")
def samples(digits):
    return Samples(digits[:200], digits[1000:], "200 digits")


@pytest.fixture(scope="module")
def sample(model, samples):
    return NoisySample(model, HURT, samples)


@pytest.fixture(scope="module")
def board(sample):
    return board_of(sample)


def percent(sample, edits):
    return 100 * sample.score(edits).accuracy


@given(
    moves=st.lists(
        st.tuples(st.sampled_from(["conv1", "conv2"]), st.integers(0, 19), st.floats(-2, 2)),
        min_size=1,
        max_size=5,
    )
)
def test_rescoring_equals_the_full_pass_after_any_edits(sample, moves):
    work = sample.network, sample.noisy, sample.settings.biases, sample.settings.scale
    rescore = sample.network.rescorer(*work[1:])
    offsets = {name: np.zeros_like(own) for name, own in sample.network.biases.items()}
    rescore(offsets)
    for layer, neuron, offset in moves:
        offsets[layer][neuron] = offset
        np.testing.assert_allclose(rescore(offsets), Network.rescorer(*work)(offsets), atol=1e-4)


@pytest.mark.parametrize(("name", "level"), [("zero+bias", 0.6), ("adaptive", 0.67)])
def test_the_tab_scores_as_evaluate_does(model, samples, name, level):
    scene = Scene(noise=(Noise("gaussian", level),), method=method_named(name), neuron=0)
    inspection = Inspection(NoisySample(model, scene, samples))
    board = inspection.board
    edits = with_set((), board.set_name, {"conv1": np.full(20, 0.3)})
    for each in ((), edits):
        view = inspection.view(scene.with_edits(model, each), Focus())
        shown = each, board.blended((), 0), board.blended((), 1)
        methods = [*(replace(scene.method, edits=edits) for edits in shown), "mixed"]
        assert [100 * reading.score.accuracy for reading in view.readings] == [
            accuracy(model, samples.scored, method, ("gaussian", level)) for method in methods
        ]


def test_the_marks_are_the_sets_own_biases_and_its_table(model, sample, board, samples):
    switching = NoisySample(model, replace(HURT, method=switched("zero")), samples)
    np.testing.assert_allclose(board.tuned, -board.flat(switching.biases), atol=1e-5)
    np.testing.assert_allclose(board.clean, -board.flat(sample.network.biases), atol=1e-5)
    clean, tuned, past = (percent(sample, board.blended((), share)) for share in (0, 1, 2))
    assert clean + 20 < tuned > past


@given(share=st.floats(0, 2), slot=st.integers(0, 69), to=st.floats(5, 900))
def test_a_blend_is_recognised_until_one_threshold_leaves_it(board, share, slot, to):
    blended = board.blended((), share)
    assert board.blend_of(blended) == (pytest.approx(share, abs=1e-3), True)
    moved = board.moved(blended, board.neuron_at(slot), to)
    expected = np.where(np.arange(70) == slot, to, board.thresholds(blended))
    np.testing.assert_allclose(board.thresholds(moved), expected, atol=1e-3)
    assert not board.blend_of(moved)[1]


def test_the_threshold_that_matters_most_gains_most_when_tried_alone(sample, board):
    gains = [
        percent(sample, board.moved((), board.neuron_at(slot), board.tuned[slot]))
        for slot in board.in_order
    ]
    assert board.chosen(0, None).slot == np.argmax(gains)
    assert max(gains) > percent(sample, ()) + 10


@pytest.mark.parametrize("reversal", ["off", "on"])
def test_error_rates_match_a_direct_count_on_either_side(model, samples, reversal):
    scene = replace(HURT, method=Method("zero", reversal=reversal))
    sample = NoisySample(model, scene, samples)
    board, own = board_of(sample), sample.network.biases["conv1"]
    for number in np.argsort(own)[[0, -1]]:  # one is silent on bare paper, and one fires there
        neuron = board.neuron(board.layers[0], number)
        edits = board.moved((), neuron, -0.05)
        clean = sample.clean_responses("conv1")[:, number] + own[number] > 0
        stroke = clean != clean[:, :1, :1].mean().round()
        bias = sample.edited_biases(edits)["conv1"][number]
        wrong = (sample.responses("conv1", ())[:, number] + bias > 0) != clean
        found = hypotheses(sample, board, neuron, edits)
        assert found.fires == (-1 if reversal == "on" else 1)
        counted = 100 * wrong[~stroke].mean(), 100 * wrong[stroke].mean()
        assert found.errors(-0.05) == pytest.approx(counted, abs=1.5)


def test_the_sentence_blames_the_move_that_turned_the_answer(sample, board):
    strong, weak = (board.neuron_at(slot) for slot in board.arranged(None, True)[[0, -1]])
    alone = board.moved((), strong, board.tuned[strong.slot])
    both = board.moved(alone, weak, board.tuned[weak.slot] + 0.01)
    before, after = (sample.probabilities(edits).argmax(1) for edits in ((), both))
    row = np.flatnonzero((after == sample.data.labels) & (before != after))[0]
    case = case_of(sample, board, weak, both, row)
    _, was, now = case.maps
    assert case.neuron == strong
    assert f"false alarms from {was.false_alarms} to {now.false_alarms}" in case.sentence
    assert f"from {before[row]} (" in case.sentence and f"to {after[row]} (" in case.sentence
    assert max(case.bars, key=lambda bar: bar.after).right


def test_the_lesson_keeps_a_level_and_a_method_that_were_chosen(model, samples):
    chosen = Scene(noise=(Noise("fog", 0.3),), method=method_named("switch"))
    assert lesson(model, chosen, samples) == chosen
    opened = lesson(model, fresh_scene(model), samples)
    assert not opened.sweep
    assert 30 < accuracy(model, samples.scored, opened.method, *opened.noise) <= 60


def test_a_missing_table_is_named(model, samples):
    bare = replace(model, tables={"zero": replace(model.tables["zero"], tables={})})
    for method in (Method("zero"), switched("zero")):
        scene = replace(HURT, method=method)
        view = Inspection(NoisySample(bare, scene, samples)).view(scene, Focus(page="paper"))
        assert "has no table for gaussian" in view.note
        assert view.board.tuned is None
        assert [mark.name for mark in view.marks] == ["clean", "Eq. 5"]


def test_without_labels_each_method_is_scored_against_its_own_clean_answers(model, digits):
    # The two networks often disagree on upside-down digits, but each agrees with itself.
    strange = Dataset(digits.images[:100, ::-1].copy(), np.full(100, NO_LABEL))
    scene = Scene(method=Method("zero"), baseline="max", neuron=0)
    sample = NoisySample(model, scene, Samples(strange, strange[:0], "100 frames"))
    assert (model.sets["max"].probabilities(strange.images).argmax(1) != sample.data.labels).any()
    assert sample.score(()).accuracy == sample.baseline_score.accuracy == 1
    assert "own answers" in sample.samples.description
    # Edits that give one answer for everything must not agree with themselves.
    assert sample.score(with_set((), "zero", {"conv2": np.full(50, 99)})).accuracy < 0.5


def test_photos_are_tuned_on_other_frames_than_are_scored(photo_model, photos):
    model = load_model(str(photo_model))
    session, scene = Session(model, real_time=False), Scene(source=str(photos), neuron=0)
    scored, practice, _ = frame_samples(model, session.feed_for(scene), scene.framing)
    seen = [{image.tobytes() for image in data.images} for data in (scored, practice)]
    assert (len(seen[0]), len(seen[1]), seen[0] & seen[1]) == (11, 10, set())

    one, tab = replace(scene, source=str(next(photos.glob("*/*")))), ThresholdsSession(session)
    view = next(tab.stream(one, Focus(), moving=False))
    assert "12 noisy copies of 1 frame" in view.scored_on
    with pytest.raises(UserError, match="other pictures"):
        next(tab.tune(one, Focus()))


def test_tuning_repairs_the_thresholds_and_touches_no_weights(sample):
    before = {name: tensor.clone() for name, tensor in sample.network.tensors.items()}
    *_, tuned = tune_here(sample, ())
    assert percent(sample, tuned) > percent(sample, ()) + 20
    assert all(tensor.equal(before[name]) for name, tensor in sample.network.tensors.items())


def test_undoing_an_edit_keeps_a_level_chosen_since(model):
    history, edits = UndoHistory(), with_set((), "zero", {"conv1": np.ones(20)})
    history.remember(HURT)
    later = HURT.with_edits(model, edits).at_level(0.2)
    assert history.undo(model, later) == HURT.at_level(0.2)
    assert history.redo(model, HURT.at_level(0.2)) == later


def test_layers_get_readable_names():
    assert titles_of(["front.a", "front.b", "stem"]) == ["Front 1", "Front 2", "Layer 1"]
    places = {
        "resnet.embedder.embedder.normalization": "the input stage",
        "resnet.encoder.stages.1.layers.0.layer.1.normalization": "stage 2, block 1, step 2",
        "resnet.encoder.stages.1.layers.0.shortcut.normalization": "stage 2, block 1, shortcut",
        "layer2.0.bn2": "stage 2, block 1, step 2",
        "features.3": "features.3",
    }
    assert {name: place_of(name) for name in places} == places


def test_eq_5_gives_the_bayes_threshold():
    equal, rare = np.array([0.0, 2.0]), np.array([0.0, 0.0, 0.0, 2.0])
    assert predicted_shift(equal, 1, 0, 0.5) == 0
    threshold = 1 + predicted_shift(rare, 1, 0.3, 0.5)
    absent, present = (
        prior * np.exp(-((threshold - mean - 0.3) ** 2) / (2 * 0.5))
        for prior, mean in ((0.75, 0), (0.25, 2))
    )
    assert absent == pytest.approx(present)
