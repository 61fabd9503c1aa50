from types import SimpleNamespace

import pytest
from support.camera_messages import header

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.terms import Status
from eqamx_ros.streams.speech import Listener
from eqamx_ros.streams.timing import SECOND

WHICH = Answer(Status.AMBIGUOUS, sentence="Do you mean the red mug or the blue one?")


def heard(listener, text, seconds=1):
    question = listener.hear(SimpleNamespace(data=text), seconds * SECOND)
    return question and question.text


def test_live_speech_counts_once_it_is_final_and_brings_its_stamp():
    listener = Listener()
    assert listener.hear(SimpleNamespace(header=header(7), incremental="what is", final=""), 0) is None
    question = listener.hear(SimpleNamespace(header=header(7), incremental="", final="what is that"), 0)
    assert (question.text, question.stamp) == ("what is that", 7 * SECOND)


def test_a_transcription_gives_its_text():
    assert Listener().hear(SimpleNamespace(text=" What is that?", audio_time=1.0), 0).text == "What is that?"


@pytest.mark.parametrize("text", ["", "  ", "...", "[BLANK_AUDIO]", " (music)"])
def test_silence_is_no_question(text):
    assert heard(Listener(), text) is None


@pytest.mark.parametrize(
    ("sentence", "text", "echo"),
    [
        ("That mug is red.", "that mug is red", True),
        ("That mug is red.", "That mud is red!", True),
        (WHICH.sentence, "mean the red mug or the blue one", True),
        (WHICH.sentence, "the red mug", False),
        ("That mug is red.", "is that mug red", False),
        ("There is a red mug on the table.", "is there a red mug on the table", False),
    ],
)
def test_the_robots_own_voice_is_ignored_for_a_while_but_a_reply_is_not(sentence, text, echo):
    listener = Listener()
    assert listener.say(Answer(Status.ANSWERED, sentence=sentence), 0) == sentence
    assert heard(listener, text) == (None if echo else text)
    assert heard(listener, text, 60) == text


@pytest.mark.parametrize("status", [Status.UNSUPPORTED, Status.REJECTED, Status.ERROR])
def test_small_talk_and_faults_are_not_spoken(status):
    assert Listener().say(Answer(status, sentence="Something."), 0) == ""


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Hey, Robot! What is that?", "What is that?"),
        ("um hey robot what is that", "what is that"),
        ("what is that, hey robot?", "what is that"),
        ("what is that", None),
        ("hey robotics is fun", None),
    ],
)
def test_a_wake_phrase_is_required_and_removed(text, question):
    assert heard(Listener("hey robot"), text) == question


def test_no_wake_phrase_is_needed_once_after_a_bare_call_or_the_robots_own_question():
    listener = Listener("robot")
    assert [heard(listener, text) for text in ("Robot?", "what is that", "and that")] == [
        None,
        "what is that",
        None,
    ]
    listener.say(WHICH, SECOND)
    assert heard(listener, "the blue one", 2) == "the blue one"
