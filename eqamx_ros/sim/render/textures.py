"""Procedural tiles for floors, walls and furniture: uint8 RGB squares that repeat without a seam."""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Vector
from eqamx_ros.sim.world.things import room_color

SIDE = 256  # pixels, which stand for about a metre
_ROWS, _COLUMNS = np.mgrid[:SIDE, :SIDE].astype(np.float32) / SIDE


def _noise(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """Smooth noise of about unit spread, with that many bumps down and across."""
    coarse = rng.standard_normal((rows, columns), dtype=np.float32)
    return np.asarray(
        cv2.remap(coarse, _COLUMNS * columns, _ROWS * rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
    )


def _dyed(shading: Floats, color: Vector) -> np.ndarray:
    return np.asarray(cv2.merge([cv2.convertScaleAbs(shading.clip(0), alpha=255 * value) for value in color]))


def _blend(share: np.ndarray, first: Vector, second: Vector) -> np.ndarray:
    weight = share.astype(np.float32).clip(0, 1)
    return np.asarray(cv2.add(_dyed(1 - weight, first), _dyed(weight, second)))


def mottled(first: Vector, second: Vector) -> np.ndarray:
    """A uint8 (64, 64, 3) texture that blends two RGB colours in blotches, as a fruit's skin does."""
    return _blend(0.4 + 0.35 * _noise(np.random.default_rng(0), 3, 14), first, second)[::4, ::4].copy()


def _wood(rng: np.random.Generator) -> np.ndarray:
    value = rng.uniform(0.28, 0.9)
    color = colorsys.hsv_to_rgb(0.045 + 0.06 * value, rng.uniform(0.2, 0.65), value)
    shading = 1 + rng.uniform(0.02, 0.07) * (_noise(rng, 160, 6) + _noise(rng, 36, 3))
    if rng.random() < 0.55:
        planks = int(rng.choice((4, 8)))
        shading *= rng.normal(1, 0.06, planks).repeat(SIDE // planks)[:, None].astype(np.float32)
        shading[:: SIDE // planks] *= 0.65
    return _dyed(shading, color)


def _tile(rng: np.random.Generator) -> np.ndarray:
    down = int(rng.choice((2, 4, 8, 16)))
    across = max(2, down // int(rng.choice((1, 4))))
    rows = _ROWS * down
    columns = (_COLUMNS * across + (down != across) * np.floor(rows) / 2) % across  # bricks are staggered
    tones = rng.normal(1, rng.uniform(0.01, 0.08), (down, across)).astype(np.float32)
    shading = tones[rows.astype(int), columns.astype(int)] + 0.02 * _noise(rng, 24, 24)
    shading[(rows % 1 < 2 * down / SIDE) | (columns % 1 < 2 * across / SIDE)] = rng.uniform(0.55, 1.25)
    return _dyed(shading, room_color(rng))


def _cloth(rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.5:
        return _dyed(1 + 0.035 * (_noise(rng, 200, 60) + _noise(rng, 60, 200)), room_color(rng))
    checks = int(rng.integers(4, 16))
    bands = (_ROWS * checks % 1 < 0.5) * 0.4 + (_COLUMNS * checks % 1 < 0.5) * 0.4
    return _blend(bands, room_color(rng), room_color(rng))


def _plain(rng: np.random.Generator) -> np.ndarray:
    return _dyed(1 + 0.008 * (_noise(rng, 3, 3) + _noise(rng, 90, 90)), room_color(rng))


def _stripes(rng: np.random.Generator) -> np.ndarray:
    bands = _COLUMNS * int(rng.integers(3, 18)) % 1 < rng.uniform(0.15, 0.5)
    return _blend(bands * rng.uniform(0.25, 0.9), room_color(rng), room_color(rng))


def _stone(rng: np.random.Generator) -> np.ndarray:
    veins = sum(rng.uniform(0.03, 0.16) * _noise(rng, bumps, bumps) for bumps in (5, 18, 110))
    return _blend(np.asarray(0.3 + veins), room_color(rng), room_color(rng))


_PATTERNS = {
    "wood": _wood,
    "tile": _tile,
    "cloth": _cloth,
    "plain": _plain,
    "stripes": _stripes,
    "noise": _stone,
}


def random_tile(rng: np.random.Generator, patterns: Sequence[str]) -> np.ndarray:
    """A tile of one of the named patterns. Name one twice to make it likelier."""
    return _PATTERNS[patterns[int(rng.integers(len(patterns)))]](rng)


def poster(rng: np.random.Generator) -> np.ndarray:
    """A uint8 (64, 64, 3) texture of coloured blotches, like a painting or the view from a window."""
    blotches = rng.integers(30, 256, (*rng.integers(2, 9, 2), 3), dtype=np.uint8)
    return np.asarray(
        cv2.resize(blotches, (64, 64), interpolation=int(rng.choice((cv2.INTER_NEAREST, cv2.INTER_CUBIC))))
    )
