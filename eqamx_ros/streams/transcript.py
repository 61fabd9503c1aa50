"""New sentences from ros2_whisper's `AudioTranscript`, which repeats and revises all that was ever said.

Its words become final only when they leave a buffer of 20 seconds, which is too late for a question. So a
sentence also counts once the next transcript has left it as it was.
"""

import re
from difflib import SequenceMatcher
from typing import Any

from eqamx_ros.streams.timing import SECOND, nanoseconds

_BACKLOG = 10 * SECOND  # what was said longer than this before we began to listen is no question any more
_REVISABLE = 200  # words before the first unread one; more than the recogniser's buffer holds
_SENTENCE_END = re.compile(r"(?<!\.)[.?!]$|[\])]$")  # but not "...", with which Whisper breaks off


class TranscriptReader:
    """Gives each word of a recogniser's transcripts once. Give it every one, in order."""

    def __init__(self) -> None:
        self._words: list[str] | None = None  # of the last transcript
        self._taken = 0  # how many of them have been given out
        self._arrival = 0

    def read(self, message: Any, now: int) -> tuple[str, int]:
        """The words that have newly settled, and when they were first heard (nanoseconds), or 0 for now."""
        words = [word.strip() for word in message.words]
        if self._words is None:
            start, unchanged = _backlog(message, now), 0
        else:
            start = _same_place(self._taken, self._words, words)
            pairs = zip(words[start:], self._words[self._taken :], strict=False)
            alike = [_plain(new) == _plain(old) for new, old in pairs]
            unchanged = start + [*alike, False].index(False)
        breaks = {*message.seg_start_words_id}
        breaks |= {at + 1 for at in range(start, len(words)) if _SENTENCE_END.search(words[at])}
        if words[-1:] != ["..."]:
            breaks.add(len(words))
        settled = max((at for at in breaks if at <= unchanged), default=0)
        end = max(start, settled, min(message.active_index, len(words)))
        first_heard = self._arrival if settled > start else 0
        self._words, self._taken, self._arrival = words, end, now
        return re.sub(r" (?=[,.?!:;])", "", " ".join(filter(None, words[start:end]))), first_heard


def _backlog(message: Any, now: int) -> int:
    """How many words of a first transcript were said too long ago."""
    segments = [
        *zip(message.seg_start_words_id, message.seg_start_time, message.seg_duration_ms, strict=False)
    ]
    for first, time, milliseconds in segments:
        if not nanoseconds(time) or now - nanoseconds(time) - milliseconds * 1_000_000 <= _BACKLOG:
            return int(first)
    return len(message.words) if segments else 0


def _same_place(index: int, old: list[str], new: list[str]) -> int:
    """The index in the revised transcript `new` that corresponds to `index` in `old`."""
    skipped = max(0, index - _REVISABLE)
    before, after = ([_plain(word) for word in words[skipped:]] for words in (old[:index], new))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    blocks = [block for block in matcher.get_matching_blocks() if block.size]
    if sum(block.size for block in blocks) <= len(before) / 2:
        return 0 if len(new) < index or not skipped else index  # the recogniser has started afresh
    last = blocks[-1]
    reworded = len(before) - last.a - last.size  # they were given out once, in their earlier wording
    return min(len(new), skipped + last.b + last.size + reworded)


def _plain(word: str) -> str:
    return word.casefold() if word[:1].isalnum() else word.replace("?", ".").replace("!", ".")
