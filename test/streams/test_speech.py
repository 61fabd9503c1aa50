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


class TimedListener(Listener):
    """Its steady clock is set by hand."""

    def __init__(self, wake_phrase=""):
        super().__init__(lambda: self.time, wake_phrase)
        self.time = 0

    def at(self, seconds):
        self.time = seconds * SECOND
        return self


def heard(listener, text, seconds=1):
    question = listener.at(seconds).hear(SimpleNamespace(data=text), seconds * SECOND)
    return question and question.text


def test_live_speech_counts_once_it_is_final_and_brings_its_stamp():
    listener = TimedListener()
    assert listener.hear(SimpleNamespace(header=header(7), incremental="what is", final=""), 0) is None
    question = listener.hear(SimpleNamespace(header=header(7), incremental="", final="what is that"), 0)
    assert (question.text, question.stamp) == ("what is that", 7 * SECOND)


def test_a_transcription_gives_its_text():
    assert (
        TimedListener().hear(SimpleNamespace(text=" What is that?", audio_time=1.0), 0).text
        == "What is that?"
    )


@pytest.mark.parametrize("text", INVENTED)
def test_what_a_recogniser_invents_is_no_question_and_uses_up_no_turn(text):
    assert heard(TimedListener(), text) is None
    listener = TimedListener("robot")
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
    assert heard(TimedListener(), text) == "is there a mug"


@pytest.mark.parametrize(
    "text", ["is there a music box", "thank you, and what is that", "the other one", "yes"]
)
def test_words_that_resemble_inventions_are_kept(text):
    assert heard(TimedListener(), text) == text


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
    listener = TimedListener()
    assert listener.at(0).say(Answer(Status.ANSWERED, sentence=sentence)) == sentence
    assert heard(listener, text) == (None if echo else text)
    assert heard(listener, text, 60) == text


def test_a_split_echo_is_ignored_piece_by_piece_and_the_reply_is_heard():
    listener = TimedListener()
    listener.at(0).say(WHICH)
    pieces = ("Do you mean", "the red mug", "or the blue one?", "the red mug")
    assert [heard(listener, text, at) for at, text in enumerate(pieces)] == [None, None, None, "the red mug"]


def test_the_clipped_end_of_a_question_back_cannot_loop():
    listener, replies = TimedListener(), []
    for second in (0, 5, 10):
        listener.at(second).say(WHICH)
        replies.append(heard(listener, "the blue one", second + 3))
    assert replies == ["the blue one", None, None]


@pytest.mark.parametrize("echo", [BANANA, "see a banana"])
def test_a_question_on_the_heels_of_an_echo_is_heard_without_it(echo):
    listener = TimedListener()
    listener.at(0).say(Answer(Status.ANSWERED, sentence=BANANA))
    assert heard(listener, f"{echo} what colour is it") == "what colour is it"


@pytest.mark.parametrize("status", [Status.UNSUPPORTED, Status.REJECTED, Status.ERROR])
def test_small_talk_and_faults_are_not_spoken(status):
    assert TimedListener().at(0).say(Answer(status, sentence="Something.")) == ""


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
    assert heard(TimedListener("hey robot"), text) == question


def test_no_wake_phrase_is_needed_once_after_a_bare_call_or_the_robots_own_question():
    listener = TimedListener("robot")
    assert [heard(listener, text) for text in ("Robot?", "what is that", "and that")] == [
        None,
        "what is that",
        None,
    ]
    listener.at(1).say(WHICH)
    assert heard(listener, "the blue one", 2) == "the blue one"


def test_a_question_that_was_understood_but_cannot_be_answered_is_told_why():
    lacking = Answer(Status.UNSUPPORTED, sentence="I have no depth camera.", task=Task.OAQ)
    assert TimedListener().at(0).say(lacking) == lacking.sentence


@pytest.mark.parametrize(("echoing", "reply"), [(False, "the candle"), (True, None)])
def test_a_few_of_the_robots_words_are_a_reply_if_its_voice_never_comes_back(echoing, reply):
    listener, where = TimedListener(), Answer(Status.ANSWERED, sentence="The candle is on my right.")
    for seconds in (0, 20, 40):
        listener.at(seconds).say(Answer(Status.ANSWERED, sentence=BANANA))
        if echoing:
            assert heard(listener, BANANA, seconds + 2) is None
    listener.at(60).say(where)
    assert heard(listener, "the candle", 63) == reply
    listener.at(64).say(where)
    assert heard(listener, "the candle", 67) is None


@pytest.mark.parametrize("jump", [-3600, 3600])
def test_a_jump_of_the_nodes_clock_changes_neither_what_is_an_echo_nor_when_a_reply_is_awaited(jump):
    listener, now = TimedListener("robot"), (5000 + jump) * SECOND
    listener.hear(SimpleNamespace(data="robot, what is that"), 5000 * SECOND)
    listener.at(1).say(WHICH)
    assert listener.at(4).hear(SimpleNamespace(data=WHICH.sentence), now) is None
    reply = listener.at(9).hear(SimpleNamespace(data="the tall bottle"), now)
    assert (reply.text, reply.arrival) == ("the tall bottle", now)
