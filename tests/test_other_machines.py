"""Machines that are not at hand, played by stand-ins."""

import os
import shutil
import subprocess
import sys

import pytest
import torch

from engine.common.devices import best_device
from tests.helpers import ROOT, run

_SETUP_FILES = (
    "scripts/setup",
    ".python-version",
    "pyproject.toml",
    "constraints.txt",
    "assets/qt-libraries.txt",
)
_PYTHON = """#!/bin/sh
case "$*" in
    *"config list") echo "$PIP_SETTINGS" ;;
    *"pip install"*) echo "$*" >>calls; case "$*" in *index-url*) exit "$INDEX_STATUS" ;; esac ;;
esac
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the script is for a Unix shell")
@pytest.mark.parametrize(
    ("system", "has_card", "settings", "index_status", "takes_cpu_build"),
    [
        ("Linux", False, "global.timeout='60'", 0, True),
        ("Linux", False, "", 1, True),
        ("Linux", True, "", 0, False),
        ("Linux", False, "global.index-url='https://example.org/simple'", 0, False),
        ("Linux", False, ":env:.find-links='wheels'", 0, False),
        ("Darwin", False, "", 0, False),
    ],
)
def test_setup_takes_the_cpu_build_where_cuda_is_of_no_use(
    tmp_path, system, has_card, settings, index_status, takes_cpu_build
):
    for name in _SETUP_FILES:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    for name, text in {
        "python": _PYTHON,
        "pip": "",
        "uname": f"#!/bin/sh\necho {system}",
        "nvidia-smi": f"#!/bin/sh\nexit {int(not has_card)}",
        "dpkg-query": "#!/bin/sh\necho install ok installed",
    }.items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    environment = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYTHON": sys.executable,
        "PIP_SETTINGS": settings,
        "INDEX_STATUS": str(index_status),
    }
    subprocess.run([tmp_path / "scripts/setup"], env=environment, check=True)
    *first, last = (tmp_path / "calls").read_text().splitlines()
    assert ["/whl/cpu torch" in call for call in first] == [True] * takes_cpu_build
    assert last.endswith("--editable .")
    assert "--quiet" not in last


@pytest.mark.parametrize("accelerator", ["mps", "cuda"])
def test_a_gpu_that_cannot_be_trusted_leaves_the_work_to_the_cpu(monkeypatch, accelerator):
    def no_kernel(*tensors):
        raise RuntimeError("no kernel image is available for execution on the device")

    ones = torch.ones
    monkeypatch.setattr(
        torch.accelerator, "current_accelerator", lambda **_: torch.device(accelerator)
    )
    monkeypatch.setattr(torch, "ones", lambda *shape, device: ones(*shape))
    assert best_device() == {"mps": "cpu", "cuda": "cuda"}[accelerator]
    monkeypatch.setattr(torch, "conv2d", no_kernel)
    assert best_device() == "cpu"
    assert run("evaluate", "--device", accelerator).refused("--device cpu")
