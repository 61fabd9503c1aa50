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
class TimedQuestion:
    """A question at a time in a bag, or a label that has yet to be matched with its question."""

    time: int | None  # nanoseconds on the bag's clock; None is its end
    text: str
    expected: Expectation = field(default_factory=Expectation)
    scene: str = ""
    source: str = ""  # for messages


def read_texts(bag: Bag, topic: str, warn: Warn) -> Iterator[TimedQuestion]:
    """Each `std_msgs/String` on a topic, at the time that it was recorded."""
    for message in bag.messages([topic]):
        source = f"{topic} at {(message.time - bag.start) / SECOND:.2f} s"
        try:
            yield TimedQuestion(message.time, message.deserialize().data, source=source)
        except InputError as error:
            warn(f"{source} is skipped: {error}")


def label(
    questions: Sequence[TimedQuestion], labels: Sequence[TimedQuestion], warn: Warn
) -> list[TimedQuestion]:
    """`questions` in order of time, each with the expectation of the one of `labels` that matches it.

    A label that has words and matches no question is added as a question of its own.
    """
    owners = _owners(questions, labels)
    labelled = list(questions)
    for row, index in owners.items():
        labelled[index] = replace(labelled[index], expected=labels[row].expected, scene=labels[row].scene)
    spare = [item for row, item in enumerate(labels) if row not in owners]
    asked, lost = [item for item in spare if item.text], [item for item in spare if not item.text]
    if asked and questions:
        warn(f"labels that match no question are asked as well {tally(asked)}")
    if lost:
        warn(f"labels with no question near them are ignored {tally(lost)}")
    return sorted(labelled + asked, key=lambda item: (item.time is None, item.time or 0))


def tally(items: Sequence[TimedQuestion] | Sequence[Row]) -> str:
    """The end of a warning: how many `items` there are, and where the first is."""
    return f"({len(items)}; the first is {items[0].source})"


def words(text: str) -> str:
    """A question without its letter case and punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def _owners(questions: Sequence[TimedQuestion], labels: Sequence[TimedQuestion]) -> dict[int, int]:
    """For each label's index, its question's: matched by words, then by exact time, then by nearness."""
    if len(labels) == len(questions) and not any(item.text for item in labels):
        return dict(enumerate(range(len(labels))))
    said, written = [words(item.text) for item in questions], [words(item.text) for item in labels]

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
