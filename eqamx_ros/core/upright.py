"""Turn a depth image into a small grid of points with z up. Its level surfaces show which way is up."""

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats

ROWS, COLUMNS = 96, 128  # of the grid, whatever the picture's proportions

_REACH = 2  # cells either way over which a surface's normal is taken
_PITCHES = np.radians(np.arange(-12, 91, 6))  # of the cameras that are tried; 90 looks straight down
# A wall before a level camera looks just like a floor under a steep one, which is far rarer.
_STEEP, _STEEP_ODDS = np.radians(70), 0.08
_AGREEMENT = np.cos(np.radians(14))


def upright_points(depth: Floats, intrinsics: Floats) -> Floats:
    """(3, ROWS, COLUMNS) metres to the right of, ahead of and above the camera; zeros where unknown.

    `depth` (h, w) is in metres along the optical axis, with NaN or zero where unknown. `intrinsics` is its
    (3, 3) camera matrix.
    """
    height, width = depth.shape
    v, u = ((np.arange(cells) + 0.5) * side / cells for cells, side in ((ROWS, height), (COLUMNS, width)))
    z = depth[v.astype(int)[:, None], u.astype(int)].astype(np.float32)
    z[~(np.isfinite(z) & (z > 0))] = np.nan
    (fx, _, cx), (_, fy, cy) = intrinsics[:2]
    points = np.stack([(u - cx) / fx * z, (v[:, None] - cy) / fy * z, z], -1).astype(np.float32)
    up = _up(points)
    right = np.array([1, 0, 0]) - up * up[0]
    right /= np.linalg.norm(right)
    turned = np.nan_to_num(points @ np.stack([right, np.cross(up, right), up], 1).astype(np.float32))
    return np.ascontiguousarray(turned.transpose(2, 0, 1))


def _up(points: Floats) -> Floats:
    """The unit vector (3,) that points up, in the optical frame, by a vote of the normals of `points`."""
    # Not cv2.blur, whose running sums would carry the NaN of one hole across the whole grid.
    smooth, step = cv2.filter2D(points, -1, np.full((1, 3), 1 / 3, np.float32)), 2 * _REACH
    across = (smooth[:, step:] - smooth[:, :-step])[_REACH:-_REACH:2, ::2]
    down = (smooth[step:] - smooth[:-step])[::2, _REACH:-_REACH:2]
    normals = np.cross(down, across).reshape(-1, 3)
    lengths = np.linalg.norm(normals, axis=1)
    normals = normals[lengths > 0] / lengths[lengths > 0, None]
    tried = np.stack([0 * _PITCHES, -np.cos(_PITCHES), -np.sin(_PITCHES)], 1)
    votes = ((normals @ tried.T > _AGREEMENT).sum(0) + 1) * np.where(_PITCHES > _STEEP, _STEEP_ODDS, 1)
    up = tried[votes.argmax()]
    for _ in range(3):  # which also finds the camera's roll
        up = up + normals[normals @ up > _AGREEMENT].sum(0)
        up /= np.linalg.norm(up)
    return np.asarray(up)
