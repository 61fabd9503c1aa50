"""Every topic that an answer goes out on."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, Vector3
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import ColorRGBA, Header, String
from visualization_msgs.msg import Marker, MarkerArray

from eqamx_ros import msg
from eqamx_ros.core.drawing import ROLE_COLORS, draw_answer
from eqamx_ros.core.terms import VIEWS, Role
from eqamx_ros.ros.messages import cloud_message, image_message, pose_message, xyz
from eqamx_ros.streams.placement import PlacedBox
from eqamx_ros.streams.session import Reply

try:
    from vision_msgs import msg as vision
except ImportError:
    vision = None

_QUEUE = 400  # answers come in bursts when many questions are rejected at once
_LARGE_QUEUE = 5  # of masks and clouds
_LABEL_HEIGHT = 0.04  # metres
_THINNEST_BOX = 0.005  # metres; RViz refuses a marker with a side of zero


class Publishers:
    """The publishers. They live as long as the node, so that no accepted question loses its answer."""

    def __init__(self, node: Node) -> None:
        self._answer = node.create_publisher(msg.Answer, "~/answer", _QUEUE)
        self._objects = node.create_publisher(msg.GroundedObjectArray, "~/grounded_objects", _QUEUE)
        self._sentence = node.create_publisher(String, "~/sentence", _QUEUE)
        self._markers = node.create_publisher(MarkerArray, "~/markers", 1)
        self._debug_image = node.create_publisher(Image, "~/debug_image", 1)
        self._pose = node.create_publisher(PoseStamped, "~/referent_pose", _QUEUE)
        self._mask = node.create_publisher(Image, "~/referent_mask", _LARGE_QUEUE)
        self._cloud = node.create_publisher(PointCloud2, "~/referent_cloud", _LARGE_QUEUE)
        self._boxes = vision and node.create_publisher(vision.Detection3DArray, "~/detections_3d", _QUEUE)
        self._painter = ThreadPoolExecutor(max_workers=1, thread_name_prefix="debug_image")
        self._painting: Future[None] | None = None
        self._detections = {
            view: node.create_publisher(vision.Detection2DArray, f"~/{view}/detections", _QUEUE)
            for view in (VIEWS if vision else ())
        }

    @property
    def wants_mask(self) -> bool:
        """Whether anybody listens for the referent's mask."""
        return bool(self._mask.get_subscription_count())

    def publish(self, answer: msg.Answer, reply: Reply, sentence: str) -> None:
        """Send the answer in every form. An empty `sentence` is not sent."""
        self._publish_for_arms(answer, reply)  # first, so that as a rule they are there when the answer is
        self._answer.publish(answer)
        if sentence:
            self._sentence.publish(String(data=sentence))
        if reply.moment is None:
            return
        self._objects.publish(
            msg.GroundedObjectArray(
                header=answer.header, request_id=answer.request_id, objects=answer.objects
            )
        )
        self._markers.publish(_markers(answer, reply.referent_box))
        for view in self._detections.keys() & reply.moment.frames.keys():
            detections = [_detection(item) for item in answer.objects if item.view == view]
            header = reply.moment.frames[view].message.header
            self._detections[view].publish(vision.Detection2DArray(header=header, detections=detections))
        if self._debug_image.get_subscription_count():
            if self._painting is not None:
                self._painting.cancel()  # if it has not begun, this one replaces it
            self._painting = self._painter.submit(self._draw, reply, answer.header)

    def _publish_for_arms(self, answer: msg.Answer, reply: Reply) -> None:
        headers = {item.view: item.header for item in answer.objects}
        if reply.mask is not None and self.wants_mask:
            view, mask = reply.mask
            self._mask.publish(image_message(mask * np.uint8(255), headers[view]))
        if not reply.boxes:
            return
        header = Header(stamp=headers[reply.boxes[0].item.view].stamp, frame_id=reply.boxes[0].frame)
        if referent := reply.referent_box:
            if not answer.value.startswith("do not "):  # an arm may go to every pose that it hears
                self._pose.publish(PoseStamped(header=header, pose=pose_message(referent)))
            self._cloud.publish(cloud_message(referent.points, header))
        if self._boxes:
            detections = [_detection_3d(box, header) for box in reply.boxes]
            self._boxes.publish(vision.Detection3DArray(header=header, detections=detections))

    def _draw(self, reply: Reply, header: Header) -> None:
        self._debug_image.publish(image_message(draw_answer(reply.images, reply.answer), header))


def _markers(answer: msg.Answer, referent: PlacedBox | None) -> MarkerArray:
    markers = [Marker(header=answer.header, action=Marker.DELETEALL)]
    for number, item in enumerate(item for item in answer.objects if item.has_position):
        red, green, blue = (level / 255 for level in ROLE_COLORS[Role(item.role)])
        box = Marker(header=item.header, ns="boxes", id=number, type=Marker.CUBE)
        box.color = ColorRGBA(r=red, g=green, b=blue, a=0.5)
        label = Marker(header=item.header, ns="labels", id=number, type=Marker.TEXT_VIEW_FACING)
        label.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        label.text, label.scale.z = f"{item.color} {item.label}".strip(), _LABEL_HEIGHT
        for axis in "xyz":
            setattr(box.scale, axis, max(getattr(item.size, axis), _THINNEST_BOX))
            for marker in (box, label):
                setattr(marker.pose.position, axis, getattr(item.position, axis))
        label.pose.position.y -= box.scale.y / 2 + _LABEL_HEIGHT  # y points down
        if referent and (item.id, item.view) == (referent.item.id, referent.item.view):
            box.header = Header(stamp=item.header.stamp, frame_id=referent.frame)
            box.pose, box.scale = pose_message(referent), xyz(Vector3, referent.extent.clip(_THINNEST_BOX))
        markers += [box, label]
    return MarkerArray(markers=markers)


def _detection(item: msg.GroundedObject) -> Any:
    result = vision.ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = item.label, item.score
    if item.has_position:
        result.pose.pose.position = item.position
    else:  # the message has no flag, and its zeros would be a pose inside the camera
        result.pose.pose.position = Point(x=math.nan, y=math.nan, z=math.nan)
        result.pose.covariance = [-1.0] + [0.0] * 35  # sensor_msgs' mark for "no estimate"
    detection = vision.Detection2D(header=item.header, results=[result], id=str(item.id))
    box = detection.bbox
    box.center.position.x, box.center.position.y = (item.x0 + item.x1) / 2, (item.y0 + item.y1) / 2
    box.size_x, box.size_y = item.x1 - item.x0, item.y1 - item.y0
    return detection


def _detection_3d(box: PlacedBox, header: Header) -> Any:
    result = vision.ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = box.item.label, float(box.item.score)
    detection = vision.Detection3D(header=header, results=[result], id=str(box.item.id))
    result.pose.pose = detection.bbox.center = pose_message(box)
    detection.bbox.size = xyz(Vector3, box.extent)
    return detection
