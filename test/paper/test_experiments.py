import json
from pathlib import Path

import numpy as np
import pytest

from eqamx_ros import Answer, Engine
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import Status
from eqamx_ros.data.questions import Expectation, QuestionLine
from eqamx_ros.evaluation.accuracy import task_accuracy
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.model.config import PAPER_KINDS
from eqamx_ros.paper.experiments import plan, writing
from eqamx_ros.paper.experiments.estimates import Scorer
from eqamx_ros.paper.experiments.grounded import compute_verdicts, read_verdicts
from eqamx_ros.paper.experiments.trials import Trials
from eqamx_ros.paper.training.features import read_split

ANSWERS = ["red"] * 60 + ["blue"] * 37 + ["pink"] * 3
QUESTIONS = [
    QuestionLine(
        {"exo": Path(str(at // 2))}, "?", Expectation(Status.ANSWERED, (answer,), task="OAQ"), str(at // 2)
    )
    for at, answer in enumerate(ANSWERS)
]
RIGHT = (np.random.default_rng(0).random((1, 100)) < 0.6).astype(float)


class AlwaysYes:
    device = "cpu"

    def warm_up(self): ...

    def observe(self, images, **options): ...

    def ask(self, scene, question):
        return Answer(Status.ANSWERED, "yes")


@pytest.fixture(scope="module")
def evaluated(eqamx, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluated")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Engine, "load", lambda *_, **__: AlwaysYes())
        eqamx("eval", data, "--out", folder)
    return folder


def test_a_score_and_its_interval_are_those_of_eval():
    predictions = [
        Prediction(Answer(Status.ANSWERED, answer if right else "gray"), item.expected, item.scene, ("exo",))
        for item, answer, right in zip(QUESTIONS, ANSWERS, RIGHT[0], strict=True)
    ]
    ours, theirs = Scorer(QUESTIONS).score(RIGHT)["OAQ"], task_accuracy(predictions)
    assert ours.value == pytest.approx(100 * theirs["macro_accuracy"])
    assert ours.interval == pytest.approx([100 * end for end in theirs["interval"]], abs=1.5)


def test_every_answer_counts_when_few_questions_have_a_frequent_one():
    answers = ["mug"] * 5 + list("abcdefghi")
    questions = [QuestionLine({}, "?", Expectation(answers=(answer,), task="OG")) for answer in answers]
    assert Scorer(questions).score(np.array([[1.0] * 5 + [0.0] * 9]))["OG"].value == pytest.approx(10)


def test_a_difference_is_paired_by_scene():
    scorer = Scorer(QUESTIONS)
    assert (scorer.score(RIGHT)["OAQ"] - scorer.score(RIGHT.copy())["OAQ"]).interval == (0, 0)


def test_seeds_that_disagree_widen_the_interval():
    score = Scorer(QUESTIONS).score(np.array([np.zeros(100), np.ones(100)]))["OAQ"]
    assert (score.value, score.interval) == (50, (0, 100))


def test_the_grounded_row_is_the_same_computed_as_read(data, evaluated, tmp_path, monkeypatch):
    monkeypatch.setattr(Engine, "load", lambda **_: AlwaysYes())
    questions = read_split(data, "test", 2)
    yes = [question.expected.answers == ("yes",) for question in questions]
    assert compute_verdicts(questions, tmp_path) == read_verdicts(evaluated, questions) == yes


def test_an_evaluation_of_other_questions_is_refused(data, evaluated):
    with pytest.raises(InputError, match="whole test split"):
        read_verdicts(evaluated / "metrics.json", read_split(data, "train"))


def test_one_command_writes_every_table_and_a_second_trains_nothing(
    eqamx, data, stand_ins, evaluated, tmp_path, monkeypatch
):
    sizes = {kind: {"columns": 3, "rows": 2} for kind in PAPER_KINDS}
    scale = {"seeds": [1], "comparison": {"train": 2, "test": 2}, "backbones": sizes}
    (tmp_path / "scale.yaml").write_text(json.dumps(scale))
    (tmp_path / "recipe.yaml").write_text("{epoch_steps: 2, lr: 0.02}")
    out = tmp_path / "out"
    command = ["experiments", "--data", data, "--out", out, "--encoders", stand_ins]
    command += ["--config", tmp_path / "scale.yaml", "--recipe", tmp_path / "recipe.yaml"]
    monkeypatch.setattr(writing, "COLUMNS", ("OAQ", "Mean"))  # a plot costs by the column
    with monkeypatch.context() as patch:
        patch.setattr(plan, "write_results", lambda *_: None)
        assert "and so no boxes" in eqamx(*command, "--no-grounded")
    monkeypatch.delattr(Trials, "_train_and_test")
    eqamx(*command, "--grounded", evaluated)

    results, page = json.loads((out / "results.json").read_text()), (out / "paper-results.md").read_text()
    views = {label: row["ours"] for label, row in results["views"]["rows"].items()}
    colour = [
        views[row]["OAQ"]["value"] for row in ("Trained on ego, tested on exo", "Words alone", "Chance")
    ]
    assert colour == [100, 50, 50]
    assert [views["Grounded model"][task]["value"] for task in ("EP", "OG")] == [100, 0]
    assert results["backbones-gain"]["rows"]["CLIP"]["paper_on_other_data"]["OAC"] == pytest.approx(12)
    assert {path.stem for path in out.glob("*.png")} == set(results)
    assert page.count("`google/owlvit-base-patch32`, in place of its published weights") == 1


def test_experiments_never_write_among_other_files(eqamx, data):
    with pytest.raises(InputError, match="holds no experiments"):
        eqamx("experiments", "--data", data, "--out", data)
