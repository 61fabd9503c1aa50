"""Which of the things that a microphone hears are questions for the robot."""

import re
from collections import deque
from difflib import SequenceMatcher
from typing import Any

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.limits import MAX_QUESTION_CHARACTERS
from eqamx_ros.core.terms import Status
from eqamx_ros.streams.answering import Question
from eqamx_ros.streams.timing import SECOND, stamp_of

CONVERSATION = "speech"  # everything spoken is one conversation
TEXT_FIELDS = ("final", "text", "data")  # hri_msgs/LiveSpeech, whisper_msgs/Transcription, std_msgs/String

_SPOKEN = (Status.ANSWERED, Status.AMBIGUOUS, Status.NOT_FOUND, Status.NO_IMAGES)
_ECHO_TIME = 15 * SECOND  # to synthesise a sentence, say it and recognise it
_ECHO_LIKENESS = 0.8  # allows for a misheard word
_ECHO_SHARE = 0.7  # of a sentence's words; less may be a reply, as "the red mug" is to "Do you mean ...?"
_REPLY_TIME = 15 * SECOND  # how long the robot listens without the wake phrase once it expects an answer
_NOISE_MARK = re.compile(r"\[[^\[\]]*\]|^\s*\([^()]*\)\s*$")  # Whisper's "[BLANK_AUDIO]" and "(music)"


class Listener:
    """Drops silence, talk that is not addressed to the robot, and the robot's own voice."""

    def __init__(self, wake_phrase: str = "") -> None:
        self.wake_phrase = wake_phrase
        self._said: deque[tuple[int, list[str]]] = deque(maxlen=16)
        self._expecting_since: int | None = None

    def hear(self, message: Any, now: int) -> Question | None:
        """The question in a speech message, or None if it holds nothing to answer."""
        heard = next((getattr(message, name) for name in TEXT_FIELDS if hasattr(message, name)), "")
        if not isinstance(heard, str):
            raise InputError("the message holds no text; choose a topic of recognised speech")
        text = _NOISE_MARK.sub("", heard).strip()
        if not _words(text) or self._is_echo(text, now):
            return None
        text = self._addressed_part(text, now)
        return Question(text, now, stamp_of(message), CONVERSATION) if text else None

    def say(self, answer: Answer, now: int) -> str:
        """The sentence to speak for an answer, or "" to stay silent. It will not be taken for a question."""
        if answer.status not in _SPOKEN or not answer.sentence:
            return ""
        self._said.append((now, _words(answer.sentence)))
        if answer.status == Status.AMBIGUOUS:
            self._expecting_since = now
        return answer.sentence

    def _is_echo(self, text: str, now: int) -> bool:
        heard = _words(text[:MAX_QUESTION_CHARACTERS])
        return any(abs(now - time) <= _ECHO_TIME and _repeats(heard, said) for time, said in self._said)

    def _addressed_part(self, text: str, now: int) -> str:
        phrase = _words(self.wake_phrase)
        if not phrase:
            return text
        expected = self._expecting_since is not None and 0 <= now - self._expecting_since <= _REPLY_TIME
        call = re.search(r"\b" + r"\W+".join(map(re.escape, phrase)) + r"\b\W*", text, re.IGNORECASE)
        if call is None and not expected:
            return ""
        rest = text if call is None else text[call.end() :] or text[: call.start()].rstrip(" ,")
        self._expecting_since = None if rest else now  # the phrase alone: the question comes next
        return rest


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _repeats(heard: list[str], said: list[str]) -> bool:
    first, second = " ".join(heard), " ".join(said)
    if f" {first} " in f" {second} " and len(heard) >= _ECHO_SHARE * len(said):
        return True
    # "Is there a mug" is nearly "There is a mug", so the opening word must agree too.
    return heard[:1] == said[:1] and SequenceMatcher(None, first, second).ratio() >= _ECHO_LIKENESS
