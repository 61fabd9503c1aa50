import json
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import shipped
from support.shallow import shallow_towers
from support.stand_in_squares import StandInSquareEngine, eqamx, line, write_questions

from eqamx_ros import Engine
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import Perspective, Status
from eqamx_ros.data.questions import Expectation, QuestionLine
from eqamx_ros.evaluation.baselines import view_matching
from eqamx_ros.evaluation.baselines.keywords import parse
from eqamx_ros.evaluation.baselines.panel import shuffle_codes
from eqamx_ros.evaluation.baselines.question_only import guess_blind
from eqamx_ros.evaluation.baselines.rules import RuleBaseline
from eqamx_ros.evaluation.scoring import SceneQuestions
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.words import Words
from eqamx_ros.sim.phrasing import phrase

THAT, MUG = Mention(deixis=Deixis.THAT), Mention("mug", "red", "small", "front left")


@pytest.mark.parametrize(
    "query",
    [
        Query(Intent.EXISTS, Mention("orange", "orange")),
        Query(Intent.NAME, THAT, "behind", MUG, Perspective.OBSERVER),
        Query(Intent.COUNT, Mention(), "left", Mention(color="blue")),
        Query(Intent.COUNT, Mention("knife")),
        Query(Intent.COLOR, Mention("orange")),
        Query(Intent.SAME_COLOR, THAT, "", MUG),
        Query(Intent.IS_COLOR, MUG, "", Mention(color="green")),
        Query(Intent.PERSPECTIVE, MUG, "front", Mention("toy car")),
        Query(Intent.VERIFY, MUG, "next", Mention("book"), Perspective.SPEAKER),
        Query(Intent.LOCATE, MUG),
    ],
)
def test_the_keyword_parser_reads_the_templates(query):
    rng = np.random.default_rng(0)
    assert {parse(phrase(query, rng)) for _ in range(8)} == {query}


@pytest.fixture
def table():
    """From the speaker's left: a red mug, a blue mug that is pointed at, and a red book. The robot faces."""
    names = ("mug", "book", "hat")
    metres = torch.tensor([-0.3, 0.0, 0.3])
    layout = torch.stack([metres * 2, *[metres * 0] * 2, metres, *[metres * 0] * 2, metres * 0 - 2], 1)
    objects = SimpleNamespace(
        sightings=SimpleNamespace(layout=layout[:, None], precision=torch.zeros(3, 1), seen=torch.ones(3, 1)),
        name_vectors=torch.eye(3)[[0, 0, 1]] * 20,
        vectors=torch.zeros(3, 3),
        pixel_colors=torch.eye(12)[[3, 7, 3]] * 10,
        thing=torch.full((3,), 9.0),
        meant=torch.tensor([0.02, 0.9, 0.02, 0.06]),
        observer_side=2,
    )

    def words(listed):
        return Words(torch.eye(3)[[names.index(name) for name in listed]], None, None)

    rules = RuleBaseline(
        SimpleNamespace(lexicon=SimpleNamespace(vocabulary=(names, words(names)), words=words))
    )
    return lambda question: rules.ask(SimpleNamespace(objects=objects, ground=lambda *_: []), question).value


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what colour is that", "blue"),
        ("from my perspective, what colour is the left mug", "red"),
        ("from your perspective, what colour is the left mug", "blue"),
        ("what is the thing to the right of that", "book"),
        ("how many mugs are there", "2"),
        ("how many things are left of the book", "2"),
        ("is there a hat", "no"),
        ("is there a red book", "yes"),
        ("is that the same colour as the book", "no"),
        ("the mug right of the book. From which perspective is the object described?", "observer"),
        ("the blue mug. From which perspective is the object described?", "neutral"),
        ("am I pointing at the blue mug", "yes"),
        ("am I pointing at the book", "no"),
    ],
)
def test_the_rules_answer_every_task_when_perception_is_right(table, question, answer):
    assert table(question) == answer


def test_the_question_only_baseline_finds_what_words_give_away_and_nothing_else():
    rng = random.Random(0)

    def scene(number):
        pairs = [("what colour is the lemon", "yellow"), ("what colour is the lime", "green")]
        pairs += [(f"is there a thing{number}", rng.choice(("yes", "no")))] * 2
        labelled = [QuestionLine({}, text, Expectation(Status.ANSWERED, (answer,))) for text, answer in pairs]
        return SceneQuestions(str(number), {}, [(question, False) for question in labelled])

    right = np.array([item.right for item in guess_blind([scene(n) for n in range(60)])]).reshape(60, 4)
    assert right[:, :2].all()
    assert 0.2 < right[:, 2:].mean() < 0.7


