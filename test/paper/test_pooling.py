"""The words' pooling of frozen patches, on the simulator's worlds with each thing painted as a square."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import ImageColor
from safetensors.torch import load_file

from eqamx_ros import Engine
from eqamx_ros.core.images import read_image, write_image
from eqamx_ros.core.terms import COLORS, VIEWS
from eqamx_ros.data.records import SceneRecord, scene_folder
from eqamx_ros.data.world import Sighting
from eqamx_ros.paper.backbones.by_word import words_of
from eqamx_ros.paper.experiments.estimates import Scorer
from eqamx_ros.paper.experiments.trials import Trials
from eqamx_ros.paper.pooling.spots import Spotter
from eqamx_ros.paper.training.features import by_scene, read_split, vocabulary
from eqamx_ros.paper.training.probes import Things, fit_spotter, things_in
from eqamx_ros.paper.training.recipe import read_paper_recipe
from eqamx_ros.paper.training.relabelling import Relabelling
from eqamx_ros.paper.training.scenes import read_records, with_more_questions
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.sim.tables import write_tables
from eqamx_ros.sim.world.catalogue import CATEGORIES
from eqamx_ros.sim.world.layout import make_world

SCENES, TAUGHT = 40, 30
NAMES = list(CATEGORIES)


@pytest.fixture(scope="module")
def painted(tmp_path_factory):
    folder, records = tmp_path_factory.mktemp("painted"), []
    (folder / "train").mkdir()
    for index in range(SCENES):
        world, sightings = make_world(0, index), {}
        record = SceneRecord(scene_folder(folder, "train", index), world, sightings)
        for view, camera in world.cameras.items():
            centers = camera.project(np.array([thing.center for thing in world.things]))[:, :2].clip(20, 460)
            sightings[view] = Sighting(np.hstack([centers - 20, centers + 20]), np.ones(len(centers)))
            picture = np.full((48, 64, 3), 150, np.uint8)
            for (x, y), thing in zip(centers.astype(int) // 10, world.things, strict=True):
                picture[y - 2 : y + 2, x - 2 : x + 2] = ImageColor.getrgb(thing.color or "teal")
            write_image(record.image_path(view), picture)
        record.write()
        records.append(record)
    write_tables(folder, "train", records)
    return folder


class TellingFeatures:
    """A patch is a thing's name and colour, one-hot, or else empty. A word is a random vector."""

    identity, backbone = "telling", SimpleNamespace(reach=0.02)

    def by_word(self, questions, views):
        words = {word: torch.randn(64) for word in vocabulary(questions)}
        return [
            {
                "patches": torch.stack([self._patches(things_in(record, view, NAMES)) for view in views]),
                "words": torch.stack([words[word] for word in vocabulary(scene)]),
            }
            for scene, record in zip(by_scene(questions), read_records(questions), strict=True)
        ]

    def _patches(self, things):
        patches, count = torch.zeros(16, 2 + len(NAMES) + len(COLORS) + 1), len(things.boxes)
        patches[:, :2] = torch.rand(16, 2)
        patches[:count, :2] = things.boxes.view(-1, 2, 2).mean(1)
        patches[:count].scatter_(1, things.classes + torch.tensor([2, 2 + len(NAMES)]), 1)
        return patches


def test_it_answers_from_the_things_of_scenes_that_it_has_not_seen(painted, tmp_path):
    torch.manual_seed(0)
    scenes = by_scene(with_more_questions(read_split(painted, "train"), 40))
    train, test = ([line for scene in part for line in scene] for part in (scenes[:TAUGHT], scenes[TAUGHT:]))
    recipe = replace(read_paper_recipe("clip"), epoch_steps=30, batch=32)
    trials = Trials(recipe, TellingFeatures(), train, test, [0], [["EP", "OAQ"]], tmp_path)
    right = trials.run().right
    seeing, blind = (Scorer(test).score(right[cameras]) for cameras in ("all", "none"))
    assert seeing["EP"].value > 80 > 60 > blind["EP"].value
    assert seeing["OAQ"].value > 50 > 25 > blind["OAQ"].value


