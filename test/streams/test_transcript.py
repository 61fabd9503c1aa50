from types import SimpleNamespace

from support.camera_messages import header

from eqamx_ros.streams.speech import Listener
from eqamx_ros.streams.timing import SECOND

START = 1000


def transcript(*segments, final=0, said_at=START):
    """As ros2_whisper sends it: a word has its leading space, and punctuation is a word."""
    words = [[word if word in ".?..." else f" {word}" for word in text.split()] for text in segments]
    return SimpleNamespace(
        words=[word for segment in words for word in segment],
        seg_start_words_id=[sum(map(len, words[:at])) for at in range(len(words))],
        seg_start_time=[header(said_at).stamp] * len(words),
        seg_duration_ms=[1000] * len(words),
        active_index=sum(map(len, words[:final])),
    )


def questions(*transcripts):
    """The text, arrival and stamp of each question, in seconds, from one transcript a second."""
    listener = Listener(lambda: 0)
    heard = (listener.hear(message, (START + at) * SECOND) for at, message in enumerate(transcripts))
    return [(q.text, q.arrival // SECOND - START, q.stamp and q.stamp // SECOND - START) for q in heard if q]


def test_a_sentence_is_asked_once_when_it_has_settled_and_is_stamped_when_first_heard():
    asked = "What colour is that ?"
    growing = [transcript("What ."), transcript("What colour is ..."), transcript(asked), transcript(asked)]
    later = [transcript("What color is that .", "[BLANK_AUDIO]"), transcript(asked, "[BLANK_AUDIO]", final=1)]
    assert questions(*growing, *later) == [("What colour is that?", 3, 2)]


def test_the_same_question_asked_again_counts_again():
    once, twice = transcript("What is that ?"), transcript("What is that ?", "What is that ?")
    assert [arrival for _, arrival, _ in questions(once, once, twice, twice, twice)] == [1, 3]


def test_a_revision_of_earlier_words_repeats_and_loses_nothing():
    first, second = transcript("Is there a mug ?"), transcript("So is there a big mug ?", "Where is it ?")
    assert [text for text, _, _ in questions(first, first, second, second)] == [
        "Is there a mug?",
        "Where is it?",
    ]


def test_a_transcript_that_starts_afresh_is_heard():
    first, second = transcript("Is there a mug ?", final=1), transcript("What colour is that one ?", final=1)
    assert [text for text, _, _ in questions(first, second)] == [
        "Is there a mug?",
        "What colour is that one?",
    ]


def test_what_was_said_long_before_the_node_started_is_not_answered():
    old = transcript("What is that ?", final=1, said_at=START - 60)
    assert questions(old, old) == []
