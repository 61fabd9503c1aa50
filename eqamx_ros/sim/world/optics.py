"""Aim and place a pinhole camera. Angles are in degrees."""

import math

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Camera
from eqamx_ros.sim.world import vectors
from eqamx_ros.sim.world.space import as_vector

PICTURE = (640, 480)


def axes(heading: float, pitch: float, roll: float) -> Floats:
    """A camera's rotation (3, 3), whose rows are its right, down and forward in the world.

    Heading 0 looks along +y and turns anticlockwise. Pitch 90 looks down.
    """
    h, p, r = math.radians(heading), math.radians(pitch), math.radians(roll)
    right = np.array([math.cos(h), math.sin(h), 0.0])
    down = np.array([math.sin(h) * math.sin(p), -math.cos(h) * math.sin(p), -math.cos(p)])
    forward = (-math.sin(h) * math.cos(p), math.cos(h) * math.cos(p), -math.sin(p))
    return np.array(
        [math.cos(r) * right + math.sin(r) * down, math.cos(r) * down - math.sin(r) * right, forward]
    )


def bearing(direction: Floats) -> tuple[float, float]:
    """The heading and the pitch, in degrees, at which `axes` looks along `direction` (3,)."""
    yaw, rise = vectors.bearing(direction)
    return math.degrees(yaw), -math.degrees(rise)


def make_camera(
    position: Floats, rotation: Floats, fov_y: float, side: int, picture: tuple[int, int] = PICTURE
) -> Camera:
    """A `Camera` from arrays: `position` (3,) and `rotation` (3, 3). `picture` is its width and height."""
    right, down, forward = map(as_vector, rotation)
    return Camera(as_vector(position), (right, down, forward), float(fov_y), *picture, side)


def framing_position(points: Floats, rotation: Floats, fov_y: float, fill: float) -> Floats:
    """The nearest place from which points (n, 3) are centred and span at most `fill` of the picture."""
    slopes = fill * math.tan(math.radians(fov_y) / 2) * np.array([PICTURE[0] / PICTURE[1], 1.0])
    optical = points @ rotation.T
    # Push the frustum's opposite planes in until each touches a point; they meet at the lens.
    spread = optical[:, 2:] * slopes
    upper, lower = (optical[:, :2] - spread).max(0), (optical[:, :2] + spread).min(0)
    depth = ((lower - upper) / (2 * slopes)).min()
    return np.asarray(np.array([*(upper + lower) / 2, depth]) @ rotation)
