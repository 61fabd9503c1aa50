"""When each message of a bag is sent to a running node: as it was recorded, but with no long silence."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from typing import TypeVar

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import scratch_folder
from eqamx_ros.evaluation.bags.reader import Bag, Message
from eqamx_ros.evaluation.bags.writer import create_bag
from eqamx_ros.streams.timing import SECOND

Event = TypeVar("Event")

# The node's frames go stale in less, and in less it stops expecting a reply or its own echo.
LONGEST_SILENCE = 16 * SECOND


def paced(events: Iterable[tuple[int, Event]]) -> Iterator[tuple[int, Event]]:
    """The events, each with the nanoseconds from the first until it is due, in place of its time."""
    elapsed, latest = 0, None
    for time, event in events:
        latest = time if latest is None else latest
        elapsed += min(max(time - latest, 0), LONGEST_SILENCE)
        latest = max(latest, time)
        yield elapsed, event


@contextmanager
def playable(bag: Bag, topics: Collection[str]) -> Iterator[tuple[Path, int]]:
    """A bag of `topics` for `ros2 bag play`, and the nanoseconds that it plays for.

    That player sleeps through every silence, and plays parts one after the other. Where that would matter,
    it gets a temporary copy that is merged and paced.
    """

    def schedule() -> Iterator[tuple[int, Message]]:
        return paced((message.time, message) for message in bag.messages(topics))

    length, recorded = max((elapsed for elapsed, _ in schedule()), default=0), bag.end - bag.first_recorded
    if not bag.overlaps and bag.start == bag.first_recorded and recorded - length <= LONGEST_SILENCE:
        yield bag.path, recorded
        return
    with scratch_folder(Path(gettempdir(), "eqamx-paced")) as folder:
        with create_bag(folder / "paced") as copy:
            for elapsed, message in schedule():
                with suppress(InputError):  # the pass that scores warns of it
                    copy.write_cdr(
                        message.channel.topic, message.channel.type, bag.start + elapsed, message.cdr()
                    )
        yield folder / "paced", length
