"""Start the node. Every parameter is also a launch argument, which overrides `params_file`.

A file that includes this one must pass what the node is to take. Its own arguments of the same names, such
as `model` or `params_file`, are not taken, and ours do not reach it.
"""

import shlex
from typing import Any

import yaml
from launch import LaunchDescription
from launch.actions import OpaqueFunction
from launch_ros.actions import Node

from eqamx_ros.core.resources import resource
from eqamx_ros.ros.launch_arguments import own_values, scoped
from eqamx_ros.ros.settings import SETTINGS, Setting

PARAMETERS = {**SETTINGS, "use_sim_time": Setting(False, "Follow /clock.")}
RESPAWN = Setting(False, "Start the node again if it ends.")
RESPAWN_DELAY = 2.0  # seconds
ARGUMENTS = {
    "params_file": (str(resource("config") / "eqa.yaml"), "A ROS parameter file."),
    "name": ("eqa", "The node's name, which its outputs and its service start with."),
    "namespace": ("", "The namespace of the node and its default topics."),
    "python": ("", "The interpreter that has torch; empty for the python3 on PATH."),
    "log_level": ("info", "debug, info, warn, error or fatal."),
    "respawn": ("false", RESPAWN.description),
    **{
        name: ("", f"{setting.description} The node's default is {setting.default!r}.")
        for name, setting in PARAMETERS.items()
    },
}


def start_node(context: Any) -> list[Node]:
    given = own_values(context, ARGUMENTS)
    overrides = {
        name: given[name] if isinstance(setting.default, str) else yaml.safe_load(given[name])
        for name, setting in PARAMETERS.items()
        if given[name]
    }
    node = Node(
        package="eqamx_ros",
        executable="eqa_node",
        name=given["name"],
        namespace=given["namespace"] or None,
        parameters=[given["params_file"], overrides],
        ros_arguments=["--log-level", given["log_level"]],
        respawn=RESPAWN.check("respawn", yaml.safe_load(given["respawn"])),
        respawn_delay=RESPAWN_DELAY,
        prefix=shlex.quote(given["python"]) if given["python"] else None,
        output="screen",
    )
    return [node]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([scoped(ARGUMENTS, OpaqueFunction(function=start_node))])
