"""A recording as one stream of messages: ROS 1 or ROS 2, whole or split, compressed or not."""

import heapq
import io
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import gettempdir
from typing import Any, NamedTuple

from rosbags.typesys import Stores, get_typestore

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import scratch_folder
from eqamx_ros.evaluation.bags.parts import find_parts, is_numbered, several_recordings
from eqamx_ros.evaluation.bags.salvage import ZSTD_MAGIC, Channel, Record, read_up_to, zstd
from eqamx_ros.evaluation.bags.storage import BagFile, Warn, open_file
from eqamx_ros.streams.timing import SECOND

_BLOCK_BYTES = 1 << 16
_LEAD_IN_PAUSE = 5 * SECOND  # enough for the lead-in's frames and gestures to be stale at the start
_typestore = cache(lambda: get_typestore(Stores.ROS2_JAZZY))

WALL_CLOCK = 10**9 * SECOND  # a later time, from 2001 on, is a real clock's and not a simulator's
_NO_TIME = 1  # nanoseconds; what ROS 1 writes while it has no clock, and ROS 2 writes zero

_CLOCK_JUMP = 2 * SECOND  # a simulator that really starts at zero has sent something by then
_LONG_SILENCE = 60 * SECOND
_CONTENT = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", "std_msgs/msg/String")


@dataclass(frozen=True)
class BagMessage:
    """One recorded message, still serialized."""

    channel: Channel
    time: int  # nanoseconds, when the recorder got it
    data: bytes

    def deserialize(self) -> Any:
        """The message's fields. Only standard types are read, so a bag needs no definitions of its own."""
        with self._decoding():
            return _typestore().deserialize_cdr(self.cdr(), self.channel.type)

    def cdr(self) -> bytes:
        """The message serialized as ROS 2 sends it, converted from ROS 1 or decompressed if need be."""
        with self._decoding():
            if self.channel.encoding == "ros1":
                # ROS 1 ignores bytes after the declared fields. The RealSense SDK puts its depth unit there.
                store, name = _typestore(), self.channel.type
                size, _ = store.get_msgdef(name).getsize_ros1_to_cdr(self.data, 0, None, 0, store)
                return bytes(store.ros1_to_cdr(memoryview(self.data)[:size], name))
            if self.data.startswith(ZSTD_MAGIC):
                return read_up_to(zstd.open(io.BytesIO(self.data)))
            return self.data

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # rosbags' generated code raises whatever the bad bytes lead to
            raise InputError(f"a message is not a whole {self.channel.type} ({error})") from error


class Bag:
    """The parts of a recording, merged by time. All times are in nanoseconds.

    Messages that were recorded before the clock was set are moved to just before `start`.
    """

    def __init__(self, path: Path, parts: list[BagFile], warn: Warn) -> None:
        self.path = path
        self._parts = sorted(parts, key=lambda part: (part.start, part.end))
        self._warn = warn
        self._reported: set[str] = set()  # the parts whose damage has been warned of
        self.counts: Counter[Channel] = sum((part.counts for part in parts), Counter())
        self.first_recorded = self._parts[0].start
        self.end = max(part.end for part in parts)
        everything = self._merged({channel.topic for channel in self.counts})
        self._lead_in = _find_lead_in(everything, self.first_recorded, self.end)
        self.start = self._lead_in.start if self._lead_in else self.first_recorded
        self.earliest = self._placed(self.first_recorded)

    @property
    def overlaps(self) -> bool:
        """Whether a part starts before an earlier one has ended."""
        return any(later.start < earlier.end for earlier, later in pairwise(self._parts))

    def messages(self, topics: Collection[str]) -> Iterator[BagMessage]:
        """Stream the messages of `topics`. Damage ends a part, and the others are still read."""
        for channel, time, data in self._merged(topics):
            # Nothing tells which frame goes with text that has no time.
            if not (self._lead_in and time <= _NO_TIME and channel.type == "std_msgs/msg/String"):
                yield BagMessage(channel, self._placed(time), data)

    def _placed(self, time: int) -> int:
        """A recorded time, moved to just before `start` if it is of the lead-in."""
        if self._lead_in is None or time >= self.start:
            return time
        return time - self._lead_in.last + self.start - _LEAD_IN_PAUSE

    def _merged(self, topics: Collection[str]) -> Iterator[Record]:
        """The records of `topics` from all parts, in order of time, and once if two parts hold them.

        A part is open only while its time lasts.
        """
        waiting = deque(enumerate(self._parts))
        heads: list[tuple[int, int, Record, Iterator[Record]]] = []  # each open part's next record
        instant, sources = -1, dict[Record, int]()  # the part that gave each record of the present instant

        def advance(number: int, stream: Iterator[Record]) -> None:
            if record := next(stream, None):
                heapq.heappush(heads, (record[1], number, record, stream))

        while heads or waiting:
            if waiting and (not heads or waiting[0][1].start <= heads[0][0]):
                number, part = waiting.popleft()
                advance(number, self._read(part, topics))
                continue
            time, number, record, stream = heapq.heappop(heads)
            if time != instant:
                instant, sources = time, {}
            shared = sources or (heads and heads[0][0] == time)  # or else no frame need be hashed
            if not shared or sources.setdefault(record, number) == number:
                yield record
            advance(number, stream)

    def _read(self, part: BagFile, topics: Collection[str]) -> Iterator[Record]:
        try:
            yield from part.read(topics)
        except Exception as error:  # each format and decompressor has errors of its own
            if not part.damage and part.name not in self._reported:
                self._reported.add(part.name)
                self._warn(f"{part.name} is damaged ({error}); the rest of it is skipped")


