"""Questions between their arrival and their answer. Each gets exactly one."""

import itertools
import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.task import Future as RosFuture

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import Status
from eqamx_ros.ros.worker import Worker
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.session import AskedQuestion, Reply, failure, refusal

MAX_OPEN = 4  # questions that may wait for the vlm


@dataclass(eq=False)
class Ticket:
    """A question that is owed an answer."""

    question: AskedQuestion
    request_id: str
    received: float = field(default_factory=time.monotonic)
    answered: RosFuture = field(default_factory=RosFuture)  # for a service call to await


class RequestQueue:
    """Passes questions to the worker, and brings its results back to the executor's thread."""

    def __init__(self, node: Node, worker: Worker, deliver: Callable[[Ticket, Reply], None]) -> None:
        self.waiting: list[Ticket] = []
        self.open: list[Ticket] = []  # those that wait only for the vlm, and so take no other's place
        self._worker, self._deliver = worker, deliver
        self._numbers = itertools.count(1)
        self._finished: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._bell = node.create_guard_condition(self._collect)

    def take(
        self, question: AskedQuestion, request_id: str, moments: Callable[[], Sequence[Moment]], limit: int
    ) -> Ticket:
        """Queue a question, or answer it at once if the model need not or must not see it."""
        ticket = Ticket(question, request_id or f"eqa-{next(self._numbers)}")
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
            self._deliver(ticket, reply)
        else:
            self.waiting.append(ticket)
            self.when_done(
                self._worker.answer(question, candidates), lambda job: self._pass_on(ticket, job.result())
            )
        return ticket

    def when_done(self, job: Future[Any], callback: Callable[[Future[Any]], None]) -> None:
        """Call `callback` on the executor's thread once the worker has finished `job`."""

        # Naming `job` in here would make a cycle, and keep its pictures until a full garbage collection.
        def ring(finished: Future[Any]) -> None:
            self._finished.put(partial(callback, finished))
            self._bell.trigger()

        job.add_done_callback(ring)

    def abandon(self, reason: str) -> None:
        """Answer every waiting question with an error."""
        for ticket in [*self.open, *self.waiting]:
            self._close(ticket, failure(ticket.question, Status.ERROR, reason))

    def _pass_on(self, ticket: Ticket, reply: Reply) -> None:
        if reply.answer._finish is None or ticket not in self.waiting:
            self._close(ticket, reply)
        elif len(self.open) >= MAX_OPEN:
            reason = f"{MAX_OPEN} open questions are already waiting for the vlm; ask again shortly"
            self._close(ticket, failure(ticket.question, Status.REJECTED, reason))
        else:
            self.waiting.remove(ticket)
            self.open.append(ticket)
            finishing = self._worker.finish(ticket.question, reply)
            self.when_done(finishing, lambda job: self._close(ticket, job.result()))

    def _close(self, ticket: Ticket, reply: Reply) -> None:
        for line in (self.waiting, self.open):
            if ticket in line:
                line.remove(ticket)
                self._deliver(ticket, reply)

    def _collect(self) -> None:
        if not self._finished.empty():
            self._bell.trigger()  # one result a turn, so that a failing callback strands no other
            self._finished.get()()
