"""Start the node, play a bag to it with `ros2 bag play`, score the answers, and stop.

The arguments of eqa.launch.py apply too.
"""

import re
import shlex
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessExit, OnProcessIO
from launch.launch_description_sources import PythonLaunchDescriptionSource

from eqamx_ros.ros.launch_arguments import own_values, scoped

# Launch arguments that are options of `eqamx replay`.
OPTIONS = {
    "out": "A folder for metrics, predictions and the report.",
    "expected": "A file or topic of expected answers.",
    "fail_under": "Fail if accuracy is lower than this.",
    "speech": "The bag's speech topic, where that is not plain.",
    **{view: f"The bag's {view} image topic, where that is not plain." for view in ("ego", "exo", "top")},
}
ARGUMENTS = {name: ("", text) for name, text in OPTIONS.items()}
# What the scorer needs to know of the node.
NODE_ARGUMENTS = {"name": "eqa", "namespace": "", "python": "", "wake_phrase": ""}
# The scorer prints this once the model is loaded, with what to play and where the node takes it.
READY = re.compile(rb"listening; now run: ros2 bag play (.*)\n")


def score_bag(context: Any) -> list[Any]:
    bag = context.launch_configurations["bag"]
    given = own_values(context, ARGUMENTS | {name: (default, "") for name, default in NODE_ARGUMENTS.items()})
    options = [
        f"--{name.replace('_', '-')}={given[name]}" for name in (*OPTIONS, "wake_phrase") if given[name]
    ]
    answers = "/".join(filter(None, [given["namespace"].strip("/"), given["name"], "answer"]))
    command = ["-m", "eqamx_ros", "replay", bag, "--listen", f"--answer-topic=/{answers}", *options]
    scorer = ExecuteProcess(cmd=[given["python"] or "python3", *command], name="score", output="screen")
    printed = bytearray()

    def play_when_ready(event: Any) -> Any:
        playing = READY.search(printed)
        printed.extend(event.text)  # a line may come in pieces
        if playing or not (ready := READY.search(printed)):
            return None
        player = ["ros2", "bag", "play", *shlex.split(ready[1].decode())]
        return ExecuteProcess(cmd=player, name="play", output="screen", on_exit=fail_on_error)

    def finish(event: Any, context: Any) -> Shutdown:
        fail_on_error(event, context)
        return Shutdown(reason="the bag is scored")

    return [
        RegisterEventHandler(OnProcessIO(target_action=scorer, on_stderr=play_when_ready)),
        RegisterEventHandler(OnProcessExit(target_action=scorer, on_exit=finish)),
        scorer,
    ]


def fail_on_error(event: Any, context: Any) -> None:
    # Only an exception makes `ros2 launch` itself exit with a failure.
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} ended with status {event.returncode}")


def generate_launch_description() -> LaunchDescription:
    node = PythonLaunchDescriptionSource(str(Path(__file__).with_name("eqa.launch.py")))
    bag = DeclareLaunchArgument("bag", description="A ROS 2 bag.")
    return LaunchDescription(
        [bag, scoped(ARGUMENTS, IncludeLaunchDescription(node), OpaqueFunction(function=score_bag))]
    )
