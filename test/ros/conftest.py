import pytest
from support.running_node import running_node

from eqamx_ros.ros.settings import SETTINGS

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
