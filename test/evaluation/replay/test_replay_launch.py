"""No registry has ROS's `launch`, so the launch file runs against a stand-in."""

from types import SimpleNamespace

import pytest
from support import stand_in_launch
from typer.main import get_command

from eqamx_ros.cli.main import app
from eqamx_ros.core.resources import resource

OPTIONS = ("out", "expected", "fail_under", "speech", "ego", "exo", "top", "wake_phrase")


@pytest.fixture
def launched(monkeypatch):
    """The two event handlers and the scorer."""
    stand_in_launch.install(monkeypatch)
    given = dict.fromkeys(OPTIONS, "1") | {"bag": "my bag", "namespace": "robot", "name": "eyes"}
    (node, *rest), table = stand_in_launch.launch(resource("launch") / "replay.launch.py", **given)
    assert (node.name, node.parameters[1], table) == ("eyes", {"wake_phrase": "1"}, given)
    return rest


def test_every_launch_argument_is_an_option_of_the_scorer(launched):
    options = get_command(app).commands["replay"].make_context("replay", launched[-1].cmd[4:]).params
    assert (options["listen"], options["fail_under"], options["answer_topic"]) == (
        True,
        1,
        "/robot/eyes/answer",
    )


def test_the_bag_is_played_once_when_the_scorer_is_ready(launched):
    pieces = [b"eqamx: listening; now run: ros2 bag play 'my bag' --delay 3", b" --topics /a\n", b"more\n"]
    early, player, again = (launched[0].on_stderr(SimpleNamespace(text=piece)) for piece in pieces)
    assert (early, again) == (None, None)
    assert player.cmd == ["ros2", "bag", "play", "my bag", "--delay", "3", "--topics", "/a"]


def test_a_failed_gate_fails_the_launch(launched):
    with pytest.raises(RuntimeError, match="status 1"):
        launched[1].on_exit(
            SimpleNamespace(returncode=1, process_name="score"), SimpleNamespace(is_shutdown=False)
        )
