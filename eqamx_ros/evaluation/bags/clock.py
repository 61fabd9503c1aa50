"""Where a recording really starts, when its first messages are stamped long before the rest."""

from collections.abc import Iterable
from typing import NamedTuple

from eqamx_ros.evaluation.bags.salvage import Record
from eqamx_ros.streams.timing import SECOND

WALL_CLOCK = 10**9 * SECOND  # a later time, from 2001 on, is a real clock's and not a simulator's
NO_TIME = 1  # nanoseconds; what ROS 1 writes while it has no clock, and ROS 2 writes zero

_CLOCK_JUMP = 2 * SECOND  # a simulator that really starts at zero has sent something by then
_LONG_SILENCE = 60 * SECOND
_CONTENT = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", "std_msgs/msg/String")


class LeadIn(NamedTuple):
    """Messages that come before the recording proper. Times are in nanoseconds, as recorded."""

    last: int  # of the last of them
    start: int  # of the first message after them


def find_lead_in(records: Iterable[Record], first: int, end: int) -> LeadIn | None:
    """The lead-in of a recording whose `records` run from `first` to `end`. It reads no more than it must.

    A recorder that has not heard /clock yet stamps zero. A computer that has not heard the network's time
    yet is in 1970. And a converted bag may keep the old time of a latched message, such as /tf_static.
    """
    lead_in, previous, has_content = None, first, False
    for channel, time, _ in records:
        unset = previous <= NO_TIME and time - previous > _CLOCK_JUMP
        was_1970 = previous < WALL_CLOCK <= time and previous - first <= end - time
        stale = not has_content and time - previous > max(_LONG_SILENCE, end - time)
        if unset or was_1970 or stale:
            lead_in = LeadIn(previous, time)
        previous, has_content = time, has_content or channel.type in _CONTENT
        if has_content and time > NO_TIME and not time < WALL_CLOCK <= end:
            break
    return lead_in
