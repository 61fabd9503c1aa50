"""Our types as ROS messages."""

import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from eqamx_ros import msg
from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.core.images import Rgb
from eqamx_ros.streams.session import Question, Reply
from eqamx_ros.streams.timing import SECOND


def time_message(nanoseconds: int) -> Time:
    """Nanoseconds as a stamp."""
    return Time(sec=nanoseconds // SECOND, nanosec=nanoseconds % SECOND)


def image_message(rgb: Rgb, header: Header) -> Image:
    """An `rgb8` image."""
    height, width = rgb.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data = array.array(
        "B", np.ascontiguousarray(rgb).tobytes()
    )  # rclpy checks any other type by the byte
    return message


def answer_message(question: Question, reply: Reply, request_id: str, latency: float) -> msg.Answer:
    """The answer, with each object and gesture under the header of its own image."""
    answer = reply.answer
    headers = (
        {view: frame.message.header for view, frame in reply.moment.frames.items()} if reply.moment else {}
    )
    return msg.Answer(
        header=next(iter(headers.values()), Header(stamp=time_message(question.stamp or question.arrival))),
        question=answer.question or question.text,
        request_id=request_id,
        conversation_id=question.conversation,
        status=str(answer.status),
        value=answer.value,
        sentence=answer.sentence,
        task=str(answer.task or ""),
        perspective=str(answer.perspective),
        confidence=float(answer.confidence),
        objects=[_object_message(item, headers[item.view]) for item in answer.objects],
        gestures=[_gesture_message(gesture, headers[gesture.view]) for gesture in answer.gestures],
        latency=latency,
    )


def _object_message(item: GroundedObject, header: Header) -> msg.GroundedObject:
    message = msg.GroundedObject(
        header=header,
        id=int(item.id),
        role=str(item.role),
        view=item.view,
        label=item.label,
        color=item.color,
        score=float(item.score),
    )
    message.x0, message.y0, message.x1, message.y1 = map(float, item.box)
    if item.position is not None and item.size is not None:
        message.has_position = True
        message.position = Point(**dict(zip("xyz", map(float, item.position), strict=True)))
        message.size = Vector3(**dict(zip("xyz", map(float, item.size), strict=True)))
    return message


def _gesture_message(gesture: Gesture, header: Header) -> msg.Gesture:
    return msg.Gesture(
        header=header,
        view=gesture.view,
        kind=gesture.kind,
        origin=[float(value) for value in gesture.origin],
        direction=[float(value) for value in gesture.direction],
        score=float(gesture.score),
    )
