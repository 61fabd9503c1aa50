"""Tell the robot's own voice from a person's, by the words alone.

A recogniser gives the robot's sentence back clipped, split or misheard. So an echo is whatever sounds like
some stretch of what was said, and brings no word of its own that asks or chooses.
"""

import re
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher

from eqamx_ros.core.terms import COLORS
from eqamx_ros.streams.timing import SECOND

_ECHO_TIME = 15 * SECOND  # to synthesise a sentence, say it and recognise it
_NEXT_PIECE = 4 * SECOND  # within which the pieces of a split sentence follow each other
_LIKENESS = 0.78  # of the sounds; it allows for about one wrong word in four
_UNHEARD = 3  # sentences in a row that do not come back: then the microphone does not hear the robot
_FEW_WORDS = 3

_ASKING = {"what", "which", "where", "who", "whose", "how", "why"}
_CHOOSING = {*COLORS, "left", "right", "front", "back", "middle", "other", "another", "big", "small"}
# These begin a question, a follow-up or a command, unless the robot said the same two words in a row.
_OPENING = {
    *("is", "are", "was", "am", "do", "does", "did", "can", "could", "would", "will", "have", "has"),
    *("and", "but", "not", "no", "this", "any", "please", "tell", "show", "find", "count", "look"),
    *("bring", "give", "get", "fetch", "hand", "pass", "take", "pick", "put", "move", "grab"),
    *("forget", "remember", "drop", "place", "open", "close", "throw", "leave", "stop", "go"),
}
_OFFERING = {"do", "you", "mean", "or", "which", "i", "see"}  # the robot's words round the choices it offers
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
_SPELLINGS = {"grey": "gray", "color": "colour", **{str(value): word for value, word in enumerate(_NUMBERS)}}
_CONTRACTIONS = {r"can(?:no|')t": "can not", r"n't": " not", r"'s": " is", r"'re": " are", r"'m": " am"}
_SOUNDS = {r"ph": "f", r"c(?=[eiy])|z": "s", r"[cq]": "k", r"h": "", r"[aeiouyw]+": "a", r"(.)\1+": r"\1"}


@dataclass
class _Sentence:
    time: int
    words: list[str]
    offer: list[str]  # the words of a closing question, which a person may repeat to choose; or none
    heard_at: int | None = None  # when a piece of it last came back that stopped short of its end


class EchoFilter:
    """Remembers what the robot has said lately. `now` is nanoseconds on a clock that never jumps."""

    def __init__(self) -> None:
        self._said: deque[_Sentence] = deque(maxlen=16)
        self._choice: list[str] = []  # the reply that the robot is still asking back about
        self._unheard: list[int] = []  # when the first sentences since the last echo were said

    def remember(self, sentence: str, now: int) -> None:
        """Take note of a sentence that is about to be spoken."""
        offer = words_of(sentence.rpartition(". ")[2]) if sentence.endswith("?") else []
        self._said.append(_Sentence(now, words_of(sentence), offer))
        self._choice = self._choice if offer else []
        self._unheard = [*self._unheard, now][:_UNHEARD]

    def is_echo(self, text: str, now: int, wake_words: Collection[str] = ()) -> bool:
        """Whether all of `text` is the robot's own voice. With one of `wake_words` added, it is not."""
        heard, recent = words_of(text), self._recent(now)
        said = [word for sentence in recent for word in sentence.words]
        if not heard or not said or len(heard) > 2 * len(said) + 1 or _adds_to(heard, said, wake_words):
            return False
        likeness, end = _best_stretch(heard, said)
        if likeness < _LIKENESS:
            return False
        for sentence in recent:  # find the one in which the stretch ends
            if end <= len(sentence.words):
                break
            end -= len(sentence.words)
        continues = sentence.heard_at is not None and now - sentence.heard_at <= _NEXT_PIECE
        # The end of "Do you mean the red mug?" is also the reply to it. It counts once, so it cannot loop.
        if not continues and heard != self._choice and _is_choice(heard, recent[-1].offer):
            self._choice = heard
            return False
        if len(heard) <= _FEW_WORDS and heard != sentence.words and self._goes_unheard(now):
            self._unheard = [now] * _UNHEARD  # so that it cannot loop, should it be an echo after all
            return False
        self._unheard = []
        sentence.heard_at = now if end < len(sentence.words) else None
        return True

    def after_echo(self, text: str, now: int) -> str:
        """`text` without an echo at its start, for a person who spoke as soon as the robot had finished."""
        recent = self._recent(now)
        for gap in list(re.finditer(r"\s+", text))[2:] if recent else ():
            head, rest = words_of(text[: gap.start()]), words_of(text[gap.end() :])
            asks = bool(rest) and rest[0] in _ASKING | _OPENING
            if asks and head == recent[-1].words[-len(head) :] and not _is_choice(head, recent[-1].offer):
                return text[gap.end() :]
        return text

    def _goes_unheard(self, now: int) -> bool:
        """Whether the robot's voice has stopped coming back, as with a headset or a cancelled echo."""
        return len(self._unheard) == _UNHEARD and now - self._unheard[-1] > _ECHO_TIME

    def _recent(self, now: int) -> list[_Sentence]:
        return [sentence for sentence in self._said if now - sentence.time <= _ECHO_TIME]


def words_of(text: str) -> list[str]:
    """The words of a text in one spelling: lower case, with contractions and small numbers written out."""
    text = text.casefold().replace("\u2019", "'")
    for short, full in _CONTRACTIONS.items():
        text = re.sub(rf"{short}\b", full, text)
    return [_SPELLINGS.get(word, word) for word in re.findall(r"[^\W_]+", text)]


def _adds_to(heard: list[str], said: list[str], wake_words: Collection[str]) -> bool:
    """Whether `heard` asks or chooses with words that the robot did not say."""
    if heard[0] == "what" and len(heard) > 2 and _holds(said, ["that", *heard[1:]]):
        return False  # the commonest mishearing of "That is a mug"
    if (set(heard) - set(said)) & {*_ASKING, *_CHOOSING, *wake_words}:
        return True
    return heard[0] in _OPENING | _ASKING and not _holds(said, heard[:2])


def _is_choice(heard: list[str], offer: list[str]) -> bool:
    """Whether `heard` is no more than one of the things on offer, as "the red mug" is."""
    bare = _OFFERING.isdisjoint(heard) and heard.count("the") < 2
    return bare and _best_stretch(heard, offer)[0] >= _LIKENESS


def _holds(words: list[str], run: list[str]) -> bool:
    """Whether `run` occurs in `words` without a gap."""
    return f" {' '.join(run)} " in f" {' '.join(words)} "


def _best_stretch(heard: list[str], said: list[str]) -> tuple[float, int]:
    """The likeness in sound, 0 to 1, of `heard` and the closest run of `said`, and that run's end."""
    matcher, best = SequenceMatcher(None, "", _sounds(heard), autojunk=False), (0.0, 0)
    for length in range(max(1, min(len(heard) - 2, len(said))), len(heard) + 3):
        for end in range(len(said), length - 1, -1):
            matcher.set_seq1(_sounds(said[end - length : end]))
            if matcher.quick_ratio() > max(best[0], _LIKENESS - 0.01) and matcher.ratio() > best[0]:
                best = matcher.ratio(), end
    return best


def _sounds(words: list[str]) -> str:
    """A rough phonetic spelling, in which "I see" and "icy" agree."""
    text = "".join(words)
    for letters, sound in _SOUNDS.items():
        text = re.sub(letters, sound, text)
    return text
