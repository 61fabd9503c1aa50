"""No registry has ROS's `launch`, so the launch file runs against a stand-in for the little that it uses."""

import json

import pytest
import yaml
from support import stand_in_launch
from support.running_node import running_node
from support.stand_in_squares import square

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.resources import resource
from eqamx_ros.ros.settings import SETTINGS
from eqamx_ros.tools.client import camera_messages

PARENT = """
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, PythonLaunchDescriptionSource

def generate_launch_description():
    ours = PythonLaunchDescriptionSource({file!r})
    includes = [IncludeLaunchDescription(ours, given.items()) for given in {includes!r}]
    return [*(DeclareLaunchArgument(name, value) for name, value in {own!r}.items()), *includes]
"""
NAV2 = {"params_file": "nav2.yaml", "use_sim_time": "True", "autostart": "False", "log_level": "debug"}
EQA = resource("launch") / "eqa.launch.py"


@pytest.fixture
def launch(monkeypatch):
    stand_in_launch.install(monkeypatch)
    return lambda **arguments: stand_in_launch.launch(EQA, **arguments)[0][0]


@pytest.fixture
def include(launch, tmp_path):
    """Launch a file that has arguments of its `own`, and includes ours once for each of `includes`."""

    def run(own, *includes, **command_line):
        (tmp_path / "robot.launch.py").write_text(PARENT.format(file=str(EQA), own=own, includes=includes))
        return stand_in_launch.launch(tmp_path / "robot.launch.py", **command_line)

    return run


def test_the_node_answers_with_what_the_launch_file_gives_it(launch, tmp_path):
    node = launch(exo_topic="/image_raw", slop="1", wake_phrase="yes", autostart="true")
    assert (node.package, node.executable, node.name, node.prefix) == ("eqamx_ros", "eqa_node", "eqa", None)
    shipped, overrides = node.parameters
    assert overrides == {"exo_topic": "/image_raw", "slop": 1, "wake_phrase": "yes", "autostart": True}
    (tmp_path / "given.yaml").write_text(json.dumps({"/**": {"ros__parameters": overrides}}))
    with running_node(
        ros_arguments=["--params-file", shipped, "--params-file", str(tmp_path / "given.yaml")]
    ) as eqa:
        eqa.stream({"/image_raw": camera_messages({"exo": square("green")})["/exo/image_raw"]})
        eqa.wait_until_seen(["exo"])
        assert eqa.ask_aloud("yes, what colour is that").value == "green"


def test_another_interpreter_can_be_named(launch):
    assert launch(python="/my env/bin/python").prefix == "'/my env/bin/python'"


def test_the_name_the_log_level_and_respawning_can_be_set(launch):
    node = launch(name="eyes", log_level="warn", respawn="True")
    assert (node.name, node.ros_arguments, node.respawn) == ("eyes", ["--log-level", "warn"], True)
    assert launch().respawn is False
    with pytest.raises(InputError, match="true or false"):
        launch(respawn="often")


@pytest.mark.parametrize("passed", [{}, {"exo_topic": "/image_raw"}])
def test_an_including_files_own_arguments_do_not_reach_the_node_and_stay_its_own(launch, include, passed):
    own = NAV2 | {"device": "/dev/ttyUSB0", "name": "burger", "namespace": "nav", "history": "keep_last"}
    [node], table = include(own, passed, model="robot.urdf")
    assert node == launch(**passed)
    assert table == own | passed | {"model": "robot.urdf"}


def test_each_include_gives_its_node_what_it_passes(include):
    nodes, _ = include({}, {"name": "head", "model": "tuned", "ego_topic": "/a"}, {"exo_topic": "/b"})
    assert [(node.name, node.parameters[1]) for node in nodes] == [
        ("head", {"ego_topic": "/a", "model": "tuned"}),
        ("eqa", {"exo_topic": "/b"}),
    ]


def test_an_include_that_passes_nothing_hands_down_its_files_topics(include):
    [node], _ = include({"exo_topic": "/image_raw", "model": "robot.urdf"}, {})
    assert node.parameters[1] == {"exo_topic": "/image_raw"}


@pytest.mark.parametrize("camera", ["usb_cam", "realsense"])
def test_the_examples_set_real_parameters(camera):
    [scope] = yaml.safe_load((resource("launch") / f"{camera}.launch.yaml").read_text())["launch"]
    *arguments, include = scope["group"]
    assert "exo_topic" in {entry["arg"]["name"] for entry in arguments} <= {*SETTINGS, "camera"}
    assert include["include"]["file"].endswith("/eqa.launch.py")
