import csv
import shutil

import numpy as np
import pytest

from engine.common.errors import UserError
from engine.common.progress import Progress
from engine.study.protocol import PAPER_LEVELS, Protocol, versions_for
from engine.study.report import file_names, write_study
from engine.study.run import Options, run_study
from tests.helpers import save

FEW = {kind: levels[-1:] for kind, levels in PAPER_LEVELS.items()}


class Log(Progress):
    def __init__(self, each_step=lambda: None):
        self.tasks, self.warnings, self._each_step = {}, [], each_step

    def begin(self, task, total):
        self.tasks[task] = total

    def advance(self, amount=1):
        if "Describing images" in self.tasks:
            self._each_step()

    def warn(self, message):
        self.warnings.append(message)


def finished(folder, cache, log=None, **options):
    *_, study = run_study(
        folder, Options(FEW, cache=cache, **{"workers": 1} | options), log or Log()
    )
    return study


@pytest.fixture(scope="module")
def alone(photos, tmp_path_factory):
    return finished(photos, tmp_path_factory.mktemp("cache"))


def test_the_paper_has_31_versions():
    names = list(map(str, versions_for({})))
    assert (len(set(names)), names[0], sum("+" in name for name in names)) == (31, "clean", 15)


def test_noise_hurts_a_clean_model_and_the_files_say_so(alone, tmp_path):
    write_study(alone, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(file_names(alone))
    with (tmp_path / "results.csv").open() as file:
        f1 = {
            (row["descriptor"], row["train"], row["test"]): float(row["f1"])
            for row in csv.DictReader(file)
        }
    assert len(f1) == 2 * 7 * 7
    assert f1["lbp", "clean", "clean"] > f1["lbp", "clean", "salt-pepper-0.5"]
    assert (
        f"{f1['hog', 'clean', 'clean']:.2f} on clean images" in (tmp_path / "report.md").read_text()
    )


def test_the_numbers_do_not_depend_on_the_workers(alone, photos, tmp_path):
    np.testing.assert_equal(finished(photos, tmp_path, workers=2).f1, alone.f1)


def test_the_numbers_do_not_depend_on_what_fits_in_memory(alone, photos, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.study.run._KEPT_BYTES", 1000)
    np.testing.assert_equal(finished(photos, tmp_path).f1, alone.f1)


@pytest.mark.parametrize(
    ("count", "size", "cell"),
    [(600, (720, 960), 16), (10_800, (256, 384), 16), (10_800, (720, 960), 32)],
)
def test_hog_keeps_the_papers_cells_unless_the_set_is_too_large(count, size, cell):
    assert Protocol.fitting([size] * count, versions_for({}), 0).cell == cell


def test_an_interrupted_run_resumes_and_a_changed_image_is_redone(alone, photos, tmp_path):
    folder, steps = shutil.copytree(photos, tmp_path / "images"), iter(range(4))

    def interrupt():
        if next(steps, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        finished(folder, tmp_path, Log(interrupt))
    np.testing.assert_equal(finished(folder, tmp_path, resumed := Log()).f1, alone.f1)
    assert resumed.tasks["Describing images"] == 21 - 5
    save(folder / "0/0.png", np.tri(48, 64, dtype=np.uint8) * 200)
    (folder / "1/broken.jpg").write_bytes(b"no")
    finished(folder, tmp_path, changed := Log())
    assert changed.tasks["Describing images"] == 1
    assert "broken.jpg" in changed.warnings[0]


@pytest.mark.parametrize(("removed", "cause"), [("[12]/*", "has 1"), ("2/[0-3].png", "'2' has 3")])
def test_too_few_images_are_refused_before_the_work(photos, tmp_path, removed, cause):
    folder, log = shutil.copytree(photos, tmp_path / "images"), Log()
    for path in folder.glob(removed):
        path.unlink()
    with pytest.raises(UserError, match=cause):
        finished(folder, tmp_path, log)
    assert list(log.tasks) == ["Checking files"]


def test_a_cluster_that_loses_a_worker_gives_the_same_numbers(alone, photos, tmp_path):
    import psutil
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        victim, steps = psutil.Process(cluster.workers[0].pid), iter(range(3))
        log = Log(lambda: next(steps, None) == 2 and victim.kill())
        study = finished(photos, tmp_path, log, scheduler=cluster.scheduler_address, workers=None)
        assert not victim.is_running()
    np.testing.assert_equal(study.f1, alone.f1)
