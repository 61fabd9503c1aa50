"""Everything in a picture but the things and the people: walls, furniture, the surface and the light."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Surface, Thing, Vector, World
from eqamx_ros.sim.render.assets import library_parts
from eqamx_ros.sim.render.mesh import Part, moved
from eqamx_ros.sim.render.shadows import Board, Light, shaded
from eqamx_ros.sim.render.solids import arc, box, panel, tube, turned
from eqamx_ros.sim.render.textures import poster, random_tile
from eqamx_ros.sim.world.optics import axes
from eqamx_ros.sim.world.space import backs_on_wall, fills_room, free_floor
from eqamx_ros.sim.world.things import footprint, room_color

# Sweet Home 3D models and their sizes in metres. None is small enough to be taken for one of the things.
FURNITURE: dict[str, Vector] = {
    "blendswap-cc-0/sofa2/sofa2.obj": (1.67, 0.75, 0.85),
    "katorlegaz/mid-century-sofa/mid-century-sofa.obj": (1.99, 0.8, 0.8),
    "katorlegaz/futon-couch/futon-couch.obj": (1.96, 0.8, 0.88),
    "katorlegaz/mid-century-chair/mid-century-chair.obj": (0.73, 0.8, 0.8),
    "scopia/chair/chair.obj": (0.42, 0.47, 0.88),
    "katorlegaz/dining-chair/dining-chair.obj": (0.42, 0.57, 1.0),
    "blendswap-cc-0/chair2/chair2.obj": (0.4, 0.49, 0.87),
    "blendswap-cc-0/drawersCabinet/drawersCabinet.obj": (0.6, 0.61, 0.89),
    "blendswap-cc-0/lowerCabinet/lowerCabinet.obj": (0.8, 0.55, 1.8),
    "blendswap-cc-by/dresserWithDrawers/dresserWithDrawers.obj": (1.6, 0.52, 0.81),
    "katorlegaz/filing-cabinet/filing-cabinet.obj": (0.5, 0.6, 1.0),
    "scopia/door/door.obj": (0.96, 0.1, 2.1),
}
_FLOORS = ("wood", "wood", "wood", "tile", "tile", "cloth", "plain", "noise")
_WALLS = ("plain", "plain", "plain", "plain", "plain", "tile", "stripes", "noise", "wood")
_FURNITURE_BAND = 0.85  # metres between the free floor and a wall
_FLOOR_DROP = 0.003  # metres, so that a rug lies above the floor
_ROBOT_SHARE = 0.2

_TOPS = ("wood", "wood", "wood", "wood", "plain", "plain", "plain", "cloth", "noise", "stripes")
_RUGS = ("cloth", "cloth", "noise", "stripes")
_SKIN = 0.001  # metres between a board's textured top and the slab under it
_WALL_HEIGHT = 1.25  # things above this rest on a ledge, and those below it on a block


@dataclass(frozen=True)
class Room:
    """A room's parts, by what they are labelled as."""

    backdrop: list[Part]
    surface: list[Part]
    clutter: list[Part]
    light: Light


def build_room(world: World, contents: list[Part]) -> Room:
    """The room that `world.seed` decides, with the shadows of the meshes `contents` painted into it."""
    rng = np.random.default_rng([world.seed, 2])
    light = draw_light(rng)
    low, high = free_floor(world)
    against_wall = backs_on_wall(world.surface)
    low, high = low - _FURNITURE_BAND, high + _FURNITURE_BAND * np.array([1, not against_wall])
    floor = Board(low, high, -_FLOOR_DROP, random_tile(rng, _FLOORS), rng.uniform(0.9, 1.6), 1024)
    boards: list[Board]
    if fills_room(world.surface):
        boards, frame = [], [] if world.places else _supports(rng, world.things)
    else:
        boards, frame = _surface_parts(rng, world.surface, floor)
    with_robot = rng.random() < _ROBOT_SHARE and bool(boards) and _has_room_for_robot(world)
    robot = _robot_arm(rng, world.surface) if with_robot else []
    ceiling = max(rng.uniform(2.5, 3.0), *(camera.position[2] + 0.1 for camera in world.cameras.values()))
    walls, furniture = _shell(rng, low, high, ceiling, against_wall)
    if world.places:  # all of a home's furniture is among its things
        furniture = []
    near = contents + frame + robot
    backdrop = [*furniture, *walls, shaded(floor, near + furniture, light)]
    return Room(backdrop, [shaded(board, near, light) for board in boards] + frame, robot, light)


