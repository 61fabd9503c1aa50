"""No registry has ROS's `launch`, so the launch file runs against a stand-in for the little that it uses."""

import json
import runpy
import sys
from types import SimpleNamespace

import pytest
import yaml
from support.running_node import running_node
from support.stand_in_squares import square

from eqamx_ros.core.resources import resource
from eqamx_ros.ros.client import camera_messages
from eqamx_ros.ros.settings import SETTINGS

STAND_IN_LAUNCH = SimpleNamespace(
    LaunchDescription=list,
    DeclareLaunchArgument=lambda name, default_value, description: {name: default_value},
    OpaqueFunction=lambda function: function,
    Node=SimpleNamespace,
)


@pytest.fixture
def launch(monkeypatch):
    for module in ("launch", "launch.actions", "launch_ros", "launch_ros.actions"):
        monkeypatch.setitem(sys.modules, module, STAND_IN_LAUNCH)

    def run(**arguments):
        *declared, start = runpy.run_path(str(resource("launch") / "eqa.launch.py"))[
            "generate_launch_description"
        ]()
        defaults = {name: value for declaration in declared for name, value in declaration.items()}
        assert set(arguments) <= set(defaults)
        (node,) = start(SimpleNamespace(launch_configurations=defaults | arguments))
        return node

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


@pytest.mark.parametrize("camera", ["usb_cam", "realsense"])
def test_the_examples_set_real_parameters(camera):
    *arguments, include = yaml.safe_load((resource("launch") / f"{camera}.launch.yaml").read_text())["launch"]
    assert "exo_topic" in {entry["arg"]["name"] for entry in arguments} <= {*SETTINGS, "camera"}
    assert include["include"]["file"].endswith("/eqa.launch.py")
