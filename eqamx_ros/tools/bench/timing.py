"""Collect the seconds that named pieces of work take."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")
Laps = dict[str, float]  # seconds, by name


def timed(laps: Laps, name: str, work: Callable[..., Result], *inputs: Any, **options: Any) -> Result:
    """Do the work, and add its time to `laps[name]`."""
    start = time.perf_counter()
    result = work(*inputs, **options)
    laps[name] = laps.get(name, 0.0) + time.perf_counter() - start
    return result


def summarize(rounds: Iterable[Mapping[str, float]]) -> dict[str, dict[str, float]]:
    """Each name's median and 95th percentile, in milliseconds."""
    seconds = defaultdict(list)
    for laps in rounds:
        for name, value in laps.items():
            seconds[name].append(value)
    return {
        name: {
            key: round(1000 * float(np.percentile(values, share)), 2)
            for key, share in (("median_ms", 50), ("p95_ms", 95))
        }
        for name, values in seconds.items()
    }
