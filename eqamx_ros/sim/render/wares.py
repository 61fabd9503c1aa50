"""Crockery, packets and toys, built in code. Each builder's first part is the one to be painted."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from eqamx_ros.sim.render.mesh import Part, merged, moved
from eqamx_ros.sim.render.solids import WHITE, arc, box, tube, turned, upright

_STEEL = (0.74, 0.75, 0.77)
_DARK = (0.1, 0.1, 0.11)
_PAPER = (0.93, 0.91, 0.85)


def _printed(*lines: str) -> np.ndarray:
    """Dark lettering on white, which shows through any paint."""
    sheet = np.full((128, 128, 3), 255, np.uint8)
    for row, line in enumerate(lines):
        cv2.putText(sheet, line, (16, 44 + 30 * row), cv2.FONT_HERSHEY_DUPLEX, 0.8, (40, 40, 40), 2)
    cv2.rectangle(sheet, (16, 104), (112, 109), (40, 40, 40), -1)
    return sheet


def _mug() -> list[Part]:
    wall = [(0, 0), (3.7, 0), (4.3, 0.6), (4.5, 9.8), (4.3, 10), (4.1, 9.8), (3.8, 1), (0, 0.8)]
    return [merged([turned(wall, WHITE), tube(upright(arc(3.1, -95, 95, (4.6, 5.2))), 0.6, WHITE)])]


def _bowl() -> list[Part]:
    return [turned([(0, 0), (3.6, 0), *arc(8.5, -65, 0, (0, 8.2), 7), *arc(8.1, 0, -90, (0, 8.4), 8)], WHITE)]


def _plate() -> list[Part]:
    return [turned([(0, 0), (7, 0), (11, 2.2), (11, 2.5), (8.2, 1.9), (7, 0.5), (0, 0.4)], WHITE, sides=36)]


def _bottle() -> list[Part]:
    body = [(0, 0), (3.2, 0), (3.5, 0.5), (3.5, 8), (3.1, 10), (3.5, 12), (3.5, 16), (2.8, 19), (1.4, 21.5)]
    return [merged([turned(body, WHITE), turned([(0, 21.3), (1.7, 21.3), (1.7, 24), (0, 24)], WHITE)])]


def _teapot() -> list[Part]:
    belly = turned([(0, 0), *arc(7.2, -55, 60, (0, 5.9)), (3.8, 12.4), (0.6, 13.2), (0, 13.2)], WHITE)
    spout = tube(upright(np.array([(6, 4), (9, 5.5), (10.4, 8.5), (12.6, 11)])), (2, 1.4, 1, 0.7), WHITE)
    handle = tube(upright(arc(3.8, 65, 290, (-7.4, 6.6))), 0.65, WHITE)
    return [merged([belly, spout, handle]), turned(arc(1.1, -90, 90, (0, 13.8), 6), _DARK, sides=10)]


def _pan() -> list[Part]:
    dish = turned([(0, 0), (8, 0), (10, 3.8), (9.7, 3.8), (7.8, 0.4), (0, 0.4)], WHITE, sides=32)
    return [dish, tube([(9.5, 0, 3), (13, 0, 3.5), (23, 0, 3.9)], (0.5, 0.9, 1.1), _DARK)]


def _book(*title: str) -> list[Part]:
    covers = [box((0, 0, z), (16, 22, 0.3), texture=_printed(*title)) for z in (-1.6, 1.6)]
    return [merged([*covers, box((-7.9, 0, 0), (0.3, 22, 3.4))]), box((0, 0, 0), (15.3, 21.2, 3), _PAPER)]


def _clock() -> list[Part]:
    def facing_front(part: Part) -> Part:
        return replace(part, vertices=part.vertices[:, [0, 2, 1]] * (1, -1, 1))

    case = facing_front(turned([(0, -2.5), (6, -2.5), (6.3, 0), (6, 2.5), (4.2, 2.5), (4.2, 2)], WHITE))
    bell = turned([(0, 0), *arc(2.6, 0, 90, steps=5)], WHITE, sides=12)
    bells = [moved(bell, (x, 0, 5.6)) for x in (-3.4, 3.4)]
    feet = [tube([(x, 0, -4.5), (1.5 * x, 0, -7.6)], 0.5, WHITE) for x in (-3, 3)]
    marks = [box(mark, (0.35, 4.3, 0.35), _DARK) for mark in upright(arc(3.6, 0, 330))]
    hands = [tube([(0, -2.2, 0), (x, -2.2, z)], 0.2, _DARK, 5) for x, z in ((-1.8, 1.2), (2.2, 2.2))]
    dial = facing_front(turned([(4.3, 2), (0, 2)], _PAPER))
    return [merged([case, *bells, *feet]), dial, merged([*marks, *hands])]


def _candle() -> list[Part]:
    wax = turned([(0, 0), (3.5, 0), (3.5, 10.6), (3.2, 11), (2.4, 10.5), (0, 10.3)], WHITE)
    flame = turned([(0, 11.3), (0.6, 11.9), (0.5, 12.8), (0, 14.3)], (1.0, 0.85, 0.35), sides=8)
    return [wax, flame, tube([(0, 0, 10), (0, 0, 11.6)], 0.14, _DARK, 5)]


def _can(name: str, shoulder: float) -> list[Part]:
    label = turned([(3.5, 0.5), (3.5, 12)], WHITE, np.tile(_printed(name), (1, 3, 1)))
    top = [(3.5, 12), (shoulder, 13), (shoulder - 0.25, 13), (shoulder - 0.3, 12.6), (0, 12.6)]
    metal = [turned(top, _STEEL), turned([(0, 0), (shoulder, 0), (3.5, 0.5)], _STEEL)]
    return [label, merged(metal), box((0.9, 0, 12.7), (2, 1, 0.2), (0.4, 0.4, 0.42))]


def _ball() -> list[Part]:
    seam = tube(upright(arc(0.97, 0, 360, steps=25)), 0.045, _PAPER, 6)
    return [turned(arc(1, -90, 90, steps=15), WHITE), seam]


def _brick() -> list[Part]:
    stud = turned([(0.9, 2), (0.9, 2.9), (0, 2.9)], WHITE, sides=12)
    studs = [moved(stud, (x, y, 0)) for x in (-4.5, -1.5, 1.5, 4.5) for y in (-1.5, 1.5)]
    return [merged([box((0, 0, 0), (12, 6, 4)), *studs])]


def _doughnut() -> list[Part]:
    icing = turned(arc(2.1, -15, 195, (3.9, 0)), WHITE)
    spots = np.random.default_rng(0).uniform((3.2, 0), (4.7, 2 * np.pi), (24, 2))
    sprinkles = [moved(box((r, 0, 2.05), (0.6, 0.2, 0.25), _PAPER), (0, 0, 0), turn) for r, turn in spots]
    return [icing, turned(arc(2, -180, 180, (3.9, 0)), (0.82, 0.6, 0.32)), merged(sprinkles)]


WARES: dict[str, Callable[[], list[Part]]] = {
    "mug": _mug,
    "bowl": _bowl,
    "plate": _plate,
    "bottle": _bottle,
    "teapot": _teapot,
    "pan": _pan,
    "book": partial(_book, "The", "Atlas"),
    "notebook": partial(_book, "Poems"),
    "clock": _clock,
    "candle": _candle,
    "can": partial(_can, "Soda", 2.8),
    "tin": partial(_can, "Soup", 3.55),
    "ball": _ball,
    "box": lambda: [merged([box((0, 0, 0), (18.4, 13.4, 9)), box((0, 0, 4), (19, 14, 2.4))])],
    "tall_box": lambda: [box((0, 0, 0), (17, 7, 25), texture=_printed("Oat", "Flakes"))],
    "cube": lambda: [box((0, 0, 0), (1, 1, 1))],
    "brick": _brick,
    "doughnut": _doughnut,
}