def test_a_scene_is_described_by_probes_that_did_not_learn_from_it():
    """Its features are noise, which a probe can only learn by heart."""
    torch.manual_seed(0)
    patches = [torch.cat([torch.full((1, 1, 2), 0.5), torch.randn(1, 1, 200)], -1) for _ in range(40)]
    names = torch.arange(40) % 2
    things = [[Things(torch.tensor([[0.4, 0.4, 0.6, 0.6]]), torch.tensor([[name, 0]]))] for name in names]
    spotter = Spotter(200, 2, 1, 0.1)
    left_out = fit_spotter(spotter, patches, things)
    learnt, fair = (
        (spots.classes[:, 0, 0, :2].argmax(1) == names).float().mean()
        for spots in (spotter(torch.stack(patches)), left_out)
    )
    assert learnt == 1
    assert fair < 0.75


def test_a_shuffled_answer_is_the_class_that_took_the_true_ones_place():
    answers = {"OG": ["mug", "orange"], "OAQ": sorted(COLORS), "EP": ["no", "yes"]}
    relabelling, classes = Relabelling(["mug", "orange"], answers), ["mug", "orange", *COLORS]
    for _ in range(10):
        order, new = relabelling.draw(torch.arange(3), torch.tensor([1, answers["OAQ"].index("orange"), 1]))
        assert order[classes.index(answers["OG"][new[0]])] == 1
        assert order[classes.index(answers["OAQ"][new[1]], 2)] == classes.index("orange", 2)
        assert new[2] == 1


def test_more_questions_keep_to_the_tasks_and_scenes_that_were_given(painted):
    given = [line for line in read_split(painted, "train", 3) if line.expected.task == "EP"]
    more = with_more_questions(given, 60)
    assert len(more) > 2 * len(given)
    assert set(map(id, given)) < set(map(id, more))
    assert {(line.scene, line.expected.task) for line in more} == {(line.scene, "EP") for line in given}


@pytest.mark.parametrize("kind", ["clip", "vilt"])
def test_the_engine_answers_as_the_network_does_on_its_training_features(
    kind, eqamx, painted, stand_ins, tmp_path
):
    (tmp_path / "recipe.yaml").write_text("{columns: 4, rows: 3, tasks: [OAQ], batch: 1, more_questions: 0}")
    options = ["--config", tmp_path / "recipe.yaml", "--encoders", stand_ins, "--max-steps", 1]
    eqamx("train", "--model", kind, "--data", painted, "--out", tmp_path / "run", "--device", "cpu", *options)
    eqamx("export", tmp_path / "run", "--out", tmp_path / "model")
    engine = Engine.load(tmp_path / "model", device="cpu", encoders=stand_ins)
    lines = [line for line in read_split(painted, "train", 1) if line.expected.task == "OAQ"][:1]
    scene = engine.observe({view: read_image(lines[0].images[view]) for view in VIEWS})

    network = PaperNetwork(**json.loads((tmp_path / "model/config.json").read_text())["options"]["network"])
    network.load_state_dict(load_file(tmp_path / "model/weights.safetensors"))
    (stored,) = map(load_file, (tmp_path / "run/features").iterdir())
    words = stored["words"][[vocabulary(lines).index(word) for word in words_of(lines[0].text)]]
    pooled = network.pooling(stored["patches"][None].float(), words[None].float(), torch.arange(3)[None])
    chance = network.eval()(pooled.visual, pooled.verbal)[0][0].softmax(1).max().item()
    assert engine.ask(scene, lines[0].text).confidence == pytest.approx(chance, abs=0.01)
    one = engine.observe({"top": read_image(lines[0].images["top"])})
    assert all(0 < engine.ask(one, text).confidence <= 1 for text in ("?", "wug " * 40))
