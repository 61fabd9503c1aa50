"""A ROS node that publishes recorded messages to a running node, and collects what it answers."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs import msg as sensor_msgs
from std_msgs.msg import Header, String

from eqamx_ros.core.answer import Answer, Gesture, GroundedObject
from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.core.terms import Perspective, Role, Status, Task
from eqamx_ros.msg import Answer as AnswerMessage
from eqamx_ros.ros.messages import image_message
from eqamx_ros.srv import Ask
from eqamx_ros.streams.speech import CONVERSATION
from eqamx_ros.streams.timing import stamp_of

_FRAME_QUEUE = 10
_TEXT_QUEUE = 1000  # a burst of questions must not lose one
_SPIN_SECONDS = 0.1
_GREETING = "eqamx-replay-greeting"
_GREETINGS, _GREETING_SECONDS = 10, 1.0  # the first answers may be lost while DDS is still matching


@dataclass(frozen=True)
class ReceivedAnswer:
    """An answer from the node."""

    answer: Answer
    stamp: int  # of the image that it is about
    time: float  # on `time.monotonic`


class Player:
    """Talks to the node that answers on `answer_topic`. The lists `spoken` and `received` only grow."""

    def __init__(self, node: Node, answer_topic: str) -> None:
        self.spoken: list[tuple[str, float]] = []  # text, and when on `time.monotonic`
        self.received: list[ReceivedAnswer] = []
        self._node = node
        self._publishers: dict[str, Any] = {}
        self._greeted = threading.Event()
        try:
            self._topic = node.resolve_topic_name(answer_topic)
        except RuntimeError as error:
            raise InputError(f"{answer_topic!r} is not a topic's name; correct --answer-topic") from error
        node.create_subscription(AnswerMessage, self._topic, self._on_answer, _TEXT_QUEUE)

    def subscriptions(self) -> list[str]:
        """The topics that the answering node subscribes to; empty until it is found."""
        for namespace, name in self._answerers():
            with suppress(Exception):  # its name is known a moment after its topics
                return [
                    topic for topic, _ in self._node.get_subscriber_names_and_types_by_node(name, namespace)
                ]
        return []

    def await_model(self) -> None:
        """Ask the node a dummy question until it answers, so that loading does not count as latency."""
        service = self._node.create_client(Ask, self._topic.rpartition("/")[0] + "/ask")
        blank = image_message(np.zeros((48, 64, 3), np.uint8), Header())
        request = Ask.Request(question="hello", request_id=_GREETING, views=["exo"], images=[blank])
        for _ in range(_GREETINGS):
            if not service.wait_for_service(_GREETING_SECONDS):
                continue
            response = service.call_async(request)
            while not (response.done() or self._greeted.is_set()) and self._answerers():
                time.sleep(_SPIN_SECONDS)
            if self._greeted.wait(_GREETING_SECONDS):
                return
        raise SetupError(
            f"the node does not answer on {self._topic}; see its log, and check that it is active"
        )

    def offer(self, types: Mapping[str, str]) -> None:
        """Advertise each topic of `types`, as `std_msgs/msg/String` or the named type of `sensor_msgs`."""
        for topic, type_name in types.items():
            kind = getattr(sensor_msgs, type_name.rpartition("/")[2], String)
            queue = _TEXT_QUEUE if kind is String else _FRAME_QUEUE
            self._publishers[topic] = self._node.create_publisher(kind, topic, queue)

    def is_matched(self) -> bool:
        """Whether the node hears every offered topic reliably. Until then it may resubscribe."""
        return all(
            publisher.get_subscription_count()
            and any(
                (end.node_namespace, end.node_name) in self._answerers()
                and end.qos_profile.reliability == ReliabilityPolicy.RELIABLE
                for end in self._node.get_subscriptions_info_by_topic(topic)
            )
            for topic, publisher in self._publishers.items()
        )

    def overhear(self, topic: str) -> None:
        """Note the speech that another program publishes."""
        any_publisher = QoSProfile(depth=_TEXT_QUEUE, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._node.create_subscription(String, topic, self._on_speech, any_publisher)

    def publish(self, topic: str, cdr: bytes) -> None:
        """Send a serialized message as it is."""
        self._publishers[topic].publish(cdr)

    def say(self, topic: str, text: str) -> None:
        """Send a question, and note when."""
        self.spoken.append((text, time.monotonic()))
        self._publishers[topic].publish(String(data=text))

    def _answerers(self) -> set[tuple[str, str]]:
        ends = self._node.get_publishers_info_by_topic(self._topic)
        return {(end.node_namespace, end.node_name) for end in ends}

    def _on_speech(self, message: Any) -> None:
        self.spoken.append((message.data, time.monotonic()))

    def _on_answer(self, message: Any) -> None:
        if message.request_id == _GREETING:
            self._greeted.set()
        elif message.conversation_id == CONVERSATION:  # the rest are for other programs' service calls
            self.received.append(ReceivedAnswer(_answer(message), stamp_of(message), time.monotonic()))


@contextmanager
def open_player(answer_topic: str) -> Iterator[Player]:
    """A player that spins in a thread of its own, so that a slow disk does not pass for latency."""
    context, done = Context(), threading.Event()
    context.init(args=[])
    node, executor = Node("eqa_replay", context=context), SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(_SPIN_SECONDS)

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield Player(node, answer_topic)
    finally:
        done.set()
        thread.join()
        node.destroy_node()
        context.try_shutdown()


def _answer(message: Any) -> Answer:
    gestures = tuple(
        Gesture(item.view, item.kind, tuple(item.origin.tolist()), tuple(item.direction.tolist()), item.score)
        for item in message.gestures
    )
    return Answer(
        Status(message.status),
        message.value,
        message.sentence,
        Task(message.task) if message.task else None,
        Perspective(message.perspective or Perspective.NEUTRAL),
        message.confidence,
        tuple(map(_object, message.objects)),
        gestures,
        message.question,
    )


def _object(item: Any) -> GroundedObject:
    position, size = ((v.x, v.y, v.z) if item.has_position else None for v in (item.position, item.size))
    box = (item.x0, item.y0, item.x1, item.y1)
    return GroundedObject(
        item.id, Role(item.role), item.view, item.label, item.color, item.score, box, position, size
    )
