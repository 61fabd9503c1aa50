"""Tell the arguments that were given to one of our launch files from those of the files around it.

ROS's `launch` keeps all arguments in one table. A file that includes ours may have put its own `model` or
`params_file` there, and that table does not say whose a value is.
"""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from eqamx_ros.core.resources import resource

Arguments = Mapping[str, tuple[str, str]]  # each name's default and description


def scoped(arguments: Arguments, *actions: Any) -> Any:
    """Declare `arguments` for `actions` alone, so that their defaults reach no later include."""
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return GroupAction([*declarations, *actions], scoped=True)


def own_values(context: Any, arguments: Arguments) -> dict[str, str]:
    """Each argument as the command line or the include of our file gave it, or else its default.

    An include that passes nothing also hands down the topics that its file has set, as the examples do.
    """
    table, includes = context.launch_configurations, _includes_of_our_files()
    given = {
        perform_substitutions(context, normalize_to_list_of_substitutions(name))
        for include in includes
        for name, _ in include.launch_arguments
    }
    if not includes:  # a program runs the description itself, so no other file is around it
        given = set(arguments)
    elif not includes[0].launch_arguments:
        given |= {name for name in arguments if name.endswith("_topic")}
    return {
        name: table.get(name, default) if name in given else default
        for name, (default, _) in arguments.items()
    }


def _includes_of_our_files() -> list[Any]:
    """The include that is running this file, then any that is running the file of ours that holds it."""
    shipped = {file.name for file in resource("launch").iterdir()}
    ours: list[Any] = []
    for include in _running_includes():
        if ours and (_file(include).name not in shipped or _file(include).parent != _file(ours[0]).parent):
            break
        ours.append(include)
    return ours


def _running_includes() -> list[Any]:
    """The innermost first. `launch` visits actions by recursion, and only its call stack knows the way."""
    entities = (caller.frame.f_locals.get("entity") for caller in inspect.stack(context=0))
    return [entity for entity in entities if isinstance(entity, IncludeLaunchDescription)]


def _file(include: Any) -> Path:
    return Path(include.launch_description_source.location).resolve()
