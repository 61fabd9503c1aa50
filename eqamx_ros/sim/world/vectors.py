"""Geometry on single 3-vectors, where NumPy's general routines would spend their time on dispatch."""

import math

import numpy as np

from eqamx_ros.core.boxes import Floats

RIGHT, FORWARD, UP = np.eye(3)


def vector(x: float, y: float, z: float) -> Floats:
    """A float array (3,)."""
    return np.array((x, y, z), dtype=float)


def length(v: Floats) -> float:
    """The Euclidean length of `v` (3,)."""
    return math.hypot(*v.tolist())


def unit(v: Floats) -> Floats:
    """`v` (3,) at unit length. Zero stays zero."""
    return v / (length(v) or 1.0)


def cross(a: Floats, b: Floats) -> Floats:
    """The cross product of two vectors (3,)."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return vector(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def across(axis: Floats, hint: Floats) -> Floats:
    """The unit vector nearest to `hint` that is square to the unit `axis`."""
    return unit(hint - axis * hint.dot(axis))


def frame(axis: Floats, hint: Floats) -> Floats:
    """A rotation whose first column lies along `axis` and whose second leans towards `hint`."""
    first = unit(axis)
    second = across(first, hint)
    return np.array((first, second, cross(first, second))).T


def facing(yaw: float, pitch: float = 0.0, roll: float = 0.0) -> Floats:
    """A rotation whose columns are right, forward and up. Radians; yaw turns left and pitch looks up."""
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    cr, sr = math.cos(roll), math.sin(roll)
    return np.array(
        (
            (cy * cr - sy * sp * sr, -sy * cp, cy * sr + sy * sp * cr),
            (sy * cr + cy * sp * sr, cy * cp, sy * sr - cy * sp * cr),
            (-cp * sr, sp, cp * cr),
        )
    )


def bearing(direction: Floats) -> tuple[float, float]:
    """The yaw and pitch at which `facing` looks along `direction`."""
    x, y, z = direction.tolist()
    return math.atan2(-x, y), math.atan2(z, math.hypot(x, y))


def bend(root: Floats, goal: Floats, upper: float, lower: float, pole: Floats) -> tuple[Floats, Floats]:
    """The middle and end joints (3,) of a two-bone limb from `root` that reaches for `goal`.

    `upper` and `lower` are the bones' lengths, and the limb bends towards the direction `pole`.
    """
    axis = unit(goal - root)
    # A limb neither locks straight nor folds flat.
    span = min(max(length(goal - root), 0.3 * (upper + lower)), 0.995 * (upper + lower))
    along = (upper**2 - lower**2 + span**2) / (2 * span)
    return root + axis * along + across(axis, pole) * math.sqrt(upper**2 - along**2), root + axis * span
