"""The boxes and scores that detection and screening might give for things that were never rendered."""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.model.geometry import BOXES

_JITTER = 0.06  # of a box's size
_REAL, _PART, _GROUP, _HOLDER, _STRAY = range(5)
_JUNK_SHARES = (0.28, 0.12, 0.08, 0.52)  # parts, groups of two, trays and plates under a thing, anything else
# For each kind: the mean and spread of the detector's lead (a `Candidates` cue), as measured on renders.
_LEAD = np.array([(-0.25, 0.35), (-0.85, 0.35), (-0.55, 0.4), (-0.4, 0.4), (-0.95, 0.45)])
# And screening's logit: on a familiar view, and on a photograph, where a group often hides its members.
_LOGIT = np.array([(3.0, -4.0, -3.5, -3.0, -4.0), (1.2, -2.5, -0.8, -0.3, -2.2)])
_OTHER_OBJECTS = 0.2  # of strays are the room's own objects, and whole
_CLUTTER_SHARE = 0.4  # of strays lie among the things, where a ray is likely to pass
_WORN = 0.2  # of junk is the speaker's body and clothes
_DOUBTED = 0.08  # of real things are scored as not at hand, as furniture and unusual things are


def imagine_boxes(
    real: Floats, half_size: Floats, familiarity: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """BOXES boxes in picture units, the `real` ones first, and the scores that `Geometry` takes."""
    real = real + rng.normal(0, _JITTER, real.shape) * np.tile(real[:, 2:] - real[:, :2], 2)
    kinds = rng.choice((_PART, _GROUP, _HOLDER, _STRAY), BOXES - len(real), p=_JUNK_SHARES)
    kinds = kinds if len(real) else np.full_like(kinds, _STRAY)
    boxes = np.vstack([real, _junk(real, kinds, half_size, rng)])
    return boxes, _scores(np.append(np.full(len(real), _REAL), kinds), familiarity, rng)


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


def _scores(kinds: np.ndarray, familiarity: float, rng: np.random.Generator) -> Floats:
    count = len(kinds)
    luck = rng.normal(size=count)  # what the detector likes, screening tends to like too
    lead = _LEAD[kinds, 0] + _LEAD[kinds, 1] * luck
    typical = (familiarity * _LOGIT[0] + (1 - familiarity) * _LOGIT[1])[kinds] * rng.uniform(0.6, 1.3)
    thing = typical + 0.9 * luck + rng.normal(0, 1.7, count)
    others = (kinds == _STRAY) & (rng.random(count) < _OTHER_OBJECTS)
    whole = thing + rng.normal(0.3, 0.5, count) + 3 * others
    thing += 2 * others * (1 - familiarity) - 3.5 * (kinds == _REAL) * (rng.random(count) < _DOUBTED)
    worn = (kinds != _REAL) & (rng.random(count) < _WORN)
    person = np.where(
        worn, rng.uniform(0.25, 1, count), rng.exponential(0.06, count) * (rng.random(count) < 0.4)
    )
    return np.stack([thing, whole, lead + 0.4 * others, np.full(count, familiarity), person], 1)
