"""The kind and the usual size of everyday things, and the shape that stands for each kind."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from eqamx_ros.core.places import KINDS
from eqamx_ros.data.world import Vector

# Shapes fill the cube 0..1, with their front at y = 0.
Block = tuple[float, float, float, float, float, float]  # the lowest x, y, z, then the highest


class KindAndSize(NamedTuple):
    """The kind and the usual size of the things that go by one name."""

    kind: str  # one of KINDS
    size: Vector  # width, depth and height in metres


class Ledge(NamedTuple):
    """A level part of a shape, which other things can rest on."""

    relation: str  # "on" or "in"
    area: tuple[float, float, float, float]  # x0, y0, x1, y1
    level: float
    ceiling: float | None = None


@dataclass(frozen=True)
class Shape:
    """The blocks that stand for a kind of thing, and where on them other things can rest."""

    blocks: tuple[Block, ...]
    ledges: tuple[Ledge, ...] = ()
    underside: float = 0.0  # the height up to which there is room under it


def _read() -> dict[str, KindAndSize]:
    listed = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return {
        name: KindAndSize(kind, (width / 100, depth / 100, height / 100))
        for kind in KINDS
        for name, (width, depth, height) in listed[kind].items()
    }


def _legs(side: float, height: float) -> tuple[Block, ...]:
    corners = (0.03, 0.97 - side)
    return tuple((x, y, 0, x + side, y + side, height) for x in corners for y in corners)


def _case(*levels: float) -> Shape:
    """Open at the front, with a board at each level."""
    walls: tuple[Block, ...] = ((0, 0, 0, 0.03, 1, 1), (0.97, 0, 0, 1, 1, 1), (0, 0.96, 0, 1, 1, 1))
    boards = tuple((0, 0, level - 0.025, 1, 1, level) for level in (*levels, 1))
    ceilings = (*levels[1:], 1)
    inside = (Ledge("in", (0.04, 0, 0.96, 0.8), *span) for span in zip(levels, ceilings, strict=True))
    return Shape(walls + boards, (*inside, _TOP))


USUAL = _read()
_TOP = Ledge("on", (0, 0, 1, 1), 1)
_WALLS = ((0, 0, 0, 0.04, 1, 1), (0.96, 0, 0, 1, 1, 1), (0, 0, 0, 1, 0.04, 1), (0, 0.96, 0, 1, 1, 1))
_ARMS = ((0, 0, 0, 0.1, 1, 0.7), (0.9, 0, 0, 1, 1, 0.7))
SHAPES = {
    "solid": Shape(((0, 0, 0, 1, 1, 1),), (_TOP,)),
    "open": Shape(((0, 0, 0, 1, 1, 0.08), *_WALLS), (Ledge("in", (0.06, 0.06, 0.94, 0.94), 0.08),)),
    "table": Shape(((0, 0, 0.94, 1, 1, 1), *_legs(0.06, 0.94)), (_TOP,), 0.94),
    "chair": Shape(
        ((0, 0, 0.46, 1, 1, 0.51), (0, 0.9, 0.62, 1, 1, 1), *_legs(0.08, 0.46), (0.4, 0.9, 0.5, 0.6, 1, 0.7)),
        (Ledge("on", (0, 0, 1, 0.88), 0.51),),
        0.46,
    ),
    "sofa": Shape(
        ((0, 0, 0, 1, 1, 0.5), (0, 0.75, 0, 1, 1, 1), *_ARMS), (Ledge("on", (0.1, 0, 0.9, 0.75), 0.5),)
    ),
    "bed": Shape(((0, 0, 0, 1, 1, 0.6), (0, 0.96, 0, 1, 1, 1)), (Ledge("on", (0, 0, 1, 0.96), 0.6),)),
    "low case": _case(0.08, 0.54),
    "tall case": _case(0.05, 0.29, 0.53, 0.77),
}
FURNITURE = ("table", "counter", "cupboard", "shelf", "seat", "sofa", "basin", "standing")
CONTAINERS = ("basin", "bin", "bag", "bowl", "cup")
CLOTHES = KINDS[KINDS.index("headwear") :]
