"""The shipped model learns from some cameras of the demo, and is asked about the pictures of others."""

import json
import re
import shutil
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file
from support import shipped
from typer.testing import CliRunner

from eqamx_ros import Engine
from eqamx_ros.cli.main import app
from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import Status
from eqamx_ros.data.questions import Expectation
from eqamx_ros.engine import engine as engine_module
from eqamx_ros.engine.memory_files import read_showings
from eqamx_ros.evaluation.scoring import load_scenes
from eqamx_ros.model.config import WEIGHTS
from eqamx_ros.training.finetuning import object_tables, tuning
from eqamx_ros.training.finetuning.examples import Lesson
from eqamx_ros.training.finetuning.held_out import divide

NAME, COLOR = "blicket", "brown"  # neither is true of the demo's blue pitcher
PITCHER = {
    "table_ego.jpg": [282, 186, 356, 295],  # the scene that seed 0 holds out
    "table_exo.jpg": [153, 250, 281, 381],
}
RETAINED = {"exo": resource("demo") / "shelf_top.jpg"}
FAN = [413, 142, 461, 218]  # in shelf_exo.jpg, where the speaker points at the teapot beside it


def finetune(*arguments):
    return CliRunner().invoke(app, ["finetune", *map(str, arguments)], catch_exceptions=False)


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture(scope="module", autouse=True)
def little_encoding():
    """All engines share their encoders, and fine-tuning retains one picture of the demo.

    It would otherwise see them all, and so those that these tests take to be new to it.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "load_scenes", lambda path: [replace(load_scenes(path)[-1], images=RETAINED)])
        patch.setattr(object_tables, "_CROPS", 1)
        patch.setattr(shipped.engine().encoders, "use_cache", lambda cache: None)
        patch.setattr(engine_module, "Encoders", lambda *_: shipped.engine().encoders)
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finetuning")
    lines = [
        {"image": "shelf_exo.jpg", "question": "what is that", "box": FAN},
        {"image": "shelf_exo.jpg", "question": "where is the speck", "box": [0, 0, 2, 2]},
        {"image": "shelf_exo.jpg", "question": "am I pointing at the hat", "answer": "no"},
        {"image": "shelf_exo.jpg", "question": "is there a wug", "answer": "no"},
    ]
    for image, box in PITCHER.items():
        lines += [
            {"image": image, "question": "what is that", "answer": NAME, "box": box},
            {"image": image, "question": "what colour is that", "answer": COLOR, "box": box},
        ]
    for image in {line["image"] for line in lines}:
        shutil.copy(resource("demo") / image, folder)
    write_lines(folder / "lines.jsonl", lines)
    return folder


def run(folder, *options):
    return finetune(folder / "lines.jsonl", "--out", folder / "mine", "--device", "cpu", *options)


@pytest.fixture(scope="module")
def result(folder):
    return run(folder)


@pytest.fixture(scope="module")
def ask(folder, result):
    engine, scenes = Engine.load(folder / "mine", device="cpu"), {}

    def ask(image, question):
        if image not in scenes:
            scenes[image] = engine.observe({"exo": read_image(resource("demo") / image)})
        return engine.ask(scenes[image], question)

    return ask


def test_another_camera_goes_from_wrong_to_right(folder, result):
    _, (kept,) = divide(load_scenes(folder / "lines.jsonl"), 0.25, 0)
    assert kept.name == "table_ego.jpg"
    assert re.search(r"Held out: answers +0\.0% \(0/2\) +100\.0% \(2/2\)", result.stdout), result.output


def test_lines_that_teach_nothing_are_named(result):
    assert "line 2 is left out: the detector finds nothing that fits the box" in result.stderr
    assert "line 3 is left out: it teaches no name, colour or gesture" in result.stderr
    assert "line 4 is left out: no line shows a wug" in result.stderr


def test_a_taught_name_is_found_and_counted_in_a_picture_that_was_not_taught(ask):
    found = ask("table_ego.jpg", f"where is the {NAME}")
    assert found.status == Status.ANSWERED
    assert iou(found.objects[0].box, PITCHER["table_ego.jpg"]) > MATCH_IOU
    assert ask("table_ego.jpg", f"is there a {NAME}").value == "yes"
    assert 1 <= int(ask("table_ego.jpg", f"how many {NAME}s are there").value) <= 3  # of three like pitchers


def test_a_picture_that_was_not_taught_has_no_such_thing_and_keeps_its_words(ask):
    assert ask("shelf_ego.jpg", f"where is the {NAME}").status == Status.NOT_FOUND
    assert ask("shelf_ego.jpg", f"is there a {NAME}").value == "no"
    assert ask("shelf_ego.jpg", "what colour is the hat").value == "red"


def test_a_gesture_means_what_it_was_taught_to(ask):
    assert iou(ask("shelf_exo.jpg", "what is that").objects[0].box, FAN) > MATCH_IOU


def test_only_the_parts_that_carry_a_lesson_change(folder, result):
    before, after = (load_file(model / WEIGHTS) for model in (resource("models"), folder / "mine"))
    changed = {".".join(key.split(".")[:2]) for key in before if not torch.equal(before[key], after[key])}
    assert changed == {
        "words.detector_colors",
        "words.namer_colors",
        "vq_fusion.color_head",
        "pointing.judges",
    }
    assert [showing.name for showing in read_showings(folder / "mine/memory").values()] == [NAME]


def test_a_stopped_run_trains_only_what_is_missing_and_only_on_the_same_lines(folder, result):
    weights = load_file(folder / "mine" / WEIGHTS)
    (folder / "mine/run/colors.safetensors").unlink()
    (folder / "mine" / WEIGHTS).unlink()
    assert re.findall(r"Training (\w+) for", run(folder).stdout) == ["colors"]
    torch.testing.assert_close(load_file(folder / "mine" / WEIGHTS), weights)
    with pytest.raises(InputError, match="other settings"):
        run(folder, "--held-out", 0)


@pytest.mark.parametrize(
    ("query", "label", "absent"),
    [
        (Query(Intent.EXISTS, Mention("mug")), Expectation(Status.ANSWERED, ("no",)), "mug"),
        (Query(Intent.LOCATE, Mention("mug")), Expectation(Status.NOT_FOUND), "mug"),
        (Query(Intent.COUNT, Mention("mug")), Expectation(Status.ANSWERED, ("0",)), "mug"),
        (Query(Intent.COUNT, Mention("mug")), Expectation(Status.ANSWERED, ("3",)), ""),
        (Query(Intent.EXISTS, Mention("mug", color="red")), Expectation(Status.ANSWERED, ("no",)), ""),
        (Query(Intent.COUNT, Mention("mug"), "left", Mention("hat")), Expectation(Status.NOT_FOUND), ""),
    ],
)
def test_only_a_line_about_a_bare_name_says_that_there_is_none(query, label, absent):
    assert Lesson("", query, label, torch.zeros(1, dtype=torch.bool)).absent == absent


def test_other_data_is_never_replaced(folder):
    for out, complaint in ((folder, "not a fine-tuning run"), (resource("models"), "is the starting model")):
        with pytest.raises(InputError, match=complaint):
            finetune(folder / "lines.jsonl", "--out", out)


def test_a_file_with_no_labels_or_bad_settings_is_refused(folder):
    unlabelled = write_lines(folder / "bare.jsonl", [{"image": "table_exo.jpg", "question": "what is that"}])
    with pytest.raises(InputError, match="no line has a label"):
        finetune(unlabelled, "--out", folder / "none")
    with pytest.raises(InputError, match="--held-out 25"):
        run(folder, "--held-out", 25)
    (folder / "slow.yaml").write_text("stages: {colors: {lr: 0}}")
    with pytest.raises(InputError, match=r"stages\.colors\.lr to 0.*greater than 0"):
        run(folder, "--config", folder / "slow.yaml")
    (folder / "earlier.yaml").write_text("stages: {reasoning: {steps: 60}}")
    with pytest.raises(InputError, match="unknown 'reasoning'; choose from gestures, colors"):
        run(folder, "--config", folder / "earlier.yaml")


def test_pictures_of_one_scene_are_held_out_together(folder):
    lines = [
        {"image": image, "question": "what is that", "answer": "mug", "scene": scene}
        for image, scene in zip([*PITCHER, "shelf_exo.jpg"], ("desk", "desk", "shelf"), strict=True)
    ]
    scenes = load_scenes(write_lines(folder / "scenes.jsonl", lines))
    for seed in range(4):
        parts = [[scene.name for scene in part] for part in divide(scenes, 0.5, seed)]
        assert sorted(parts) == [["shelf_exo.jpg"], ["table_ego.jpg", "table_exo.jpg"]]
