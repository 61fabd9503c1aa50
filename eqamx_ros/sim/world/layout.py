"""Draw a world at random: the surface, its things, the people and the cameras. Nothing is rendered."""

import math
from dataclasses import replace

import numpy as np

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.speaker import ELBOW
from eqamx_ros.data.world import Person, Situation, Surface, Thing, Vector, World
from eqamx_ros.sim.world.cameras import ego_camera, exo_camera, roaming_camera, top_camera
from eqamx_ros.sim.world.optics import axes
from eqamx_ros.sim.world.space import as_vector, skeleton_of
from eqamx_ros.sim.world.things import arrange, choose_things, footprint, scaled

SPLITS = ("train", "valid", "test", "unseen")
_ROOM_STREAM, HOME_STREAM = len(SPLITS), len(SPLITS) + 1
_STREAMS = 8  # a seed's remainder by this names its split, so no two splits can share one

_SITUATIONS = (Situation.BOTH, Situation.POINT, Situation.GAZE, Situation.IDLE, Situation.NO_HUMAN)
_SITUATION_SHARES = (0.45, 0.20, 0.15, 0.08, 0.12)
_ROOM_SITUATION_SHARES = (0.62, 0.22, 0.08, 0.08, 0.0)
_EXO_SIDE_SHARES = (0.10, 0.10, 0.70, 0.10)
_SITTING_SHARE = 0.3
_BYSTANDER_SHARE = 0.12
_POSE_TRIES = 8
_ARM_CLEARANCE = 0.03  # metres from the bone
_LARGEST_TURN = math.radians(20)  # beyond it, the speaker's left is no longer plainly -x


def make_world(seed: int, index: int, split: str = "train") -> World:
    """Scene number `index` of a split. The same arguments always give the same world."""
    if split not in SPLITS:
        raise InputError(f"unknown split {split!r}; choose one of {', '.join(SPLITS)}")
    stream = SPLITS.index(split)
    rng = generator(seed, index, stream)
    count = int(rng.integers(4, 11))
    surface = _surface(rng, count)
    chosen = choose_things(rng, count, unseen=split == "unseen", far=surface.kind == "floor")
    things = arrange(rng, chosen, surface)
    situation = _SITUATIONS[_draw(rng, _SITUATION_SHARES)]
    side = 0 if surface.kind == "shelf" else _draw(rng, _EXO_SIDE_SHARES)
    world = World(new_seed(rng, stream), situation, surface, things, None, None, None, {})
    if situation != Situation.NO_HUMAN:
        world = _with_people(rng, world, _speaker_spot(rng, surface, aside=side == 0), side)
    cameras = {
        "ego": ego_camera(world, rng),
        "exo": exo_camera(world, rng, side),
        "top": top_camera(world, rng),
    }
    return replace(world, cameras=cameras)


def make_room_world(seed: int, index: int) -> World:
    """A world with large things all over a room, in which people also point level and upwards."""
    rng = generator(seed, index, _ROOM_STREAM)
    surface = Surface("floor", rng.uniform(3.5, 5.0), rng.uniform(2.6, 3.8), (0.0,))
    spot = (rng.uniform(-0.5, 0.5), -surface.depth / 2 + rng.uniform(0.3, 0.9))
    things = _scatter(rng, choose_things(rng, int(rng.integers(4, 9)), unseen=False), surface, spot)
    situation = _SITUATIONS[_draw(rng, _ROOM_SITUATION_SHARES)]
    world = World(new_seed(rng, _ROOM_STREAM), situation, surface, things, None, None, None, {})
    world = _with_people(rng, world, spot, exo_side=2)
    while (exo := roaming_camera(world, rng))[0] != "exo":
        continue
    overhead = replace(world, things=(things[world.target or 0],))
    cameras = {"ego": ego_camera(world, rng), "exo": exo[1], "top": top_camera(overhead, rng)}
    return replace(world, cameras=cameras)


