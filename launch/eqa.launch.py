"""Start the node. Every parameter is also a launch argument, which overrides `params_file`."""

import shlex

import yaml
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from eqamx_ros.core.resources import resource
from eqamx_ros.ros.settings import SETTINGS, Setting

PARAMETERS = {**SETTINGS, "use_sim_time": Setting(False, "Follow /clock.")}


def start_node(context):
    given = context.launch_configurations
    overrides = {
        name: given[name] if isinstance(setting.default, str) else yaml.safe_load(given[name])
        for name, setting in PARAMETERS.items()
        if given[name]
    }
    node = Node(
        package="eqamx_ros",
        executable="eqa_node",
        name="eqa",
        namespace=given["namespace"] or None,
        parameters=[given["params_file"], overrides],
        prefix=shlex.quote(given["python"]) if given["python"] else None,
        output="screen",
    )
    return [node]


def generate_launch_description():
    arguments = {
        "params_file": (str(resource("config") / "eqa.yaml"), "A ROS parameter file."),
        "namespace": ("", "The namespace of the node and its default topics."),
        "python": ("", "The interpreter that has torch; empty for the python3 on PATH."),
        **{
            name: ("", f"{setting.description} The node's default is {setting.default!r}.")
            for name, setting in PARAMETERS.items()
        },
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_node)])
