"""Every topic that the node listens to."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.ros.settings import Settings
from eqamx_ros.ros.subscription import AdaptiveSubscription
from eqamx_ros.streams.frame import CameraSetup
from eqamx_ros.streams.frame_buffer import FrameBuffer
from eqamx_ros.streams.speech import TEXT_FIELDS
from eqamx_ros.streams.transforms import TOPICS, TYPE, TransformBuffer

_FRAME_QUEUE = 3  # a longer queue would only hold frames that arrive late
_SPEECH_QUEUE = 400  # a burst past max_waiting must be rejected aloud, not lost
_TRANSFORM_QUEUE = 100  # as tf2's own listener has


def open_subscriptions(
    node: Node, settings: Settings, history: FrameBuffer, now: Callable[[], int], hear: Callable[[Any], None]
) -> dict[str, AdaptiveSubscription]:
    """Subscribe to each topic that is named. The keys are the parameters' names without "_topic"."""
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
        for key, add in ((view, history.add_image), (f"{view}_depth", history.add_depth)):
            kind = "CompressedImage" if "/compressed" in settings[f"{key}_topic"] else "Image"
            listen_to_camera(key, partial(keep, add, view), kind, "encoding", "format")
        listen_to_camera(f"{view}_info", partial(history.add_camera_info, view), "CameraInfo", "k")
        if view in subscriptions:
            mounting = Mounting(settings[f"{view}_rotation"], settings[f"{view}_mirrored"])
            history.setup[view] = CameraSetup.on(subscriptions[view].name, mounting, settings[f"{view}_lens"])
    listen(
        "speech", hear, expected=("std_msgs/msg/String", "reliable"), fields=TEXT_FIELDS, depth=_SPEECH_QUEUE
    )
    return subscriptions


def listen_to_transforms(node: Node, transforms: TransformBuffer) -> dict[str, AdaptiveSubscription]:
    """Subscribe to /tf and /tf_static, which are also the keys. It costs CPU, so only when it is needed."""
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
