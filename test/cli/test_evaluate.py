import csv
import json
import re

import pytest
from rosbags.highlevel import AnyReader
from support.stand_in_squares import BOX, PAINTS, StandInSquareEngine, eqamx, line, write_questions

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.gallery import PLACES

MARKUP = '=1+1 <script>alert("x")</script> [/bold] {{ 7 * 7 }}'


@pytest.fixture
def questions(tmp_path):
    lines = [line("red", answer="red", box=BOX), line("green", MARKUP, answer="<i>", task="[/x]")]
    return write_questions(tmp_path / "questions.jsonl", lines)


def test_a_run_writes_metrics_predictions_and_a_bag_of_answers(questions, tmp_path):
    result = eqamx("eval", questions, "--out", tmp_path / "run")
    assert (result.exit_code, "50.0% (1/2)" in result.stdout) == (0, True)
    assert json.loads((tmp_path / "run/metrics.json").read_text())["macro_accuracy"] == {"OAQ": 1, "[/x]": 0}
    records = [json.loads(text) for text in (tmp_path / "run/predictions.jsonl").read_text().splitlines()]
    assert [(record["value"], record["right"]) for record in records] == [("red", True), ("green", False)]
    with AnyReader([tmp_path / "run/answers"]) as bag:
        recorded = bag.messages(bag.topics["/eqa/answer"].connections)
        answers = [bag.deserialize(data, connection.msgtype) for connection, _, data in recorded]
    assert [(item.value, item.objects[0].x1, item.task) for item in answers] == [
        ("red", 32, "OAQ"),
        ("green", 32, "OAQ"),
    ]


def test_the_report_stands_alone_shows_failures_first_and_keeps_text_as_text(questions, tmp_path):
    eqamx("eval", questions, "--out", tmp_path / "run")
    page = (tmp_path / "run/report.html").read_text()
    assert re.findall(r'<figure data-kind="(.*?)"', page) == ["wrong", "right"]
    assert set(re.findall(r'(?:src|href)="(\w*)', page)) == {"data"}
    assert not re.search("<script|<i>", page)
    assert "&lt;/script&gt; [/bold] {{ 7 * 7 }}" in page
    with open(tmp_path / "run/predictions.csv", encoding="utf-8-sig") as sheet:
        assert list(csv.DictReader(sheet))[1]["question"] == f"'{MARKUP}"


def test_the_gallery_is_bounded(tmp_path):
    lines = [line("red", f"question {number}", answer="blue") for number in range(PLACES["wrong"] + 10)]
    eqamx("eval", write_questions(tmp_path / "many.jsonl", lines), "--out", tmp_path / "run")
    assert (tmp_path / "run/report.html").read_text().count("<img") == PLACES["wrong"]


@pytest.mark.parametrize(("floor", "status"), [(0.5, 0), (0.51, 1), (50, 0), (51, 1)])
def test_fail_under_is_a_gate(questions, floor, status):
    assert eqamx("eval", questions, "--fail-under", floor).exit_code == status


def test_a_run_with_no_labels_does_not_pass_the_gate(tmp_path):
    with pytest.raises(InputError, match="nothing to judge"):
        eqamx("eval", write_questions(tmp_path / "bare.jsonl", [line("red")]), "--fail-under", 0)


def test_only_force_replaces_a_run_and_it_spares_other_files(questions, tmp_path):
    eqamx("eval", questions, "--out", tmp_path / "run")
    (tmp_path / "run/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        eqamx("eval", questions, "--out", tmp_path / "run")
    eqamx("eval", questions, "--out", tmp_path / "run", "--limit", 1, "--force")
    assert [file.name for file in (tmp_path / "run/gallery").iterdir()] == ["question-1.jpg"]
    assert (tmp_path / "run/notes.txt").read_text() == "mine"
    (tmp_path / "run/answers/mine.txt").touch()
    with pytest.raises(InputError, match="not a bag that eqamx wrote"):
        eqamx("eval", questions, "--out", tmp_path / "run", "--force")


@pytest.mark.parametrize("obstacle", ["run", "run/gallery", "run/report.html/file", "cache"])
def test_a_place_that_cannot_be_written_is_refused_before_anything_is_observed(questions, tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).touch()
    engine, places = StandInSquareEngine(), ("--out", tmp_path / "run", "--cache", tmp_path / "cache")
    with pytest.raises(InputError, match="cannot write"):
        eqamx("eval", questions, *places, "--force", engine=engine)
    assert engine.observed == 0


def test_a_broken_last_picture_is_refused_before_anything_is_observed(questions, tmp_path):
    whole = (tmp_path / "green.png").read_bytes()
    (tmp_path / "green.png").write_bytes(whole[: len(whole) // 2])
    engine = StandInSquareEngine()
    with pytest.raises(InputError, match=r"line 2: cannot read .*green\.png"):
        eqamx("eval", questions, "--out", tmp_path / "run", engine=engine)
    assert engine.observed == 0
    (tmp_path / "green.png").write_bytes(whole)
    assert eqamx("eval", questions, "--out", tmp_path / "run").exit_code == 0  # with no need of --force


def test_every_run_reports_its_sure_answers_and_a_stored_run_without_them_opens(questions, tmp_path):
    printed = eqamx("eval", questions, "--out", tmp_path / "old").stdout
    assert re.search(r"Wrong among answers at confidence 0.8 or more +-\s+Answers that sure +0.0%", printed)
    stored = json.loads((tmp_path / "old/metrics.json").read_text())
    del stored["sure"], stored["wrong_when_sure"]
    (tmp_path / "old/metrics.json").write_text(json.dumps(stored))
    eqamx("eval", questions, "--out", tmp_path / "new")
    printed = eqamx("compare", tmp_path / "old", tmp_path / "new", "--out", tmp_path / "page.html").stdout
    assert re.search(r"Answers that sure +- +0.0% \(0/2\)", printed)


def test_a_comparison_finds_what_was_fixed_and_broken(tmp_path):
    lines = [line("red", answer="red"), line("green", answer="green"), line("blue", MARKUP, answer="navy")]
    eqamx("eval", write_questions(tmp_path / "old.jsonl", lines), "--out", tmp_path / "old")
    other = StandInSquareEngine(("pink", PAINTS[1], "navy"))
    eqamx(
        "eval", write_questions(tmp_path / "new.jsonl", lines[::-1]), "--out", tmp_path / "new", engine=other
    )
    result = eqamx("compare", tmp_path / "old", tmp_path / "new", "--out", tmp_path / "changes.html")
    assert "Of 3 shared questions, the new run fixes 1 and breaks 1" in result.stdout
    assert "not clearly better or worse" in result.stdout
    page = (tmp_path / "changes.html").read_text()
    assert re.findall(r"That square is (\w+)", page) == ["red", "pink", "blue", "navy"]
    assert (page.count("<img"), "<script" in page) == (4, False)
    with pytest.raises(InputError, match=r"holds no metrics\.json"):
        eqamx("compare", tmp_path, tmp_path / "new")
