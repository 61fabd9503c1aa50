"""Worlds in which like things touch, in a row or a stack. A detector takes such a group for one thing."""

import math
from dataclasses import replace

import numpy as np

from eqamx_ros.data.world import Thing, World
from eqamx_ros.sim.world.cameras import exo_camera, top_camera
from eqamx_ros.sim.world.casual import make_casual_world
from eqamx_ros.sim.world.catalogue import CATALOGUE
from eqamx_ros.sim.world.space import as_vector
from eqamx_ros.sim.world.things import footprint, make_thing, paint

_STACKED = ("block", "box", "can")
_LINED_UP = (*("block", "box") * 6, "can", "book", "bottle", "cup", "milk carton", "apple", "cupcake")
_STACK_SHARE, _TOP_SHARE = 0.2, 0.25
_REPAINTED_SHARE = 0.7  # of groups have members of different colours
_OTHERS = 3  # of the world's things are kept beside the group


def make_row_world(seed: int, index: int) -> World:
    """A casual world with one such group. Any gesture means a member. It has only the robot's camera."""
    world = make_casual_world(seed, index)
    rng = np.random.default_rng([world.seed, 1])
    side = int(rng.choice((1, 2, 3), p=(0.1, 0.8, 0.1)))
    group = _group(rng, world.surface.levels[0], side * math.pi / 2 + rng.normal(0, 0.3))
    clear = [
        thing
        for thing in world.things
        if all(
            math.dist(thing.center[:2], o.center[:2]) > footprint(thing.size) + footprint(o.size)
            for o in group
        )
    ]
    clear.sort(key=lambda thing: math.hypot(*thing.center[:2]))
    world = replace(world, things=(*group, *clear[: rng.integers(_OTHERS + 1)]))
    if world.target is not None and world.speaker is not None:
        target, speaker = int(rng.integers(len(group))), world.speaker
        goal = group[target].center
        speaker = replace(
            speaker,
            position=(speaker.position[0], -world.surface.depth / 2 - rng.uniform(0.25, 0.6)),
            points_at=speaker.points_at and goal,
            looks_at=goal,
        )
        world = replace(world, target=target, speaker=speaker)
    camera = top_camera(world, rng) if rng.random() < _TOP_SHARE else exo_camera(world, rng, side)
    return replace(world, cameras={"exo": camera})


def _group(rng: np.random.Generator, level: float, yaw: float) -> list[Thing]:
    """Two to four copies of one mesh round the middle of a surface `level` metres high."""
    category = _LINED_UP[rng.integers(len(_LINED_UP))]
    meshes = [key for key, model in CATALOGUE.items() if model.category == category and not model.unseen]
    first = make_thing(rng, meshes, far=False)
    width, _, height = first.size
    count = int(rng.integers(2, 4 if max(first.size) > 0.15 else 5))
    along = np.array([math.cos(yaw), math.sin(yaw), 0]) * width * rng.uniform(1.0, 1.08)
    stacked = category in _STACKED and rng.random() < _STACK_SHARE
    start = np.array([0, 0, level + height / 2]) - (0 if stacked else along * (count - 1) / 2)
    repainted = CATALOGUE[first.mesh].paintable and rng.random() < _REPAINTED_SHARE
    group = []
    for at in range(count):
        color, tint = paint(rng) if repainted else (first.color, first.tint)
        center = start + at * (np.array([0, 0, height]) if stacked else along)
        group.append(
            replace(first, color=color, tint=tint, center=as_vector(center), yaw=yaw + rng.normal(0, 0.03))
        )
    return group
