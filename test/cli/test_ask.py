import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from support.shipped import demo_lines

from eqamx_ros.cli.main import main
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource

POINTED = demo_lines()[0]
EXO = str(resource("demo") / POINTED["images"]["exo"])


def run(*arguments, **environment):
    command = [sys.executable, "-m", "eqamx_ros", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


@pytest.fixture
def refusal(monkeypatch, capsys):
    """The one line that a command leaves on standard error as it exits with status 2."""

    def refuse(*arguments):
        monkeypatch.setattr(sys, "argv", ["eqamx", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert (stop.value.code, out, len(err.splitlines())) == (2, "", 1)
        return err

    return refuse


def test_downloaded_encoders_answer_in_json_without_a_hub(tmp_path):
    assert run("download", "--out", tmp_path / "encoders").returncode == 0
    result = run(
        *("ask", "--exo", EXO, "--json", "--draw", tmp_path / "a.png", "--encoders", tmp_path / "encoders"),
        *("what is that", "what colour is it"),
        HF_HUB_OFFLINE="1",
        HF_HUB_CACHE=str(tmp_path / "empty"),
    )
    shutil.rmtree(tmp_path / "encoders")
    name, color = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, result.stderr) == (0, "")
    assert (name["value"], color["task"]) == (POINTED["answer"][0], "OAQ")
    assert read_image(tmp_path / "a.png").shape[1] == 640


def test_first_use_without_a_network_says_what_to_do(tmp_path):
    result = run("ask", "--exo", EXO, "what is that", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert result.returncode == 2
    assert "cannot download google/owlvit-base-patch32" in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_bad_input_gets_one_line_that_names_the_cause(refusal, tmp_path):
    (tmp_path / "text.jpg").write_text("no picture")
    assert "no image was given" in refusal("ask", "what is that")
    assert "does not exist" in refusal("ask", "--exo", tmp_path / "none.jpg", "what is that")
    assert "cannot read" in refusal("ask", "--exo", tmp_path / "text.jpg", "what is that")
    assert "question is empty" in refusal("ask", "--exo", EXO, " ")
    assert "already exists" in refusal("ask", "--exo", EXO, "--draw", tmp_path / "text.jpg", "what is that")
    assert "holds no model" in refusal("ask", "--exo", EXO, "--model", tmp_path, "what is that")
    assert "holds no google/owlvit" in refusal("ask", "--exo", EXO, "--encoders", tmp_path, "what is that")
    assert "unknown device" in refusal("ask", "--exo", EXO, "--device", "gpu", "what is that")
    assert "No such option" in refusal("ask", "--left", EXO, "what is that")
    assert (tmp_path / "text.jpg").read_text() == "no picture"


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_cuda_without_a_gpu_is_refused(refusal):
    assert "0 CUDA GPUs" in refusal("ask", "--exo", EXO, "--device", "cuda", "what is that")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.ts", "cut", "model.ts is damaged"),
        ("config.json", "{", "config.json is damaged"),
        ("config.json", '{"format_version": 99}', "model format 99"),
    ],
)
def test_a_damaged_model_is_refused(refusal, tmp_path, name, content, message):
    folder = shutil.copytree(resource("models"), tmp_path / "model")
    (folder / name).write_text(content)
    assert message in refusal("ask", "--exo", EXO, "--model", folder, "what is that")