def generator(seed: int, index: int, stream: int) -> np.random.Generator:
    """The random generator of scene number `index` in a `stream` of worlds, such as a split."""
    if seed < 0 or index < 0:
        raise InputError(f"seed {seed} and scene index {index} cannot be negative; use 0 or more")
    return np.random.default_rng([stream, index, seed])


def new_seed(rng: np.random.Generator, stream: int) -> int:
    """A seed for a room or a person, which no other `stream` can draw."""
    return int(rng.integers(2**48)) * _STREAMS + stream


def _draw(rng: np.random.Generator, shares: tuple[float, ...]) -> int:
    return int(np.searchsorted(np.cumsum(shares[:-1]), rng.random(), side="right"))


def _surface(rng: np.random.Generator, count: int) -> Surface:
    crowding = (count - 4) / 6  # more things get a larger surface
    width = 0.8 + 0.35 * crowding + rng.triangular(0, 0.1, 0.45)
    depth = 0.55 + 0.15 * crowding + rng.uniform(0, 0.2)
    kind = ("table", "shelf", "floor")[_draw(rng, (0.6, 0.25, 0.15))]
    if kind == "floor":
        return Surface(kind, width, depth + 0.1, (0.0,))
    if kind == "table":
        height = rng.uniform(0.38, 0.5) if rng.random() < 0.2 else rng.uniform(0.7, 0.8)
        return Surface(kind, width, depth, (height,))
    boards, gap = int(rng.integers(2, 4)), rng.uniform(0.36, 0.44)
    highest = rng.uniform(1.05, 1.3) + 0.1 * (boards - 2)
    levels = tuple(highest - gap * below for below in reversed(range(boards)))
    return Surface(kind, width + 0.1 * (2 - boards), rng.uniform(0.3, 0.38), levels)


def _speaker_spot(rng: np.random.Generator, surface: Surface, aside: bool) -> tuple[float, float]:
    """The speaker's x and y in metres. `aside` leaves room for a camera on the speaker's own side."""
    if surface.kind == "table":
        back = rng.uniform(0.3, 0.6) if surface.levels[0] > 0.6 else rng.uniform(0.55, 0.8)
    else:
        back = rng.uniform(0.6, 1.0) if surface.kind == "shelf" else rng.triangular(0.5, 0.6, 1.5)
    x = surface.width / 2 + rng.uniform(-0.05, 0.15) if aside else rng.uniform(0, 0.3) * surface.width
    return (x if rng.random() < 0.5 else -x, -surface.depth / 2 - back)


def _with_people(rng: np.random.Generator, world: World, spot: tuple[float, float], exo_side: int) -> World:
    stream = world.seed % _STREAMS
    target = None if world.situation == Situation.IDLE else int(rng.integers(len(world.things)))
    referent = None if target is None else world.things[target].center
    points = world.situation in (Situation.POINT, Situation.BOTH)
    looks = world.situation in (Situation.GAZE, Situation.BOTH)
    # People turn a little towards the middle of what is before them.
    heading = 0.4 * math.atan2(spot[0], -spot[1]) + rng.uniform(-0.25, 0.25)
    speaker = Person(
        seed=new_seed(rng, stream),
        position=spot,
        heading=min(max(heading, -_LARGEST_TURN), _LARGEST_TURN),
        height=rng.uniform(1.52, 1.92),
        sitting=rng.random() < _SITTING_SHARE,
        points_at=referent if points else None,
        looks_at=referent if referent and looks else _elsewhere(rng, world.surface, exo_side),
    )
    for _ in range(_POSE_TRIES):
        if not points or _arm_is_clear(speaker, world):
            break
        speaker = replace(speaker, seed=new_seed(rng, stream))
    bystander = _bystander(rng, spot, exo_side, stream) if rng.random() < _BYSTANDER_SHARE else None
    return replace(world, target=target, speaker=speaker, bystander=bystander)


