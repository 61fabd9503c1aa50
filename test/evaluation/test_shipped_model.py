"""The shipped model through both commands, on the first scenes of the demo."""

import json

import pytest
from support import shipped
from support.square_bags import replay
from support.stand_in_squares import eqamx

from eqamx_ros.core.resources import resource
from eqamx_ros.evaluation.replay.scenes import write_scene_bag
from eqamx_ros.evaluation.scoring import load_scenes

QUESTIONS = resource("demo") / "questions.jsonl"
SCENES = 2


@pytest.fixture(scope="module")
def engine():
    return shipped.engine()


@pytest.fixture(scope="module")
def evaluated(engine, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    result = eqamx("eval", QUESTIONS, "--limit", SCENES, "--out", out, "--fail-under", 0.5, engine=engine)
    records = [json.loads(line) for line in (out / "predictions.jsonl").read_text().splitlines()]
    return result, records, (out / "report.html").read_text()


def test_the_shipped_model_passes_the_gate_and_its_answers_are_pictured(evaluated):
    result, records, page = evaluated
    assert result.exit_code == 0, result.output
    assert any(record["objects"] for record in records)
    assert "<img" in page


def test_a_bag_of_the_scenes_gets_the_answers_that_their_files_get(engine, evaluated, tmp_path):
    # A bag is one conversation, so only the question that opens it is sure to stand alone.
    write_scene_bag(tmp_path / "bag", load_scenes(QUESTIONS, limit=SCENES))
    first, again = (replay(tmp_path / "bag", engine=engine)[0] for _ in range(2))
    assert first == again
    assert [answer["question"] for answer in first] == [record["question"] for record in evaluated[1]]
    for name in ("status", "value", "objects", "right"):
        assert first[0][name] == evaluated[1][0][name]
    assert "error" not in [answer["status"] for answer in first]
