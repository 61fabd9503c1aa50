import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from support.camera_messages import camera_info, compressed, raw
from support.running_node import running_node
from support.stand_in_squares import BOX, square
from visualization_msgs.msg import Marker, MarkerArray

from eqamx_ros.ros.messages import time_message
from eqamx_ros.streams.timing import SECOND, stamp_of
from eqamx_ros.tools.client import camera_messages

QUESTION = "what colour is that"
EXO, TOP = "/exo/image_raw", "/top/image_raw/compressed"


def image(pixels, encoding):
    plain = raw(pixels, encoding, padding=3)
    shape = {"height": plain.height, "width": plain.width, "step": plain.step}
    return Image(header=Header(frame_id="exo"), encoding=encoding, data=plain.data, **shape)


@pytest.mark.parametrize(("reliability", "color"), [("best_effort", "green"), ("reliable", "red")])
def test_a_camera_that_starts_late_is_matched_in_reliability(eqa, reliability, color):
    eqa.publisher(EXO, Image)
    eqa.unplug(EXO)
    eqa.publisher(EXO, Image, reliable=reliability == "reliable")
    eqa.wait_for_listener(EXO, reliability)
    eqa.show({"exo": square(color)})
    assert eqa.ask(QUESTION).value == color


def test_five_megapixel_frames_arrive_and_boxes_are_in_their_pixels(eqa):
    eqa.set(max_age=60)
    large = square("blue").repeat(41, 0).repeat(41, 1)
    publisher, message = eqa.publisher(EXO, Image), camera_messages({"exo": large})[EXO]
    eqa.wait_for_listener(EXO, "reliable")
    message.header.stamp = time_message(time.time_ns())
    publisher.publish(message)
    answer = eqa.wait_for(
        lambda: stamp_of(a := eqa.ask(QUESTION)) == stamp_of(message) and a, "the large frame"
    )
    item = answer.objects[0]
    assert [item.x0, item.y0, item.x1, item.y1] == [41 * side for side in BOX]


def test_compressed_and_padded_cameras_are_decoded(eqa):
    jpeg = CompressedImage(format="jpg", data=compressed(square("green")).data)
    eqa.stream({TOP: jpeg, EXO: image(square("red")[..., ::-1], "8UC3")})
    eqa.wait_until_seen(["exo", "top"])
    assert {item.view: item.color for item in eqa.ask(QUESTION).objects} == {"exo": "red", "top": "green"}


def test_broken_frames_are_dropped_with_one_line_for_each_topic(eqa):
    short = Image(height=480, width=640, encoding="rgb8", data=b"short")
    eqa.stream({TOP: CompressedImage(format="jpeg", data=b"broken"), "/ego/image_raw": short})
    for view in ("top", "ego"):
        eqa.wait_for(
            lambda view=view: int(eqa.health(f"{view} camera")["dropped"]) >= 10, "ten dropped frames"
        )
    dropped = int(eqa.health("top camera")["dropped"])
    eqa.show({"exo": square("red")})
    assert eqa.ask(QUESTION).value == "red"
    for topic in (TOP, "/ego/image_raw"):
        assert 1 <= eqa.log().count(f"{topic}: dropped") < dropped / 3


@pytest.mark.parametrize("sync_by", ["stamp", "arrival"])
@pytest.mark.parametrize("skew", [-0.5, None], ids=["skewed", "unstamped"])
def test_a_camera_with_bad_stamps_is_used_and_reported(eqa, skew, sync_by):
    eqa.set(sync_by=sync_by)
    messages = camera_messages({"exo": square("red"), "ego": square("red")})

    def reported():
        now = time.time_ns()
        stamps = (now, 0 if skew is None else now + round(skew * SECOND))
        for (topic, message), stamp in zip(messages.items(), stamps, strict=True):
            message.header.stamp = time_message(stamp)
            eqa.publisher(topic, Image).publish(message)
        health = eqa.health("ego camera")
        measured = health.get("skew_s", "nan")
        if float(health.get("rate_hz", 0)) == 0 or "unknown" in (measured, skew or "unknown"):
            return skew is None and measured == "unknown" and float(health["rate_hz"]) > 0
        return float(measured) == pytest.approx(skew, abs=0.05) and "sync_by" in health["message"]

    eqa.wait_for(reported, "the skew in the diagnostics")
    eqa.set(max_age=60)
    assert {"exo", "ego"} <= {item.view for item in eqa.ask(QUESTION).objects}


