"""The table, shelf or blocks that hold the things, and the robot's arm beside them."""

import math

import numpy as np

from eqamx_ros.data.world import Surface, Thing, World
from eqamx_ros.sim.render.mesh import Part
from eqamx_ros.sim.render.shadows import Board
from eqamx_ros.sim.render.solids import arc, box, moved, tube, turned
from eqamx_ros.sim.render.textures import random_tile
from eqamx_ros.sim.world.things import footprint, room_color

_TOPS = ("wood", "wood", "wood", "wood", "plain", "plain", "plain", "cloth", "noise", "stripes")
_RUGS = ("cloth", "cloth", "noise", "stripes")
_SKIN = 0.001  # metres between a board's textured top and the slab under it
_WALL_HEIGHT = 1.25  # things above this rest on a ledge, and those below it on a block


def surface_parts(rng: np.random.Generator, surface: Surface, floor: Board) -> tuple[list[Board], list[Part]]:
    """The boards that the things stand on, and the frame that carries those."""
    half = np.array([surface.width, surface.depth]) / 2
    if surface.kind == "floor":
        tile, size = (random_tile(rng, _RUGS), 0.8) if rng.random() < 0.4 else (floor.tile, floor.tile_size)
        return [Board(-half - 0.15, half + 0.15, 0.0, tile, size, 512)], []
    tile, size = random_tile(rng, _TOPS), rng.uniform(0.6, 1.1)
    boards = [Board(-half, half, level, tile, size, 512) for level in surface.levels]
    edge = tuple(0.9 * tile.mean((0, 1)) / 255)
    thick = rng.uniform(0.02, 0.045)
    frame = [box((0, 0, level - _SKIN - thick / 2), (*2 * half, thick), edge) for level in surface.levels]
    color = edge if rng.random() < 0.6 else room_color(rng)
    height = surface.levels[-1] - thick
    if surface.kind == "shelf":
        height += thick + rng.uniform(0, 0.35)
        frame.append(box((0, half[1] + 0.01, height / 2), (surface.width, 0.015, height), color))
    if rng.random() < 0.25 and surface.kind == "table":  # a desk, on two panels
        sides = [(x, 0, height / 2) for x in (0.03 - half[0], half[0] - 0.03)]
        return boards, frame + [box(side, (0.03, 0.9 * surface.depth, height), color) for side in sides]
    inset, leg = (-0.015, 0.03) if surface.kind == "shelf" else (0.06, rng.uniform(0.03, 0.07))
    # A shelf has posts only at the back, so that nothing stands between a finger and a thing.
    rows = (1,) if surface.kind == "shelf" else (-1, 1)
    feet = [(half - inset) * (x, y) for x in (-1, 1) for y in rows]
    return boards, frame + [box((*foot, height / 2), (leg, leg, height), color) for foot in feet]


def supports(rng: np.random.Generator, things: tuple[Thing, ...]) -> list[Part]:
    """A block or a ledge under each thing that is off the floor."""
    parts = []
    for thing in things:
        (x, y, z), side = thing.center, 2 * footprint(thing.size)
        bottom = z - thing.size[2] / 2
        height = 0.03 if z > _WALL_HEIGHT and y > 0 else bottom
        if bottom > 0.01:
            parts.append(box((x, y, bottom - height / 2), (side + 0.05, side, height), room_color(rng)))
    return parts


def robot_arm(rng: np.random.Generator, surface: Surface) -> list[Part]:
    """A folded white or grey arm on a post at one of the far corners, clear of the things."""
    shell, joint = (rng.uniform(0.6, 0.95),) * 3, (rng.uniform(0.1, 0.4),) * 3
    base, radius = surface.levels[0], rng.uniform(0.032, 0.05)
    elbow = (rng.uniform(-0.25, -0.12), 0, base + rng.uniform(0.35, 0.5))
    wrist = (rng.uniform(0.06, 0.14), 0, elbow[2] + rng.uniform(0.0, 0.15))
    hand = (wrist[0], 0, wrist[2] - 0.12)
    chain = [(0, 0, 0), (0, 0, base + 0.12), elbow, wrist, hand]
    parts = [tube(chain[link : link + 2], radius * (1.3 - 0.15 * link), shell) for link in range(4)]
    parts += [
        moved(turned(arc(1.35 * radius, -90, 90, steps=7), joint, sides=12), spot) for spot in chain[1:4]
    ]
    parts += [box((hand[0], y, hand[2] - 0.03), (0.02, 0.012, 0.08), joint) for y in (-0.025, 0.025)]
    side, inwards = float(rng.choice((-1, 1))), rng.uniform(0.6, 1.5)
    corner = (side * (surface.width / 2 + 0.15), surface.depth * rng.uniform(0.25, 0.5), 0)
    return [moved(part, corner, -math.pi / 2 - side * inwards) for part in parts]


def has_room_for_robot(world: World) -> bool:
    """Whether an arm at a corner stays out of the exo camera's way."""
    return world.surface.kind != "shelf" and world.cameras["exo"].side in (0, 2)
