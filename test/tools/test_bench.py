import json
from functools import partial

import numpy as np
import pytest
import torch
from rich.console import Console
from support.stand_in_runner import StandInRunner
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.core.images import write_image
from eqamx_ros.model.encoders import towers
from eqamx_ros.tools.bench.pictures import read_frames, read_scenes
from eqamx_ros.tools.bench.race import race
from eqamx_ros.tools.bench.tables import race_figures, tables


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
    laps = [{"smolvlm": 6, "new_scene": seconds, "stage:ask": 0.5} for seconds in (1, 1, 3)]
    figures = race_figures([*laps, {"smolvlm_one_camera": 2, "new_scene_one_camera": 1}], on_cpu=True)
    assert figures["rows"]["new_scene"] == {"median_ms": 1000, "p95_ms": 2800, "speed_up": 6, "target": 7}
    assert figures["rows"]["new_scene_one_camera"]["speed_up"] == 2
    console, machine = Console(record=True, width=120), {"device": "cpu", "threads": 2, "backend": "onnx"}
    console.print(*tables(figures | machine | {"pictures": "[/mine]", "processes": {}}))
    assert "A new scene 1000 ms 2800 ms 6.0x 7x" in " ".join(console.export_text().replace("│", "").split())


def test_a_folder_gives_scenes_of_three_and_frames_in_order_without_its_depth_maps(tmp_path):
    for number in range(4):
        write_image(tmp_path / f"{number}.png", np.full((24, 32, 3), number, np.uint8))
        (tmp_path / f"{number}_depth.png").write_bytes(b"")
    (scene,) = read_scenes(tmp_path)
    assert [rgb[0, 0, 0] for rgb in (*scene.values(), *read_frames(tmp_path))] == [0, 1, 2, 0, 1, 2, 3]
    write_image(tmp_path / "4.png", np.zeros((32, 32, 3), np.uint8))
    with pytest.raises(InputError, match="differ in size"):
        read_frames(tmp_path)
    with pytest.raises(InputError, match="is no folder"):
        read_scenes(tmp_path / "0.png")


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
    monkeypatch.setattr(towers.Untrained.__init__, "__defaults__", (1,))  # one block each
    monkeypatch.delattr(towers.Published, "tower")
    figures = bench("--gpu", "--random-encoders", "--device", device, "--rounds", "1")
    assert list(figures["rows"]) == ["encoders", "scene"]
    assert min(figures["parity"]["box_cosine"], figures["parity"]["patch_cosine"]) > 0.999
