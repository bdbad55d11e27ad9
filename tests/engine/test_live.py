import subprocess
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe

from engine.live.feeds import shuffled
from engine.live.references import References, Request
from engine.live.session import Cues, Session
from engine.live.snapshot import Snapshot
from engine.noise.injector import Injector, Noise
from engine.scenes.scene import Scene
from engine.sources.folders import NO_LABEL
from engine.switching.methods import Edit, Method, method_named
from tests.helpers import accuracy, save, sheet, write_video

SCENE = Scene(noise=(Noise("gaussian", 0.7),), others=())


@pytest.fixture
def model(model, monkeypatch):
    """With short reference curves, which a repeatable run would otherwise work out in full."""
    monkeypatch.setattr("engine.live.references.MAX_IMAGES", 8)
    return replace(model, location="elsewhere")


@pytest.fixture
def session(model):
    session = Session(model, real_time=False)
    yield session
    session.close()


def last(session, scene, steps, **cues):
    return [
        item for item in session.stream(scene, Cues(**cues), steps) if isinstance(item, Snapshot)
    ][-1]


def test_live_scores_are_those_of_evaluate(session, model):
    snapshot = last(session, SCENE, 3)
    seen = model.samples("test")[shuffled(10_000, SCENE.seed)[: session.tally.total]]
    assert snapshot.scores == pytest.approx(
        [accuracy(model, seen, name, ("gaussian", 0.7)) for name in ("adaptive", "mixed")]
    )


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"method": method_named("zero")},
        {"baseline": "max"},
        {"noise": (Noise("fog", 0.7),)},
    ],
)
def test_a_change_starts_the_results_afresh(session, model, change):
    last(session, SCENE, 2)
    changed = replace(SCENE, **change)
    assert (
        last(session, changed, 2).scores == last(Session(model, real_time=False), changed, 2).scores
    )


def test_each_level_keeps_its_own_results(session):
    scene = replace(SCENE, method=method_named("zero"))
    noisy = last(session, scene, 2).scores
    assert last(session, scene.at_level(0), 2).scores[0] > 97 > 60 > noisy[0]
    assert sorted(session.tally.by_level) == [0, 0.7]


def test_a_keyed_label_counts_until_the_digit_changes(session, tmp_path):
    video = write_video(tmp_path / "clip.avi", [sheet("3")] * 8 + [sheet("0")] * 30)
    scene = replace(SCENE.at_level(0.1), source=str(video))
    assert last(session, scene, 2).plots.over_time.title == "Agreement with its own clean answer"
    keyed = last(session, scene, 3, label=5, labellings=1)
    assert keyed.scores == [0, 0]
    assert keyed.basis.startswith("Accuracy against your label, 5, on 3 frames")
    assert not last(session, scene, 25, label=5, labellings=1).labelled


def test_a_label_that_clears_itself_leaves_nothing_behind(session, tmp_path):
    video = write_video(tmp_path / "clip.avi", [sheet("3")] * 20 + [sheet("0")] * 30)
    scene = replace(SCENE.at_level(0.1), source=str(video))
    stream = session.stream(scene, Cues(label=5, labellings=1), 30)
    labelled = [item.labelled for item in stream if isinstance(item, Snapshot)]
    assert labelled[:20] + labelled[-5:] == [True] * 20 + [False] * 5
    assert last(session, scene, 2, label=5, labellings=2).scores == [0, 0]


def test_a_held_digit_stays_when_the_sheet_goes(session, tmp_path):
    scene = replace(
        SCENE.at_level(0),
        source=str(write_video(tmp_path / "clip.avi", [sheet("3")] * 2 + [sheet("")] * 20)),
    )
    last(session, scene, 2)
    assert last(session, scene, 8, hold=True).showcase.verdicts[0].text == "3"
    assert last(session, scene, 8).status == "no digit in view"


