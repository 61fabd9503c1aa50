"""What the requirements, the install script, package.xml and the Fast DDS profile do to a robot."""

import os
import runpy
import subprocess
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement

from eqamx_ros.tools.local_node import confine_to_this_host

ROOT = Path(__file__).parents[1]
SCRIPT = runpy.run_path(str(ROOT / "scripts/pip_install"))
JETSON_TORCH = "2.4.0a0+3bcc3cddb5.nv24.7"


def admitted(lines, package, versions):
    """Those of `versions` that the requirements in `lines` allow on an Arm machine."""
    rules = [Requirement(line) for line in lines if line[:1].isalpha()]
    rules = [
        rule for rule in rules if not rule.marker or rule.marker.evaluate({"platform_machine": "aarch64"})
    ]
    rules = [rule.specifier for rule in rules if rule.name == package]
    return [
        version for version in versions if all(rule.contains(version, prereleases=True) for rule in rules)
    ]


def test_the_requirements_admit_a_jetsons_torch_and_nothing_that_demands_numpy_2():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    assert admitted(lines, "torch", [JETSON_TORCH]) == [JETSON_TORCH]
    assert admitted(lines, "numpy", ["1.26.1"]) == ["1.26.1"]
    assert admitted(lines, "opencv-python-headless", ["4.11.0.86", "4.12.0.88"]) == ["4.11.0.86"]


@pytest.mark.parametrize("numpy", ["1.26.1", ""])
def test_the_script_holds_a_jetsons_torch_and_numpy_1_in_place(numpy):
    rules = SCRIPT["constraints"](JETSON_TORCH, numpy)
    assert admitted(rules, "torch", [JETSON_TORCH, "2.13.0"]) == [JETSON_TORCH]
    assert admitted(rules, "numpy", ["1.26.1", "2.0.0"]) == ["1.26.1"]
    assert admitted(rules, "transformers", ["5.0.0", "5.1.0"]) == ["5.0.0"]
    assert SCRIPT["constraints"]("2.13.0+cpu", "") == ["torch===2.13.0+cpu"]


@pytest.mark.parametrize(
    ("gpu", "build"),
    [
        ("", "+cpu"),
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", "+cpu"),
        ("470.256.02, 8.6", "+cpu"),
        ("570.86.15, 12.0", "+cpu"),  # CUDA 12.6 has no kernels for it, and the driver cannot run 13
        ("535.183.01, 8.6", "+cu126"),
        ("580.65.06, 6.1", "+cu126"),
        ("580.65.06, 8.9", ""),
    ],
)
def test_the_build_of_torch_follows_the_driver_and_the_gpu(gpu, build, tmp_path):
    def pip(command, **_):
        return subprocess.CompletedProcess(command, "--no-index" in command)  # no wheel lies on the disk

    machine = {"first_gpu": lambda: gpu, "JETSON_MARK": tmp_path / "absent"}
    with (
        mock.patch.dict(SCRIPT["install_torch"].__globals__, machine),
        mock.patch("sys.platform", "linux"),
        mock.patch("subprocess.run", side_effect=pip) as run,
    ):
        SCRIPT["install_torch"]()
    assert SCRIPT["TORCH"] + build in run.call_args.args[0]


def test_rosdep_installs_what_plays_an_mcap_bag_on_humble():
    needed = {entry.text for entry in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    assert {"ros2bag", "rosbag2_storage_mcap", "launch_yaml"} <= needed


def test_the_profile_leaves_the_network_to_ros_which_may_have_confined_it():
    profile = ElementTree.parse(ROOT / "config/fastdds.xml")
    assert [entry.text for entry in profile.iterfind(".//{*}type")] == ["SHM"]
    assert profile.findtext(".//{*}useBuiltinTransports") == "true"


@pytest.mark.parametrize(
    ("distribution", "names"),
    [
        ("humble", {"FASTRTPS_DEFAULT_PROFILES_FILE", "ROS_LOCALHOST_ONLY"}),
        ("jazzy", {"FASTRTPS_DEFAULT_PROFILES_FILE"}),
        ("kilted", {"FASTDDS_DEFAULT_PROFILES_FILE"}),
    ],
)
def test_a_private_node_is_confined_by_the_variables_of_its_distribution(distribution, names):
    before = {"ROS_DISTRO": distribution, "FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}
    with mock.patch.dict(os.environ, before, clear=True):
        confine_to_this_host()
        assert set(os.environ) == {"ROS_DISTRO", "ROS_AUTOMATIC_DISCOVERY_RANGE", *names}
        assert "mine.xml" not in os.environ.values()
