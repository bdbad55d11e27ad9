"""Talks as files, what an audience is told, and the tour's claims."""

import json
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from engine.common.errors import UserError
from engine.common.paths import ASSETS
from engine.live.scene_loading import TOUR, open_talk
from engine.live.session import Cues, Session
from engine.live.snapshot import Snapshot
from engine.noise.injector import Noise
from engine.scenes.contest import contenders, entrants
from engine.scenes.files import read_talk, write_scene, write_talk
from engine.scenes.rules import missing_tables, unavailable, with_sets
from engine.scenes.sample_photos import photo_paths
from engine.scenes.scene import Scene
from engine.switching.methods import method_named
from tests.helpers import save, sheet


def told(model, scene, steps=4):
    """The audience's snapshot after a few steps, with no wait for curves that do not ship."""
    stream = Session(model, real_time=False).stream(
        replace(scene, sweep=False), Cues(audience=True), steps
    )
    snapshots = (item for item in stream if isinstance(item, Snapshot))
    return next(
        each for each in islice(snapshots, steps) if each.standings.counts.answers == 256 * steps
    )


def scores(model, scene):
    return [card.score for card in told(model, scene).story.cards]


def test_a_talk_comes_back_whole_and_a_scene_is_a_talk_of_one(tmp_path):
    scenes = Scene(caption='<b>"é图\n'), Scene(source="pad", strokes=(((0.1, 0.2),),), seed=3)
    write_talk(tmp_path / "talk.json", scenes)
    assert json.loads((tmp_path / "talk.json").read_text())["format"] == 2
    assert read_talk(tmp_path / "talk.json") == scenes
    write_scene(tmp_path / "scene.json", scenes[1])
    assert read_talk(tmp_path / "scene.json") == scenes[1:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [('"scenes": []', "at least 1"), ('"scenes": [{}, {"sead": 1}]', "scenes.1.sead")],
)
def test_a_bad_talk_names_the_cause(tmp_path, content, cause):
    (tmp_path / "talk.json").write_text(f'{{"format": 2, {content}}}')
    with pytest.raises(UserError, match=cause):
        read_talk(tmp_path / "talk.json")


def test_a_scene_with_130_000_pad_points_opens(tmp_path, model):
    strokes = np.random.default_rng(0).random((130, 1000, 2)).round(3).tolist()
    stored = {"format": 1, "scene": {"source": "pad", "strokes": strokes}}
    (tmp_path / "pad.json").write_text(json.dumps(stored, indent=2))
    _, (scene,) = open_talk(tmp_path / "pad.json", model, "cpu")
    assert sum(map(len, scene.strokes)) == 130_000


@pytest.mark.parametrize("written_by", ["this release", "an earlier one"])
def test_a_moved_folder_with_a_scene_and_its_model_opens(tmp_path, model, own_model, written_by):
    old = tmp_path / "old"
    fields = {
        "model": str(shutil.copytree(own_model, old / "model")),
        "source": str(save(old / "digit.png", sheet("3"))),
    }
    if written_by == "this release":
        write_scene(old / "scene.json", Scene(**fields))
    else:
        (old / "scene.json").write_text(json.dumps({"format": 1, "scene": fields}))
    opened, _ = open_talk(old.rename(tmp_path / "new") / "scene.json", model, "cpu")
    assert opened.location == str((tmp_path / "new/model").resolve())


def test_the_usual_story_counts_what_each_method_changed(model):
    zero = model.sets["zero"]
    assert [each[2:] for each in entrants(model, contenders(model, Scene()))] == [
        ("Thresholds fixed", "nothing changed"),
        ("Thresholds switched", f"{sum(map(len, zero.biases.values()))} numbers changed"),
        (
            "Retrained on noise",
            f"{sum(each.numel() for each in zero.parameters()):,} numbers changed",
        ),
    ]


def test_a_missing_table_is_named(model):
    scene = Scene(noise=(Noise("blur", 0.1),), method=method_named("max+bias"))
    assert "max+bias has no table for blur" in missing_tables(model, scene, scene.compared(model))
    assert not missing_tables(model, scene.at_level(0), scene.compared(model))


def test_self_calibration_never_runs_behind_a_disabled_box(model):
    for sets in model.sets:
        method = with_sets(method_named("adaptive"), model, sets)
        model.check(method)
        assert not (method.calibrate and "calibrate" in unavailable(model, Scene(method=method)))


def test_the_screen_bears_out_the_tours_captions(model):
    broken, mended, measured, flipped, retrained, trained, _, camera = read_talk(TOUR)
    (fixed,) = scores(model, broken)
    assert fixed < 65
    fixed, switched = scores(model, mended)
    assert switched - fixed > 100 - switched
    low, high = (told(model, measured.at_level(level)) for level in (0.2, 0.8))
    assert high.showcase.reading.level == pytest.approx(0.8, abs=0.1)
    moves = [np.abs(each.story.scale.shares(each.showcase.setting)).mean() for each in (low, high)]
    assert moves[1] > 2 * moves[0] > 0
    dark, bright = (told(model, flipped.at_level(level)) for level in (0.2, 0.9))
    assert (dark.showcase.setting.is_reversed, bright.showcase.setting.is_reversed) == (False, True)
    assert [card.leads for card in bright.story.cards] == [False, True]
    assert told(model, retrained).story.cards[2].remark.startswith("wins by")
    _, ours, rival = scores(model, trained)
    assert ours > rival - 2
    for scene in (broken, mended, measured, flipped, retrained, trained, camera):
        assert not missing_tables(model, scene, contenders(model, scene))


def test_every_sample_photo_is_credited():
    credits = (ASSETS / "CREDITS.md").read_text()
    assert len(photo_paths()) > 10
    assert all(f"`{path.stem}`" in credits for path in photo_paths())
