"""Open one file of a recording, whatever its format and however much of it is left."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.bags.salvage import MCAP_MAGIC, ROS1_MAGIC, Channel, Record, scan_mcap, scan_ros1

_SQLITE_MAGIC = b"SQLite format 3\0"
_JITTER = 10**7  # nanoseconds by which a recorder's threads may overtake each other
END_OF_TIME = 2**31 * 10**9  # nanoseconds; no ROS 2 header holds a later time

Warn = Callable[[str], None]


@dataclass(frozen=True)
class BagFile:
    """A summary of one file, and a way to read it. The file is open only while `read` runs."""

    name: str
    counts: Counter[Channel]
    start: int  # nanoseconds, of the first message
    end: int  # of the last
    read: Callable[[Collection[str]], Iterator[Record]]  # the messages of some topics; raises at damage
    damage: str = ""


def open_file(path: Path) -> BagFile:
    """Summarise a bag's file, whose format is told from its first bytes. Raises InputError for no bag."""
    with path.open("rb") as file:
        magic = file.read(len(_SQLITE_MAGIC))
    if magic == _SQLITE_MAGIC:
        return _open_sqlite(path)
    formats = {MCAP_MAGIC: (rosbag2.Reader, scan_mcap), ROS1_MAGIC: (rosbag1.Reader, scan_ros1)}
    for known, (reader, scan) in formats.items():
        if magic.startswith(known):
            with suppress(
                Exception
            ):  # rosbags fails on a broken index in many ways; a scan then finds out why
                return _open_indexed(path, reader)
            return _open_scanned(path, scan)
    raise InputError(f"{path} is not a bag; give a ROS 2 bag's folder, or an .mcap, .db3 or ROS 1 .bag file")


def _open_indexed(path: Path, reader: Callable[[Path], Any]) -> BagFile:
    def channel(connection: Any) -> Channel:
        return Channel(
            connection.topic, connection.msgtype, getattr(connection.ext, "serialization_format", "ros1")
        )

    def read(topics: Collection[str]) -> Iterator[Record]:
        with reader(path) as bag:
            if connections := [item for item in bag.connections if item.topic in topics]:
                for item, time, data in bag.messages(connections):
                    yield _checked((channel(item), time, data))

    counts: Counter[Channel] = Counter()
    with reader(path) as bag:
        for connection in bag.connections:
            counts[channel(connection)] += connection.msgcount
        if not counts.total():
            raise EOFError("its index lists no message")
        return BagFile(
            path.name, counts, _checked_time(bag.start_time), _checked_time(bag.end_time - 1), read
        )


def _open_scanned(path: Path, scan: Callable[[Path], Iterator[Record]]) -> BagFile:
    def as_written(topics: Collection[str]) -> Iterator[Record]:
        whole = islice(scan(path), counts.total())  # it stops short of the damage
        return (record for record in whole if record[0].topic in topics)

    def read(topics: Collection[str]) -> Iterator[Record]:
        if in_order:
            return as_written(topics)
        # A converter may write topic after topic, so each gets a pass of its own.
        held = dict.fromkeys(channel.topic for channel in counts if channel.topic in topics)
        return heapq.merge(*(as_written([topic]) for topic in held), key=itemgetter(1))

    counts: Counter[Channel] = Counter()
    start, end, damage, in_order = END_OF_TIME, 0, "", True
    try:
        for channel, time, _ in map(_checked, scan(path)):
            counts[channel] += 1
            start, end, in_order = min(start, time), max(end, time), in_order and time >= end - _JITTER
    except Exception as error:  # each decompressor has errors of its own
        damage = str(error) or type(error).__name__
    return BagFile(path.name, counts, start, end, read, damage)


def _open_sqlite(path: Path) -> BagFile:
    def read(topics: Collection[str]) -> Iterator[Record]:
        with closing(_connect(path)) as database:
            channels = {number: item for number, item in _channels(database).items() if item.topic in topics}
            wanted = f"topic_id IN ({','.join(map(str, channels))})"
            # Only the ids are sorted: without an index, SQLite would sort the images with them.
            for (row,) in database.execute(f"SELECT id FROM messages WHERE {wanted} ORDER BY timestamp, id"):
                topic, time, data = database.execute(_ONE_MESSAGE, [row]).fetchone()
                yield _checked((channels[topic], time, data))

    with suppress(sqlite3.Error, KeyError, TypeError, ValueError), closing(_connect(path)) as database:
        channels = _channels(database)
        query = "SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY topic_id"
        if groups := database.execute(query).fetchall():
            counts: Counter[Channel] = Counter()
            for topic, count, _, _ in groups:
                counts[channels[topic]] += count
            times = [_checked_time(time) for row in groups for time in row[2:]]
            return BagFile(path.name, counts, min(times), max(times), read)
    return _open_scanned(path, _scan_sqlite)


_ONE_MESSAGE = "SELECT topic_id, timestamp, data FROM messages WHERE id = ?"


def _scan_sqlite(path: Path) -> Iterator[Record]:
    with closing(_connect(path)) as database:
        database.execute(
            "PRAGMA writable_schema = ON"
        )  # lets SQLite open a file shorter than its header says
        channels = _channels(database)
        for topic, time, data in database.execute(
            "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        ):
            yield channels[topic], time, data
    with closing(_connect(path)) as database:
        _channels(database)  # raises if the file is short, even when every message was there


def _connect(path: Path) -> sqlite3.Connection:
    # A killed recorder leaves its last messages in a write-ahead log, which `immutable` would ignore.
    option = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{path.resolve().as_uri()}?{option}", uri=True)


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {int(number): Channel(*map(str, fields)) for number, *fields in rows}


def _checked(record: Record) -> Record:
    """The record, or ValueError if damage has left it an impossible time or no bytes."""
    _checked_time(record[1])
    if not isinstance(record[2], bytes):
        raise ValueError("a message holds no bytes")
    return record


def _checked_time(time: Any) -> int:
    if not (isinstance(time, int) and 0 <= time < END_OF_TIME):
        raise ValueError("a message has an impossible time")
    return time
