"""Work on several views at once, within the number of threads that torch is allowed."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import TypeVar

import torch

from eqamx_ros.core.terms import VIEWS

Item = TypeVar("Item")
Result = TypeVar("Result")
_this_thread = threading.local()


def thread_limit() -> int:
    """`torch.get_num_threads()`, of the thread that this work is done for."""
    return getattr(_this_thread, "limit", None) or torch.get_num_threads()


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Each item on a thread of its own, so that one view's small steps overlap another's large ones."""
    limit = thread_limit()
    if limit == 1 or len(items) < 2 or hasattr(_this_thread, "limit"):  # the last: already side by side
        return [work(item) for item in items]

    context = copy_context()

    def job(item: Item) -> Result:
        _this_thread.limit = limit
        return context.copy().run(work, item)

    return list(_view_threads(os.getpid()).map(job, items))


@cache
def _view_threads(process: int) -> ThreadPoolExecutor:
    """The views' thread pool. Torch keeps to one thread on each, or its teams would spin on each other."""
    pool, limit = ThreadPoolExecutor(len(VIEWS), thread_name_prefix="view"), torch.get_num_threads()
    all_started = threading.Barrier(len(VIEWS))

    def settle(_: str) -> None:
        torch.get_num_threads()  # a thread's first call copies the default, and would undo the next line
        torch.set_num_threads(1)
        all_started.wait()

    list(pool.map(settle, VIEWS))
    torch.set_num_threads(limit)  # the count is each thread's own, but the last one set is the default
    return pool
