import json
import os
import shlex
import subprocess
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import pytest
from support.square_bags import QUESTION, record, replay, story

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.terms import Status
from eqamx_ros.tools.local_node import free_domain, node_process

pytest.importorskip("eqamx_ros.msg", reason="the messages are built only where there is ROS")

NODE = (
    "from eqamx_ros.ros.main import main\n"
    "from support.stand_in_squares import StandInSquareEngine\n"
    "main(lambda *_, **__: StandInSquareEngine())"
)
REPLAY = (sys.executable, "-m", "eqamx_ros", "replay")
ANNOUNCEMENT_PERIOD = 3  # seconds, in Fast DDS


@pytest.fixture
def node():
    """The real node around the stand-in engine, on a domain that this test's processes share."""
    domain = free_domain()
    environment = mock.patch.dict(os.environ, ROS_DOMAIN_ID=str(domain), PYTHONPATH=os.pathsep.join(sys.path))
    with environment, node_process(domain, command=(sys.executable, "-c", NODE)):
        yield


def recording(path, storage, camera):
    """A second parts each question from the frames on either side, and from its frame's going stale."""
    talk = [(5.02, "/asr", "[BLANK_AUDIO]"), (5.04, "/asr", "maybe that one")]
    labels = [(1, "/expected", "red"), (3, "/expected", "pink")]
    return record(path, story(cameras=[camera], speech="/asr", step=2) + talk + labels, storage)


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
    assert float(arguments[arguments.index("--delay") + 1]) > 2 * ANNOUNCEMENT_PERIOD


def test_frames_that_never_reached_the_node_are_warned_of_once(tmp_path, monkeypatch):
    lost = SimpleNamespace(answer=Answer(Status.NO_IMAGES, question=QUESTION), stamp=0, time=0)
    player = mock.Mock(spoken=[(QUESTION, 0)] * 3, received=[lost] * 3)
    player.subscriptions.return_value = ["/exo/image_raw", "/speech_text"]
    monkeypatch.setattr("eqamx_ros.evaluation.replay.player.open_player", lambda topic: nullcontext(player))
    answers, warnings = replay(record(tmp_path / "bag", story()), "--listen")
    assert ([answer["status"] for answer in answers], warnings.count("longer --delay")) == (
        ["no_images"] * 3,
        1,
    )
