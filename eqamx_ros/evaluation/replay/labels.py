"""Expected answers, from a sheet of time, question and answer, or from a topic of the bag."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.tables import Row, column_name, parse_number, read_rows, write_csv
from eqamx_ros.core.terms import Status
from eqamx_ros.data.questions import LABEL_ALIASES, read_expectation
from eqamx_ros.evaluation.bags.reader import WALL_CLOCK, Bag
from eqamx_ros.evaluation.bags.storage import END_OF_TIME, Warn
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.replay.questions import TimedQuestion, read_texts, tally
from eqamx_ros.evaluation.replay.topics import TEXT
from eqamx_ros.streams.timing import SECOND

_TIME_NAMES = ("t", "time_s", "time_sec", "time_seconds", "time_in_seconds", "seconds", "stamp", "timestamp")
_ALIASES = LABEL_ALIASES | dict.fromkeys(_TIME_NAMES, "time")
_SLACK = 2 * SECOND  # a time this far outside the bag still counts as within it
_FAULTS = (Status.NO_IMAGES, Status.REJECTED, Status.ERROR)  # never what a person expects


def read_sheet(path: Path, bag: Bag, only_view: str, warn: Warn) -> list[TimedQuestion]:
    """The rows of a CSV or JSON Lines file, at their times in `bag`. One with no time is at its end.

    A box with no view is taken to be in `only_view`.
    """
    rows = [
        row for row in read_rows(path, ["question"], _ALIASES) if row.text("question") or row.text("answer")
    ]
    if not rows:
        raise InputError(f"{path} holds no questions; add rows of time, question and answer")
    if untimed := [row for row in rows if "time" not in row.cells]:
        warn(f'rows with no "time" go by their words, or to the bag\'s end {tally(untimed)}')
    times = _on_bag_clock([_seconds(row) for row in rows], bag)
    if outside := [
        row for row, time in zip(rows, times, strict=True) if time is not None and not _within(time, bag)
    ]:
        warn(f"rows outside the bag's {(bag.end - bag.start) / SECOND:.1f} s find no images {tally(outside)}")
    return [_question(row, time, only_view) for row, time in zip(rows, times, strict=True)]


def read_topic(bag: Bag, topic: str, only_view: str, warn: Warn) -> list[TimedQuestion]:
    """The labels on a topic. Each message is an answer, or a JSON object with a question file's keys."""
    labels = []
    for text in read_texts(bag, topic, warn):
        try:
            record = json.loads(text.text) if text.text.lstrip().startswith("{") else {"answer": text.text}
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{text.source} is not valid JSON; give --expected a file in its place"
            ) from error
        cells = {column_name(key): value for key, value in record.items() if value is not None}
        labels.append(_question(Row(text.source, cells), text.time, only_view))
    return labels


def write_sheet(path: Path, predictions: Sequence[Prediction]) -> None:
    """Write a run's own answers for a person to correct: JSON Lines if the name says so, or else CSV."""
    rows = [
        # Rounded up, so that a question asked again never comes before the frame that it saw.
        (math.ceil(round(100 * (item.time or 0), 6)) / 100, item.answer.question, item.said)
        for item in predictions
    ]
    rows = [(time, question, "" if said in _FAULTS else said) for time, question, said in rows]
    header = ("time", "question", "answer")
    if path.suffix.lower() in (".jsonl", ".json"):
        write_atomically(
            path, "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)
        )
    else:
        write_csv(path, header, rows)


def _question(row: Row, time: int | None, only_view: str) -> TimedQuestion:
    return TimedQuestion(
        time, row.text("question"), read_expectation(row, only_view), row.text("scene"), row.source
    )


def _seconds(row: Row) -> float | None:
    """A row's time in seconds, from such as 75.5, "75,5 s", "1:15.5" or "0:01:15.5"; None if it is empty."""
    if not row.text("time"):
        return None
    text = re.sub(r"\s*s(ec(ond)?s?)?$", "", unicodedata.normalize("NFKC", row.text("time")).casefold())
    parts = [parse_number(part) for part in text.split(":")]
    if None in parts or len(parts) > 3 or any(abs(part or 0) > END_OF_TIME for part in parts):
        raise row.error(
            f'"{row.text("time")}" is not a time; give seconds from the start of the bag, as 12.5'
        )
    return sum((part or 0) * 60**place for place, part in enumerate(reversed(parts)))


def _on_bag_clock(values: Sequence[float | None], bag: Bag) -> list[int | None]:
    """A sheet's times as nanoseconds on the bag's clock.

    They are seconds from the bag's start, unless more of them fit the bag as a player counts, or as ROS time.
    """
    # Near zero, as in a simulator, any small number would fit as milliseconds.
    units = (SECOND, SECOND // 1000, 1) if bag.start > WALL_CLOCK else (SECOND,)
    readings = [
        [None if value is None else origin + round(value * unit) for value in values]
        for origin, unit in (
            (bag.start, SECOND),
            (bag.first_recorded, SECOND),
            *((0, unit) for unit in units),
        )
    ]
    # With a lead-in, two readings may both fit the bag. Then the one that meets what was said is meant.
    texts = {
        channel.topic for channel in bag.counts if channel.type in TEXT and bag.start != bag.first_recorded
    }
    said = [message.time for message in bag.messages(texts)]

    def fit(times: list[int | None]) -> tuple[int, int]:
        inside = [time for time in times if time is not None and _within(time, bag)]
        return len(inside), sum(any(abs(time - spoken) <= _SLACK for spoken in said) for time in inside)

    return max(readings, key=fit)


def _within(time: int, bag: Bag) -> bool:
    return bag.earliest - _SLACK <= time <= bag.end + _SLACK
