"""Paint soft shadows into the textures of level boards.

A shadow map would draw every face three times for every picture, and give hard, jagged edges.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.sim.render.mesh import Part
from eqamx_ros.sim.render.solids import panel
from eqamx_ros.sim.render.textures import SIDE

_MASK_SIDE = 256
_DENSE = 1500  # vertices, above which a part's own points outline it better than its hull does
_CONTACT_HEIGHT = 0.05  # metres: what is nearer to a board than this darkens it from every side
_CONTACT_DARKNESS = 0.38


@dataclass(frozen=True)
class Light:
    """The room's light."""

    direction: Floats  # (3,) in which the main light travels
    key: Floats  # (3,) RGB of the main light
    ambient: Floats  # (3,) RGB
    fill: float  # strength of a light at the camera
    softness: float  # metres over which a shadow's edge fades
    darkness: float  # share of the light that a shadow takes away


@dataclass(frozen=True)
class Board:
    """A level rectangle on which shadows fall."""

    low: Floats  # (2,) x and y
    high: Floats
    height: float
    tile: np.ndarray
    tile_size: float  # metres
    pixels: int  # the side of its texture


def shaded(board: Board, casters: Sequence[Part], light: Light) -> Part:
    """The board, textured with its tile and the shadows of the parts above it."""
    width, depth = board.high - board.low
    # The pattern is fixed to the world, so that a sharper patch of floor matches the floor round it.
    low, high = (np.round(edge * SIDE / board.tile_size).astype(int) for edge in (board.low, board.high))
    strip = board.tile.take(np.arange(low[0], high[0]), axis=1, mode="wrap")
    size = (board.pixels, board.pixels)
    texture = cv2.resize(strip.take(np.arange(high[1], low[1], -1), axis=0, mode="wrap"), size)
    lit = cv2.cvtColor(cv2.resize(_light_map(board, casters, light), size), cv2.COLOR_GRAY2RGB)
    texture = cv2.multiply(texture, lit, scale=1 / 255)
    return panel((*board.low, board.height), (width, 0, 0), (0, depth, 0), texture)


def _light_map(board: Board, casters: Sequence[Part], light: Light) -> np.ndarray:
    """uint8 (side, side), 255 in full light, with +y at the top."""
    scale = _MASK_SIDE / (board.high - board.low)
    cast, dots, contact = np.zeros((3, _MASK_SIDE, _MASK_SIDE), np.float32)
    for part in casters:
        above = part.vertices[:, 2] - board.height
        if above.max() < 0.004:
            continue
        spots = (part.vertices[:, :2] - board.low) * scale
        thrown = spots - above.clip(0)[:, None] * light.direction[:2] / light.direction[2] * scale
        if len(thrown) > _DENSE:
            x, y = thrown[(above > 0) & ((thrown >= 0) & (thrown < _MASK_SIDE)).all(1)].astype(int).T
            dots[y, x] = 1
        else:
            _fill_hull(cast, thrown)
        _fill_hull(contact, spots[np.abs(above) < _CONTACT_HEIGHT])
    gaps = np.ones((int(0.035 * scale[1]) | 1, int(0.035 * scale[0]) | 1), np.uint8)
    cast = np.maximum(cast, cv2.morphologyEx(dots, cv2.MORPH_CLOSE, gaps))
    lit = (1 - light.darkness * _blurred(cast, light.softness * scale)) * (
        1 - _CONTACT_DARKNESS * _blurred(contact, 0.009 * scale)
    )
    return np.asarray(255 * lit[::-1], dtype=np.uint8)


def _fill_hull(mask: np.ndarray, points: Floats) -> None:
    if len(points) > 2:
        cv2.fillConvexPoly(mask, cv2.convexHull(points.astype(np.int32)), (1.0,))


def _blurred(mask: np.ndarray, sigma: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(mask, (0, 0), sigmaX=float(sigma[0]), sigmaY=float(sigma[1])))
