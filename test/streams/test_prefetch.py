import numpy as np
import pytest
from support.camera_messages import raw
from support.stand_in_node import StandInNodeEngine, pointed_at
from support.stand_in_squares import square

from eqamx_ros.core.interruption import check_interruption
from eqamx_ros.streams.frame import Frame
from eqamx_ros.streams.frame_buffer import FrameBuffer, Moment
from eqamx_ros.streams.prefetch import PERIOD, Prefetcher
from eqamx_ros.streams.session import AskedQuestion, Session
from eqamx_ros.streams.timing import SECOND


class WatchfulRobot:
    def __init__(self):
        self.history, self.engine, self.now = FrameBuffer(), StandInNodeEngine(), 100 * SECOND
        self.session = Session(self.engine)
        self.prefetcher = Prefetcher(self.session)

    def watch(self, seconds, **cameras):
        """Each camera is a picture, or a function of the frame's number."""
        for number in range(round(seconds / PERIOD)):
            self.now += round(PERIOD * SECOND)
            for view, rgb in cameras.items():
                message = raw(rgb(number) if callable(rgb) else rgb, stamp=self.now / SECOND)
                self.history.add_image(view, message, self.now)
            self.prefetcher.watch(self.history.present(self.now))

    def ask(self):
        question = AskedQuestion("what colour is that", self.now)
        return self.session.answer(question, self.history.moments(self.now)).answer


@pytest.fixture
def robot():
    return WatchfulRobot()


def walking(number):
    return np.roll(square("green"), 3 * number, 1)


def test_a_still_scene_is_perceived_once_then_each_view_thoroughly_and_then_never(robot):
    robot.watch(4, exo=square("red"), top=square("red"))
    assert (robot.engine.observed, robot.engine.thorough) == (1, [])
    robot.watch(60, exo=square("red"), top=square("red"))
    assert (robot.engine.observed, robot.engine.thorough) == (3, ["exo", "top"])


@pytest.mark.parametrize(("moving", "gives_way"), [("exo", True), ("ego", False)])
def test_a_thorough_look_gives_way_to_a_new_gesture_but_not_to_a_worn_camera(
    robot, monkeypatch, moving, gives_way
):
    observe, begun = robot.engine.observe, []

    def slowly(images, **options):
        if options["thorough"]:
            begun.append(1)
            moved = square("blue") if len(begun) == 1 else square("red")
            robot.prefetcher.notice(Moment({moving: Frame(raw(moved), 0, robot.now)}))
            check_interruption()
        return observe(images, **options)

    monkeypatch.setattr(robot.engine, "observe", slowly)
    robot.watch(6, exo=square("red"), ego=walking)
    assert (len(begun), robot.engine.thorough) == (1 + gives_way, ["exo"])


def test_a_question_finds_the_gestures_already_read(robot):
    robot.watch(1, exo=pointed_at("red"))
    robot.watch(1, exo=square("blue"))
    readings = len(robot.engine.clarity_calls)
    assert (robot.ask().value, len(robot.engine.clarity_calls)) == ("red", readings)


def test_a_camera_in_motion_costs_nothing_and_does_not_hold_up_the_others(robot):
    robot.watch(10, ego=walking)
    assert robot.engine.observed == 0
    robot.watch(1, ego=walking, exo=square("red"))
    walked = robot.session.perceived["ego"]
    robot.watch(1, ego=walking, exo=square("blue"))
    assert (robot.engine.observed, robot.session.perceived["ego"]) == (2, walked)


def test_frames_that_fail_are_tried_once_and_the_question_reports_it(robot, monkeypatch):
    tries = []

    def fail(*_, **__):
        tries.append(1)
        raise RuntimeError("out of memory")

    monkeypatch.setattr(robot.engine, "observe", fail)
    robot.watch(3, exo=square("red"))
    assert (len(tries), robot.ask().status) == (1, "error")


def test_a_clock_that_jumps_back_does_not_stop_the_watch(robot):
    robot.watch(1, exo=square("red"))
    robot.now -= 50 * SECOND
    robot.session.forget_scene()
    robot.watch(1, exo=square("red"))
    assert robot.engine.observed == 2
