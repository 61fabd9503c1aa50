"""Convert answers, pictures, poses and clouds to ROS messages."""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from numpy.typing import NDArray
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header

from eqamx_ros import msg
from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.core.boxes import Floats
from eqamx_ros.streams.placement import PlacedBox
from eqamx_ros.streams.session import AskedQuestion, Reply
from eqamx_ros.streams.timing import SECOND


def time_message(nanoseconds: int) -> Time:
    """Nanoseconds as a stamp."""
    return Time(sec=nanoseconds // SECOND, nanosec=nanoseconds % SECOND)


def image_message(pixels: NDArray[np.uint8], header: Header) -> Image:
    """An `rgb8` image from (H, W, 3), or a `mono8` one from (H, W)."""
    height, width = pixels.shape[:2]
    encoding = "rgb8" if pixels.ndim == 3 else "mono8"
    message = Image(header=header, height=height, width=width, encoding=encoding, step=pixels[0].size)
    message.data = _octets(pixels)
    return message


def cloud_message(points: Floats, header: Header) -> PointCloud2:
    """An unordered cloud of x, y and z, from finite points (n, 3)."""
    fields = [
        PointField(name=axis, offset=4 * at, datatype=PointField.FLOAT32, count=1)
        for at, axis in enumerate("xyz")
    ]
    message = PointCloud2(header=header, height=1, width=len(points), fields=fields, is_dense=True)
    message.point_step, message.row_step, message.data = 12, 12 * len(points), _octets(points.astype("<f4"))
    return message


def pose_message(box: PlacedBox) -> Pose:
    """A box's centre and orientation as a `Pose`."""
    turn = Quaternion(**dict(zip("xyzw", box.quaternion, strict=True)))
    return Pose(position=xyz(Point, box.center), orientation=turn)


def xyz(kind: Any, values: Any) -> Any:
    """Three numbers as a `Point` or a `Vector3`."""
    return kind(**dict(zip("xyz", map(float, values), strict=True)))


def _octets(values: NDArray[Any]) -> "array.array[int]":
    return array.array("B", values.tobytes())  # rclpy checks any other type by the byte


def answer_message(question: AskedQuestion, reply: Reply, request_id: str, latency: float) -> msg.Answer:
    """A reply as an `Answer`, with each object and gesture under the header of its own image.

    `latency` is in seconds.
    """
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
        message.position, message.size = xyz(Point, item.position), xyz(Vector3, item.size)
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
