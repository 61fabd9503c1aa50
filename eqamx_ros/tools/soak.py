"""Run the node for a long time under faults, and account for every answer and its memory."""

import itertools
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from eqamx_ros.core.errors import SetupError
from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.ros.messages import time_message
from eqamx_ros.srv import Ask
from eqamx_ros.streams.speech import CONVERSATION
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.tools.client import Client, camera_messages
from eqamx_ros.tools.demo import Recording
from eqamx_ros.tools.local_node import free_domain, node_process

RATE, SIZE = 30, (640, 480)
MAX_GROWTH = 0.05  # of the memory at a tenth of the run: minute two of twenty
MAX_MEGABYTES = 2500
_SERVICE_CLIENTS = 3
_BURST = 40  # calls at once: four times what ROS queues by default
_QUESTION_PERIOD, _SCENE_PERIOD, _FAULT_PERIOD, _DROPOUT, _COVER = 5, 4, 10, 6, 4  # seconds


def soak(recording: Recording, seconds: int, parameters: Mapping[str, Any], seed: int = 0) -> dict[str, Any]:
    """Run a node for `seconds` on a loop of `recording`, and return the figures that `eqamx soak` prints.

    `seed` chooses the questions and the faults. The key "passed" says whether the run met the limits above.
    """
    domain = free_domain()
    with (
        node_process(
            domain, {"use_sim_time": True, **parameters}, ros_arguments=["--log-level", "error"]
        ) as process,
        closing(Client(domain, process, RATE)) as client,
    ):
        run = _Run(client, recording, seed)
        client.wait_for_model()
        start = time.monotonic()
        for second in range(seconds):
            run.step(second)
            time.sleep(max(0.0, start + second + 1 - time.monotonic()))
            if process.poll() is not None:
                break
        sent_rate = client.frames_sent / (time.monotonic() - start)
        return run.account() | {"frames_sent_per_s": round(sent_rate, 1)}


