"""From `eqamx train` to the engine."""

import inspect
import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

from eqamx_ros import Engine
from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.model.config import PAPER_KINDS, ModelConfig
from eqamx_ros.paper.engine import PaperEngine
from eqamx_ros.paper.training.features import Features
from eqamx_ros.paper.training.recipe import read_paper_recipe

COLOUR = "what colour is it"
SMALL = "columns: 3, rows: 2, epoch_steps: 0, lr: 0.01"


@pytest.fixture(scope="module")
def train(eqamx, data, tmp_path_factory):
    def run(kind, encoders, *options, settings=f"{{{SMALL}, batch: 8}}"):
        folder = tmp_path_factory.mktemp(kind)
        (folder / "recipe.yaml").write_text(settings)
        command = ["train", "--model", kind, "--data", data, "--out", folder / "run", "--device", "cpu"]
        command += ["--encoders", encoders, "--config", folder / "recipe.yaml", *options]
        eqamx(*command)
        eqamx("export", folder / "run", "--out", folder / "model")
        return folder / "model", command

    return run


@pytest.fixture(scope="module")
def clip(train, stand_ins):
    return train("clip", stand_ins)


@pytest.fixture(scope="module")
def engine(clip, stand_ins):
    return Engine.load(clip[0], device="cpu", encoders=stand_ins)


def ask(engine, picture, question=COLOUR, views=("exo",)):
    return engine.ask(engine.observe(dict.fromkeys(views, read_image(picture))), question)


@pytest.mark.parametrize(("kind", "options"), [*((kind, ()) for kind in PAPER_KINDS), ("clip", ("--no-vq",))])
def test_every_model_learns_to_tell_colours_from_any_views(kind, options, train, data, published):
    model, _ = train(kind, published, *options, settings=f"{{{SMALL}, tasks: [OAQ], batch: 4, epochs: 12}}")
    assert any("codebooks" in name for name in load_file(model / "weights.safetensors")) == (not options)
    engine = Engine.load(model, device="cpu", encoders=published)
    for views in (["top"], ["ego", "exo", "top"]):
        answers = [ask(engine, data / f"{color}5.png", views=views) for color in ("red", "blue")]
        assert [(a.status, a.value, a.objects) for a in answers] == [
            ("answered", c, ()) for c in ("red", "blue")
        ]


def test_one_model_for_all_tasks_tells_the_task_from_the_words(engine, data):
    count, side = (
        ask(engine, data / "red0.png", q) for q in ("how many are left of it", "whose perspective")
    )
    assert (count.task, count.sentence) == ("OC", "I count 2.")
    assert (side.task, side.perspective) == ("PG", "observer")


def test_an_unlikely_answer_is_ambiguous_but_keeps_its_guess(engine, data, monkeypatch):
    monkeypatch.setattr(engine, "min_confidence", 1.1)
    answer = ask(engine, data / "red0.png")
    assert (answer.status, answer.value) == ("ambiguous", "red")


def test_only_a_view_that_changed_is_seen_again(engine, data):
    red, blue = (read_image(data / f"{color}0.png") for color in ("red", "blue"))
    first = engine.observe({"ego": red, "exo": red})
    second = engine.observe({"ego": red, "exo": blue}, previous=first)
    assert [second.sights[view] is first.sights[view] for view in ("ego", "exo")] == [True, False]


def test_a_covered_camera_is_left_out_and_nothing_is_answered_without_any(engine, data):
    red = read_image(data / "red0.png")
    partly = engine.observe({"ego": red * 0, "exo": red})
    assert partly.blind == {"ego": "is dark or covered"}
    assert engine.ask(partly, COLOUR) == ask(engine, data / "red0.png")
    answer = engine.ask(engine.observe({"exo": red * 0}, previous=partly), COLOUR)
    assert (answer.status, answer.sentence) == ("no_images", "I cannot see: my camera is dark or covered.")


def test_it_has_every_method_of_the_grounded_engine():
    grounded_only = {"load", "read", "solver"}  # the last two are about programs, which it does not run
    for name in {name for name in vars(Engine) if name[0] != "_"} - grounded_only:
        ours, theirs = (inspect.signature(getattr(kind, name)).parameters for kind in (PaperEngine, Engine))
        assert list(ours) == list(theirs), name


def test_eval_scores_it(eqamx, clip, data, stand_ins, tmp_path):
    eqamx("eval", data, "--model", clip[0], "--encoders", stand_ins, "--out", tmp_path)
    assert set(json.loads((tmp_path / "metrics.json").read_text())["macro_accuracy"].values()) == {1}


