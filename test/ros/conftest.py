import pytest
from support.running_node import running_node
from support.stand_in_node import node_command
from support.stand_in_squares import line, write_questions

from eqamx_ros.cli import demo
from eqamx_ros.ros.settings import SETTINGS
from eqamx_ros.tools import local_node

# One process serves most tests: its top camera is the compressed one, and slop is given as an integer.
SHARED = {"top_topic": "/top/image_raw/compressed", "slop": 1, "vlm": "stand-in"}
PRESENT = {"gesture_window": 0}  # earlier frames belong to another test


@pytest.fixture(scope="session")
def shared_node():
    with running_node(SHARED) as operator:
        operator.wait_for_model()
        yield operator


@pytest.fixture
def eqa(shared_node):
    """The shared node with its live parameters reset. Its cameras stop when the test ends."""
    defaults = {name: setting.default for name, setting in SETTINGS.items() if setting.live}
    assert shared_node.set(**defaults | PRESENT).successful
    yield shared_node
    shared_node.stream({})
    shared_node.clock_offset = 0


@pytest.fixture
def stand_in_recording(tmp_path, monkeypatch):
    """Put squares in place of the shipped recording, and the stand-in in place of the model."""
    views = ("ego", "exo", "top")
    write_questions(tmp_path / "questions.jsonl", [line("red", views=views), line("blue", "and that", views)])
    monkeypatch.setattr(demo, "resource", lambda name: tmp_path)
    monkeypatch.setattr(local_node, "NODE_COMMAND", node_command())
    monkeypatch.chdir(tmp_path)
