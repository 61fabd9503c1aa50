"""The node's inputs: subscriptions that follow the type and the QoS of whatever publishes on their topics."""

import importlib
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.ros.settings import ParameterValues
from eqamx_ros.streams.frame import CameraSetup
from eqamx_ros.streams.frame_buffer import FrameBuffer
from eqamx_ros.streams.speech import TEXT_FIELDS
from eqamx_ros.streams.transforms import TOPICS, TYPE, TransformBuffer

_COMPLAINT_PERIOD = 10.0  # seconds between log lines about one topic
_NOTHING = ("", "", False)
_POLICIES = {"reliable": ReliabilityPolicy.RELIABLE, "best_effort": ReliabilityPolicy.BEST_EFFORT}

_FRAME_QUEUE = 3  # a longer queue would only hold frames that arrive late
_SPEECH_QUEUE = 400  # a burst past max_waiting must be rejected aloud, not lost
_TRANSFORM_QUEUE = 100  # as tf2's own listener has


class AdaptiveSubscription:
    """One input topic. A message that `take` refuses with InputError is counted and dropped.

    `expected` is the type and reliability to listen with until a publisher shows its own. `fields` names
    the fields of which a type must have one, and `reliability` is "auto" or the one to keep to. With
    `latched`, it also fetches the last message of a transient-local publisher.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        take: Callable[[Any], None],
        *,
        expected: tuple[str, str],
        fields: tuple[str, ...],
        depth: int,
        reliability: str = "auto",
        latched: bool = False,
    ) -> None:
        self._node, self._topic, self._take = node, topic, take
        self._fields, self._depth, self._override = fields, depth, reliability
        self._subscription: Subscription | None = None
        self._fetches_latched = latched
        self._listening = _NOTHING  # the type, the reliability, and whether transient local
        self._complained_at: float | None = None
        self.name = node.resolve_topic_name(topic)
        self.dropped = 0
        self.has_publisher = False
        self.problem = ""  # why the latest message or publisher was of no use
        self._listen(*expected)

    def follow_publishers(self) -> None:
        """Subscribe anew if the publishers call for it. Only from the executor's thread."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        self.has_publisher = bool(publishers)
        if not publishers:
            return
        types = sorted(publisher.topic_type for publisher in publishers)
        reliable = all(p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in publishers)
        if self._override == "reliable" and not reliable:
            self._complain("a publisher is best effort and cannot be heard; set reliability to auto")
        self._listen(
            self._listening[0] if self._listening[0] in types else types[0],
            "reliable" if reliable else "best_effort",
            self._fetches_latched
            and all(p.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in publishers),
        )

    def close(self) -> None:
        """Stop listening."""
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _listen(self, type_name: str, reliability: str, latched: bool = False) -> None:
        # Only a reliable subscription is sent what was published before it began.
        wanted = (type_name, reliability if self._override == "auto" or latched else self._override, latched)
        if wanted == self._listening:
            return
        try:
            message_type = self._import_type(type_name)
        except InputError as error:
            self._complain(str(error))
            return
        retyping = self._subscription is not None and type_name != self._listening[0]
        self.close()
        if retyping:
            # DDS allows a process one type for each topic, and the executor holds on to the old
            # subscription until this callback has returned. The next look subscribes.
            self._listening = _NOTHING
            return
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        qos = QoSProfile(depth=self._depth, reliability=_POLICIES[wanted[1]], durability=durability)
        self._subscription = self._node.create_subscription(message_type, self._topic, self._receive, qos)
        self._listening = wanted

    def _import_type(self, type_name: str) -> Any:
        module, _, name = type_name.replace("/", ".").rpartition(".")
        try:
            message_type = getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(
                f"its type {type_name} is not installed; source that package's workspace"
            ) from error
        if not set(self._fields) & set(message_type.get_fields_and_field_types()):
            raise InputError(f"its type {type_name} is not one that this input takes; choose another topic")
        return message_type

    def _receive(self, message: Any) -> None:
        try:
            self._take(message)
            self.problem = ""
        except InputError as error:
            self.dropped += 1
            self._complain(f"dropped a message: {error}")

    def _complain(self, problem: str) -> None:
        # rclpy throttles by line of code, so one bad camera would hide another.
        self.problem, now = problem, time.monotonic()
        if self._complained_at is None or now - self._complained_at >= _COMPLAINT_PERIOD:
            self._complained_at = now
            self._node.get_logger().warning(f"{self.name}: {problem}")


def open_subscriptions(
    node: Node,
    settings: ParameterValues,
    buffer: FrameBuffer,
    now: Callable[[], int],
    hear: Callable[[Any], None],
) -> dict[str, AdaptiveSubscription]:
    """Subscribe to each topic that `settings` names, keyed by its parameter without "_topic".

    Camera messages go into `buffer`, timed by `now` in nanoseconds, and speech goes to `hear`.
    """
    subscriptions: dict[str, AdaptiveSubscription] = {}

    def listen(key: str, take: Callable[[Any], None], **options: Any) -> None:
        topic = settings[f"{key}_topic"]
        try:
            if topic:
                subscriptions[key] = AdaptiveSubscription(node, topic, take, **options)
        except Exception as error:  # rclpy has a different exception for each way that a name is wrong
            for subscription in subscriptions.values():
                subscription.close()
            raise InputError(f"cannot subscribe to {topic!r} ({error}); correct {key}_topic") from error

    def listen_to_camera(key: str, take: Callable[[Any], None], kind: str, *fields: str) -> None:
        expected = (f"sensor_msgs/msg/{kind}", "best_effort")  # which hears every publisher
        listen(
            key,
            take,
            expected=expected,
            fields=fields,
            depth=_FRAME_QUEUE,
            reliability=settings["reliability"],
            latched=kind == "CameraInfo",  # an old picture or an old question would be taken for new
        )

    def keep(add: Callable[[str, Any, int], None], view: str, message: Any) -> None:
        add(view, message, now())

    for view in VIEWS:
        for key, add in ((view, buffer.add_image), (f"{view}_depth", buffer.add_depth)):
            kind = "CompressedImage" if "/compressed" in settings[f"{key}_topic"] else "Image"
            listen_to_camera(key, partial(keep, add, view), kind, "encoding", "format")
        listen_to_camera(f"{view}_info", partial(buffer.add_camera_info, view), "CameraInfo", "k")
        if view in subscriptions:
            mounting = Mounting(settings[f"{view}_rotation"], settings[f"{view}_mirrored"])
            buffer.setup[view] = CameraSetup.on(subscriptions[view].name, mounting, settings[f"{view}_lens"])
    listen(
        "speech", hear, expected=("std_msgs/msg/String", "reliable"), fields=TEXT_FIELDS, depth=_SPEECH_QUEUE
    )
    return subscriptions


def listen_to_transforms(node: Node, transforms: TransformBuffer) -> dict[str, AdaptiveSubscription]:
    """Subscribe to /tf and /tf_static, keyed by those names, and feed `transforms` with them."""
    return {
        topic: AdaptiveSubscription(
            node,
            topic,
            partial(transforms.add, static=static),
            expected=(TYPE, "reliable"),
            fields=("transforms",),
            depth=_TRANSFORM_QUEUE,
            latched=static,
        )
        for topic, static in TOPICS.items()
    }
