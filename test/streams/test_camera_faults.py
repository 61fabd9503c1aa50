import numpy as np
import pytest
from support.camera_messages import compressed, raw
from support.stand_in_node import StandInNodeEngine, pointed_at
from support.stand_in_squares import square

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.frame import FROZEN
from eqamx_ros.streams.frame_buffer import FrameBuffer
from eqamx_ros.streams.session import AskedQuestion, Session
from eqamx_ros.streams.timing import SECOND

RED = square("red").repeat(2, 0).repeat(2, 1)
TEXTURE = np.random.default_rng(0).integers(100, 140, (96, 128, 1), np.uint8).repeat(3, 2)


class Cameras:
    """They run at 10 Hz."""

    def __init__(self):
        self.history, self.now = FrameBuffer(), 100 * SECOND

    def send(self, **messages):
        self.now += SECOND // 10
        for view, message in messages.items():
            self.history.add_image(view, message, self.now)

    def play(self, messages):
        for message in messages:
            self.send(exo=message)

    def ask(self):
        question = AskedQuestion("what colour is that", self.now)
        return Session(StandInNodeEngine()).answer(question, self.history.moments(self.now))

    @property
    def exo(self):
        return self.history.cameras(self.now)["exo"]


@pytest.fixture
def cameras():
    return Cameras()


def noisy(count):
    grain = np.random.default_rng(0).normal(0, 4, (count, *RED.shape))
    return (RED + grain).clip(0, 255).astype(np.uint8)


def test_the_only_camera_being_covered_gives_no_images_and_why(cameras):
    cameras.send(exo=raw(RED * 0))
    answer = cameras.ask().answer
    assert (answer.status, answer.sentence) == ("no_images", "I cannot see: my camera is dark or covered.")
    cameras.send(exo=raw(RED))
    assert (cameras.ask().answer.value, cameras.exo.fault) == ("red", "")


def test_a_covered_camera_is_left_out_and_the_gesture_is_sought_in_another(cameras):
    for rgb in [pointed_at("green")] * 10 + [square("blue")] * 10:
        cameras.send(exo=raw(RED * 0), ego=raw(rgb))
    reply = cameras.ask()
    assert (reply.answer.value, list(reply.moment.frames)) == ("green", ["ego"])
    assert reply.warnings == ("the exo camera is dark or covered, so it is left out",)


def test_of_two_cameras_on_one_topic_the_first_is_kept_until_it_stops(cameras):
    first, second = raw(square("red"), frame_id="left"), raw(square("blue"), frame_id="right")
    for _ in range(5):
        cameras.send(exo=first)
        with pytest.raises(InputError, match="keeping to 'left'"):
            cameras.send(exo=second)
        assert cameras.ask().answer.value == "red"
    assert "two cameras" in cameras.exo.problem
    cameras.now += 2 * SECOND
    cameras.send(exo=second)
    assert (cameras.ask().answer.value, cameras.exo.problem) == ("blue", "")


@pytest.mark.parametrize("message", [raw, compressed])
def test_a_noisy_camera_that_repeats_itself_is_reported_and_left_out_until_it_recovers(cameras, message):
    messages = [*map(message, noisy(10))]
    cameras.play(messages + messages[-1:] * 5)
    assert cameras.exo.fault == ""
    cameras.play(messages[-1:] * 20)
    answer = cameras.ask().answer
    assert (cameras.exo.fault, answer.status, "frozen" in answer.sentence) == (FROZEN, "no_images", True)
    cameras.send(exo=messages[0])
    assert cameras.ask().answer.value == "red"


@pytest.mark.parametrize(
    "before",
    [
        [],
        [np.roll(RED, shift, 1) for shift in range(10, 0, -1)],
        [np.roll(np.where(RED == 120, TEXTURE, RED), 3 * shift, 1) for shift in range(10)],
        [np.where(RED == 120, 120 - level, RED).astype(np.uint8) for level in range(10, 0, -1)],
        [rgb for rgb in noisy(6) for _ in range(5)],
    ],
    ids=[
        "always still",
        "after motion",
        "after a pan over texture",
        "after a fade",
        "a slide show of photographs",
    ],
)
def test_a_still_picture_from_no_running_sensor_is_answered_about(cameras, before):
    cameras.play([*map(raw, before), *[raw(before[-1] if before else RED)] * 30])
    assert (cameras.exo.fault, cameras.ask().answer.value) == ("", "red")
