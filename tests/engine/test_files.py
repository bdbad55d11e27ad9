"""What we parse and write ourselves: IDX files, scenes and model folders."""

import errno
import gzip
import json
import os
import shutil
import struct
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.boxes import Box
from engine.common.errors import UserError
from engine.live.scene_loading import open_talk
from engine.measuring.readings import Sensor
from engine.noise.injector import Noise
from engine.scenes.files import read_scene, write_scene
from engine.scenes.scene import Scene
from engine.sources.idx import read_idx
from engine.storage.loading import load_model
from engine.storage.parts import Part, read_part, write_part
from engine.switching.methods import Edit, switched
from tests.helpers import ROOT, accuracy

IDX = struct.pack(">4I", 0x803, 3, 28, 28) + bytes(range(84)) * 28
SCENE = Scene(
    source="pad",
    region=Box(0.1, 0.2, 0.8, 0.9),
    strokes=(((0.5, 0.2), (0.5, 0.8)),),
    noise=(Noise("fog", 0.5), Noise("gaussian", 0.1)),
    seed=7,
    sensor=Sensor(0.3),
    method=replace(switched("zero"), edits=(Edit("zero", "conv1", (0.25,) + (0.0,) * 19),)),
    tab="thresholds",
    neuron=3,
    caption="é图 <b>",
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=5,
)


def test_idx_reads_alike_plain_or_gzipped(tmp_path):
    (tmp_path / "plain").write_bytes(IDX)
    (tmp_path / "packed.gz").write_bytes(gzip.compress(IDX))
    assert (
        read_idx(tmp_path / "plain", 3).tobytes()
        == read_idx(tmp_path / "packed.gz", 3).tobytes()
        == IDX[16:]
    )


@given(share=st.floats(0, 0.99), packed=st.booleans())
def test_a_truncated_idx_file_is_refused(tmp_path, share, packed):
    content = gzip.compress(IDX) if packed else IDX
    path = tmp_path / ("cut.gz" if packed else "cut")
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(UserError):
        read_idx(path, 3)


@given(
    header=st.tuples(
        st.sampled_from([0x803, 0x801, 0xD03]),
        st.integers(4, 2**32 - 1),
        st.integers(28, 2**32 - 1),
        st.integers(28, 99),
    )
)
def test_an_idx_header_cannot_claim_memory(tmp_path, header):
    (tmp_path / "lying").write_bytes(struct.pack(">4I", *header) + IDX[16:])
    tracemalloc.start()
    with pytest.raises(UserError):
        read_idx(tmp_path / "lying", 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_comes_back_whole_from_notepad(tmp_path, encoding):
    path = tmp_path / "scene.json"
    write_scene(path, SCENE)
    text = json.dumps(json.loads(path.read_text()), indent=1, ensure_ascii=False)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_scene(path) == SCENE


def test_a_scene_of_format_1_opens():
    assert read_scene(Path(__file__).with_name("scene-format-1.json")) == SCENE


def test_a_talks_folder_can_be_moved(tmp_path):
    (tmp_path / "old").mkdir()
    write_scene(tmp_path / "old/scene.json", Scene(source=str(tmp_path / "old/digit.png")))
    (tmp_path / "old").rename(tmp_path / "new")
    assert Path(read_scene(tmp_path / "new/scene.json").source) == tmp_path / "new/digit.png"


@settings(max_examples=150)
@given(field=st.sampled_from(list(vars(SCENE))), value=JUNK)
def test_a_mistyped_scene_is_usable_or_refused(tmp_path, model, field, value):
    path = tmp_path / "scene.json"
    write_scene(path, SCENE)
    stored = json.loads(path.read_text())
    stored["scene"][field] = value
    path.write_text(json.dumps(stored))
    with suppress(UserError):
        _, (scene,) = open_talk(path, model, "cpu")
        assert len(scene.compared(model)) >= 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 3, "scene": {}}', "newer"),
        (b'{"format": 1, "scene": {"nois', "not valid JSON.*line 1"),
        (b"[" * 100_000, "damaged"),
        (b"," * (3 << 20), "limit"),
        (b'{"format": 1, "scene": {"sead": 1}}', "sead: there is no such field"),
    ],
    ids=["newer", "cut", "nested", "huge", "misspelt"],
)
def test_a_bad_scene_names_the_cause(tmp_path, content, cause):
    (tmp_path / "scene.json").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_scene(tmp_path / "scene.json")


@pytest.mark.parametrize(
    "failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    write_scene(tmp_path / "scene.json", SCENE)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((UserError, KeyboardInterrupt)):
        write_scene(tmp_path / "scene.json", Scene())
    assert [read_scene(path) for path in tmp_path.iterdir()] == [SCENE]


@given(data=st.data())
def test_a_truncated_model_is_refused(tmp_path, own_model, data):
    folder = shutil.copytree(own_model, tmp_path / "copy", dirs_exist_ok=True)
    path = data.draw(st.sampled_from(sorted(folder.rglob("*.safetensors"))))
    os.truncate(path, data.draw(st.integers(0, path.stat().st_size - 1)))
    with pytest.raises(UserError, match=path.name):
        load_model(str(folder))


@settings(max_examples=60)
@given(data=st.data(), value=JUNK)
def test_a_mistyped_model_runs_or_is_refused(tmp_path, own_model, digits, data, value):
    folder = shutil.copytree(own_model, tmp_path / "copy", dirs_exist_ok=True)
    path = data.draw(st.sampled_from(sorted(folder.rglob("*.safetensors"))))
    tensors, record = read_part(path)
    write_part(path, Part(tensors, record | {data.draw(st.sampled_from(sorted(record))): value}))
    with suppress(UserError):
        assert np.isfinite(accuracy(load_model(str(folder)), digits[:4], "adaptive"))


_OPEN_UNDER_A_CAP = """
import psutil, resource, sys
from pathlib import Path
from engine.common.errors import UserError
from engine.sources.idx import read_idx
from engine.storage.parts import read_part
from engine.scenes.files import read_scene

cap = psutil.Process().memory_info().vms + (300 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
readers = {".idx": lambda path: read_idx(path, 3), ".json": read_scene, ".part": read_part}
for path in map(Path, sys.argv[1:]):
    try:
        readers[path.suffix](path)
    except UserError:
        print("refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    claim = json.dumps({"a": {"dtype": "F32", "shape": [1 << 30], "data_offsets": [0, 1 << 32]}})
    files = {
        "huge.idx": IDX,
        "huge.json": b"{",
        "huge.part": b"",
        "bomb.idx": gzip.compress(IDX) + gzip.compress(bytes(1 << 22)) * 200,
        "long-header.part": struct.pack("<Q", 1 << 40) + b"{}",
        "large-tensor.part": struct.pack("<Q", len(claim)) + claim.encode(),
        "many-strokes.json": b'{"format": 1, "scene": {"strokes": [' + b"1," * 4_000_000 + b"1]}}",
        "wrong-strokes.json": b'{"format": 1, "scene": {"strokes": [' + b"1," * 1_900_000 + b"1]}}",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        if name.startswith("huge"):
            os.truncate(tmp_path / name, 1 << 32)
    command = [sys.executable, "-c", _OPEN_UNDER_A_CAP, *tmp_path.iterdir()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["refused"] * len(files), done.stderr


def test_tables_refuse_other_weights(tmp_path, own_model):
    folder = shutil.copytree(own_model, tmp_path / "copy")
    shutil.copy(folder / "sets/max.safetensors", folder / "sets/zero.safetensors")
    with pytest.raises(UserError, match="other weights"):
        load_model(str(folder))
