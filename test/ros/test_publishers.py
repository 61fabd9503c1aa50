import array
from collections import defaultdict
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from std_msgs.msg import Header
from support.stand_in_node import StandInNodeEngine
from support.stand_in_squares import square

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.ros import publishers
from eqamx_ros.ros.messages import answer_message, image_message
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.session import AskedQuestion, Session


def publish(monkeypatch, viewers=0, vision=None):
    """What one answer about a 1080p frame sends on each topic."""
    monkeypatch.setattr(publishers, "vision", vision)
    sent = defaultdict(list)
    node = SimpleNamespace(
        create_publisher=lambda kind, topic, depth: SimpleNamespace(
            publish=sent[topic].append, get_subscription_count=lambda: viewers
        )
    )
    frame = image_message(square("red", (1080, 1920)), Header(frame_id="head"))
    question = AskedQuestion("what colour is that", 0)
    reply = Session(StandInNodeEngine()).answer(question, [Moment.of_images(["exo"], [frame], 0)])
    sink = publishers.Publishers(node)
    sink.publish(answer_message(question, reply, "1", 0.1), reply, "")
    sink._painter.shutdown()
    return sent


def test_the_debug_image_is_drawn_only_for_a_subscriber(monkeypatch):
    draw = Mock(wraps=publishers.draw_answer)
    monkeypatch.setattr(publishers, "draw_answer", draw)
    assert (publish(monkeypatch)["~/debug_image"], draw.call_count) == ([], 0)
    (picture,) = publish(monkeypatch, viewers=1)["~/debug_image"]
    assert (picture.header.frame_id, len(picture.data)) == ("head", picture.height * picture.step)


def test_an_image_is_filled_from_an_array(monkeypatch):
    monkeypatch.setattr("eqamx_ros.ros.messages.Image", SimpleNamespace)  # rclpy's would convert any type
    assert isinstance(image_message(np.zeros((2, 2, 3), np.uint8), Header()).data, array.array)


def test_detections_go_out_for_each_camera_where_vision_msgs_is_installed(monkeypatch):
    stand_in = SimpleNamespace(
        Detection2DArray=SimpleNamespace,
        Detection2D=Mock,
        ObjectHypothesisWithPose=Mock,
        Detection3DArray=SimpleNamespace,
        Detection3D=Mock,
    )
    sent = publish(monkeypatch, vision=stand_in)
    ((detection,),) = (message.detections for message in sent["~/exo/detections"])
    assert (detection.bbox.center.position.x, detection.bbox.size_y) == (24, 16)
    assert (detection.results[0].hypothesis.class_id, sent["~/top/detections"]) == ("square", [])
    pose = detection.results[0].pose
    assert (np.isnan(pose.pose.position.z), pose.covariance[0]) == (True, -1)


@pytest.mark.parametrize("role", Role)
def test_an_object_of_any_role_can_be_drawn(role):
    item = GroundedObject(0, role, "exo", "tray", "red", 0.9, (8, 8, 40, 40))
    picture = publishers.draw_answer(
        {"exo": np.zeros((48, 64, 3), np.uint8)}, Answer(Status.ANSWERED, objects=(item,))
    )
    assert (picture == publishers.ROLE_COLORS[role]).all(2).any()
