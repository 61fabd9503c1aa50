"""Choose a scene's things, paint them, and find each a free place."""

import colorsys
import math
from dataclasses import replace

import numpy as np

from eqamx_ros.data.world import Surface, Thing, Vector
from eqamx_ros.sim.world.catalogue import CATALOGUE, CATEGORIES

# Ranges of hue (degrees), saturation and value, well inside what anybody would call by that name.
_SHADES = {
    "black": ((0, 360), (0.0, 0.15), (0.04, 0.12)),
    "white": ((0, 360), (0.0, 0.03), (0.95, 1.0)),
    "gray": ((0, 360), (0.0, 0.04), (0.42, 0.55)),
    "red": ((-6, 3), (0.85, 0.98), (0.65, 0.92)),
    "orange": ((24, 31), (0.88, 1.0), (0.95, 1.0)),
    "yellow": ((51, 57), (0.75, 1.0), (0.92, 1.0)),
    "green": ((95, 145), (0.6, 0.95), (0.42, 0.8)),
    "blue": ((203, 228), (0.62, 0.97), (0.55, 0.95)),
    "purple": ((270, 287), (0.58, 0.9), (0.48, 0.78)),
    "pink": ((325, 342), (0.36, 0.56), (0.96, 1.0)),
    "brown": ((20, 29), (0.58, 0.78), (0.32, 0.47)),
}
# Colours that food and plants already supply are painted less often, to even out the total.
_PAINT_POT = [name for name in _SHADES for _ in range({"green": 2, "orange": 3, "yellow": 3}.get(name, 4))]
_UNPAINTED_SHARE = 0.1
_GROUP_SHARE = 0.35  # of scenes with several things of one category
_CLOSE_SHARE = 0.25  # of things that stand right beside another, where pointing is hardest
_LONGEST_SIDE = (0.075, 0.35)  # metres
_HEADROOM = 0.12  # metres under the next board, so that a camera above sees in
_GAP = 0.012  # metres between footprints
_TRIES = 12  # places to try before a thing is made smaller

_MESHES = {
    (category, unseen): [
        key for key, model in CATALOGUE.items() if (model.category, model.unseen) == (category, unseen)
    ]
    for category in CATEGORIES
    for unseen in (False, True)
}
_HELD_OUT = tuple(category for category in CATEGORIES if _MESHES[category, True])


def choose_things(rng: np.random.Generator, count: int, unseen: bool, far: bool = False) -> list[Thing]:
    """`count` painted and scaled things that have no place yet, in random order.

    With `unseen` they have held-out meshes, and with `far` they are larger.
    """
    pool = _HELD_OUT if unseen else CATEGORIES
    categories = [pool[index] for index in rng.permutation(len(pool))[:count]]
    if rng.random() < _GROUP_SHARE:
        alike = min(int(rng.integers(2, 5)), count - 1)
        categories[:alike] = [categories[0]] * alike
    things = [make_thing(rng, _MESHES[category, unseen], far) for category in categories]
    return [things[index] for index in rng.permutation(count)]


def make_thing(rng: np.random.Generator, meshes: list[str], far: bool) -> Thing:
    """One of these meshes, painted and scaled, with no place yet."""
    mesh = meshes[rng.integers(len(meshes))]
    model = CATALOGUE[mesh]
    color, tint = model.color, None
    if model.paintable and not (color and rng.random() < _UNPAINTED_SHARE):
        color, tint = paint(rng)
    longest = max(model.size)
    wanted = min(max(longest * rng.uniform(1.1 if far else 0.8, 1.3), _LONGEST_SIDE[0]), _LONGEST_SIDE[1])
    return Thing(model.category, mesh, color, tint, (0, 0, 0), scaled(model.size, wanted / longest), 0.0)


