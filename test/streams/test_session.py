import numpy as np
import pytest
from support.camera_messages import camera_info, raw
from support.stand_in_node import StandInNodeEngine, pointed_at
from support.stand_in_squares import square

from eqamx_ros.streams.frame_buffer import FrameBuffer
from eqamx_ros.streams.poses import MAX_EARLIER_POSES
from eqamx_ros.streams.session import CONVERSATION_SECONDS, MAX_CONVERSATIONS, AskedQuestion, Session
from eqamx_ros.streams.timing import SECOND


class Robot:
    def __init__(self):
        self.history, self.engine, self.now = FrameBuffer(), StandInNodeEngine(), 100 * SECOND
        self.session = Session(self.engine)

    def see(self, rgb, seconds=0.1, views=("exo",)):
        for _ in range(round(seconds * 30)):
            self.now += SECOND // 30
            for view in views:
                self.history.add_image(view, raw(rgb, stamp=self.now / SECOND), self.now)

    def ask(self, text="what colour is that", conversation=""):
        question = AskedQuestion(text, self.now, conversation=conversation)
        return self.session.answer(question, self.history.moments(self.now)).answer


@pytest.fixture
def robot():
    return Robot()


def test_speech_that_comes_after_the_gesture_is_about_the_gesture(robot):
    robot.see(square("green"), 1)
    robot.see(pointed_at("red"), 0.7)
    robot.see(square("blue"), 2)
    assert robot.ask().value == "red"


@pytest.mark.parametrize(
    ("text", "color"), [("is there a square", "blue"), ("what colour is it", "red"), ("where is this", "red")]
)
def test_only_a_question_that_needs_the_gesture_looks_back(robot, text, color):
    robot.see(pointed_at("red"), 1)
    robot.see(square("blue"), 2)
    assert robot.ask(text).value == color


def test_a_follow_up_is_about_the_present(robot):
    robot.see(pointed_at("red"), 1)
    robot.ask(conversation="one")
    robot.see(square("blue"), 1)
    assert robot.ask("is it there", "one").value == "blue"


def test_a_name_that_fits_several_things_is_settled_by_the_recent_gesture(robot, monkeypatch):
    def ask(scene, question, after):
        unsure = scene[0].color == "blue"
        return StandInNodeEngine().ask(scene, "maybe" if unsure else question)

    monkeypatch.setattr(robot.engine, "ask", ask)
    robot.see(pointed_at("red"), 1)
    robot.see(square("blue"), 1)
    assert robot.ask("what colour is the square").value == "red"


def test_the_gesture_is_sought_back_from_a_stamp_and_not_after_it(robot):
    robot.see(pointed_at("red"), 1)
    robot.see(square("blue"), 2)
    stamp = robot.now
    robot.see(square("blue"), 1)
    robot.see(pointed_at("green"), 1)
    question = AskedQuestion("what colour is that", robot.now, stamp)
    replies = (
        robot.session.answer(question, robot.history.moments(robot.now, stamp, b)) for b in (True, False)
    )
    assert [reply.answer.value for reply in replies] == ["red", "blue"]


def test_a_gesture_from_before_the_window_is_forgotten(robot):
    robot.see(pointed_at("red"), 1)
    robot.see(square("blue"), 3.2)
    assert robot.ask().value == "blue"


def test_the_newest_gesture_wins_a_near_tie(robot):
    robot.see(pointed_at("red", 0.7), 1)
    robot.see(pointed_at("blue", 0.6), 1)
    assert robot.ask().value == "blue"


def test_a_clear_gesture_now_ends_the_search(robot):
    robot.see(pointed_at("red"), 1)
    robot.see(pointed_at("blue"), 1)
    assert (robot.ask().value, len(robot.engine.clarity_calls)) == ("blue", 1)


def test_sensor_noise_alone_costs_no_gesture_reading(robot):
    noise = np.random.default_rng(0)
    large = square("red").repeat(5, 0).repeat(5, 1)
    for _ in range(20):
        robot.see((large + noise.normal(0, 6, large.shape)).clip(0, 255).astype(np.uint8))
    assert (robot.ask().value, robot.engine.clarity_calls) == ("red", [])


def test_constant_motion_costs_a_few_readings_of_one_view_and_only_once(robot):
    for shift in range(30):
        robot.see(np.roll(square("red"), shift, 1), views=("ego", "exo", "top"))
    robot.ask()
    robot.ask()
    assert robot.engine.clarity_calls == [["exo"]] * (1 + MAX_EARLIER_POSES)


def test_the_engine_gets_the_last_scene_and_the_new_pixels(robot):
    robot.see(square("red"))
    robot.ask()
    robot.see(square("blue"))
    assert robot.ask().value == "blue"
    assert robot.engine.observations[-1]["previous"][0].color == "red"


def test_conversations_do_not_mix(robot):
    for name in ("red", "green"):
        robot.see(square(name))
        robot.ask(conversation=name)
    robot.see(square("blue"))
    robot.ask("nice weather", "red")
    assert [robot.ask("what colour is it", name).value for name in ("red", "green", "")] == [
        "red",
        "green",
        "blue",
    ]


@pytest.mark.parametrize("cause", ["a pause", "a crowd"])
def test_a_conversation_is_forgotten_after(robot, cause):
    robot.see(square("red"))
    robot.ask(conversation="first")
    if cause == "a pause":
        robot.now += CONVERSATION_SECONDS * SECOND
    for number in range(MAX_CONVERSATIONS if cause == "a crowd" else 0):
        robot.ask(conversation=str(number))
    robot.see(square("blue"))
    assert robot.ask("what colour is it", "first").value == "blue"


def test_a_failure_inside_inference_fails_that_question_only(robot):
    robot.see(square("red"))
    failed = robot.ask("run out of memory")
    assert (failed.status, "out of memory" in failed.sentence) == ("error", True)
    assert robot.ask().value == "red"


@pytest.mark.parametrize(
    ("text", "status"), [(" ", "rejected"), ("x" * 401, "rejected"), ("what", "no_images")]
)
def test_unfit_questions_never_reach_the_engine(robot, text, status):
    assert (robot.ask(text).status, robot.engine.observed) == (status, 0)


def test_depth_is_used_only_with_a_camera_matrix_and_while_it_is_fresh(robot):
    robot.history.add_depth("exo", raw(np.full((24, 32), 1500, np.uint16), "16UC1"), robot.now)
    robot.see(square("red"))
    assert robot.ask().objects[0].position is None
    robot.history.add_camera_info("exo", camera_info(32, 24, focal=25))
    assert robot.ask().objects[0].position[2] == pytest.approx(1.5)
    assert robot.engine.observations[-1]["intrinsics"]["exo"][0, 0] == 50
    robot.see(square("red"), 1)
    assert robot.ask().objects[0].position is None
