"""The boxes that the detector might give for things that were never rendered."""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.model.pointing import CHOICES

_JITTER = 0.06  # of a box's size
_PART, _GROUP, _HOLDER, _STRAY = range(4)
_JUNK_SHARES = (0.24, 0.1, 0.06, 0.6)  # parts, groups of two, trays and plates under a thing, anything else
_CLUTTER_SHARE = 0.3  # of strays lie among the things, where a ray is likely to pass


def imagine_boxes(real: Floats, half_size: Floats, rng: np.random.Generator) -> Floats:
    """CHOICES boxes in picture units, the `real` ones first."""
    real = real + rng.normal(0, _JITTER, real.shape) * np.tile(real[:, 2:] - real[:, :2], 2)
    kinds = rng.choice((_PART, _GROUP, _HOLDER, _STRAY), CHOICES - len(real), p=_JUNK_SHARES)
    return np.vstack([real, _junk(real, kinds, half_size, rng)])


def _junk(real: Floats, kinds: np.ndarray, half_size: Floats, rng: np.random.Generator) -> Floats:
    count = len(kinds)
    centers = rng.uniform(-1, 1, (count, 2)) * half_size
    halves = rng.lognormal(-3.2, 0.7, (count, 1)) * rng.lognormal(0, 0.3, (count, 2))
    if len(real):
        middles = (real[:, :2] + real[:, 2:]) / 2
        apart = np.linalg.norm(middles[:, None] - middles, axis=-1) + 9 * np.eye(len(real))
        picks = rng.integers(len(real), size=count)
        first, neighbour = real[picks], real[apart.argmin(1)[picks]]
        middle, half = middles[picks], (first[:, 2:] - first[:, :2]) / 2
        low, high = np.minimum(first, neighbour)[:, :2], np.maximum(first, neighbour)[:, 2:]
        near = middle + half * rng.uniform(-0.6, 0.6, (count, 2))
        beside = rng.random((count, 1)) < _CLUTTER_SHARE
        centers = np.where(beside, middle + rng.normal(0, 0.13, (count, 2)), centers)
        which = [kinds[:, None] == kind for kind in (_PART, _GROUP, _HOLDER)]
        centers = np.select(which, [near, (low + high) / 2, near], centers)
        grown = [
            half * rng.uniform(0.25, 0.7, (count, 2)),
            (high - low) * 0.53,
            half * rng.uniform(1.5, 2.5, (count, 2)),
        ]
        halves = np.select(which, grown, halves)
    return np.hstack([centers - halves, centers + halves])
