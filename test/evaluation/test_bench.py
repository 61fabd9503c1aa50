import json
from functools import partial

import pytest
import torch
from rich.console import Console
from support.stand_in_runner import StandInRunner
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import SetupError
from eqamx_ros.evaluation.bench.race import race
from eqamx_ros.evaluation.bench.tables import race_figures, tables
from eqamx_ros.model.encoders import towers


def bench(*options):
    return json.loads(CliRunner().invoke(app, ["bench", "--json", *options], catch_exceptions=False).stdout)


def test_models_take_turns_on_the_same_scenes_and_each_pays_for_its_own_memory():
    makers = {"large": partial(StandInRunner, "large", 200), "small": partial(StandInRunner, "small")}
    laps, costs = race(makers, [1, 2], rounds=3)
    assert laps == [{name: scene} for scene in (1, 2, 1) for name in makers]
    assert costs["large"]["peak_mb"] - costs["small"]["peak_mb"] == pytest.approx(200, abs=30)


def test_a_killed_model_gets_one_line():
    with pytest.raises(SetupError, match="was killed"):
        race({"killed": partial(StandInRunner, "killed")}, [1], rounds=1)


def test_speed_ups_are_ratios_of_medians_and_stand_beside_their_targets():
    laps = [{"smolvlm": 6, "new_scene": seconds, "stage:detector": 0.5} for seconds in (1, 1, 3)]
    figures = race_figures(laps, on_cpu=True)
    assert figures["rows"]["new_scene"] == {"median_ms": 1000, "p95_ms": 2800, "speed_up": 6, "target": 5}
    console = Console(record=True, width=120)
    console.print(*tables(figures | {"device": "cpu", "threads": 2, "backend": "onnx", "processes": {}}))
    assert "A new scene 1000 ms 2800 ms 6.0x 5x" in " ".join(console.export_text().replace("│", "").split())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_the_gpu_benchmark_skips_without_a_gpu():
    assert "no CUDA GPU" in bench("--gpu")["skipped"]


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
        ),
    ],
)
def test_the_gpu_benchmark_runs_on_random_encoders_without_the_hub(monkeypatch, device):
    monkeypatch.setattr(towers, "Untrained", partial(towers.Untrained, depth=1))
    monkeypatch.delattr(towers.Published, "tower")
    figures = bench("--gpu", "--random-encoders", "--device", device, "--rounds", "1")
    assert list(figures["rows"]) == ["encoders", "scene"]
    assert min(figures["parity"]["box_cosine"], figures["parity"]["patch_cosine"]) > 0.999