def test_a_thing_is_matched_when_one_object_has_its_box_in_both_views(tmp_path, monkeypatch):
    boxes = np.array([[at * 20, 0, at * 20 + 10, 10] for at in range(5)], dtype=float)
    # The fourth thing is not detected, and the fifth is hidden.
    sighting = SimpleNamespace(boxes=boxes, visibility=np.array([1, 1, 1, 1, 0.1]))
    record = SimpleNamespace(sightings={"ego": sighting, "exo": sighting})
    monkeypatch.setattr(view_matching.SceneRecord, "read", lambda _: record)
    (tmp_path / "scene.json").touch()
    members = np.array([[0, 0, -1], [1, 2, -1], [2, -1, -1], [-1, 1, -1]])
    frames = dict.fromkeys(record.sightings, SimpleNamespace(to_pixels=np.ravel))
    tally = view_matching.ViewMatching()
    scene = SimpleNamespace(frames=frames, members=members.tolist(), boxes=boxes[members])
    tally.add(scene, dict.fromkeys(frames, tmp_path / "a.jpg"))
    counts = {name: (result["count"], result["total"]) for name, result in tally.metrics().items()}
    assert counts == {"matched": (1, 4), "matched_when_found": (1, 3), "wrongly_joined": (1, 2)}


class CountingTower:
    def __init__(self, gain=1.0):
        self.gain, self.seen = gain, 0

    def __call__(self, pictures):
        self.seen += sum(len(picture) == 2 for picture in pictures)
        return [torch.tensor(picture) * self.gain for picture in pictures]


def test_frozen_features_are_computed_once_for_each_picture_and_encoder(tmp_path):
    a, b = (np.full((2, 2, 3), level, np.uint8) for level in (1, 2))
    first, later, other = CountingTower(), CountingTower(), CountingTower(gain=2.0)
    cached = EncoderCache(tmp_path).around(first)
    cached([a])[0].zero_()
    assert [int(features.max()) for features in cached([b, a, b])] == [2, 1, 2]
    next(tmp_path.glob("*/*.safetensors")).write_text("damaged")
    assert [int(features.max()) for features in EncoderCache(tmp_path).around(later)([a, b])] == [1, 2]
    assert int(EncoderCache(tmp_path).around(other)([a])[0].max()) == 2
    assert (first.seen, later.seen, other.seen) == (2, 1, 1)


def test_shuffling_moves_the_codes_and_leaves_the_boxes():
    scene = shipped.engine().observe({"exo": shipped.images_of(shipped.demo_lines()[0])["exo"]})
    before, after = scene.objects, shuffle_codes(shipped.engine().network, scene).objects
    assert not torch.equal(before.codes, after.codes)
    assert sorted(before.codes.tolist()) == sorted(after.codes.tolist())
    assert torch.equal(before.sightings.boxes, after.sightings.boxes)


def test_one_pass_scores_the_model_the_baselines_and_another_model(tmp_path):
    options = ["--limit", 1, "--views", "exo", "--baselines", "--versus", resource("models")]
    options += ["--cache", tmp_path / "cache", "--out", tmp_path / "run"]
    with shallow_towers():
        engine = Engine.load(device="cpu")
        result = eqamx("eval", resource("demo") / "questions.jsonl", *options, engine=engine)
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    *baselines, twin = metrics["alongside"]
    assert (baselines, Path(twin)) == (
        ["question only", "parser and geometry", "codes shuffled"],
        resource("models"),
    )
    assert metrics["alongside"][twin]["tasks"] == metrics["tasks"]
    assert metrics["alongside"]["parser and geometry"]["accuracy"]["count"] > 0
    assert "shuffled" in result.stdout
    assert "codes shuffled" in (tmp_path / "run/report.html").read_text()
    assert any((tmp_path / "cache").glob("*/*.safetensors"))


def test_baselines_need_a_grounded_model(tmp_path):
    questions = write_questions(tmp_path / "q.jsonl", [line("red")])
    with pytest.raises(InputError, match="--baselines needs a grounded model"):
        eqamx("eval", questions, "--baselines", engine=StandInSquareEngine())
