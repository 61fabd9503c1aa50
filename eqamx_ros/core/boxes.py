"""Axis-aligned boxes as (x0, y0, x1, y1), origin at the top left."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eqamx_ros.core.errors import InputError

Box = tuple[float, float, float, float]
Floats = NDArray[np.floating]

MATCH_IOU = 0.5  # the usual detection criterion: above it, two boxes show the same object
_TINY = 1e-9


def _rows(boxes: ArrayLike) -> Floats:
    return np.asarray(boxes, dtype=np.float32).reshape(-1, 4)


def checked_box(box: ArrayLike, size: tuple[int, int]) -> Box:
    """A caller's box, clipped to a picture of `size` (width, height).

    Raises InputError if it is malformed, or if nothing is left of it.
    """
    try:
        x0, y0, x1, y1 = np.asarray(box, dtype=float).clip(0, size * 2).tolist()
        if x0 < x1 and y0 < y1:
            return x0, y0, x1, y1
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"the box {str(box)[:80]} holds nothing of a {size[0]}x{size[1]} picture; "
        "give x0, y0, x1, y1 in pixels"
    )


def area(boxes: ArrayLike) -> Floats:
    """The area of each of the boxes (n, 4), as (n,)."""
    rows = _rows(boxes)
    return np.asarray((rows[:, 2:] - rows[:, :2]).clip(0).prod(-1))


def intersection(first: ArrayLike, second: ArrayLike) -> Floats:
    """The area that each of `first` (n, 4) shares with each of `second` (m, 4), as (n, m)."""
    a, b = _rows(first)[:, None], _rows(second)[None]
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.asarray(sides.clip(0).prod(-1))


def iou(first: ArrayLike, second: ArrayLike) -> Floats:
    """Intersection over union of each of `first` (n, 4) with each of `second` (m, 4), as (n, m)."""
    shared = intersection(first, second)
    return shared / (area(first)[:, None] + area(second)[None] - shared + _TINY)