def _arm_is_clear(speaker: Person, world: World) -> bool:
    """Whether the forearm and hand stay out of every thing and board. The pose knows nothing of them."""
    joints = skeleton_of(speaker).keypoints[ELBOW:]
    arm = np.vstack([joints, (joints[:-1] + joints[1:]) / 2])
    offsets = arm[:, None] - np.array([thing.center for thing in world.things])
    reach = np.array([(max(thing.size[:2]), thing.size[2]) for thing in world.things]) / 2 + _ARM_CLEARANCE
    in_thing = (np.hypot(offsets[..., 0], offsets[..., 1]) < reach[:, 0]) & (
        abs(offsets[..., 2]) < reach[:, 1]
    )
    surface = world.surface
    over_board = (abs(arm[:, :2]) < (surface.width / 2, surface.depth / 2)).all(1)
    in_board = abs(arm[over_board, 2:] - surface.levels) < _ARM_CLEARANCE
    return not (in_thing.any() or in_board.any())


def _elsewhere(rng: np.random.Generator, surface: Surface, exo_side: int) -> Vector:
    """A point above all the things: about where the robot stands, or anywhere across the room."""
    heading = 90 * exo_side + rng.normal(0, 10) if exo_side and rng.random() < 0.7 else rng.uniform(115, 245)
    x, y, _ = as_vector(-rng.uniform(1.3, 2.0) * axes(heading, 0, 0)[2])
    return (x, y, max(rng.uniform(1.35, 1.8), surface.levels[-1] + 0.7))


def _bystander(rng: np.random.Generator, speaker: tuple[float, float], exo_side: int, stream: int) -> Person:
    # On the far side of the speaker from a camera that stands beside them.
    away = math.copysign(1, speaker[0]) if exo_side == 0 else float(rng.choice((-1, 1)))
    x, y = speaker[0] + away * rng.uniform(0.7, 1.2), speaker[1] - rng.uniform(0.1, 0.9)
    heading = rng.uniform(-0.8, 0.8)
    ahead = (x - 2 * math.sin(heading), y + 2 * math.cos(heading), rng.uniform(1.3, 1.8))
    return Person(new_seed(rng, stream), (x, y), heading, rng.uniform(1.52, 1.92), False, None, ahead)


def _scatter(
    rng: np.random.Generator, things: list[Thing], surface: Surface, speaker: tuple[float, float]
) -> tuple[Thing, ...]:
    """`things` enlarged and placed: about half high on the back wall, the rest on the floor or on blocks."""
    placed: list[Thing] = []
    for thing in things:
        size = scaled(thing.size, rng.triangular(0.15, 0.3, 0.9) / max(thing.size))
        while (center := _room_spot(rng, size, surface, speaker, placed)) is None:
            size = scaled(size, 0.97)
        placed.append(replace(thing, center=center, size=size, yaw=rng.normal(0, 0.6)))
    return tuple(placed)


def _room_spot(
    rng: np.random.Generator,
    size: Vector,
    surface: Surface,
    speaker: tuple[float, float],
    others: list[Thing],
) -> Vector | None:
    radius = footprint(size)
    x, y = rng.uniform(-1, 1) * (surface.width / 2 - radius), surface.depth / 2 - radius
    if rng.random() < 0.55:
        z = rng.uniform(1.3, 2.0)
    else:
        y = rng.uniform(speaker[1] + 0.5, y)
        z = size[2] / 2 + (rng.uniform(0.3, 1.1) if rng.random() < 0.7 else 0.0)
    apart = all(math.dist((x, y), o.center[:2]) > radius + footprint(o.size) + 0.05 for o in others)
    in_front = abs(x - speaker[0]) < 2 * (y - speaker[1])
    return (x, y, z) if apart and in_front and 0.7 + radius < math.dist((x, y), speaker) < 3.5 else None
