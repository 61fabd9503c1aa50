"""Let models take turns on the same frames, so that a change in the machine's load falls on them all."""

import multiprocessing
import re
import resource
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from eqamx_ros.core.errors import SetupError
from eqamx_ros.core.images import Rgb
from eqamx_ros.tools.bench.timing import Laps

_runner: Any = None  # in a child process, its model


def race(
    makers: Mapping[str, Callable[[], Any]], scenes: Sequence[Mapping[str, Rgb]], rounds: int
) -> tuple[list[Laps], dict[str, dict[str, float]]]:
    """Every turn's laps, and each model's start-up time and peak memory.

    Each model has a new process, so that it pays for its own imports and holds only its own memory.
    """
    laps, costs, processes = [], {}, {}
    fresh = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        try:
            for name, make in makers.items():
                start = time.perf_counter()
                processes[name] = stack.enter_context(ProcessPoolExecutor(1, fresh))
                processes[name].submit(_start, make, scenes[-1]).result()
                costs[name] = {"start_up_s": round(time.perf_counter() - start, 1)}
            for images in islice(cycle(scenes), rounds):
                laps += [process.submit(_turn, images).result() for process in processes.values()]
            for name, process in processes.items():
                costs[name]["peak_mb"] = process.submit(_peak_megabytes).result()
        except BrokenProcessPool as error:
            raise SetupError(
                "a model's process was killed; free about 6 GB of memory and try again"
            ) from error
    return laps, costs


def _start(make: Callable[[], Any], images: Mapping[str, Rgb]) -> None:
    global _runner
    _runner = make()
    _runner.answer(images)


def _turn(images: Mapping[str, Rgb]) -> Laps:
    return dict(_runner.turn(images))


def _peak_megabytes() -> int:
    if sys.platform != "linux":
        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)  # macOS counts bytes
    # Linux's getrusage would count the parent's peak too.
    return round(int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6)
