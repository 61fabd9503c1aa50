"""Spread out the responses to a burst of service calls.

A ROS client keeps ten unread responses by default, and loses the oldest when an eleventh arrives. A caller
that is still sending the rest of its burst reads none, so refusals must not come back as fast as they can.
"""

from collections import deque

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future

_PERIOD = 0.02  # seconds between responses, so a client may stall for ten times that
_LONGEST_LINE = 1000  # past it, two go at a time, and so on: a flood must not fill the memory


class Pacer:
    """Lets one waiting response go in each period. Its timer runs only while any wait."""

    def __init__(self, node: Node) -> None:
        self._line: deque[Future] = deque()
        self._stopped = False
        self._timer = node.create_timer(_PERIOD, self._release, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._timer.cancel()

    @property
    def busy(self) -> bool:
        """Whether any response waits."""
        return bool(self._line)

    async def turn(self, first: bool) -> None:
        """Wait until this response may go. One that is `first` goes ahead of those that wait."""
        if self._stopped:
            return
        if not self._line:
            self._timer.reset()
        waiting = Future()
        self._line.insert(0 if first else len(self._line), waiting)
        await waiting

    def stop(self) -> None:
        """Let every response go at once from now on, as the process ends."""
        self._stopped = True
        while self._line:
            self._line.popleft().set_result(None)

    def _release(self) -> None:
        for _ in range(min(len(self._line), 1 + len(self._line) // _LONGEST_LINE)):
            self._line.popleft().set_result(None)
        if not self._line:
            self._timer.cancel()
