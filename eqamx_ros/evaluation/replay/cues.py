"""The questions of a replay, each with its time and what is expected of it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.tables import Row
from eqamx_ros.data.questions import Expectation
from eqamx_ros.evaluation.bags.reader import Bag
from eqamx_ros.evaluation.bags.storage import Warn
from eqamx_ros.streams.timing import SECOND

_NEAR = 5 * SECOND  # how far off a time may be that somebody read from a player
_SAME_TIME = SECOND // 50  # a time that we wrote ourselves, rounded; the words beside it may have been mended


@dataclass(frozen=True)
class Cue:
    """A question, or a label that is still looking for its question."""

    time: int | None  # nanoseconds on the bag's clock; None is its end
    text: str
    expected: Expectation = field(default_factory=Expectation)
    scene: str = ""
    source: str = ""  # for messages


def read_texts(bag: Bag, topic: str, warn: Warn) -> Iterator[Cue]:
    """A cue for each `std_msgs/String` on a topic."""
    for message in bag.messages([topic]):
        source = f"{topic} at {(message.time - bag.start) / SECOND:.2f} s"
        try:
            yield Cue(message.time, message.deserialize().data, source=source)
        except InputError as error:
            warn(f"{source} is skipped: {error}")


def label(questions: Sequence[Cue], labels: Sequence[Cue], warn: Warn) -> list[Cue]:
    """Give each label to its question. One that fits none is asked at its own time, and so is never lost."""
    owners = _owners(questions, labels)
    cues = list(questions)
    for row, index in owners.items():
        cues[index] = replace(cues[index], expected=labels[row].expected, scene=labels[row].scene)
    spare = [cue for row, cue in enumerate(labels) if row not in owners]
    asked, lost = [cue for cue in spare if cue.text], [cue for cue in spare if not cue.text]
    if asked and questions:
        warn(f"labels that match no question are asked as well {tally(asked)}")
    if lost:
        warn(f"labels with no question near them are ignored {tally(lost)}")
    return sorted(cues + asked, key=lambda cue: (cue.time is None, cue.time or 0))


def tally(items: Sequence[Cue] | Sequence[Row]) -> str:
    """How many there are and where the first is, to end a warning."""
    return f"({len(items)}; the first is {items[0].source})"


def words(text: str) -> str:
    """A question without its letter case and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def _owners(questions: Sequence[Cue], labels: Sequence[Cue]) -> dict[int, int]:
    """The index of each label's question: by its words, then by its exact time, then by nearness alone."""
    if len(labels) == len(questions) and not any(cue.text for cue in labels):
        return dict(enumerate(range(len(labels))))
    said, written = [words(cue.text) for cue in questions], [words(cue.text) for cue in labels]

    def gap(row: int, index: int, unknown: float) -> float:
        first, second = labels[row].time, questions[index].time
        return unknown if first is None or second is None else abs(first - second)

    rules: list[Callable[[int, int], bool]] = [
        lambda row, index: written[row] == said[index] and gap(row, index, 0) <= _NEAR,
        lambda row, index: gap(row, index, float("inf")) <= (_SAME_TIME if written[row] else _NEAR),
    ]
    owners: dict[int, int] = {}
    free = set(range(len(questions)))
    for fits in rules:
        rows = [row for row in range(len(labels)) if row not in owners]
        pairs = [(gap(row, index, _NEAR), row, index) for row in rows for index in free if fits(row, index)]
        for _, row, index in sorted(pairs):
            if row not in owners and index in free:
                owners[row] = index
                free.remove(index)
    return owners
