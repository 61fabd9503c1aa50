import json
import sys

import pytest
from support.stand_in_node import node_command
from support.stand_in_squares import eqamx, line, write_questions

from eqamx_ros.cli import demo
from eqamx_ros.core.images import read_image
from eqamx_ros.tools import local_node

pytest.importorskip("rclpy", reason="pip installs no node on macOS and Arm")

ANSWERS = ["A: That square is red.  [answered, 75%]", "A: That square is blue.  [answered, 75%]"]


@pytest.fixture(autouse=True)
def _stand_in_recording(tmp_path, monkeypatch):
    """Put squares in place of the shipped recording, and the stand-in in place of the model."""
    views = ("ego", "exo", "top")
    write_questions(tmp_path / "questions.jsonl", [line("red", views=views), line("blue", "and that", views)])
    monkeypatch.setattr(demo, "resource", lambda name: tmp_path)
    monkeypatch.setattr(local_node, "NODE_COMMAND", node_command())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("ros", [True, False], ids=["over_ros", "without_ros"])
def test_the_demo_prints_the_answers_and_saves_the_three_views(tmp_path, monkeypatch, ros):
    if not ros:
        monkeypatch.setitem(sys.modules, "rclpy", None)
    result = eqamx("demo")
    assert result.stdout.splitlines()[1::2] == ANSWERS
    assert ("no ROS" not in result.stderr) == ros
    assert read_image(tmp_path / "eqamx-demo.png").shape[1] == 3 * 640


def test_a_model_that_cannot_load_ends_the_demo_with_the_nodes_line(capfd):
    assert eqamx("demo", "--model", "damaged").exit_code == 2
    assert capfd.readouterr().err.splitlines() == ["eqa_node: the model is damaged; install it again"]


def test_a_short_soak_with_every_fault_loses_no_answer_and_bounds_its_memory(monkeypatch):
    monkeypatch.setattr("eqamx_ros.tools.soak._FAULT_PERIOD", 3)
    monkeypatch.setattr("eqamx_ros.tools.soak._QUESTION_PERIOD", 1)
    figures = json.loads(eqamx("soak", "--minutes", 0.25).stdout)
    faults = ("crashed", "lost", "duplicated", "errors", "answered_blind")
    assert (figures["questions"], [figures[name] for name in faults]) == (15 + 40 + 1, [0] * 5)
    assert figures["statuses"]["no_images"] > 0
    assert figures["statuses"]["answered"] > 0
    # Three cameras fill their budgets in four seconds, and would take 1.2 GB in this time without them.
    assert figures["peak_mb"] < 700
