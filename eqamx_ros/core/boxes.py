"""Axis-aligned boxes as (x0, y0, x1, y1), origin at the top left."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Box = tuple[float, float, float, float]
Floats = NDArray[np.floating]

MATCH_IOU = 0.5  # the usual detection criterion: above it, two boxes show the same object
_TINY = 1e-9


def _rows(boxes: ArrayLike) -> Floats:
    return np.asarray(boxes, dtype=np.float32).reshape(-1, 4)


def area(boxes: ArrayLike) -> Floats:
    """Area of each box, (n,)."""
    rows = _rows(boxes)
    return np.asarray((rows[:, 2:] - rows[:, :2]).clip(0).prod(-1))


def intersection(first: ArrayLike, second: ArrayLike) -> Floats:
    """Shared area of every pair, (n, m)."""
    a, b = _rows(first)[:, None], _rows(second)[None]
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.asarray(sides.clip(0).prod(-1))


def iou(first: ArrayLike, second: ArrayLike) -> Floats:
    """Intersection over union of every pair, (n, m)."""
    shared = intersection(first, second)
    return shared / (area(first)[:, None] + area(second)[None] - shared + _TINY)
