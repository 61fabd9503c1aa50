"""Check a depth image against its picture, and place a box's object in space with it.

Depth is in metres along the optical axis. Points are in the camera's optical frame: x right, y down, z
forward.
"""

import cv2
import numpy as np

from eqamx_ros.core.boxes import Box, Floats
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.solid import ON_PLANE, find_planes

Triple = tuple[float, float, float]

_LEAST_POINTS = 6
_MOST_SAMPLES = 64  # along a side of the box
_RIM = 0.25  # of the box's size: the band round it that shows what the object stands on
_STEEP = 0.35  # sine of the least angle at which a line of sight meets a plane at a well-defined point
_PLANE_SHARE = 0.3  # of the rim that must lie in one plane for it to be a table, floor or wall
_ASPECT_TOLERANCE = 0.02  # rounding when a driver scales a picture down
_NEAREST_SCENE, _FARTHEST_SCENE = 0.05, 10.0  # metres; a scene wholly beyond either is in another unit
_FOCAL_LENGTHS = (0.1, 20.0)  # of the picture's longer side: fields of view from 157 down to 3 degrees

_WIDTH = 160  # cells; both are compared at this size
_STEP = 0.04  # of the distance: a larger change between neighbouring cells is an object's outline
_LEAST_OUTLINE = 100  # cells; with fewer, a chance match is too likely
_REACH, _NEAR = 12, 2  # cells: the largest shift that is tried, and the largest that counts as none
_ZOOMS = (0.7, 0.8, 0.9, 1.1, 1.2, 1.32, 1.45, 1.6)  # how much wider another sensor's view may be
_FAINT_MATCH, _PLAIN_MATCH = 0.15, 0.25  # correlations; exact depth has 0.3 to 0.7


