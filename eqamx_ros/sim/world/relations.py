"""Where things are, and how they stand to each other, as seen from one side of the surface.

A side is a `Camera.side`. Verdicts have three values, ordered so that `minimum` means "and".
"""

import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.query import LOCATIONS, RELATIONS
from eqamx_ros.data.world import World

Verdicts = NDArray[np.int8]
NO, UNCLEAR, YES = -1, 0, 1
U, V, W, X, Y, Z, LOG_SIZE = range(7)  # the columns of `layout`

HESITATION = 0.07  # metres between centres within which people disagree on which is left or in front
NEXT_GAP = (0.12, 0.20)  # metres of free space: under the first is "next to", over the second is not
THIRD_BAND = (0.27, 0.40)  # round the edge of a third, at 1/3 of the way from the centre to the rim
LOG_SIZE_MARGIN = float(np.log(1.2))  # a smaller difference is lost in foreshortening

# For each side, the viewer's right and away as rows in the world's x and y.
_AXES = np.array([[[1, 0], [0, 1]], [[0, 1], [-1, 0]], [[-1, 0], [0, -1]], [[0, -1], [1, 0]]], dtype=float)
_DIRECTIONS = ("left", "right", "front", "back", "bottom", "top")
_FIRST_WORD, _LAST_WORD = (
    [(*_DIRECTIONS, "center").index(name.split()[end]) for name in LOCATIONS] for end in (0, -1)
)


def layout(world: World, side: int) -> Floats:
    """Each thing's u, v, w, x, y, z and log size, (things, 7).

    x, y and z run rightwards, away and up, in metres from the surface's centre; u, v and w are the same
    with the rim at -1 and 1. Height is that of the thing's board. A shelf has no depth, a table no height.
    """
    surface = world.surface
    centers, sizes, _ = _solids(world)
    low, high = surface.levels[0], surface.levels[-1]
    axes = _AXES[side % 4]
    table = np.empty((len(centers), 7))
    table[:, X:Z] = centers[:, :2] @ axes.T
    table[:, Z] = _board_heights(world, centers, sizes) - (low + high) / 2
    if surface.kind == "shelf":
        table[:, Y] = 0
    extent = np.array([*np.abs(axes) @ (surface.width, surface.depth), high - low or 1.0])
    table[:, :X] = (2 * table[:, X:LOG_SIZE] / extent).clip(-1, 1)
    # The two longest sides: by volume a plate would be small, and by length a pen would be large.
    table[:, LOG_SIZE] = np.log(np.sort(sizes)[:, 1:]).sum(1) / 2
    return table


def all_relations(world: World, table: Floats) -> Verdicts:
    """Every one of RELATIONS for a `layout`, (relations, things, things)."""
    x, y, z = (table[:, None, axis] - table[None, :, axis] for axis in (X, Y, Z))
    right, behind = _band(np.stack([x, y]), -HESITATION, HESITATION)
    front = -behind
    if world.surface.kind == "shelf":
        front = behind = np.full_like(behind, NO)
    above = np.where(z > 0, YES, NO)
    beside = np.where(z == 0, -_band(_gaps(world), *NEXT_GAP), NO)
    verdicts = {"left": -right, "right": right, "front": front, "behind": behind}
    verdicts |= {"above": above, "below": above.T, "next": beside}
    stacked = np.array([verdicts[name] for name in RELATIONS], dtype=np.int8)
    itself = np.arange(len(table))
    stacked[:, itself, itself] = NO
    return stacked


def all_locations(table: Floats) -> Verdicts:
    """Every one of LOCATIONS for a `layout`, (locations, things)."""
    u, v, w = table[:, :X].T
    thirds = _band(np.stack([-u, u, -v, v, -w, w]), *THIRD_BAND)  # in the order of _DIRECTIONS
    words = np.concatenate([thirds, -thirds.max(0, keepdims=True)])
    return np.asarray(np.minimum(words[_FIRST_WORD], words[_LAST_WORD]))


def _band(values: Floats, low: float, high: float) -> Verdicts:
    return np.asarray((values > high).astype(np.int8) - (values < low))


def _solids(world: World) -> tuple[Floats, Floats, Floats]:
    rows = np.array([(*thing.center, *thing.size, thing.yaw) for thing in world.things]).reshape(-1, 7)
    return rows[:, :3], rows[:, 3:6], rows[:, 6]


def _board_heights(world: World, centers: Floats, sizes: Floats) -> Floats:
    levels = np.array(world.surface.levels)
    bases = centers[:, 2] - sizes[:, 2] / 2
    return np.asarray(levels[np.abs(bases[:, None] - levels).argmin(1)])


def _gaps(world: World) -> Floats:
    """Free space between each pair along the line that joins them, taking footprints as ellipses."""
    centers, sizes, yaws = _solids(world)
    dx, dy = (centers[None, :, axis] - centers[:, None, axis] for axis in (0, 1))
    bearing = np.arctan2(dy, dx) - yaws[:, None]
    reach = np.hypot(sizes[:, :1] * np.cos(bearing), sizes[:, 1:2] * np.sin(bearing)) / 2
    return np.asarray(np.hypot(dx, dy) - reach - reach.T)
