"""Let work that can wait be given up part way, when something more urgent has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_unwanted: ContextVar[Callable[[], bool]] = ContextVar("unwanted", default=lambda: False)


class InterruptedWorkError(Exception):
    """Raised by `check_interruption`, for whoever entered `interrupted_if` to catch."""


@contextmanager
def interrupted_if(unwanted: Callable[[], bool]) -> Iterator[None]:
    """Within the block, `check_interruption` asks `unwanted`. It may do so often, and from other threads."""
    token = _unwanted.set(unwanted)
    try:
        yield
    finally:
        _unwanted.reset(token)


def check_interruption() -> None:
    """Call it between two steps, where stopping leaves nothing half changed."""
    if _unwanted.get()():
        raise InterruptedWorkError
