"""Fruit and vegetables, built in code. Only proportions matter: the catalogue gives the size."""

from collections.abc import Callable
from functools import partial

import numpy as np

from eqamx_ros.data.world import Vector
from eqamx_ros.sim.render.mesh import Part
from eqamx_ros.sim.render.solids import arc, tube, turned, upright
from eqamx_ros.sim.render.textures import mottled

_STALK = (0.25, 0.16, 0.07)
_LEAF = (0.2, 0.42, 0.12)
_POLAR = np.linspace(0, np.pi, 17)
_GIRTH = np.sin(_POLAR).clip(0)
_ALONG = (1 - np.cos(_POLAR)) / 2  # 0..1, dense at the ends, where a fruit curves most


def _round(girth: np.ndarray, height: float, dimple: float, skin: np.ndarray, lobes: int = 0) -> Part:
    dents = dimple * (np.exp(-((_POLAR / 0.45) ** 2)) / 2 - np.exp(-(((np.pi - _POLAR) / 0.45) ** 2)))
    return turned(np.stack([girth, height * (_ALONG + dents)], axis=1), (1, 1, 1), skin, lobes)


def _stalk(height: float, radius: float, color: Vector) -> Part:
    return tube([(0, 0, height - 0.45), (0.02, 0, height), (0.14, 0, height + 0.25)], radius, color, 6)


def _long(girth: np.ndarray, length: float, bend: float, color: Vector) -> Part:
    path = np.stack([length * _ALONG, bend * (2 * _ALONG - 1) ** 2, 0 * _ALONG], axis=1)
    return tube(path, girth.clip(0.02), color)


def _apple(color: Vector, blush: Vector) -> list[Part]:
    return [
        _round(_GIRTH * (0.88 + 0.2 * _ALONG), 1.9, 0.2, mottled(color, blush)),
        _stalk(1.85, 0.04, _STALK),
    ]


def _orange() -> list[Part]:
    navel = turned(arc(0.09, -90, 90, (0, 1.92), 5), _LEAF, sides=6)
    return [_round(_GIRTH, 2, 0.03, mottled((1.0, 0.52, 0.04), (0.96, 0.43, 0.02))), navel]


def _pear() -> list[Part]:
    girth = _GIRTH**0.8 * np.interp(_ALONG, (0, 0.3, 0.68, 1), (1.05, 1.05, 0.52, 0.58))
    return [
        _round(girth, 2.8, 0.02, mottled((0.5, 0.7, 0.15), (0.62, 0.72, 0.2))),
        _stalk(2.95, 0.045, _STALK),
    ]


def _pepper(color: Vector) -> list[Part]:
    body = _round(_GIRTH**0.45 * (0.78 + 0.25 * _ALONG), 2.2, 0.18, mottled(color, color), lobes=4)
    return [body, _stalk(2.25, 0.12, _LEAF)]


def _lemon() -> list[Part]:
    girth = np.maximum(_GIRTH**1.6, 0.3 * _GIRTH**0.3)
    return [_long(girth, 3, 0, (0.98, 0.87, 0.12))]


def _banana() -> list[Part]:
    stem = tube([(9.8, 2.45, 0), (10.3, 3.1, 0), (10.6, 3.7, 0)], 0.27, (0.5, 0.5, 0.12), 6)
    tip = tube([(0.15, 2.45, 0), (-0.12, 2.75, 0)], 0.22, _STALK, 6)
    return [_long(_GIRTH**0.55, 10, 2.6, (0.96, 0.83, 0.17)), stem, tip]


def _carrot() -> list[Part]:
    tops = [tube([(8.8, 0, 0), (10, y / 2, 0.1), (11, y, 0.3)], 0.16, _LEAF, 5) for y in (-0.8, 0, 0.8)]
    return [_long(_GIRTH**0.3 * (0.2 + 0.85 * _ALONG), 9, 0.15, (0.98, 0.46, 0.06)), *tops]


def _eggplant() -> list[Part]:
    cap = tube(upright(np.array([(4.1, 0), (4.6, 0), (4.95, 0), (5.5, 0.1)])), (0.52, 0.42, 0.14, 0.1), _LEAF)
    return [_long(_GIRTH**0.6 * (1.25 - 0.7 * _ALONG), 4.8, 0, (0.3, 0.09, 0.4)), cap]


PRODUCE: dict[str, Callable[[], list[Part]]] = {
    "apple": partial(_apple, (0.72, 0.05, 0.06), (0.85, 0.2, 0.1)),
    "green_apple": partial(_apple, (0.42, 0.7, 0.12), (0.56, 0.76, 0.2)),
    "orange": _orange,
    "pear": _pear,
    "red_pepper": partial(_pepper, (0.82, 0.07, 0.05)),
    "yellow_pepper": partial(_pepper, (0.98, 0.84, 0.08)),
    "green_pepper": partial(_pepper, (0.12, 0.48, 0.1)),
    "lemon": _lemon,
    "banana": _banana,
    "carrot": _carrot,
    "cucumber": lambda: [_long(_GIRTH**0.35, 10, 0.6, (0.15, 0.42, 0.12))],
    "eggplant": _eggplant,
}
