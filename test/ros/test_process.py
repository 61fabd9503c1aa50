import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from support.camera_messages import compressed
from support.running_node import running_node
from support.stand_in_node import node_command
from support.stand_in_squares import square
from visualization_msgs.msg import Marker

from eqamx_ros.ros.messages import image_message, time_message
from eqamx_ros.srv import Ask
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.tools.client import camera_messages

QUESTION = "what colour is that"
RED = image_message(square("red"), Header())


def assert_ends_quietly(eqa, number):
    eqa.process.send_signal(number)
    assert eqa.process.wait(eqa.patience) == 0
    assert all(line.startswith("[INFO]") for line in eqa.log().splitlines())


def test_a_question_during_loading_is_answered_by_a_warm_model_and_sigint_ends_quietly(tmp_path):
    with running_node({"model": str(tmp_path / "loaded")}) as eqa:
        eqa.show({"exo": square("red")})
        call = eqa.ask_without_waiting("report")
        eqa.wait_for(lambda: eqa.health("model")["waiting"] == "1", "the question to wait")
        assert eqa.health("model")["message"] == "loading the model"
        (tmp_path / "loaded").touch()
        assert eqa.wait_for(call.result, "the answer").answer.value.startswith("True")
        assert_ends_quietly(eqa, signal.SIGINT)


def segment_locks(process):
    for descriptor in Path(f"/proc/{process}/fd").iterdir():
        with suppress(OSError):  # closed since it was listed
            if re.fullmatch(r"fast(rtps|dds)_[0-9a-f]+_el", (path := descriptor.readlink()).name):
                yield path


def test_the_node_leaves_no_shared_memory_behind():
    with running_node() as eqa:
        eqa.show({"exo": square("red")})
        eqa.ask(QUESTION)
        locks = set(segment_locks(eqa.process.pid)) - set(segment_locks("self"))
        if not locks:
            pytest.skip("this middleware has no shared memory")
        assert_ends_quietly(eqa, signal.SIGINT)
        assert not [path for path in locks if path.exists()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_a_signal_during_inference_ends_quietly_and_tells_the_asker(tmp_path, number):
    with running_node() as eqa:
        eqa.ask(QUESTION)
        call = eqa.ask_without_waiting(f"wait for {tmp_path}/never", images=[RED])
        eqa.wait_for((tmp_path / "never.reached").exists, "inference to begin")
        eqa.process.send_signal(number)
        assert eqa.process.wait(eqa.patience) == 0
        assert_ends_quietly(eqa, number)
        assert "shutting down" in eqa.log()
        assert not call.done() or call.result().answer.status == "error"


@pytest.mark.parametrize(
    ("parameters", "command", "complaint"),
    [
        ({"model": "damaged"}, None, "the model is damaged"),
        ({"slop": -3}, None, "parameter slop cannot be -3"),
        ({"exo_topic": "not a topic"}, None, "correct exo_topic"),
        (
            {},
            (
                sys.executable,
                "-c",
                "import sys; sys.modules['torch'] = None; " + "from eqamx_ros.ros.main import main; main()",
            ),
            sys.executable,
        ),
        ({}, node_command("sys.modules['rclpy'] = None"), "source ROS 2"),
    ],
    ids=["model", "parameter", "topic", "torch", "rclpy"],
)
def test_a_node_that_cannot_start_ends_with_one_line_and_status_2(parameters, command, complaint):
    with running_node(parameters, command=command) as eqa:
        assert eqa.process.wait(eqa.patience) == 2
        (line,) = eqa.log().splitlines()
        assert complaint in line


def test_a_lifecycle_manager_can_cycle_it_while_frames_stream():
    with running_node({"autostart": False}) as eqa:
        eqa.stream(camera_messages({"exo": square("red"), "ego": square("red")}))
        assert (eqa.state(), eqa.ask(QUESTION).status) == ("unconfigured", "rejected")
        assert eqa.set(top_topic="").successful
        for _ in range(2):
            assert eqa.transition("configure")
            for _ in range(3):
                assert eqa.transition("activate")
                assert eqa.wait_for(lambda: eqa.ask(QUESTION).value, "an answer") == "red"
                assert eqa.transition("deactivate")
                assert eqa.ask(QUESTION).status == "rejected"
            assert eqa.transition("cleanup")
        assert eqa.transition("shutdown")
        assert_ends_quietly(eqa, signal.SIGTERM)


def test_an_impossible_transition_leaves_it_running(eqa):
    assert (eqa.transition("configure"), eqa.state()) == (False, "active")


def test_namespace_remapping_a_forced_reliability_and_simulated_time_that_loops():
    arguments = ["-r", "__ns:=/robot", "-r", "exo/image_raw:=head/image"]
    with running_node(
        {"use_sim_time": True, "reliability": "best_effort", "gesture_window": 0}, arguments
    ) as eqa:
        camera, clock = eqa.publisher("/robot/head/image", Image), eqa.publisher("/clock", Clock)

        def ask(**fields):
            return eqa.request("/robot/eqa/ask", Ask, question=QUESTION, **fields).answer

        def answer_at(seconds, color):
            stamp = time_message(seconds * SECOND)
            clock.publish(Clock(clock=stamp))
            if color:
                camera.publish(image_message(square(color), Header(stamp=stamp)))
            return ask()

        eqa.wait_for(lambda: answer_at(500, None).header.stamp.sec == 500, "simulated time")
        eqa.wait_for(lambda: answer_at(500, "red").value == "red", "the first pass")
        eqa.wait_for(lambda: answer_at(505, None).status == "no_images", "frames to age by simulated time")
        eqa.wait_for(lambda: answer_at(100, None).header.stamp.sec == 100, "simulated time to loop")
        eqa.wait_for(lambda: answer_at(100, "blue").value == "blue", "the second pass")
        assert ask(stamp=time_message(500 * SECOND)).status == "no_images"
        eqa.wait_for(lambda: eqa.health("exo camera"), "diagnostics while simulated time stands still")
        eqa.wait_for_listener("/robot/head/image", "best_effort")


def test_message_types_are_taken_from_the_publishers():
    with running_node() as eqa:
        # whisper_ros has no wheel. A Marker stands in for its Transcription: both have a `text` field.
        speech = eqa.publisher("/speech_text", Marker, reliable=False)
        eqa.publisher("/top/image_raw", Header)
        eqa.stream({"/exo/image_raw": CompressedImage(data=compressed(square("green")).data)})
        eqa.wait_until_seen(["exo"])
        eqa.wait_for_listener("/speech_text", "best_effort")

        def answered():
            speech.publish(Marker(text=QUESTION))  # best effort, so again and again; a burst may be rejected
            return next((answer for answer in eqa.answers if answer.value), None)

        answer = eqa.wait_for(answered, "an answer")
        assert (answer.question, answer.value) == (QUESTION, "green")
        complaint = "/top/image_raw: its type std_msgs/msg/Header is not one"
        eqa.wait_for(lambda: complaint in eqa.log(), "the complaint")