def test_stamps_that_jump_back_clear_the_history(eqa):
    eqa.set(history=60)
    eqa.show({"exo": square("red")})
    before = stamp_of(eqa.ask(QUESTION))
    eqa.wait_until_seen(["exo"])
    eqa.clock_offset = -1000 * SECOND
    eqa.show({"exo": square("blue")})
    assert eqa.ask(QUESTION).value == "blue"
    assert eqa.ask(QUESTION, stamp=before).value != "red"


def test_a_camera_that_dies_is_left_out_reported_and_taken_back(eqa):
    both = {"exo": square("red"), "ego": square("red")}
    eqa.show(both)
    eqa.show({"ego": square("red")})
    assert [item.view for item in eqa.ask(QUESTION).objects] == ["ego"]
    assert eqa.health("exo camera")["level"] == DiagnosticStatus.WARN
    assert f"{EXO} has gone silent" in eqa.log()
    eqa.show({})
    assert eqa.ask(QUESTION).status == "no_images"
    eqa.show(both)
    assert [item.view for item in eqa.ask(QUESTION).objects] == ["exo", "ego"]
    assert (eqa.health("exo camera")["level"], eqa.health("model")["device"]) == (DiagnosticStatus.OK, "cpu")
    assert float(eqa.health("model")["latency_s"]) >= 0


@pytest.mark.parametrize(
    ("encoding", "value", "metres"), [("16UC1", np.uint16(1500), 1.5), ("32FC1", np.float32(2), 2)]
)
def test_depth_gives_a_position_and_markers(eqa, encoding, value, metres):
    markers = eqa.listen("/eqa/markers", MarkerArray)
    info = CameraInfo(width=64, height=48, k=list(map(float, camera_info().k)))
    depth = {
        "/exo/aligned_depth/image_raw": image(np.full((48, 64), value), encoding),
        "/exo/camera_info": info,
    }
    eqa.stream(camera_messages({"exo": square("red")}) | depth)
    eqa.wait_until_seen(["exo"])

    def placed():
        items = [item for item in eqa.ask(QUESTION).objects if item.has_position]
        marked = [array.markers for array in markers if array.markers[1:]]
        return items and marked and (items[0], marked[-1])

    item, (clear, box, label) = eqa.wait_for(placed, "a position and markers")
    assert item.position.z == pytest.approx(metres)
    assert (clear.action, box.header.frame_id, label.text) == (Marker.DELETEALL, "exo", "red square")
    assert box.pose.position.z == pytest.approx(metres)


def test_a_covered_camera_is_reported_and_gives_no_answer(eqa):
    eqa.show({"exo": square("red") // 40})
    answer = eqa.ask(QUESTION)
    assert (answer.status, "covered" in answer.sentence) == ("no_images", True)
    assert eqa.health("exo camera")["level"] == DiagnosticStatus.ERROR
    assert f"{EXO} is dark or covered" in eqa.log()


def test_a_latched_camera_info_and_a_mounting_reach_the_answer_and_bad_depth_the_diagnostics():
    with running_node({"exo_rotation": 180, "speech_topic": "/whisper/transcription"}) as eqa:
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        info = CameraInfo(width=64, height=48, k=list(map(float, camera_info().k)))
        eqa.node.create_publisher(CameraInfo, "/exo/camera_info", latched).publish(info)

        def stream(metres):
            depth = image(np.full((48, 64), metres, np.float32), "32FC1")
            eqa.stream(camera_messages({"exo": square("red")}) | {"/exo/aligned_depth/image_raw": depth})

        stream(1500)
        eqa.wait_for(lambda: "1500 m away" in eqa.health("exo camera").get("message", ""), "the reason")
        stream(1.5)
        answer = eqa.wait_for(lambda: (a := eqa.ask(QUESTION)).objects[0].has_position and a, "a position")
        assert (answer.objects[0].x0, answer.gestures[0].direction.tolist()) == (BOX[0], [1, 0])
        assert "stream:=True" in eqa.health("model")["message"]
