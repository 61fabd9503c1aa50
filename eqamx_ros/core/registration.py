"""Whether a depth image lines up with a picture, judged by where the two have their edges."""

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb

_WIDTH = 160  # cells; both are compared at this size
_STEP = 0.04  # of the distance: a larger change between neighbouring cells is an object's outline
_LEAST_OUTLINE = 100  # cells; with fewer, a chance match is too likely
_REACH, _NEAR = 12, 2  # cells: the largest shift that is tried, and the largest that counts as none
_ZOOMS = (0.7, 0.8, 0.9, 1.1, 1.2, 1.32, 1.45, 1.6)  # how much wider another sensor's view may be
_FAINT_MATCH, _PLAIN_MATCH = 0.15, 0.25  # correlations; exact depth has 0.3 to 0.7


def is_registered(depth: Floats, rgb: Rgb) -> bool:
    """Whether the outlines in (h, w) `depth` plainly lie on the edges of the (H, W, 3) picture."""
    as_they_lie, displaced = _edge_agreement(depth, rgb)
    return as_they_lie > max(_PLAIN_MATCH, displaced)


def is_displaced(depth: Floats, rgb: Rgb) -> bool:
    """Whether they plainly lie beside them. The blurred outlines of stereo depth are often neither."""
    as_they_lie, displaced = _edge_agreement(depth, rgb)
    return displaced > max(_FAINT_MATCH, min(4 * as_they_lie, as_they_lie + _PLAIN_MATCH))


def _edge_agreement(depth: Floats, rgb: Rgb) -> tuple[float, float]:
    """How well the outlines in `depth` fall on the edges of `rgb`: as they lie, and at best when displaced.

    Both are correlations, -1 to 1, and both are 0 for depth with too few outlines to tell. `depth` is (h, w)
    with NaN where unknown, and has the aspect ratio of the (H, W, 3) picture.
    """
    size = (_WIDTH, round(_WIDTH * rgb.shape[0] / rgb.shape[1]))
    if not 4 * _REACH < size[1] < 4 * _WIDTH:
        return 0.0, 0.0
    outlines = _outlines(np.asarray(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)))
    if outlines.sum() < _LEAST_OUTLINE:
        return 0.0, 0.0
    edges = _edges(np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)))
    outlines = _ridges(outlines)

    def correlations(zoom: float) -> Floats:
        """(2 * _REACH + 1,) * 2: one for each shift."""
        about_centre = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 0, zoom)
        zoomed = cv2.warpAffine(outlines, about_centre, size)[_REACH:-_REACH, _REACH:-_REACH]
        return np.asarray(cv2.matchTemplate(edges, zoomed, cv2.TM_CCORR_NORMED))

    shifted = correlations(1)
    in_place = shifted[(slice(_REACH - _NEAR, _REACH + _NEAR + 1),) * 2]
    as_they_lie = float(in_place.max())
    in_place[:] = -1
    return as_they_lie, float(max(shifted.max(), *(correlations(zoom).max() for zoom in _ZOOMS)))


def _outlines(depth: Floats) -> Floats:
    """(h, w): 1 where the distance jumps. A hole counts as part of what lies behind it."""
    known = np.nan_to_num(depth, nan=0)
    known = np.where(known > 0, known, cv2.dilate(known, np.ones((5, 5), np.uint8)))
    with np.errstate(all="ignore"):
        nearness = 1 / np.where(known > 0, known, np.nan)  # on a plane it is linear, however steep
        bend = np.maximum(*(np.abs(cv2.Sobel(nearness, -1, *order, ksize=1)) for order in ((2, 0), (0, 2))))
        return (bend > _STEP * nearness).astype(np.float32)


def _edges(rgb: Rgb) -> Floats:
    levels = rgb.astype(np.float32)
    slope = cv2.magnitude(cv2.Sobel(levels, -1, 1, 0), cv2.Sobel(levels, -1, 0, 1))
    return _ridges(np.sqrt(cv2.transform(slope, np.ones((1, 3)))))


def _ridges(strength: Floats) -> Floats:
    """Thin lines less their surroundings, so that a cluttered region matches no better than a plain one."""
    return cv2.GaussianBlur(strength, (0, 0), 1) - cv2.GaussianBlur(strength, (0, 0), 4)
