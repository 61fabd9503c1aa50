"""One message of a camera, with what is known of that camera."""

import functools
import re
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from eqamx_ros.core.images import Rgb
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.core.visibility import blindness
from eqamx_ros.streams.decoding import decode_image

FROZEN = "has frozen on one picture"
_THUMBNAIL = (64, 48)  # a hand still covers several cells, and sensor noise averages out
_RECTIFIED_TOPIC = re.compile(r"(?<![a-z])(rect(?!a)|undistort)")


@dataclass(frozen=True)
class CameraSetup:
    """How a camera is mounted and whether its pictures are rectified, which its messages do not say."""

    mounting: Mounting = field(default_factory=Mounting)
    rectified: bool = False  # whether its pictures go with the CameraInfo's P, and not with K and D

    @classmethod
    def on(cls, topic: str, mounting: Mounting, lens: str) -> "CameraSetup":
        """The setup of the camera on `topic`. `lens` is "raw", "rectified" or "auto".

        With "auto", it is rectified if the topic's name says so, as "image_rect" does.
        """
        return cls(
            mounting, bool(_RECTIFIED_TOPIC.search(topic.lower())) if lens == "auto" else lens == "rectified"
        )


@dataclass(frozen=True, eq=False)
class Frame:
    """One image or depth message, kept undecoded since most are never looked at. Times are nanoseconds."""

    message: Any
    stamp: int  # the camera's clock; zero when it gave none
    arrival: int  # the receiver's clock
    camera: CameraSetup = field(default_factory=CameraSetup)
    frozen: bool = False  # whether it only repeats what the camera saw some time ago

    @functools.cached_property
    def size(self) -> int:
        """The message's size in bytes."""
        return len(self.message.data)

    @functools.cached_property
    def thumbnail(self) -> Rgb:
        """The picture at (48, 64, 3), which is enough to tell whether anything moved."""
        return thumbnail_of(decode_image(self.message))

    @functools.cached_property
    def fault(self) -> str:
        """Why no answer may rest on this picture, such as "is dark or covered", or else ""."""
        return blindness(decode_image(self.message)) or (FROZEN if self.frozen else "")

    def upright(self) -> Rgb:
        """The decoded picture (H, W, 3), as a level camera would have taken it."""
        return self.camera.mounting.upright(decode_image(self.message))


def thumbnail_of(rgb: Rgb) -> Rgb:
    """A picture of any size as (48, 64, 3)."""
    return np.asarray(cv2.resize(rgb, _THUMBNAIL, interpolation=cv2.INTER_AREA))


def frame_id_of(message: Any) -> str:
    """The coordinate frame in a message's header, or "" for none."""
    return str(getattr(getattr(message, "header", None), "frame_id", "")).lstrip("/")
