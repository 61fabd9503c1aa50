"""The options of `eqamx replay` that say what a camera's messages do not."""

from collections.abc import Collection, Mapping, Sequence

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.core.terms import LENSES, ROTATIONS
from eqamx_ros.streams.frame import CameraSetup


def camera_setup(
    topics: Mapping[str, str], rotation: Sequence[str], mirrored: Sequence[str], lens: Sequence[str]
) -> dict[str, CameraSetup]:
    """Each view's camera. `topics` is by view; `rotation` and `lens` hold VALUE or VIEW=VALUE."""
    degrees = _by_view("--rotation", rotation, [*map(str, ROTATIONS)], topics)
    lenses = _by_view("--lens", lens, LENSES, topics)
    if unknown := set(mirrored) - topics.keys():
        raise InputError(f"--mirrored {min(unknown)} names no camera in use; give {' or '.join(topics)}")
    return {
        view: CameraSetup.on(
            topic, Mounting(int(degrees.get(view, 0)), view in mirrored), lenses.get(view, "auto")
        )
        for view, topic in topics.items()
    }


def _by_view(
    name: str, options: Sequence[str], choices: Sequence[str], views: Collection[str]
) -> dict[str, str]:
    values = {}
    for option in options:
        view, _, value = option.rpartition("=")
        view = view or (next(iter(views)) if len(views) == 1 else "")
        if value not in choices:
            raise InputError(f"{name} cannot be {value}; give one of {', '.join(choices)}")
        if view not in views:
            raise InputError(f"{name} {option} names no camera in use; write {next(iter(views))}={value}")
        values[view] = value
    return values
