"""Two CPU processes stand in for two GPUs. The run is killed in its second stage, and started again."""

import json
import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from eqamx_ros.core.errors import InputError
from eqamx_ros.training.ranks import Ranks

STEPS, FATAL_STEP = 8, 5


def train(folder, *arguments):
    """The exit status, and each process's notes."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "MASTER_ADDR": "127.0.0.1",
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, "-m", "support.two_ranks", folder, *arguments]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    notes = [folder / f"rank-{rank}.json" for rank in (0, 1)]
    assert all(path.exists() for path in notes), ended.stderr
    sys.stderr.write(ended.stderr)  # pytest shows it with a failure
    return ended.returncode, [json.loads(path.read_text()) for path in notes]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ranks")


@pytest.fixture(scope="module")
def killed(folder):
    status, notes = train(folder, str(FATAL_STEP))
    assert status != 0
    return notes


@pytest.fixture(scope="module")
def resumed(folder, killed):
    status, notes = train(folder)
    assert status == 0
    return notes


@pytest.mark.parametrize("stage", ["listed", "drawn"])
def test_the_processes_draw_different_batches(killed, stage):
    first, second = (notes["drawn"][stage] for notes in killed)
    assert len(first) >= FATAL_STEP
    assert all(mine != theirs for mine, theirs in zip(first, second, strict=True))


def test_the_processes_share_out_other_work(killed):
    assert [notes["shared"] for notes in killed] == [[0, 2, 4], [1, 3]]


def test_the_processes_end_with_equal_weights_codebooks_and_buffers(folder, killed, resumed):
    assert killed[0]["weights"]["listed"] == killed[1]["weights"]["listed"]
    assert resumed[0]["weights"]["drawn"] == resumed[1]["weights"]["drawn"]
    saved = {name: tensor.tolist() for name, tensor in load_file(folder / "run/drawn.safetensors").items()}
    assert resumed[0]["kept"]["drawn"] == resumed[1]["kept"]["drawn"] == saved
    assert min(map(min, saved["quantizer.usage"])) > 0  # so every code has been revived


def test_only_the_first_process_writes(killed, resumed):
    for first, second in (killed, resumed):
        assert any("safetensors" in path for path in first["written"])
        assert second["written"] == []


def test_a_killed_run_goes_on_from_its_checkpoint_with_new_batches(killed, resumed):
    for before, after in zip(killed, resumed, strict=True):
        assert after["steps"] == {"drawn": list(range(FATAL_STEP, STEPS))}
        assert after["kept"]["listed"] == before["kept"]["listed"]
        assert not any(batch in before["drawn"]["drawn"] for batch in after["drawn"]["drawn"])


@pytest.mark.skipif(sys.platform != "linux", reason="threads are listed through /proc")
def test_no_thread_of_the_group_outlives_python(resumed):
    """One that frees a tensor while Python shuts down aborts a run that has succeeded."""
    assert resumed[0]["threads"]
    assert not [name for name in resumed[0]["threads"] if "gloo" in name]


def test_machines_that_are_not_told_where_to_meet_are_refused(monkeypatch):
    monkeypatch.delenv("NODE_RANK", raising=False)
    with pytest.raises(InputError, match="NODE_RANK"):
        Ranks(torch.device("cpu"), nodes=2)


def test_more_gpus_than_there_are_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with pytest.raises(InputError, match="lower --devices"):
        Ranks(torch.device("cuda:1"), devices=2)
