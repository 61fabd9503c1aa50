"""The node's parameters. No rclpy here, so that the launch file can read the same table."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import LENSES, ROTATIONS, VIEWS
from eqamx_ros.streams.timing import Timing

ParameterValues = dict[str, Any]
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Setting:
    """One parameter. Its default gives its type."""

    default: bool | int | float | str
    description: str
    live: bool = False  # whether it can change while the node is configured
    bounds: tuple[float, float] | None = None
    choices: tuple[str | int, ...] = ()

    @property
    def constraint(self) -> str:
        """The values that it takes, in words."""
        if self.choices:
            return f"one of {', '.join(map(str, self.choices))}"
        kind = _KINDS[type(self.default)]
        return f"{kind} from {self.bounds[0]:g} to {self.bounds[1]:g}" if self.bounds else kind

    def check(self, name: str, value: Any) -> Any:
        """`value` in this parameter's type. Raises InputError if it is not one that it takes."""
        kind = type(self.default)
        low, high = self.bounds or (-math.inf, math.inf)
        if kind in (int, float):  # `slop:=1` is an integer to ROS
            fits = type(value) in (int, float) and low <= value <= high and kind(value) == value
        else:
            fits = type(value) is kind
        if not fits or (self.choices and value not in self.choices):
            raise InputError(f"parameter {name} cannot be {value!r}; give {self.constraint}")
        return kind(value)


def _camera(view: str) -> dict[str, Setting]:
    return {
        f"{view}_topic": Setting(f"{view}/image_raw", f"The {view} camera's Image or CompressedImage."),
        f"{view}_depth_topic": Setting(f"{view}/aligned_depth/image_raw", f"Depth aligned with {view}."),
        f"{view}_info_topic": Setting(f"{view}/camera_info", f"The {view} camera's CameraInfo."),
        f"{view}_rotation": Setting(0, f"Degrees clockwise that turn {view} upright.", choices=ROTATIONS),
        f"{view}_mirrored": Setting(False, f"Whether {view}, once upright, is a mirror image."),
        f"{view}_lens": Setting(
            "auto", f"Whether {view} is rectified; auto goes by its topic's name.", choices=LENSES
        ),
    }


SETTINGS: dict[str, Setting] = {
    **{name: setting for view in VIEWS for name, setting in _camera(view).items()},
    "speech_topic": Setting(
        "speech_text", "Questions as String, LiveSpeech, Transcription or AudioTranscript."
    ),
    "reliability": Setting(
        "auto",
        "The reliability of the camera subscriptions; auto matches the publishers.",
        choices=("auto", "reliable", "best_effort"),
    ),
    "model": Setting("", "The model's folder or bundle; empty for the shipped one."),
    "encoders": Setting("", "A folder with the frozen encoders; empty for the Hugging Face cache."),
    "device": Setting("auto", "auto, cpu, cuda or cuda:N."),
    "vlm": Setting("", "The hub name or folder of a model for open questions; empty for none."),
    "memory": Setting("", "The folder of taught objects; empty for eqamx_ros/memory under ROS_HOME."),
    "autostart": Setting(True, "Configure and activate without waiting for a lifecycle manager."),
    "vocabulary": Setting("", "A file of object names; empty for the shipped one.", live=True),
    "target_frame": Setting("", "The frame of the referent's pose and cloud; empty for the camera's.", True),
    "min_confidence": Setting(
        -1.0, "A referent less likely than this is ambiguous; negative for the model's own.", True, (-1, 1)
    ),
    "sync_by": Setting(
        Timing.sync_by, "What matches the cameras' frames.", True, choices=("stamp", "arrival")
    ),
    "slop": Setting(Timing.slop, "Seconds by which stamps of one instant may differ.", True, (0, 60)),
    "max_age": Setting(
        Timing.max_age, "Seconds of silence after which a camera is left out.", True, (0.05, 3600)
    ),
    "gesture_window": Setting(
        Timing.gesture_window,
        "Seconds before a question to search for its gesture; 0 for none.",
        True,
        (0, 60),
    ),
    "history": Setting(Timing.history, "Seconds of frames to keep.", True, (0.1, 3600)),
    "perceive_ahead": Setting(True, "Perceive each change as it settles, not when asked.", live=True),
    "wake_phrase": Setting("", "Speech is ignored unless it has these words; empty for none.", live=True),
    "max_waiting": Setting(16, "Unanswered questions beyond this number are rejected.", True, (1, 256)),
}


def memory_of(settings: ParameterValues) -> Path:
    """The folder of taught objects: the parameter `memory`, or else one under ROS_HOME."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros")
    return Path(settings["memory"] or home / "eqamx_ros" / "memory").expanduser()


def timing_of(settings: ParameterValues) -> Timing:
    """The parameters that a `FrameBuffer` needs."""
    return Timing(**{name: settings[name] for name in vars(Timing())})
