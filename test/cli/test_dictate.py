"""`eqamx dictate`, with a stand-in for the voice and the recogniser."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from eqamx_ros.cli.dictate import dictate
from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.data.questions import read_questions
from eqamx_ros.evaluation.transcripts import error_rate

HEARD = {"what colour is the carrot": "What color is the carat?", "where is the lamp": "Where is the land?"}


@pytest.fixture
def questions(tmp_path):
    lines = [
        {"images": {"exo": "a.jpg"}, "question": text, "answer": "red", "box": [1, 2, 3, 4]} for text in HEARD
    ]
    path = tmp_path / "questions.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


def test_case_punctuation_and_spelling_are_no_errors():
    assert error_rate(["what's that grey colour"], ["Whats that gray color?"]) == 0
    assert error_rate(["is there a mug"], ["is there mug"]) == 0.25


def test_transcripts_keep_their_pictures_and_labels(questions, monkeypatch, capsys):
    stand_in = SimpleNamespace(Dictation=lambda recogniser: HEARD.get)
    monkeypatch.setitem(sys.modules, "eqamx_ros.evaluation.dictation", stand_in)
    out = questions.parent / "elsewhere" / "heard.jsonl"
    dictate(questions, out)
    assert "Word error rate 22.2%; 1 of 2 are read the same" in capsys.readouterr().out
    for before, after in zip(read_questions(questions), read_questions(out), strict=True):
        assert after.images["exo"].resolve() == before.images["exo"].resolve()
        assert replace(after, images=before.images, source=before.source) == replace(
            before, text=HEARD[before.text]
        )


def test_the_questions_are_never_overwritten(questions):
    with pytest.raises(InputError, match="a new name"):
        dictate(questions, questions, force=True)


def test_without_piper_it_names_the_extra(questions, monkeypatch):
    monkeypatch.delitem(sys.modules, "eqamx_ros.evaluation.dictation", raising=False)
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(SetupError, match=r"\[speech\]"):
        dictate(questions, questions.with_name("heard.jsonl"))
