import csv
import json
import re
import shutil

import pytest
import torch
from safetensors.torch import load_file
from support.shallow import shallow_towers
from torch.utils._pytree import tree_leaves
from typer.testing import CliRunner

from eqamx_ros import Engine
from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import Phrase, Request
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.model.network import Network
from eqamx_ros.training.recipe import read_recipe
from eqamx_ros.training.run import load_stage, stage_part


def eqamx(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def write_photos(folder, record):
    """A folder in COCO's format. A render stands in for the photograph, and one thing is left unlabelled."""
    (folder / "images").mkdir(parents=True)
    shutil.copy(record.image_path("top"), folder / "images")
    labelled = list(zip(record.world.things, record.sightings["top"].boxes.tolist(), strict=True))[1:]
    names = [*dict.fromkeys(thing.category for thing, _ in labelled), "kazoo"]
    content = {
        "images": [{"id": 0, "file_name": "top.jpg", "width": 640, "height": 480}],
        "categories": [{"id": at, "name": name} for at, name in enumerate(names)],
        "annotations": [
            {"image_id": 0, "category_id": names.index(thing.category), "bbox": [x0, y0, x1 - x0, y1 - y0]}
            for thing, (x0, y0, x1, y1) in labelled
        ],
    }
    arm = [0, 0, 0] * 6 + [500, 100, 2, 0, 0, 0, 500, 160, 2, 0, 0, 0, 450, 160, 2] + [0, 0, 0] * 6
    content["categories"].append({"id": -1, "name": "person"})
    content["annotations"].append(
        {"image_id": 0, "category_id": -1, "bbox": [430, 60, 90, 200], "keypoints": arm}
    )
    (folder / "annotations.json").write_text(json.dumps(content))


def train(folder, *options):
    inputs = ("--data", folder / "data", "--photos", folder / "photos", "--out", folder / "run")
    return eqamx("train", *inputs, "--device", "cpu", *(options or ("--max-steps", 2)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    eqamx("generate", "--scenes", 2, "--seed", 5, "--out", folder / "data")
    write_photos(folder / "photos", Dataset(folder / "data").scenes("train")[0])
    with shallow_towers("boxes"):  # there is nothing to learn from unless the things are detected
        train(folder)
        yield folder


def test_generate_train_and_export_give_a_model_that_the_engine_runs(folder):
    eqamx("export", folder / "run", "--out", folder / "model")
    engine = Engine.load(folder / "model", device="cpu")
    trained = Network(**ModelConfig.read(folder / "run").options).eval()
    for name in read_recipe().stages:
        load_stage(folder / "run", name, stage_part(trained, name))
    scene = engine.observe({"exo": read_image(Dataset(folder / "data").scenes("train")[0].image_path("exo"))})
    with torch.no_grad():
        expected = trained.perceive(as_views({"exo": scene.poses["exo"][0]}))
    torch.testing.assert_close(tree_leaves(scene.objects), tree_leaves(expected), atol=1e-4, rtol=1e-4)
    # Two steps teach the reader nothing, so the question comes ready read.
    verdict = engine.solver(scene).solve(Request(Intent.EXISTS, Phrase(name="mug")))
    assert 0 < verdict.confidence < 1
    with pytest.raises(InputError, match="already exists"):
        eqamx("export", folder / "run", "--out", folder / "model")


def test_every_weight_belongs_to_a_stage_which_moved_it_a_little_from_where_it_started(folder):
    torch.manual_seed(read_recipe().seed)
    network, covered = Network(**ModelConfig.read(folder / "run").options), set()
    for name in read_recipe().stages:
        trained, part = load_file(folder / "run" / f"{name}.safetensors"), stage_part(network, name)
        assert all(tensor.isfinite().all() for tensor in trained.values()), name
        moves = [
            (trained[key] - start).abs().max()
            for key, start in part.named_parameters()
            if "codebooks" not in key
        ]
        assert 0 < max(moves) < 0.1, name
        covered |= set(part.parameters())
    assert covered == set(network.parameters())


@pytest.mark.parametrize(("stage", "loss"), [("appearance", "photo_color"), ("real_people", "detail")])
def test_the_photographs_take_part(folder, stage, loss):
    (log,) = (folder / "run" / "logs" / stage).glob("*/metrics.csv")
    (step,) = csv.DictReader(log.read_text().splitlines())
    assert float(step[loss]) > 0  # a loss over no rows would be 0


def test_a_stopped_run_trains_only_what_is_missing(folder):
    (folder / "run" / "calibration.safetensors").unlink()
    with pytest.raises(ModelError, match=r"calibration\.safetensors is missing"):
        eqamx("export", folder / "run", "--out", folder / "unfinished")
    output = train(folder)
    assert re.findall(r"Training (\w+) for", output) == ["calibration"]
    assert (folder / "run" / "calibration.safetensors").exists()


def test_a_run_never_replaces_other_data(folder):
    with pytest.raises(InputError, match="other settings"):
        train(folder, "--max-steps", 3)
    with pytest.raises(InputError, match="other settings"):  # without its photographs
        eqamx("train", "--data", folder / "data", "--max-steps", 2, "--out", folder / "run")
    with pytest.raises(InputError, match="not a training run"):
        eqamx("train", "--data", folder / "data", "--out", folder / "data")


def test_a_run_is_not_mistaken_for_a_model(folder):
    with pytest.raises(ModelError, match="eqamx export"):
        Engine.load(folder / "run")
