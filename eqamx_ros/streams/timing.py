"""Stamps, and the tolerances that relate them."""

from dataclasses import dataclass
from typing import Any

SECOND = 1_000_000_000  # every time in this package is in nanoseconds


@dataclass(frozen=True)
class Timing:
    """Tolerances in seconds. The node's parameters of the same names describe them."""

    slop: float = 0.1
    max_age: float = 2.0
    gesture_window: float = 3.0
    history: float = 10.0
    sync_by: str = "stamp"  # or "arrival"


def nanoseconds(time: Any) -> int:
    """A `builtin_interfaces/Time` in nanoseconds."""
    return int(time.sec) * SECOND + int(time.nanosec)


def stamp_of(message: Any) -> int:
    """The stamp in a message's header, in nanoseconds. Zero means that it has none."""
    time = getattr(getattr(message, "header", None), "stamp", None)
    return 0 if time is None else nanoseconds(time)