def same_aspect(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Whether two sizes, each (width, height), have the same aspect ratio but for rounding."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= _ASPECT_TOLERANCE


def fitted_depth(metres: Floats, width: int, height: int) -> Floats:
    """Depth (h, w) resized to its picture's (height, width), with NaN where it is unknown.

    Raises InputError if it has another aspect ratio, holds no distance, or is plainly not in metres.
    """
    if not same_aspect((metres.shape[1], metres.shape[0]), (width, height)):
        raise InputError(
            f"the depth is {metres.shape[1]}x{metres.shape[0]} and the picture {width}x{height}; "
            "give depth that is aligned with the picture"
        )
    metres = np.where(np.isfinite(metres) & (metres > 0), metres, np.nan).astype(np.float32)
    known = metres[::4, ::4][np.isfinite(metres[::4, ::4])]
    if not known.size:
        raise InputError("the depth image holds no distance; check the depth camera")
    near, far = np.quantile(known, (0.05, 0.95))
    if near > _FARTHEST_SCENE or far < _NEAREST_SCENE:
        raise InputError(
            f"the depth puts the scene {near:.4g} to {far:.4g} m away; "
            "give it as metres in floats, or as millimetres in integers"
        )
    return np.asarray(cv2.resize(metres, (width, height), interpolation=cv2.INTER_NEAREST))


def check_matrix(matrix: Floats, width: int, height: int) -> None:
    """Raise InputError unless the (3, 3) matrix is plausible for a camera of `width` x `height` pixels."""
    (fx, _, cx), (_, fy, cy), last_row = matrix.tolist()
    shortest, longest = (share * max(width, height) for share in _FOCAL_LENGTHS)
    focused = all(shortest <= focal <= longest for focal in (fx, fy)) and 0.5 < fx / fy < 2
    aimed = 0 <= cx <= width and 0 <= cy <= height and max(cx / width, cy / height) > 0.01
    if not (focused and aimed and np.isfinite(matrix).all() and last_row[:2] == [0, 0]):
        raise InputError(
            f"no {width}x{height} camera has fx {fx:.4g}, fy {fy:.4g}, cx {cx:.4g} and cy {cy:.4g}; "
            "give its calibration, in pixels"
        )


def locate(box: Box, depth: Floats, intrinsics: Floats) -> tuple[Triple, Triple] | None:
    """The centre and the size, in metres, of the object in `box` (pixels). None with too little depth.

    `depth` (H, W) has NaN or zero where unknown, and `intrinsics` is its (3, 3) camera matrix. A camera sees
    only an object's near side, so the object is taken to reach down to what it stands on, and to be about as
    deep as it is narrow.
    """
    x0, y0, x1, y1 = box
    dx, dy = (x1 - x0) * _RIM + 2, (y1 - y0) * _RIM + 2
    pixels, points = _cloud((x0 - dx, y0 - dy, x1 + dx, y1 + dy), depth, intrinsics)
    offset = (np.abs(pixels - ((x0 + x1) / 2, (y0 + y1) / 2)) / (max(x1 - x0, 1), max(y1 - y0, 1))).max(1)
    inside = offset <= 0.5
    if inside.sum() < _LEAST_POINTS:
        return None
    plane = next((plane for plane, share in find_planes(points[~inside]) if share >= _PLANE_SHARE), None)
    if plane is not None:
        raised = inside & (points @ plane[:3] + plane[3] > ON_PLANE * points[:, 2])
        inside = raised if raised.sum() > max(_LEAST_POINTS, inside.sum() / 10) else inside
    points, offset = points[inside], offset[inside]
    distance = np.median(points[offset <= np.quantile(offset, 0.4), 2])
    sides = np.array([x1 - x0, y1 - y0]) * distance / np.diag(intrinsics)[:2]
    points = points[np.abs(points[:, 2] - distance) <= 0.7 * sides.max() + ON_PLANE]
    if not len(points):
        return None
    low, high = np.quantile(points, (0.02, 0.98), axis=0)
    sight = np.linalg.solve(intrinsics, ((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2, 1))
    sight /= np.linalg.norm(sight)
    center = sight * _distance(points, plane, sight, sides.min())
    size = np.append(sides, max(high[2] - low[2], 2 * (center[2] - low[2])))
    return tuple(center.tolist()), tuple(size.tolist())


def _distance(points: Floats, plane: Floats | None, sight: Floats, narrow: float) -> float:
    """Metres along the unit ray `sight` (3,) to the centre of the object whose seen `points` are (n, 3).

    `plane` is its support, as `find_planes` gives it, and `narrow` is its shorter side in metres.
    """
    near, far = np.quantile(points @ sight, (0.02, 0.98))
    behind_face = near + max(far - near, 0.8 * narrow) / 2
    if plane is None or -sight @ plane[:3] < _STEEP:
        return float(behind_face)
    top = np.quantile(points @ plane[:3] + plane[3], 0.99)
    half_way_up = (top / 2 - plane[3]) / (sight @ plane[:3])
    # A plane far behind the object is a wall or a floor, and not what it stands on.
    return float(half_way_up if half_way_up - near < max(far - near, 1.5 * narrow) else behind_face)


def _cloud(box: Box, depth: Floats, intrinsics: Floats) -> tuple[Floats, Floats]:
    """A sample of the pixels (n, 2) in `box` that have a depth, and their points (n, 3)."""
    height, width = depth.shape
    x0, y0, x1, y1 = np.clip(np.round(box), 0, (width, height, width, height)).astype(int)
    y, x = np.mgrid[
        y0 : y1 : 1 + (y1 - y0) // _MOST_SAMPLES, x0 : x1 : 1 + (x1 - x0) // _MOST_SAMPLES
    ].reshape(2, -1)
    known = np.isfinite(depth[y, x]) & (depth[y, x] > 0)
    pixels = np.column_stack([x, y])[known].astype(float)
    rays = np.column_stack([(pixels - intrinsics[:2, 2]) / np.diag(intrinsics)[:2], np.ones(len(pixels))])
    return pixels + 0.5, rays * depth[y, x][known, None]


def is_registered(depth: Floats, rgb: Rgb) -> bool:
    """Whether the outlines in (h, w) `depth` plainly lie on the edges of the (H, W, 3) picture."""
    as_they_lie, displaced = _edge_agreement(depth, rgb)
    return as_they_lie > max(_PLAIN_MATCH, displaced)


def is_displaced(depth: Floats, rgb: Rgb) -> bool:
    """Whether the outlines in (h, w) `depth` plainly fit the (H, W, 3) picture only when shifted or zoomed.

    The blurred outlines of stereo depth are often neither registered nor displaced.
    """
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
    """(h, w) the strength of the edges in an (h, w, 3) picture."""
    levels = rgb.astype(np.float32)
    slope = cv2.magnitude(cv2.Sobel(levels, -1, 1, 0), cv2.Sobel(levels, -1, 0, 1))
    return _ridges(np.sqrt(cv2.transform(slope, np.ones((1, 3)))))


def _ridges(strength: Floats) -> Floats:
    """A band-pass filter of (h, w) edges, so that a cluttered region matches no better than a plain one."""
    return cv2.GaussianBlur(strength, (0, 0), 1) - cv2.GaussianBlur(strength, (0, 0), 4)
