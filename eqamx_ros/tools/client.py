"""A client of the node for the demo, the benchmark and the soak: it plays the cameras, and asks."""

import math
import subprocess
import threading
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header, String

from eqamx_ros import msg
from eqamx_ros.core.errors import SetupError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.ros.messages import image_message, time_message
from eqamx_ros.srv import Ask
from eqamx_ros.streams.timing import SECOND, nanoseconds
from eqamx_ros.tools.local_node import confine_to_this_host

Result = TypeVar("Result")
_POLL = 0.02  # seconds
_SETTLING = 0.4  # seconds; the node may step back a little for a set of frames whose stamps match


class NodeEndedError(SetupError):
    """The node's process has ended. With a positive status, it has said why on its own standard error."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the node ended with status {status}; start eqa_node by hand to see why")
        self.status = status


def camera_messages(images: Mapping[str, Rgb]) -> dict[str, Any]:
    """Each view's picture as a message, by the view's default topic."""
    return {f"/{view}/image_raw": image_message(rgb, Header(frame_id=view)) for view, rgb in images.items()}


class Client:
    """A ROS node on `domain` with a thread of its own, on this host only.

    `process` is the node under test. The cameras repeat what `show` gave them, `rate` times a second. No wait
    lasts longer than `patience` seconds.
    """

    def __init__(
        self, domain: int, process: subprocess.Popen[bytes], rate: float = 10, patience: float = 120
    ) -> None:
        confine_to_this_host()
        self.process, self.patience = process, patience  # seconds that any one wait may last
        self.clock_offset = 0  # nanoseconds added to the cameras' stamps
        self.frames_sent = 0
        self._context = rclpy.Context()
        self._context.init(args=[], domain_id=domain)
        self.node = rclpy.create_node("eqa_client", context=self._context, start_parameter_services=False)
        self._publishers: dict[str, Any] = {}
        self._showing: dict[str, Any] = {}
        self._lock = threading.RLock()
        self.answers = self.listen("/eqa/answer", msg.Answer)
        self._health: dict[str, dict[str, Any]] = {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._note_health, 10)
        self.service = self.node.create_client(Ask, "/eqa/ask")
        self.node.create_timer(1 / rate, self._publish_frames)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closing = False
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Leave the ROS graph."""
        self._closing = True
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def wait_for(self, condition: Callable[[], Result | None], what: str, patience: float = 0) -> Result:
        """The first true result of `condition`. Raises SetupError, naming `what`, after `patience` seconds.

        If the node's process ends first, it raises NodeEndedError.
        """
        deadline = time.monotonic() + (patience or self.patience)
        while not (result := condition()):
            if self.process.poll() is not None:
                raise NodeEndedError(self.process.returncode)
            if time.monotonic() > deadline:
                raise SetupError(f"gave up waiting for {what}; check that loopback networking is up")
            time.sleep(_POLL)
        return result

    def listen(self, topic: str, message_type: Any) -> list[Any]:
        """A list that grows with the topic's messages."""
        messages: list[Any] = []
        self.node.create_subscription(message_type, topic, lambda message: messages.append(message), 400)
        return messages

    def publisher(self, topic: str, message_type: Any, reliable: bool = True) -> Any:
        """The topic's publisher, made on first use."""
        with self._lock:
            if topic not in self._publishers:
                policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
                qos = QoSProfile(depth=100 if message_type is String else 2, reliability=policy)
                self._publishers[topic] = self.node.create_publisher(message_type, topic, qos)
            return self._publishers[topic]

    def stream(self, messages: Mapping[str, Any]) -> None:
        """Repeat each message on its topic with a fresh stamp, and stop every other topic."""
        with self._lock:
            self._showing = dict(messages)

    def show(self, images: Mapping[str, Rgb]) -> None:
        """Stream these pictures by view, stop the other cameras, and wait until the node has them."""
        self.stream(camera_messages(images))
        self.wait_until_seen(images)

    def wait_until_seen(self, views: Collection[str]) -> None:
        """Wait until the node has had new frames from just these views, by its own diagnostics."""
        since = time.time() + _SETTLING

        def seen(view: str) -> bool:
            health = self.health(f"{view} camera")
            if view not in views:
                return float(health.get("rate_hz", 0)) == 0
            return "age_s" in health and float(health["reported"]) - float(health["age_s"]) > since

        self.wait_for(lambda: all(map(seen, VIEWS)), "the node to receive the frames")

    def health(self, part: str) -> dict[str, Any]:
        """The latest diagnostics of "model" or of a camera: its values, level, message and time reported."""
        return self._health.get(part, {})

    def wait_for_model(self) -> None:
        """Wait until the model is loaded, however long its download takes."""
        self.wait_for(lambda: self.health("model"), "the node to start")
        self.wait_for(lambda: self.health("model")["device"], "the model", patience=math.inf)

    def say(self, text: str) -> None:
        """Publish a question on the speech topic."""
        speech = self.publisher("/speech_text", String)
        self.wait_for(speech.get_subscription_count, "the node to listen")
        self.wait_for(lambda: self.node.count_publishers("/eqa/answer"), "the node's answer topic")
        speech.publish(String(data=text))

    def ask_aloud(self, text: str) -> msg.Answer:
        """Speak a question, and wait for the next answer on the topic."""
        before = len(self.answers)
        self.say(text)
        return self.wait_for(lambda: self.answers[before:], "an answer")[0]

    def call(self, service: Any, request: Any) -> Any:
        """Call any service and wait for its response."""
        self.wait_for(service.service_is_ready, service.srv_name)
        future = service.call_async(request)
        self.wait_for(future.done, f"a response from {service.srv_name}")
        return future.result()

    def ask(self, text: str, stamp: int = 0, **fields: Any) -> msg.Answer:
        """Ask through the service, and wait for the answer. `stamp` is in nanoseconds."""
        return self.call(self.service, Ask.Request(question=text, stamp=time_message(stamp), **fields)).answer

    def _note_health(self, report: DiagnosticArray) -> None:
        reported = nanoseconds(report.header.stamp) / SECOND
        for status in report.status:
            values = {item.key: item.value for item in status.values}
            verdict = {"level": status.level, "message": status.message, "reported": reported}
            self._health[status.name.rpartition(": ")[2]] = values | verdict

    def _publish_frames(self) -> None:
        with self._lock:
            stamp = time_message(time.time_ns() + self.clock_offset)
            for topic, message in self._showing.items():
                message.header.stamp = stamp
                self.publisher(topic, type(message)).publish(message)
                self.frames_sent += 1

    def _spin(self) -> None:
        while not self._closing:
            self._executor.spin_once(timeout_sec=0.1)
