"""Pick the questions for the robot out of what a speech recogniser publishes."""

import re
from collections.abc import Callable
from typing import Any

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.limits import MAX_QUESTION_CHARACTERS
from eqamx_ros.core.terms import Status
from eqamx_ros.streams.echo import EchoFilter, words_of
from eqamx_ros.streams.session import AskedQuestion
from eqamx_ros.streams.timing import SECOND, stamp_of
from eqamx_ros.streams.transcript import TranscriptReader

CONVERSATION = "speech"  # everything spoken is one conversation
# Of hri_msgs/LiveSpeech, whisper_msgs/Transcription, std_msgs/String and whisper_idl/AudioTranscript.
TEXT_FIELDS = ("final", "text", "data", "words")

_SPOKEN = (Status.ANSWERED, Status.AMBIGUOUS, Status.NOT_FOUND, Status.NO_IMAGES)
_REPLY_TIME = 15 * SECOND  # how long the robot listens without the wake phrase once it expects an answer
_SENTENCE_BREAK = re.compile(r"(?<=[.?!])\s+")
_ASSENT = (["okay"], ["ok"], ["yeah"], ["all", "right"])  # invented in silence too, so only a reply counts

_MUSIC = "\u2669-\u266c\U0001f3b5\U0001f3b6"
# Notes on sounds: [BLANK_AUDIO], (phone ringing), *sneezes*, <unk>, lyrics, and marks for a new speaker.
_NOTE = re.compile(
    r"\[[^\]]*(\]|$)|\([^)]*(\)|$)|\{[^}]*\}|<[^>]*>|\*+[^*]*\*+|[\uff08\u3010][^\uff09\u3011]*[\uff09\u3011]"
    rf"|[{_MUSIC}]+([^{_MUSIC}]*[{_MUSIC}]+)?|>>+|^\s*-\s"
)
# Whisper learnt from subtitles, and fills silence with their last lines.
_SIGN_OFF = re.compile(
    r"\b(thanks?( you)?( all| guys)?( (so|very) much)? for (watching|listening|viewing|your attention)"
    r"|((please|and|don'?t forget to|like,?) )+subscribe|subscribe to"
    r"|(subtitles?|subtitled|subs|captions?|captioned|captioning|transcri\w+|translat\w+) (\w+ )?by"
    r"|(and )?((i|we)('ll| will) )?see you (guys |all )?(in the next|next time|later|soon)"
    r"|(i )?hope you enjoyed|for more information,? visit|www\.|copyright \W*\d)(\.(?=\w)|[^.?!])*[.?!]*",
    re.IGNORECASE,
)
_FILLER_PHRASE = re.compile(
    r"\b(thanks?( you)?( (so|very) much)?|(good ?)?bye|you|the( end)?|so|oh|ah|uh|um|er|huh|h?m+|and"
    r"|i am sorry|music( playing)?|applause|laughter|silence|noise|inaudible|foreign|blank audio|subscribe)\b"
)


class Listener:
    """Drops a recogniser's inventions, talk that is not addressed to the robot, and the robot's own voice.

    `steady_clock` gives nanoseconds that never jump. It times the echo and the wait for a reply, which take
    real time whatever a simulator's clock does.
    """

    def __init__(self, steady_clock: Callable[[], int], wake_phrase: str = "") -> None:
        self._steady_clock, self.wake_phrase = steady_clock, wake_phrase
        self._echoes, self._transcript = EchoFilter(), TranscriptReader()
        self._expecting_since: int | None = None

    def hear(self, message: Any, now: int) -> AskedQuestion | None:
        """The question in a speech message, or None. `now` is its arrival on the frames' clock."""
        field = next((name for name in TEXT_FIELDS if hasattr(message, name)), "")
        if field == "words" and hasattr(message, "active_index"):
            heard, stamp = self._transcript.read(message, now)
        else:
            heard, stamp = getattr(message, field, ""), stamp_of(message)
        if not isinstance(heard, str):
            raise InputError("the message holds no text; choose a topic of recognised speech")
        steady = self._steady_clock()
        # Longer text cannot be a question, and is not worth the executor's time.
        text = self._spoken_by_a_person(heard, steady) if len(heard) <= 4 * MAX_QUESTION_CHARACTERS else heard
        text = text and self._addressed_part(text, steady)
        return AskedQuestion(text, now, stamp, CONVERSATION) if text else None

    def say(self, answer: Answer) -> str:
        """The sentence to speak for an answer, or "" to stay silent. Its echo will then be ignored."""
        lacking = answer.status == Status.UNSUPPORTED and answer.task  # understood, unlike mere talk
        if not (answer.status in _SPOKEN or lacking) or not answer.sentence:
            return ""
        now = self._steady_clock()
        self._echoes.remember(answer.sentence, now)
        if answer.status == Status.AMBIGUOUS:
            self._expecting_since = now
        return answer.sentence

    def _spoken_by_a_person(self, heard: str, now: int) -> str:
        """`heard` without the recogniser's inventions and the robot's own sentences."""
        wake_words = words_of(self.wake_phrase)

        def is_real(sentence: str) -> bool:
            words = words_of(sentence)
            invented = _is_filler(words) or (words in _ASSENT and not self._is_expecting(now))
            return not invented or (bool(words) and set(words) <= set(wake_words))

        sentences = [*filter(is_real, _SENTENCE_BREAK.split(_without_notes(heard)))]
        if sentences:
            sentences[0] = self._echoes.after_echo(sentences[0], now)
        return " ".join(text for text in sentences if not self._echoes.is_echo(text, now, wake_words))

    def _is_expecting(self, now: int) -> bool:
        return self._expecting_since is not None and now - self._expecting_since <= _REPLY_TIME

    def _addressed_part(self, text: str, now: int) -> str:
        """`text` without the wake phrase, or "" if it needs that phrase and lacks it."""
        phrase = re.findall(r"\w+", self.wake_phrase)
        if not phrase:
            return text
        call = re.search(r"\b" + r"\W+".join(map(re.escape, phrase)) + r"\b\W*", text, re.IGNORECASE)
        if call is None and not self._is_expecting(now):
            return ""
        rest = text if call is None else text[call.end() :] or text[: call.start()].rstrip(" ,")
        self._expecting_since = None if rest else now  # the phrase alone: the question comes next
        return rest


def _without_notes(text: str) -> str:
    """`text` without a recogniser's notes on sounds and its invented sign-offs."""
    cleaned = _SIGN_OFF.sub(" ", _NOTE.sub(" ", text))
    return text.strip() if cleaned == text else re.sub(r" (?=[,.?!])", "", " ".join(cleaned.split()))


def _is_filler(words: list[str]) -> bool:
    """Whether a sentence's lower-case words are only such as recognisers invent in silence."""
    return not _FILLER_PHRASE.sub("", " ".join(words)).strip()
