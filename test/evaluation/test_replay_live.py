import json
import os
import shlex
import subprocess
import sys
from unittest import mock

import pytest
from support.square_bags import record, replay, story

from eqamx_ros.ros.private import free_domain, node_process

pytest.importorskip("eqamx_ros.msg", reason="the messages are built only where there is ROS")

NODE = (
    "from eqamx_ros.ros.main import main\n"
    "from support.stand_in_squares import StandInSquareEngine\n"
    "main(lambda *_, **__: StandInSquareEngine())"
)
REPLAY = (sys.executable, "-m", "eqamx_ros", "replay")


@pytest.fixture
def node():
    """The real node around the stand-in engine, on a domain that this test's processes share."""
    domain = free_domain()
    environment = mock.patch.dict(os.environ, ROS_DOMAIN_ID=str(domain), PYTHONPATH=os.pathsep.join(sys.path))
    with environment, node_process(domain, command=(sys.executable, "-c", NODE)):
        yield


def recording(path, storage, camera):
    talk = [(2.7, "/asr", "[BLANK_AUDIO]"), (2.9, "/asr", "maybe that one")]
    labels = [(0.5, "/expected", "red"), (1.5, "/expected", "pink")]
    return record(path, story(cameras=[camera], speech="/asr") + talk + labels, storage)


@pytest.mark.parametrize(
    ("storage", "camera"), [("mcap", "/exo/image_raw"), ("ros1", "/cam/image/compressed")]
)
def test_a_running_node_agrees_with_the_replay_that_needs_no_ros(node, tmp_path, storage, camera):
    bag = recording(tmp_path / "x.bag", storage, camera)
    printed = subprocess.check_output(
        [*REPLAY, bag, "--live", "--json", "--out", tmp_path / "run"], text=True
    )
    answers = [json.loads(line) for line in printed.splitlines()]
    assert answers == replay(bag)[0]
    assert [answer["right"] for answer in answers] == [True, False, None, None]
    assert json.loads((tmp_path / "run/metrics.json").read_text())["latency"]["median"] > 0


def test_listening_while_another_program_plays_agrees_too(node, tmp_path):
    bag = recording(tmp_path / "my bag", "mcap", "/cam/image/compressed")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*REPLAY, bag, "--listen", "--json"], **pipes, text=True) as scorer:
        advice = next(line for line in scorer.stderr if "now run: ros2 bag play" in line)
        arguments = shlex.split(advice.partition("ros2 bag play")[2])
        subprocess.run([sys.executable, "-m", "support.stand_in_bag_play", *arguments], check=True)
        printed, _ = scorer.communicate()
    assert [json.loads(line) for line in printed.splitlines()] == replay(bag)[0]
