"""A stand-in for ROS's `launch`, which no wheel provides: one table of arguments, groups and includes."""

import runpy
import sys
from types import SimpleNamespace

MODULES = (
    *("launch", "launch.actions", "launch.event_handlers", "launch.launch_description_sources"),
    *("launch.utilities", "launch_ros", "launch_ros.actions"),
)
Node = ExecuteProcess = OnProcessIO = OnProcessExit = Shutdown = SimpleNamespace
LaunchDescription = list


def normalize_to_list_of_substitutions(text):
    return [text]


def perform_substitutions(context, texts):
    return "".join(texts)


def RegisterEventHandler(handler):
    return handler


def PythonLaunchDescriptionSource(location):
    return SimpleNamespace(location=location)


def DeclareLaunchArgument(name, default_value=None, description=""):
    def declare(context):
        assert context.launch_configurations.setdefault(name, default_value) is not None

    return declare


def OpaqueFunction(function):
    return function


def GroupAction(actions, scoped):
    def enter(context):
        before = dict(context.launch_configurations)
        return [*actions, lambda context: setattr(context, "launch_configurations", before)]

    return enter if scoped else actions


class IncludeLaunchDescription:
    def __init__(self, source, launch_arguments=()):
        self.launch_description_source, self.launch_arguments = source, tuple(launch_arguments)

    def __call__(self, context):
        context.launch_configurations.update(self.launch_arguments)
        return runpy.run_path(self.launch_description_source.location)["generate_launch_description"]()


def install(monkeypatch):
    for module in MODULES:
        monkeypatch.setitem(sys.modules, module, sys.modules[__name__])


def launch(file, **arguments):
    """What `ros2 launch` would start and register, and the table of arguments after it."""
    context = SimpleNamespace(launch_configurations={})
    command = IncludeLaunchDescription(PythonLaunchDescriptionSource(str(file)), arguments.items())
    return _visit(command, context), context.launch_configurations


def _visit(entity, context):
    if isinstance(entity, SimpleNamespace):
        return [entity]
    parts = entity(context) if callable(entity) else entity
    return [started for part in parts or () for started in _visit(part, context)]
