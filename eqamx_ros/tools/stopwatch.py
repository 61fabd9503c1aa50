"""Time a node of our own over DDS: from speech text to answer, and its load when nothing happens."""

import itertools
import os
import queue
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from eqamx_ros import msg
from eqamx_ros.core.errors import SetupError
from eqamx_ros.core.images import Rgb
from eqamx_ros.streams.prefetch import SETTLED
from eqamx_ros.streams.timing import SECOND, Timing, stamp_of
from eqamx_ros.tools.client import Client, camera_messages
from eqamx_ros.tools.local_node import free_domain, node_process

Images = Mapping[str, Rgb]

RATE = 30  # frames a second, from each camera
# Seconds from the gesture to the text: about what three words and their recognition take, and just long
# enough for the frames to arrive.
_LEADS = {"live": 1.0, "live_sudden": 0.1}
_SHIFT = 12  # pixels by which the cameras turn when the poses repeat, so that each is new to the node
_IDLE_SECONDS = 5
_TRIES = 4


def time_node(
    poses: Sequence[Images], question: str, rounds: int, parameters: Mapping[str, Any]
) -> tuple[list[dict[str, float]], dict[str, float], float]:
    """Each trial's seconds, the node's start-up and peak memory, and its share of a core when idle.

    The cameras go from each of `poses` to the next, in which a person has moved.
    """
    domain, start = free_domain(), time.monotonic()
    with (
        node_process(domain, parameters, ros_arguments=["--log-level", "error"]) as process,
        closing(Client(domain, process, RATE)) as client,
    ):
        trials = _Trials(client, poses, question)
        client.wait_for_model()
        costs = {"start_up_s": round(time.monotonic() - start, 1)}
        laps = [{name: trials.run(lead)} for name, lead in _LEADS.items() for _ in range(rounds)]
        time.sleep(2 * SETTLED / SECOND)  # for its last thorough looks
        start, used = time.monotonic(), _cpu_seconds(process.pid)
        time.sleep(_IDLE_SECONDS)
        idle = (_cpu_seconds(process.pid) - used) / (time.monotonic() - start)
        return laps, costs | {"peak_mb": _peak_megabytes(process.pid)}, round(idle, 2)


def _moves(poses: Sequence[Images]) -> Iterator[tuple[Images, Images]]:
    for shift in itertools.cycle(range(0, 8 * _SHIFT, _SHIFT)):
        turned = ({view: np.roll(rgb, shift, 1) for view, rgb in pose.items()} for pose in poses)
        yield from itertools.pairwise(turned)


class _Trials:
    def __init__(self, client: Client, poses: Sequence[Images], question: str) -> None:
        self._client, self._moves, self._question = client, _moves(poses), question
        self._heard: queue.SimpleQueue[tuple[float, Any]] = queue.SimpleQueue()
        client.node.create_subscription(
            msg.Answer, "/eqa/answer", lambda answer: self._heard.put((time.perf_counter(), answer)), 10
        )

    def run(self, lead: float) -> float:
        """An answer counts only if it is about the new gesture, whose frames a busy machine may delay."""
        for before, after in itertools.islice(self._moves, _TRIES):
            messages = camera_messages(after)
            self._client.show(before)
            self._ask()  # so that the table is known, however slow the machine
            time.sleep(Timing.gesture_window)
            self._client.stream(messages)
            changed = time.time_ns()
            time.sleep(lead)
            seconds, answer = self._ask()
            if stamp_of(answer) >= changed:
                return seconds
        raise SetupError(
            f"the node does not answer about the new gesture ({answer.sentence}); pass --no-node"
        )

    def _ask(self) -> tuple[float, msg.Answer]:
        start = time.perf_counter()
        self._client.say(self._question)
        self._client.wait_for(self._heard.qsize, "an answer")
        heard, answer = self._heard.get()
        return heard - start, answer


def _peak_megabytes(process: int) -> int:
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
    return round(int(kilobytes) * 1024 / 1e6)


def _cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