def paint(rng: np.random.Generator) -> tuple[str, Vector]:
    """A colour's name, and a shade of it as RGB in 0..1."""
    color = _PAINT_POT[rng.integers(len(_PAINT_POT))]
    hue, saturation, value = (rng.uniform(*limits) for limits in _SHADES[color])
    return color, colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)


def scaled(size: Vector, factor: float) -> Vector:
    """A size, `factor` times as large."""
    return (size[0] * factor, size[1] * factor, size[2] * factor)


def footprint(size: Vector) -> float:
    """Radius of the circle that holds a thing's base at any yaw."""
    return math.hypot(size[0], size[1]) / 2


def arrange(rng: np.random.Generator, things: list[Thing], surface: Surface) -> tuple[Thing, ...]:
    """`things` in the same order, placed so that they stand on the surface without touching."""
    boards: list[list[Thing]] = [[] for _ in surface.levels]
    placed = {}
    first_board = int(rng.integers(len(boards)))
    # Large things go first, since small ones fit in the gaps.
    for turn, index in enumerate(sorted(range(len(things)), key=lambda i: -footprint(things[i].size))):
        level = (first_board + turn) % len(boards)
        placed[index] = _place(rng, things[index], surface, level, boards[level])
        boards[level].append(placed[index])
    return tuple(placed[index] for index in range(len(things)))


def _place(
    rng: np.random.Generator, thing: Thing, surface: Surface, level: int, others: list[Thing]
) -> Thing:
    floor = surface.levels[level]
    room_above = surface.levels[level + 1] - floor - _HEADROOM if floor < surface.levels[-1] else math.inf
    fit = min(1.0, room_above / thing.size[2], 0.48 * surface.depth / footprint(thing.size))
    size = scaled(thing.size, fit)
    while (spot := _free_spot(rng, footprint(size), surface, others)) is None:
        size = scaled(size, 0.93)
    if surface.kind == "shelf":
        yaw = rng.normal(0, 0.5)
    else:
        yaw = rng.normal(0, 0.8) + math.pi * int(rng.integers(2))
    return replace(thing, center=(*spot, floor + size[2] / 2), size=size, yaw=yaw)


def _free_spot(
    rng: np.random.Generator, radius: float, surface: Surface, others: list[Thing]
) -> tuple[float, float] | None:
    reach_x, reach_y = surface.width / 2 - radius - _GAP, surface.depth / 2 - radius
    circles = [(other.center[0], other.center[1], footprint(other.size) + radius + _GAP) for other in others]
    close = bool(others) and rng.random() < _CLOSE_SHARE
    free = []
    for u, v, w in rng.random((_TRIES, 3)).tolist():
        x, y = (2 * u - 1) * reach_x, (2 * v - 1) * reach_y
        if close:
            near_x, near_y, apart = circles[int(w * len(circles))]
            apart += 0.03 * v
            x, y = near_x + apart * math.cos(math.tau * u), near_y + apart * math.sin(math.tau * u)
        clearance = min((math.hypot(x - cx, y - cy) - apart for cx, cy, apart in circles), default=0.0)
        if clearance >= 0 and abs(x) <= reach_x and abs(y) <= reach_y:
            free.append((clearance, x, y))
            if close or len(free) == 2:  # the roomier of two spreads things without making a grid
                break
    return max(free)[1:] if free else None


def room_color(rng: np.random.Generator) -> Vector:
    """A random RGB colour in 0..1 for a room: mostly pale and muted, sometimes dark or strong."""
    style = rng.random()
    if style < 0.45:
        return colorsys.hsv_to_rgb(rng.uniform(0.06, 0.15), rng.uniform(0, 0.2), rng.uniform(0.7, 0.97))
    if style < 0.62:
        return colorsys.hsv_to_rgb(rng.random(), rng.uniform(0, 0.12), rng.uniform(0.15, 0.65))
    return colorsys.hsv_to_rgb(rng.random(), rng.triangular(0.08, 0.15, 0.65), rng.uniform(0.35, 0.9))
