"""Hold questions between their arrival and their answer, so that each gets exactly one."""

import itertools
import queue
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future as RosFuture

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import Status
from eqamx_ros.ros.worker import Worker
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.session import AskedQuestion, Reply, failure, refusal

MAX_OPEN = 4  # questions that may wait for the vlm

_PERIOD = 0.02  # seconds between responses, so a client may stall for ten times that
_LONGEST_LINE = 1000  # past it, two go at a time, and so on: a flood must not fill the memory


@dataclass(eq=False)
class PendingQuestion:
    """A question that has arrived and is not yet answered."""

    question: AskedQuestion
    request_id: str
    received: float = field(default_factory=time.monotonic)
    answered: RosFuture = field(default_factory=RosFuture)  # for a service call to await


class RequestQueue:
    """Passes questions to the worker, and brings its results back to the executor's thread."""

    def __init__(self, node: Node, worker: Worker, deliver: Callable[[PendingQuestion, Reply], None]) -> None:
        self.waiting: list[PendingQuestion] = []
        self.open: list[
            PendingQuestion
        ] = []  # those that wait only for the vlm, and so take no other's place
        self._worker, self._deliver = worker, deliver
        self._numbers = itertools.count(1)
        self._finished: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._guard = node.create_guard_condition(self._collect)

    def take(
        self, question: AskedQuestion, request_id: str, moments: Callable[[], Sequence[Moment]], limit: int
    ) -> PendingQuestion:
        """Queue a question for the worker, or refuse it at once: with `limit` waiting, or with no frames.

        `moments` chooses its frames, and is called only if there is room.
        """
        pending = PendingQuestion(question, request_id or f"eqa-{next(self._numbers)}")
        try:
            if len(self.waiting) >= limit:
                raise InputError(f"{limit} questions are already waiting; ask again shortly")
            candidates = moments()
            reply = refusal(question, candidates)
        except InputError as error:
            reply = failure(question, Status.REJECTED, str(error))
        except Exception as error:  # out of memory while decoding, say
            reply = failure(question, Status.ERROR, f"Reading the frames failed: {error!r}")
        if reply is not None:
            self._deliver(pending, reply)
        else:
            self.waiting.append(pending)
            self.when_done(
                self._worker.answer(question, candidates), lambda job: self._pass_on(pending, job.result())
            )
        return pending

    def when_done(self, job: Future[Any], callback: Callable[[Future[Any]], None]) -> None:
        """Call `callback` on the executor's thread once the worker has finished `job`."""

        # Naming `job` in here would make a cycle, and keep its pictures until a full garbage collection.
        def wake(finished: Future[Any]) -> None:
            self._finished.put(partial(callback, finished))
            self._guard.trigger()

        job.add_done_callback(wake)

    def abandon(self, reason: str) -> None:
        """Answer every waiting question with an error."""
        for pending in [*self.open, *self.waiting]:
            self._close(pending, failure(pending.question, Status.ERROR, reason))

    def _pass_on(self, pending: PendingQuestion, reply: Reply) -> None:
        if reply.answer._finish is None or pending not in self.waiting:
            self._close(pending, reply)
        elif len(self.open) >= MAX_OPEN:
            reason = f"{MAX_OPEN} open questions are already waiting for the vlm; ask again shortly"
            self._close(pending, failure(pending.question, Status.REJECTED, reason))
        else:
            self.waiting.remove(pending)
            self.open.append(pending)
            finishing = self._worker.finish(pending.question, reply)
            self.when_done(finishing, lambda job: self._close(pending, job.result()))

    def _close(self, pending: PendingQuestion, reply: Reply) -> None:
        for line in (self.waiting, self.open):
            if pending in line:
                line.remove(pending)
                self._deliver(pending, reply)

    def _collect(self) -> None:
        if not self._finished.empty():
            self._guard.trigger()  # one result a turn, so that a failing callback strands no other
            self._finished.get()()


class ResponsePacer:
    """Spreads out the responses to a burst of service calls, one to each period.

    A ROS client keeps ten unread responses by default, and loses the oldest when an eleventh arrives. A
    caller that is still sending the rest of its burst reads none, so refusals must not come back as fast as
    they can.
    """

    def __init__(self, node: Node) -> None:
        self._line: deque[RosFuture] = deque()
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
        waiting = RosFuture()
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
