import json
from dataclasses import replace

import numpy as np
import pytest

from engine.charts.dress import Dress
from engine.common.errors import UserError
from engine.experiments.commands import method_word, typed_methods
from engine.experiments.experiment import Experiment, from_scene
from engine.experiments.files import Saved, read_experiment, write_experiment
from engine.experiments.running import forecast, open_data, outcomes, roughly
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.scenes.scene import Scene
from engine.scoring.score import Score
from engine.switching.methods import Edit, method_named, switched

EDITED = replace(switched("zero"), edits=(Edit("zero", "conv1", (0.1, *[0.0] * 19)),))
SMALL = Experiment(
    (method_named("zero"), EDITED), "gaussian", (0.8, 0, 0.4), limit=60, seeds=(3, 1)
)


def run(model, experiment, gradually=False):
    return list(outcomes(model, experiment, open_data(model, experiment), gradually=gradually))


@pytest.fixture(scope="module")
def saved(model):
    return Saved(SMALL, run(model, SMALL)[-1], Dress("<b>", names={"zero": "$z$"}, width=2))


def test_every_outcome_on_the_way_is_a_whole_smaller_experiment(model, saved, monkeypatch):
    monkeypatch.setattr("engine.experiments.running._levels_at_once", lambda model: 2)
    found = run(model, SMALL, gradually=True)
    sizes = [(len(each.experiment.levels), each.experiment.seeds) for each in found]
    assert sizes == [(2, (3,)), (3, (3,)), (3, (3, 1))]
    assert found[0] == run(model, found[0].experiment)[-1]
    assert found[-1] == saved.outcome


def test_the_interval_over_seeds_covers_the_truth_and_counts_no_image_twice():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        low, high = Score.over_draws(rng.binomial(5, rng.beta(0.8, 0.2, 200)), 5).interval
        covered += low <= 0.8 <= high
    assert 0.92 < covered / 400 < 0.98
    right = np.arange(100) < 70
    assert Score.over_draws(5 * right, 5).interval == pytest.approx(Score.of(right).interval)


def test_a_saved_experiment_opens_as_it_was_and_finds_moved_data(saved, tmp_path):
    write_experiment(tmp_path / "a.json", saved)
    assert read_experiment(tmp_path / "a.json") == saved
    moved = Saved(replace(SMALL, data=tmp_path / "gone/digits", then=Noise("fog", 0.1)))
    (tmp_path / "digits").mkdir()
    write_experiment(tmp_path / "b.json", moved)
    found = read_experiment(tmp_path / "b.json").experiment
    assert found == replace(moved.experiment, data=tmp_path.resolve() / "digits")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda stored: stored.update(format=2), "newer"),
        (lambda stored: stored.pop("experiment"), "no experiment"),
        (lambda stored: stored["experiment"].update(colour=1), "no such field"),
        (lambda stored: stored["experiment"].update(levels=[]), "at least one level"),
        (lambda stored: stored["experiment"].update(levels=[float("nan")]), "finite"),
        (lambda stored: stored["outcome"]["scores"].pop(), "do not match"),
        (lambda stored: stored["outcome"]["scores"][0][0].__setitem__(1, 0), "cannot be"),
        (lambda stored: stored["dress"].update(width=3), "width"),
    ],
)
def test_a_damaged_experiment_is_refused_with_its_cause(saved, tmp_path, damage, cause):
    write_experiment(path := tmp_path / "a.json", saved)
    damage(stored := json.loads(path.read_text()))
    path.write_text(json.dumps(stored))
    with pytest.raises(UserError, match=cause):
        read_experiment(path)


def test_any_method_can_be_typed():
    assert typed_methods(method_word(EDITED)) == [EDITED]
    for wrong in ('{"sets": "zero", "bias": 1}', "{", '{"sets": "zero"}, {"sets": "max"}'):
        with pytest.raises(UserError, match="not a method"):
            typed_methods(wrong)


def test_an_experiment_takes_all_that_bears_on_it_from_a_scene(model, tmp_path):
    noise = Noise("fog", 0.3), Noise("gaussian", 0.2)
    scene = Scene(None, str(tmp_path), "raw", noise=noise, seed=7, sensor=Sensor(), method=EDITED)
    found = from_scene(model, scene)
    assert (found.names[0], found.kind, found.then) == ("zero+bias (edited)", "fog", noise[1])
    assert (found.data, found.preparation, found.sensor) == (tmp_path, "raw", Sensor())
    assert found.seeds[0] == 7


def test_the_forecast_scales_a_trial_run_to_the_whole(model, monkeypatch):
    clock = iter(range(10**6))
    monkeypatch.setattr("engine.experiments.running.perf_counter", lambda: next(clock))
    # With each step taking a second, 4 of the 60 images are read once and scored 3 x 2 times.
    expected = forecast(model, SMALL, open_data(model, SMALL))
    assert (expected.seconds, expected.images) == (7 * 15, 60)
    assert roughly(expected.seconds) == "about 2 minutes"