@contextmanager
def open_bag(path: Path, warn: Warn) -> Iterator[Bag]:
    """Open a bag's folder or one of its files. A file compressed whole unpacks to a temporary folder."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(scratch_folder(Path(gettempdir(), "eqamx-bag")))
            files = find_parts(path, warn)
            parts = [_open_part(file, folder, len(files) > 1) for file in files]
        except OSError as error:
            cause = f"{error.filename or path}: {error.strerror or error}"
            raise InputError(f"cannot read {cause}; check the path, and the room in TMPDIR") from error
        if not any(part.counts for part in parts):
            cause = next((f" ({part.damage})" for part in parts if part.damage), "")
            raise InputError(f"{path} holds no message that can be read{cause}; record it again")
        for part in (part for part in parts if part.damage):
            warn(f"{part.name} is cut off or damaged ({part.damage}); using {part.counts.total()} messages")
        bag = Bag(path, [part for part in parts if part.counts], warn)
        # Every run of a simulator starts its clock again, so files that only dates tell apart are no parts.
        if bag.overlaps and bag.end < WALL_CLOCK and not any(is_numbered(file.name) for file in files):
            raise several_recordings(path, [file.name for file in files])
        if bag.start != bag.first_recorded:
            warn(
                f"the first messages of {path} are stamped {(bag.start - bag.first_recorded) / SECOND:.0f} s "
                "before the rest, as by a clock that was not set; times count from the rest"
            )
        yield bag


def _open_part(file: Path, folder: Path, one_of_several: bool) -> BagFile:
    try:
        return open_file(_unpacked(file, folder))
    except InputError:
        if not one_of_several:
            raise
    # A recorder that dies just after a split leaves an empty last part.
    return BagFile(file.name, Counter(), 0, 0, lambda _: iter(()), "it does not start as a bag does")


def _unpacked(file: Path, folder: Path) -> Path:
    """`file`, or if it is compressed whole with zstd, a decompressed copy in `folder`."""
    with file.open("rb") as source:
        if source.read(len(ZSTD_MAGIC)) != ZSTD_MAGIC:
            return file
    # What unpacks of a broken file is a bag that was cut off, and is reported as one.
    with (
        zstd.open(file) as source,
        (folder / file.stem).open("wb") as target,
        suppress(EOFError, zstd.ZstdError),
    ):
        while block := source.read1(_BLOCK_BYTES):
            target.write(block)
    return folder / file.stem


class _LeadIn(NamedTuple):
    """The first messages of a recording, if stamped long before the rest. Times are nanoseconds."""

    last: int  # of the last of them
    start: int  # of the first message after them


def _find_lead_in(records: Iterable[Record], first: int, end: int) -> _LeadIn | None:
    """The lead-in of a recording whose `records` run from `first` to `end`. It reads no more than it must.

    A recorder that has not heard /clock yet stamps zero. A computer that has not heard the network's time
    yet is in 1970. And a converted bag may keep the old time of a latched message, such as /tf_static.
    """
    lead_in, previous, has_content = None, first, False
    for channel, time, _ in records:
        unset = previous <= _NO_TIME and time - previous > _CLOCK_JUMP
        was_1970 = previous < WALL_CLOCK <= time and previous - first <= end - time
        stale = not has_content and time - previous > max(_LONG_SILENCE, end - time)
        if unset or was_1970 or stale:
            lead_in = _LeadIn(previous, time)
        previous, has_content = time, has_content or channel.type in _CONTENT
        if has_content and time > _NO_TIME and not time < WALL_CLOCK <= end:
            break
    return lead_in
