import re

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from eqamx_ros import Engine
from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.images import read_image
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.model.grounded import GroundedNetwork
from eqamx_ros.training.recipe import read_recipe


def eqamx(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    eqamx("generate", "--scenes", 3, "--seed", 5, "--out", folder / "data")
    eqamx("train", "--data", folder / "data", "--max-steps", 2, "--out", folder / "run", "--device", "cpu")
    return folder


def test_generate_train_and_export_give_a_model_that_the_engine_runs(folder):
    eqamx("export", folder / "run", "--out", folder / "model")
    engine = Engine.load(folder / "model", device="cpu")
    image = read_image(Dataset(folder / "data").scenes("train")[0].image_path("exo"))
    assert engine.ask(engine.observe({"exo": image}), "what is that").question == "what is that"
    with pytest.raises(InputError, match="already exists"):
        eqamx("export", folder / "run", "--out", folder / "model")


def test_every_part_has_learnt_and_stayed_finite(folder):
    torch.manual_seed(0)
    for name, untrained in GroundedNetwork(["probe"]).named_children():
        trained = load_file(folder / "run" / f"{name}.safetensors")
        assert all(tensor.isfinite().all() for tensor in trained.values()), name
        assert any(not torch.equal(trained[key], value) for key, value in untrained.named_parameters()), name


def test_a_stopped_run_trains_only_what_is_missing(folder):
    (folder / "run" / "calibration.safetensors").unlink()
    with pytest.raises(ModelError, match=r"calibration\.safetensors is missing"):
        eqamx("export", folder / "run", "--out", folder / "unfinished")
    output = eqamx(
        "train", "--data", folder / "data", "--max-steps", 2, "--out", folder / "run", "--device", "cpu"
    )
    assert re.findall(r"Training (\w+) for", output) == ["calibration"]
    assert (folder / "run" / "calibration.safetensors").exists()


def test_a_run_never_replaces_other_data(folder):
    with pytest.raises(InputError, match="other settings"):
        eqamx("train", "--data", folder / "data", "--max-steps", 3, "--out", folder / "run")
    with pytest.raises(InputError, match="not a training run"):
        eqamx("train", "--data", folder / "data", "--out", folder / "data")


def test_a_run_is_not_mistaken_for_a_model(folder):
    with pytest.raises(ModelError, match="eqamx export"):
        Engine.load(folder / "run")


def test_a_recipe_changes_only_what_it_names(tmp_path):
    (tmp_path / "a.yaml").write_text("stages:\n  reasoner: {lr: 1e-3}\n", encoding="utf-8-sig")
    recipe = read_recipe(tmp_path / "a.yaml")
    assert recipe.stages["reasoner"].lr == 0.001
    assert recipe.stages["geometry"] == read_recipe().stages["geometry"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speed: 1", "unknown 'speed'"),
        ("seed: many", "give an int"),
        ("questions: 0", "out of range"),
        ("[", "cannot read"),
    ],
)
def test_a_wrong_recipe_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_recipe(tmp_path / "a.yaml")