def test_the_node_answers_with_it(clip, data, stand_ins):
    pytest.importorskip("rclpy")
    from support.running_node import running_node

    from eqamx_ros.tools.local_node import NODE_COMMAND

    parameters = {"model": str(clip[0]), "encoders": str(stand_ins), "max_age": 60}
    with running_node(parameters, command=NODE_COMMAND) as eqa:
        eqa.wait_for_model()
        eqa.show({"exo": read_image(data / "blue0.png")})
        answer = eqa.ask(COLOUR)
    assert (answer.status, answer.value, list(answer.objects)) == ("answered", "blue", [])


def test_a_model_keeps_its_stand_in_when_the_published_weights_come_in_reach(clip, engine, data, published):
    assert ModelConfig.read(clip[0]).encoders == {"towers": "google/owlvit-base-patch32"}
    later = Engine.load(clip[0], device="cpu", encoders=published)
    assert ask(later, data / "red0.png") == ask(engine, data / "red0.png")


def test_a_model_from_before_there_were_spots_answers_the_same(clip, engine, data, stand_ins, tmp_path):
    path = shutil.copytree(clip[0], tmp_path / "model") / "config.json"
    config = json.loads(path.read_text())
    assert config["options"]["scale"].pop("spots") == 0  # as its dataset has no boxes
    path.write_text(json.dumps(config))
    earlier = Engine.load(path.parent, device="cpu", encoders=stand_ins)
    assert ask(earlier, data / "red0.png") == ask(engine, data / "red0.png")


def test_other_weights_under_the_same_name_are_refused(clip, published, tmp_path):
    shutil.copytree(published / "clip-vit-base-patch32", tmp_path / "owlvit-base-patch32")
    with pytest.raises(ModelError, match="trained on other weights"):
        Engine.load(clip[0], device="cpu", encoders=tmp_path)


def test_a_run_resumes_without_embedding_or_training_again(eqamx, clip, monkeypatch):
    monkeypatch.delattr(Features, "_compute")
    assert "Training" not in eqamx(*clip[1])
    with pytest.raises(InputError, match="other settings"):
        eqamx(*clip[1], "--no-vq")


def test_a_model_of_the_words_alone_ignores_the_pictures(train, data, published):
    model, _ = train("dual_encoder", published, "--max-steps", 2, settings="views: []")
    engine = Engine.load(model, device="cpu", encoders=published)
    assert ask(engine, data / "red0.png") == ask(engine, data / "blue0.png")


def test_the_papers_recipe_trains_the_backbone_and_the_engine_loads_it(train, published):
    settings = (resource("config") / "train_paper.yaml").read_text()
    model, _ = train("vilt", published, "--max-steps", 2, settings=settings.replace("[OG]", "[OAQ]"))
    name = "encoder.layer.0.output.dense.weight"
    before = torch.load(published / "vilt-b32-mlm" / "pytorch_model.bin")[f"vilt.{name}"]
    after = load_file(model / "backbone.safetensors")[f"transformer.{name}"]
    assert not torch.equal(before, after)
    engine = Engine.load(model, device="cpu", encoders=published)
    assert torch.equal(engine._backbone.transformer.state_dict()[name], after)


def test_the_papers_recipe_has_the_figures_of_its_appendix():
    recipes = [read_paper_recipe(kind, resource("config") / "train_paper.yaml") for kind in PAPER_KINDS]
    assert [recipe.embedding for recipe in recipes] == [512, 512, 768, 768]
    names = ("lr", "first_cycle", "cycle_growth", "batch", "epochs", "seed")
    assert [getattr(recipes[0], name) for name in names] == [3e-4, 4, 2, 128, 8, 33]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("codebooks: 5", "5 codebooks do not divide"),
        ("tasks: [XX]", "list some of EP"),
        ("views: []", "list some of ego"),
        ("lr: 0", "lr to 0.*greater than 0"),
        ("beta: .nan", "beta to nan"),
        ("held_out: 1", "held_out to 1.*less than 1"),
        ("weights: {vilt: {towers: x}}", "unknown 'towers'"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(settings, cause, tmp_path):
    (tmp_path / "recipe.yaml").write_text(settings)
    with pytest.raises(InputError, match=cause):
        read_paper_recipe("vilt", tmp_path / "recipe.yaml")
