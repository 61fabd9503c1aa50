from types import SimpleNamespace

import pytest
from support.camera_messages import header

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.terms import Status, Task
from eqamx_ros.streams.speech import Listener
from eqamx_ros.streams.timing import SECOND

WHICH = Answer(Status.AMBIGUOUS, sentence="Do you mean the red mug or the blue one?")
BANANA = "Yes, I see a banana."
INVENTED = [
    *(
        "",
        "  ",
        "...",
        "[BLANK_AUDIO]",
        " (music)",
        "*door slams*",
        "(sighs) (laughs)",
        "\u266a la la \u266a",
        "you",
    ),
    *(" Thank you.", "Thank you. Thank you.", "Thanks for watching!", "Bye.", "the", "Please subscribe!"),
    *("Subtitles by the Amara.org community", "I'll see you in the next video.", "Hmm."),
]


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


@pytest.mark.parametrize("text", INVENTED)
def test_what_a_recogniser_invents_is_no_question_and_uses_up_no_turn(text):
    assert heard(Listener(), text) is None
    listener = Listener("robot")
    assert [heard(listener, said) for said in ("robot", text, "what is that")] == [None, None, "what is that"]


@pytest.mark.parametrize(
    "text",
    [
        *("is there a mug (phone ringing)", "*sneezes* is there a mug", "is there [cough] a <unk> mug"),
        *(
            "is there a mug thanks for watching!",
            "Thank you. is there a mug",
            "- is there a mug \u266a la \u266a",
        ),
    ],
)
def test_notes_on_sounds_are_cut_out_of_a_question(text):
    assert heard(Listener(), text) == "is there a mug"


@pytest.mark.parametrize(
    "text", ["is there a music box", "thank you, and what is that", "the other one", "yes"]
)
def test_words_that_resemble_inventions_are_kept(text):
    assert heard(Listener(), text) == text


@pytest.mark.parametrize(
    ("sentence", "text", "echo"),
    [
        ("The flux pot is on my left.", "forget the flux pot", False),
        ("I will remember the flux pot.", "remember the flux pot", True),
        ("That mug is red.", "that mug is red", True),
        ("That mug is red.", "That mud is red!", True),
        (WHICH.sentence, "mean the red mug or the blue one", True),
        *((BANANA, text, True) for text in ("see a banana", "Yes, I see", "banana", "icy a bandana", "Yes.")),
        ("I see 2 mugs.", "see two mugs", True),
        ("No, I do not see a mug.", "don't see a mug", True),
        ("That is a mug.", "is a mug", True),
        ("That is a mug.", "What is a mug", True),
        ("The mug is on my left.", "is on my left", True),
        (WHICH.sentence, "or the blue one", True),
        *((BANANA, text, False) for text in ("is there a banana", "do you see a banana", "and the banana")),
        *((BANANA, text, False) for text in ("where is the banana", "bring me the banana", "is it a banana")),
        ("The black mug is on my left.", "the blue mug", False),
        ("The mug is on my left.", "what is on my left", False),
        ("That is a mug.", "is that a mug", False),
        ("I see 2 red mugs.", "and the blue mugs?", False),
        ("Do you mean the red mug?", "the red mug", False),
        (WHICH.sentence, "the blue one", False),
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


def test_a_split_echo_is_ignored_piece_by_piece_and_the_reply_is_heard():
    listener = Listener()
    listener.say(WHICH, 0)
    pieces = ("Do you mean", "the red mug", "or the blue one?", "the red mug")
    assert [heard(listener, text, at) for at, text in enumerate(pieces)] == [None, None, None, "the red mug"]


def test_the_clipped_end_of_a_question_back_cannot_loop():
    listener, replies = Listener(), []
    for second in (0, 5, 10):
        listener.say(WHICH, second * SECOND)
        replies.append(heard(listener, "the blue one", second + 3))
    assert replies == ["the blue one", None, None]


@pytest.mark.parametrize("echo", [BANANA, "see a banana"])
def test_a_question_on_the_heels_of_an_echo_is_heard_without_it(echo):
    listener = Listener()
    listener.say(Answer(Status.ANSWERED, sentence=BANANA), 0)
    assert heard(listener, f"{echo} what colour is it") == "what colour is it"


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


def test_a_question_that_was_understood_but_cannot_be_answered_is_told_why():
    lacking = Answer(Status.UNSUPPORTED, sentence="I have no depth camera.", task=Task.OAQ)
    assert Listener().say(lacking, 0) == lacking.sentence


@pytest.mark.parametrize(("echoing", "reply"), [(False, "the candle"), (True, None)])
def test_a_few_of_the_robots_words_are_a_reply_if_its_voice_never_comes_back(echoing, reply):
    listener, where = Listener(), Answer(Status.ANSWERED, sentence="The candle is on my right.")
    for seconds in (0, 20, 40):
        listener.say(Answer(Status.ANSWERED, sentence=BANANA), seconds * SECOND)
        if echoing:
            assert heard(listener, BANANA, seconds + 2) is None
    listener.say(where, 60 * SECOND)
    assert heard(listener, "the candle", 63) == reply
    listener.say(where, 64 * SECOND)
    assert heard(listener, "the candle", 67) is None


def test_a_clock_that_jumps_back_does_not_make_a_later_reply_an_echo():
    listener, where = Listener(), Answer(Status.ANSWERED, sentence="The candle is on my right.")
    for seconds in (0, 20, 40, 60):
        listener.say(where, seconds * SECOND)
    assert heard(listener, "the candle", 63) == "the candle"
    for seconds in (65, 40, 68):  # half a minute goes by twice
        listener.say(where, seconds * SECOND)
    assert heard(listener, "the candle", 73) == "the candle"