def draw_light(rng: np.random.Generator) -> Light:
    """Random lighting, warm or cool and flat or harsh, but never such that a colour changes its name."""
    warmth = rng.triangular(-0.07, 0.01, 0.1)
    tint = np.array([1 + warmth, 1 + rng.normal(0, 0.01), 1 - warmth])
    key = rng.uniform(0.25, 0.55)
    return Light(
        direction=axes(rng.uniform(0, 360), rng.uniform(40, 80), 0)[2],
        key=key * tint,
        ambient=(0.67 - 0.5 * key + rng.uniform(-0.04, 0.04)) * np.sqrt(tint),
        fill=rng.uniform(0.25, 0.38),
        softness=rng.triangular(0.003, 0.008, 0.03),
        darkness=key * rng.uniform(0.3, 0.95),
    )


def _shell(
    rng: np.random.Generator, low: Floats, high: Floats, ceiling: float, bare_back: bool
) -> tuple[list[Part], list[Part]]:
    """The walls and ceiling, and the furniture that stands against the walls."""
    middle, (width, depth) = (low + high) / 2, high - low
    walls = [panel((low[0], high[1], ceiling), (width, 0, 0), (0, -depth, 0))]
    furniture: list[Part] = []
    tile = random_tile(rng, _WALLS)
    for turn in range(4):  # each wall is built as if at +y, and then turned into place
        length, away = (depth, width / 2) if turn % 2 else (width, depth / 2)
        tile = random_tile(rng, _WALLS) if rng.random() < 0.2 else tile
        yaw = turn * math.pi / 2
        foot = (middle[0] - away * math.sin(yaw), middle[1] + away * math.cos(yaw), 0)
        bare = bare_back and turn == 0
        walls += [moved(part, foot, yaw) for part in _wall(rng, length, ceiling, tile, bare)]
        furniture += [] if bare else [moved(part, foot, yaw) for part in _furniture_row(rng, length)]
    return walls, furniture


def _wall(rng: np.random.Generator, length: float, height: float, tile: np.ndarray, bare: bool) -> list[Part]:
    face = panel((-length / 2, 0, -_FLOOR_DROP), (length, 0, 0), (0, 0, height + 0.01), tile)
    parts = [box((0, 0, 0.04), (length, 0.03, 0.09), room_color(rng))]
    if not bare and rng.random() < 0.5:  # a window or a wall hanging, too large to be a picture frame
        center, (wide, tall) = (rng.uniform(-0.3, 0.3) * length, 0, 1.55), rng.uniform((0.9, 0.8), (1.8, 1.2))
        parts.append(box(center, (wide, 0.05, tall), room_color(rng), poster(rng)))
        parts.append(box(center, (wide + 0.12, 0.03, tall + 0.12), room_color(rng)))
    return [*parts, replace(face, uv=face.vertices[:, [0, 2]] / 1.2)]


def _furniture_row(rng: np.random.Generator, length: float) -> list[Part]:
    parts, files = [], list(FURNITURE)
    x = -length / 2 + _FURNITURE_BAND
    for _ in range(3):
        file = files[rng.integers(len(files))]
        size = FURNITURE[file]
        x += rng.uniform(0.05, 1.3) + size[0]
        if x > length / 2:
            break
        pieces = [
            moved(part, (x - size[0] / 2, -size[1] / 2, size[2] / 2), scale=size)
            for part in library_parts(file)
        ]
        parts += [
            part if part.texture is not None else replace(part, rgba=(*room_color(rng), 1.0))
            for part in pieces
        ]
    return parts


def _surface_parts(
    rng: np.random.Generator, surface: Surface, floor: Board
) -> tuple[list[Board], list[Part]]:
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


def _supports(rng: np.random.Generator, things: tuple[Thing, ...]) -> list[Part]:
    """A block or a ledge under each thing that is off the floor."""
    parts = []
    for thing in things:
        (x, y, z), side = thing.center, 2 * footprint(thing.size)
        bottom = z - thing.size[2] / 2
        height = 0.03 if z > _WALL_HEIGHT and y > 0 else bottom
        if bottom > 0.01:
            parts.append(box((x, y, bottom - height / 2), (side + 0.05, side, height), room_color(rng)))
    return parts


def _robot_arm(rng: np.random.Generator, surface: Surface) -> list[Part]:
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


def _has_room_for_robot(world: World) -> bool:
    """Whether an arm at a corner stays out of the exo camera's way."""
    return world.surface.kind != "shelf" and world.cameras["exo"].side in (0, 2)