def test_a_folder_starts_from_the_top_after_a_change_and_reset_finds_new_files(
    session, model, digits, tmp_path
):
    for row in range(12):
        save(tmp_path / f"{digits.labels[row]}/{row}.png", digits.images[row])
    scene = replace(SCENE, source=str(tmp_path), preparation="raw")
    last(session, scene, 3)
    changed, fresh = (
        last(each, replace(scene, seed=4), 5) for each in (session, Session(model, real_time=False))
    )
    assert (changed.showcase.name, changed.scores) == (fresh.showcase.name, fresh.scores)
    save(tmp_path / "0/new.png", digits.images[0])
    last(session, scene, 1, resets=1)
    assert session.feed.size == 13


def test_a_broken_file_is_named_and_the_folder_goes_on(session, tmp_path):
    save(tmp_path / "3/good.png", sheet("3"))
    (tmp_path / "3/broken.png").write_bytes(b"\x89PNG")
    snapshot = last(session, replace(SCENE.at_level(0), source=str(tmp_path)), 4)
    assert snapshot.scores == [100, 100]
    assert "1 file(s) skipped" in snapshot.trouble
    assert "broken.png" in snapshot.trouble


def test_without_a_label_each_method_is_held_to_its_own_clean_answer(session, digits, tmp_path):
    noisy = Injector(0)(digits.images[:24], (Noise("gaussian", 1.0),))
    for row, image in enumerate(noisy):
        save(tmp_path / f"{row}.png", image)
    scene = replace(SCENE.at_level(0), source=str(tmp_path), preparation="raw", baseline="zero")
    unscored = last(session, scene, 4)
    assert (unscored.scores, unscored.keyed_label) == ([], NO_LABEL)
    assert "No score without a label" in unscored.basis
    assert [verdict.right for verdict in unscored.showcase.verdicts] == [None, None]
    # The two methods disagree on most of these, yet a trace of noise changes neither's mind.
    faint = last(session, scene.at_level(0.005), 24)
    assert min(faint.scores) > 85
    assert "own clean answer, on 24 images" in faint.basis
    assert not faint.verdict


def test_a_few_pictures_give_a_wide_interval_however_often_they_are_drawn(
    session, digits, tmp_path
):
    for row in range(4):
        save(tmp_path / f"{digits.labels[row]}/{row}.png", digits.images[row])
    snapshot = last(
        session, replace(SCENE.at_level(0.1), source=str(tmp_path), preparation="raw"), 12
    )
    assert "on 4 images" in snapshot.basis
    assert snapshot.scores[0] == 100
    assert snapshot.standings.intervals[0, 0] < 55


def test_the_verdict_says_who_wins_and_by_how_much(session):
    snapshot = last(session, replace(SCENE, method=method_named("zero")), 2)
    gap = snapshot.scores[1] - snapshot.scores[0]
    assert snapshot.verdict.startswith(f"mixed wins by {gap:.1f} ± ")


def test_reference_curves_that_do_not_ship_use_a_seeded_sample_of_the_whole(model):
    data = model.samples("test")[:400]
    zeros_first = data[data.labels.argsort(kind="stable")]
    edit = Edit("zero", "conv2", (0.0,) * 50)
    ordered = replace(model, samples=lambda split: zeros_first)
    request, references = Request(ordered, SCENE, [Method("zero", edits=(edit,))]), References()
    while references.work(request):
        pass
    curves, sample = references.known(request), zeros_first[shuffled(400, 0)[:8]]
    assert curves.extent == "a random 8 of 400 test images"
    assert len(set(sample.labels)) > 2
    assert 100 * curves.correct[0][-1].mean() == accuracy(model, sample, "zero", ("gaussian", 1))


def test_a_video_that_states_no_duration_plays_round_and_round(model, tmp_path):
    frames = b"".join(np.roll(sheet("3"), step, 1).tobytes() for step in range(3))
    piped = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-s",
        "640x360",
        "-r",
        "30",
        "-i",
        "-",
        "-c:v",
        "libvpx",
        "-f",
        "webm",
        "-",
    ]
    made = subprocess.run([get_ffmpeg_exe(), *piped], input=frames, capture_output=True, check=True)
    (tmp_path / "browser.webm").write_bytes(made.stdout)
    with closing(Session(model)) as session:
        snapshot = last(
            session, replace(SCENE.at_level(0), source=str(tmp_path / "browser.webm")), 8
        )
    assert (snapshot.showcase.verdicts[0].text, snapshot.trouble) == ("3", "")
