"""The shipped model, made to take every picture for a photograph, learns from pictures of the demo."""

import json
import re
from dataclasses import replace

import pytest
import torch
from PIL import Image, ImageEnhance
from safetensors.torch import load_file, save
from support import shipped
from typer.testing import CliRunner

from eqamx_ros import Engine
from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.evaluation.scoring import load_scenes
from eqamx_ros.inference.loading import checksum, load_eager
from eqamx_ros.model.config import GRAPH, WEIGHTS, ModelConfig
from eqamx_ros.model.torchscript import to_torchscript
from eqamx_ros.training.finetuning import second_look, tuning
from eqamx_ros.training.finetuning.held_out import divide

NAME, COLOR = "blicket", "brown"  # neither is true of the demo's blue pitcher
SHOTS = {"a.jpg": 0.9, "b.jpg": 1.0, "c.jpg": 1.1}  # their brightness


def finetune(*arguments):
    return CliRunner().invoke(app, ["finetune", *map(str, arguments)], catch_exceptions=False)


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def write_unfamiliar_model(folder):
    config = ModelConfig.read(resource("models"))
    network = load_eager(resource("models"), config)
    network.screening.familiar_range.copy_(torch.tensor([-2.0, -1.0]))
    files = {WEIGHTS: save(network.state_dict()), GRAPH: to_torchscript(network)}
    replace(config, checksums={name: checksum(content) for name, content in files.items()}).write(folder)
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module", autouse=True)
def little_rehearsal():
    """Rehearsing the demo would contradict these lessons, so only its other scene is rehearsed."""

    def other_scene(path):
        return [replace(scene, images={"exo": scene.images["exo"]}) for scene in load_scenes(path)[-1:]]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "load_scenes", other_scene)
        patch.setattr(second_look, "_REHEARSED_LOOKS", 6)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finetuning")
    write_unfamiliar_model(folder / "start")
    first = shipped.demo_lines()[0]
    picture, lines = Image.open(resource("demo") / first["images"][first["view"]]), []
    for name, brightness in SHOTS.items():
        ImageEnhance.Brightness(picture).enhance(brightness).save(folder / name, quality=95)
        lines += [
            {"image": name, "question": "what is that", "answer": NAME, "box": first["box"]},
            {"image": name, "question": "what colour is that", "answer": COLOR, "box": first["box"]},
            {"image": name, "question": "where is the speck", "box": [0, 0, 2, 2]},
        ]
    write_lines(folder / "lines.jsonl", lines)
    return folder


def run(folder, *options):
    return finetune(folder / "lines.jsonl", "--out", folder / "mine", "--model", folder / "start", *options)


@pytest.fixture(scope="module")
def result(folder):
    return run(folder)


def test_held_out_lines_go_from_wrong_to_right(result):
    assert re.search(r"Held out: answers +0\.0% \(0/3\) +66\.7% \(2/3\)", result.stdout), result.output
    assert result.stderr.count("is left out: the detector finds nothing that fits the box") == 2


def test_the_folder_is_a_model_that_keeps_the_new_word_for_its_object(folder, result):
    engine = Engine.load(folder / "mine", device="cpu")
    taught = engine.observe({"exo": read_image(folder / "b.jpg")})
    assert engine.ask(taught, "what is that").value == NAME
    other = engine.observe({"exo": shipped.images_of(shipped.demo_lines()[-1])["top"]})
    names, vectors = engine._lexicon.vocabulary
    labels = [names[at] for at in (other.inventory.name_vectors @ vectors.T).argmax(1)]
    assert labels.count(NAME) < len(labels) / 4


def test_only_the_parts_that_carry_a_lesson_change(folder, result):
    before, after = (load_file(folder / name / WEIGHTS) for name in ("start", "mine"))
    changed = {key for key in before if not torch.equal(before[key], after[key])}
    parts = {key.split(".")[0] for key in changed}
    assert parts | {"captions"} == {"probes", "captions", "appearance", "geometry", "reasoner"}
    assert not [key for key in changed if "quantizer" in key or "geometry.place" in key]
    assert torch.equal(before["probes"], after["probes"][:-1])


def test_a_stopped_run_trains_only_what_is_missing_and_only_on_the_same_lines(folder, result):
    (folder / "mine/run/reasoning.safetensors").unlink()
    (folder / "mine" / WEIGHTS).unlink()
    again = run(folder)
    assert re.findall(r"Training (\w+) for", again.stdout) == ["reasoning"]
    assert again.stdout.partition("Right")[2] == result.stdout.partition("Right")[2]
    with pytest.raises(InputError, match="other settings"):
        run(folder, "--held-out", 0)


def test_other_data_is_never_replaced(folder):
    for out, complaint in ((folder, "not a fine-tuning run"), (folder / "start", "is the starting model")):
        with pytest.raises(InputError, match=complaint):
            finetune(folder / "lines.jsonl", "--out", out, "--model", folder / "start")


def test_a_file_with_no_labels_or_bad_settings_is_refused(folder):
    unlabelled = write_lines(folder / "bare.jsonl", [{"image": "a.jpg", "question": "what is that"}])
    with pytest.raises(InputError, match="no line has a label"):
        finetune(unlabelled, "--out", folder / "none")
    with pytest.raises(InputError, match="--held-out 25"):
        run(folder, "--held-out", 25)
    (folder / "slow.yaml").write_text("stages: {names: {lr: 0}}")
    with pytest.raises(InputError, match="out of range"):
        run(folder, "--config", folder / "slow.yaml")


def test_pictures_of_one_scene_are_held_out_together(folder):
    lines = [
        {"image": image, "question": "what is that", "answer": "mug", "scene": scene}
        for image, scene in zip(SHOTS, ("desk", "shelf", "desk"), strict=True)
    ]
    scenes = load_scenes(write_lines(folder / "scenes.jsonl", lines))
    for seed in range(4):
        parts = [[scene.name for scene in part] for part in divide(scenes, 0.5, seed)]
        assert sorted(parts) == [["a.jpg", "c.jpg"], ["b.jpg"]]
