"""Fit an oriented box to an object, from its mask and a depth image.

Lengths are in metres, in the optical frame of an upright camera (x right, y down, z forward). The support is
the plane that the object stands on. A plane is (4,): a unit normal towards the camera, and an offset.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.boxes import Floats

Mask = NDArray[np.bool_]

_LEAST_POINTS = 6
_MOST_SAMPLES = 160  # along a side of the mask
_RIM = 0.5  # of the mask's size: the band round it that shows what the object stands on
_DEEPEST = 1.5  # of the mask's diagonal: how far an object may reach along the line of sight
_OUTLINE, _STEEPEST = 5, 2.0  # samples that an outline is wide, and the slope past which it is smeared
_VOXELS = 20  # along that diagonal. Points in voxels that touch are one part.
_PART_SHARE = 0.15  # of the largest part, for another to belong to the object too
_RAISED_SHARE = 0.6  # of the points that must stand out of the support, or the object is flat
_GAP, _GAP_FROM_ABOVE = 0.4, 2.0  # of the diagonal: how far above its support an object's seen part may end
_OVERHANG = -0.3  # a normal's part along the picture's up, below which the plane is a wall or a ceiling
_TRIM = 0.002  # of the points at each end, which noise has put there
_LEVEL = 0.75  # the cosine within which two normals are both up
_WHOLE_SAMPLES = 40  # along a side of the picture
_SQUAT = 2.0  # of its height: the deepest that a hidden side is taken to make an object
_HIDDEN = 0.05  # of its seen depth: less than this is not worth adding
_BEHIND = 0.08  # of the height of its far edge: how much further away an object is than it seems, at most
_SPREAD_WEIGHT, _SYMMETRY_WEIGHT = 0.2, 12.0  # against a rectangle's area, in choosing its direction
_GRAZING = 0.2  # the sine of the line of sight's angle with the support
ON_PLANE = 0.008  # metres, at one metre's distance: about a depth camera's noise
_PLANES, _PLANE_TRIALS, _PLANE_POINTS = 3, 60, 1500
_PLANE_SHARE = 0.08  # of the surroundings that must lie in one plane for it to be a table, floor or wall
_UP = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True)
class Solid:
    """A box whose z is its support's normal, and whose x is its longer side along that support.

    With no support in sight, z is the floor's normal or else the picture's up.
    """

    center: Floats  # (3,)
    axes: Floats  # (3, 3) a rotation, whose columns are the box's x, y and z
    extent: Floats  # (3,) along those
    points: Floats  # (n, 3) those that are seen of the object


def fit_solid(mask: Mask, depth: Floats, intrinsics: Floats) -> Solid | None:
    """The points and the box of the object in a boolean `mask` (H, W). None with too little depth.

    `depth` (H, W) has NaN or zero where unknown, and `intrinsics` is its (3, 3) camera matrix.
    """
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    reach = max(8, round(_RIM * (width * height) ** 0.5))
    step = 1 + max(width, height) // _MOST_SAMPLES
    window = np.s_[
        max(y - reach, 0) : min(y + height + reach, mask.shape[0]) : step,
        max(x - reach, 0) : min(x + width + reach, mask.shape[1]) : step,
    ]
    known = np.isfinite(depth[window]) & (depth[window] > 0)
    padded = np.pad(mask[window], 1).astype(np.uint8)
    inwards = np.asarray(cv2.distanceTransform(padded, cv2.DIST_L2, 3), float)[1:-1, 1:-1][known]
    cloud, own = _cloud(depth, intrinsics, window), inwards > 0
    if own.sum() < _LEAST_POINTS:
        return None
    distance = float(np.median(cloud[own & (inwards >= np.median(inwards[own])), 2]))
    pixel = distance / intrinsics[0, 0]
    span = float(np.hypot(width, height) * pixel)
    own &= np.abs(cloud[:, 2] - distance) < _DEEPEST * span
    own &= ~_smeared(cloud[:, 2], known, inwards, step * pixel)
    if own.sum() < _LEAST_POINTS:
        return None
    level = _level(depth, intrinsics)
    plane = _support(cloud[inwards == 0], cloud[own & (inwards >= np.median(inwards[own]))], span, level)
    if plane is not None:
        raised = own & (cloud @ plane[:3] + plane[3] > ON_PLANE * distance / 2)
        own = raised if inwards[raised].sum() > _RAISED_SHARE * inwards[own].sum() else own
    own[own] = _main_parts(cloud[own], inwards[own], max(span / _VOXELS, 3 * step * pixel))
    if own.sum() < _LEAST_POINTS:
        return None
    up = plane[:3] if plane is not None else _UP if level is None else level
    return Solid(*_box(cloud[own], plane, up), cloud[own])


def _cloud(depth: Floats, intrinsics: Floats, window: tuple[slice, slice]) -> Floats:
    """The points (n, 3) of those pixels in a window that have a depth, row by row."""
    known = np.isfinite(depth[window]) & (depth[window] > 0)
    pixels = np.mgrid[window][::-1, known].T
    rays = np.column_stack([(pixels - intrinsics[:2, 2]) / np.diag(intrinsics)[:2], np.ones(len(pixels))])
    return np.asarray(rays * depth[window][known, None])


def _level(depth: Floats, intrinsics: Floats) -> Floats | None:
    """The normal of a large plane that is plainly a floor or a table. A camera that looks down has none."""
    step = 1 + max(depth.shape) // _WHOLE_SAMPLES
    whole = _cloud(depth, intrinsics, np.s_[: depth.shape[0] : step, : depth.shape[1] : step])
    return next((plane[:3] for plane, _ in find_planes(whole) if plane[:3] @ _UP > _LEVEL), None)


def _smeared(depths: Floats, known: Mask, inwards: Floats, spacing: float) -> Mask:
    """(n,) which points on the mask's outline fall steeply behind the rest, as mixed depth pixels do.

    `depths` (n,) are metres, and `inwards` (n,) is each point's distance from the outline, in samples.
    `known` (h, w) places the points in their window, and `spacing` is the metres between two neighbours
    there.
    """
    from scipy import ndimage  # slow to import, and needed only with depth

    core = np.full(known.shape, np.nan)
    core[known] = np.where(inwards >= np.minimum(_OUTLINE, np.median(inwards[inwards > 0])), depths, np.nan)
    steps, nearest = ndimage.distance_transform_edt(np.isnan(core), return_indices=True)
    behind = depths - core[tuple(nearest)][known]
    return np.asarray(behind > _STEEPEST * spacing * steps[known] + ON_PLANE * depths)


def _main_parts(points: Floats, weights: Floats, voxel: float) -> Mask:
    """(n,) which `points` (n, 3) lie in a large connected part, and so are not background at the mask's edge.

    A part's size is the sum of its points' `weights` (n,). Points are connected through cubes of `voxel`
    metres.
    """
    from scipy import ndimage

    cells = tuple(((points - points.min(0)) // voxel).astype(int).T)
    filled = np.zeros(np.max(cells, axis=1) + 1, bool)
    filled[cells] = True
    parts = ndimage.label(filled, np.ones((3, 3, 3)))[0][cells]
    sizes = np.bincount(parts, weights)
    return np.asarray(sizes[parts] >= _PART_SHARE * sizes.max())


def _support(around: Floats, own: Floats, span: float, level: Floats | None) -> Floats | None:
    """The plane among the points `around` (m, 3) that the object's `own` points (n, 3) best rest on, if any.

    `span` is the object's diagonal in metres, and `level` is the floor's normal if that is known.
    """
    middle = np.median(own, axis=0)
    sight, best, best_merit = middle / np.linalg.norm(middle), None, -np.inf
    for plane, share in find_planes(around):
        lowest = np.quantile(own @ plane[:3] + plane[3], 0.05)
        # From above, all but an object's top is hidden, so it seems to float.
        hidden = span * (_GAP + _GAP_FROM_ABOVE * (sight @ plane[:3]) ** 4)
        noise = ON_PLANE * middle[2]
        merit = plane[:3] @ _UP + share - lowest / (hidden + noise) / 2
        upward = plane[:3] @ _UP > _OVERHANG if level is None else plane[:3] @ level > _LEVEL
        if -noise < lowest < hidden + noise and upward and merit > best_merit:
            best, best_merit = plane, merit
    return best


def _box(points: Floats, plane: Floats | None, up: Floats) -> tuple[Floats, Floats, Floats]:
    """The centre (3,), axes (3, 3) and extent (3,) of a box round `points` (n, 3), whose z is `up`.

    It reaches down to `plane`, if there is one. The hidden far side is taken to be like the near one.
    """
    middle = points.mean(0)
    sight = middle / np.linalg.norm(middle)
    side = np.cross(sight, up)
    side = side / np.linalg.norm(side) if np.linalg.norm(side) > 1e-3 else np.cross(up, (0, 1, 0))
    level = np.stack([side, np.cross(up, side), up])  # rows: to the right, away from the camera, up
    local = points @ level.T
    low, high = np.quantile(local, (_TRIM, 1 - _TRIM), axis=0)
    if plane is not None:
        low[2] = -plane[3]
        high[2] = max(high[2], low[2])
    height = high[2] - low[2]
    footprint = local[:, :2].clip(low[:2], high[:2])
    # Two guesses at how far away the centre is: the object is about as deep as it is wide, or it is
    # symmetric, with its centre in the middle of its outline. A grazing view says nothing of the second.
    by_width = low[1] + min(high[0] - low[0], _SQUAT * height) / 2
    slopes = np.quantile(np.arctan2(local[:, 1], -local[:, 2]), (_TRIM, 1 - _TRIM))
    by_outline = -(low[2] + height / 2) * np.tan(slopes.mean())
    away = min(by_width, by_outline) if abs(sight @ up) > _GRAZING else by_width
    mirrored = (low[0] + high[0], 2 * away) - footprint
    footprint = np.vstack([footprint, mirrored[mirrored[:, 1] > high[1] + _HIDDEN * (high[1] - low[1])]])

    x = _long_side(footprint) @ level[:2]
    # A tall far edge, seen from low down, tends to hide more, such as a handle.
    steep, edge = abs(sight @ up), np.median(local[local[:, 1] >= np.quantile(local[:, 1], 0.95), 2]) - low[2]
    behind = _BEHIND * edge * (1 - steep) * np.sqrt(max(0, 1 - steep**2)) * level[1]
    x = x if x[0] >= 0 else -x
    axes = np.column_stack([x, np.cross(up, x), up])
    along = footprint @ level[:2] @ axes[:, :2]
    low[:2], high[:2] = along.min(0), along.max(0)
    return axes @ (low + high) / 2 + behind, axes, high - low


def _long_side(footprint: Floats) -> Floats:
    """The unit direction (2,) of the longer side of a tight rectangle round points (n, 2).

    The rectangle of least area lies askew on a pan or a hammer. So its area is weighed against how far the
    points spread along the direction, and how symmetric their outline is about it.
    """
    degrees = np.arange(180)
    directions = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    hull = cv2.convexHull((footprint - footprint.mean(0)).astype(np.float32))[:, 0]
    reach = (hull @ np.vstack([directions, -directions]).T).max(0)  # towards each degree of the circle
    lengths = reach[:180] + reach[180:]
    widths = np.roll(lengths, 90)
    # (axes, angles from them): a symmetric outline reaches as far to both sides, but for the axis's offset.
    lean = reach[degrees[:, None] + degrees] - reach[degrees[:, None] - degrees]
    asymmetry = np.abs(lean - lean[:, 90:91] * directions[:, 1]).mean(1) / (lengths.mean() + 1e-12)
    spread = np.einsum("ai,ij,aj->a", directions, np.cov(footprint.T), directions)
    areas = lengths * widths * (1 - _SPREAD_WEIGHT * spread / (spread.max() + 1e-12))
    areas *= 1 + _SYMMETRY_WEIGHT * asymmetry
    return np.asarray(directions[np.where(lengths >= widths, areas, np.inf).argmin()])


def find_planes(points: Floats) -> Iterator[tuple[Floats, float]]:
    """The largest few planes among points (n, 3), by RANSAC, each with its share of the points.

    A plane is a unit normal towards the camera, and an offset.
    """
    points = points[:: 1 + len(points) // _PLANE_POINTS]
    total = len(points)
    least, random = max(_LEAST_POINTS, _PLANE_SHARE * total), np.random.default_rng(0)
    for _ in range(_PLANES):
        if len(points) < least:
            return
        a, b, c = points[random.integers(len(points), size=(3, _PLANE_TRIALS))]
        normals = np.cross(b - a, c - a)
        lengths = np.linalg.norm(normals, axis=1)
        normals /= lengths[:, None] + 1e-12
        errors = np.abs(points @ normals.T - (normals * a).sum(1)) / (ON_PLANE * points[:, 2:])
        near = errors[:, ((1 - errors).clip(0).sum(0) * (lengths > 1e-9)).argmax()] < 1
        if near.sum() < least:
            return
        middle = points[near].mean(0)
        normal = np.linalg.svd(points[near] - middle, full_matrices=False)[2][2]
        normal *= -1 if normal @ middle > 0 else 1
        yield np.append(normal, -normal @ middle), float(near.sum() / total)
        points = points[~near]