class _Run:
    """The cameras, the askers and the faults, one second at a time."""

    def __init__(self, client: Client, recording: Recording, seed: int) -> None:
        self._client, self._recording, self._random = client, recording, random.Random(seed)
        self._services = [client.node.create_client(Ask, "/eqa/ask") for _ in range(_SERVICE_CLIENTS)]
        self._askers = itertools.cycle([None, *self._services])  # None speaks
        self._faults = itertools.cycle(
            [
                self._drop_camera,
                self._cover_cameras,
                self._jump_clock,
                self._send_garbage,
                self._call_in_a_burst,
            ]
        )
        self._cameras = {
            view: client.publisher(f"/{view}/image_raw", Image, reliable=False) for view in VIEWS
        }
        self._silent_until = dict.fromkeys(VIEWS, 0)
        self._covered_until = 0
        self._blind_calls: list[Any] = []  # those made while every camera had been covered for a while
        self._calls: dict[str, Any] = {}
        self._spoken: list[str] = []
        self._megabytes: list[float] = []
        # The kernel may take back the pages of the weight files, which in the total could hide a leak.
        self._heap_megabytes: list[float] = []
        clock = client.publisher("/clock", Clock)
        client.node.create_timer(
            1 / RATE, lambda: clock.publish(Clock(clock=time_message(time.time_ns() + client.clock_offset)))
        )

    def step(self, second: int) -> None:
        images, questions = self._recording[second // _SCENE_PERIOD % len(self._recording)]
        if second % _FAULT_PERIOD == _FAULT_PERIOD - 1:
            next(self._faults)(second)
        # The cameras drift, so that perception cannot simply be reused.
        live = {view: rgb for view, rgb in images.items() if second >= self._silent_until[view]}
        if second < self._covered_until:
            live = {view: rgb // 64 for view, rgb in live.items()}
        if second == self._covered_until - 2:
            self._blind_calls.append(self._call(self._services[0], questions[0], f"covered-{second}"))
        shift = 4 * (second // 2 % 5)
        self._client.stream(
            camera_messages({v: np.roll(cv2.resize(rgb, SIZE), shift, 1) for v, rgb in live.items()})
        )
        if second % _QUESTION_PERIOD == _QUESTION_PERIOD - 1:
            self._ask(self._random.choice(questions), f"soak-{second}")
        status = Path(f"/proc/{self._client.process.pid}/status").read_text()
        for field, samples in (("VmRSS", self._megabytes), ("RssAnon", self._heap_megabytes)):
            if found := re.search(rf"{field}:\s*(\d+)", status):
                samples.append(int(found[1]) * 1024 / 1e6)

    def account(self) -> dict[str, Any]:
        answers, asked = self._client.answers, len(self._spoken) + len(self._calls)
        with suppress(SetupError):  # what does not come is counted below
            while (come := len(answers)) < asked:  # a slow machine is still working off its queue
                self._client.wait_for(lambda: answers[come:], "an answer")
            self._client.wait_for(lambda: all(call.done() for call in self._calls.values()), "responses")
        published = Counter(
            a.question if a.conversation_id == CONVERSATION else a.request_id for a in answers
        )
        owed = Counter([*self._calls, *self._spoken])
        statuses = Counter(answer.status for answer in answers)
        latencies = [a.latency for a in answers if a.status not in (Status.REJECTED, Status.NO_IMAGES)] or [
            0.0
        ]
        tenth = max(1, len(latencies) // 10)
        faults = {
            "crashed": self._client.process.poll() is not None,
            "lost": (owed - published).total() + sum(not call.done() for call in self._calls.values()),
            "duplicated": (published - owed).total(),
            "errors": statuses[Status.ERROR],
            "answered_blind": sum(
                call.done() and call.result().answer.status not in (Status.NO_IMAGES, Status.REJECTED)
                for call in self._blind_calls
            ),
        }
        memory, heap = _memory(self._megabytes), _memory(self._heap_megabytes)
        growth = max(memory["memory_growth"], heap["memory_growth"])
        flat = growth <= MAX_GROWTH and memory["peak_mb"] < MAX_MEGABYTES
        return {
            "passed": flat and not any(faults.values()),
            "seconds": len(self._megabytes),
            "questions": asked,
            "statuses": dict(statuses),
            **faults,
            "unanswered": sorted((owed - published).elements()),
            **memory,
            "heap": heap,
            "first_tenth_latency_s": round(statistics.median(latencies[:tenth]), 3),
            "last_tenth_latency_s": round(statistics.median(latencies[-tenth:]), 3),
        }

    def _ask(self, text: str, request_id: str) -> None:
        service = next(self._askers)
        if service is None:
            self._client.say(text)
            self._spoken.append(text)
        else:
            self._call(service, text, request_id)

    def _call(self, service: Any, text: str, request_id: str) -> Any:
        conversation = f"client-{self._services.index(service)}"
        request = Ask.Request(question=text, request_id=request_id, conversation_id=conversation)
        self._calls[request_id] = service.call_async(request)
        return self._calls[request_id]

    def _call_in_a_burst(self, second: int) -> None:
        for number in range(_BURST):
            self._call(self._services[0], "what is that", f"burst-{second}-{number}")

    def _cover_cameras(self, second: int) -> None:
        self._covered_until = second + _COVER

    def _drop_camera(self, second: int) -> None:
        self._silent_until[self._random.choice(VIEWS)] = second + _DROPOUT

    def _jump_clock(self, second: int) -> None:
        self._client.clock_offset += self._random.choice((-3600, -30, -5, 30, 3600)) * SECOND

    def _send_garbage(self, second: int) -> None:
        for camera in self._cameras.values():
            encoding = self._random.choice(("rgb8", "yuv422", "nonsense", ""))
            data = self._random.randbytes(self._random.randrange(1000))
            camera.publish(Image(height=SIZE[1], width=SIZE[0], encoding=encoding, data=data))


def _memory(megabytes: list[float]) -> dict[str, float]:
    """The settled, final and peak memory and its growth, from one sample a second.

    Levels are medians over twentieths of the run, since inference takes and returns memory.
    """
    width = max(1, len(megabytes) // 20)
    levels = [statistics.median(megabytes[at : at + width]) for at in range(0, len(megabytes), width)]
    settled = levels[min(2, len(levels) - 1) :]
    return {
        "settled_mb": round(settled[0]),
        "final_mb": round(settled[-1]),
        "peak_mb": round(max(megabytes)),
        "memory_growth": round(max(settled) / settled[0] - 1, 4),
    }
