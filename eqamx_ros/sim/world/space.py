"""Geometry that the layout, the cameras and the room agree on."""

import functools
from collections.abc import Sequence

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Person, Skeleton, Surface, Thing, Vector, World
from eqamx_ros.sim.people.skeleton import pose

_ROOM_SIZED = 2.5  # metres: a floor this wide is the whole room, not a patch of it
_BOX = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


@functools.lru_cache(maxsize=8)
def skeleton_of(person: Person) -> Skeleton:
    """`pose(person)`, cached, since every camera of a scene asks for it."""
    return pose(person)


def as_vector(values: Floats) -> Vector:
    """An array (3,) as a tuple of plain floats."""
    x, y, z = values.tolist()
    return (x, y, z)


def on_things(things: Sequence[Thing], points: Floats = _BOX) -> Floats:
    """Points (p, 3) of the centred unit cube, by default its corners, on each thing: (things, p, 3)."""
    local = points * np.array([thing.size for thing in things])[:, None]
    yaw = np.array([thing.yaw for thing in things])[:, None]
    cos, sin = np.cos(yaw), np.sin(yaw)
    x, y, z = local[..., 0], local[..., 1], local[..., 2]
    centers = np.array([thing.center for thing in things])[:, None]
    return np.asarray(np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=-1) + centers)


def fills_room(surface: Surface) -> bool:
    """Whether the things are spread through the room."""
    return surface.width > _ROOM_SIZED


def backs_on_wall(surface: Surface) -> bool:
    """Whether a wall stands at the surface's +y edge."""
    return surface.kind == "shelf" or fills_room(surface)


def free_floor(world: World) -> tuple[Floats, Floats]:
    """Lowest and highest (x, y) of the floor that has no wall or background furniture on it."""
    surface = world.surface
    rng = np.random.default_rng([world.seed, 1])
    low, high = -rng.uniform((1.3, 1.3), (2.8, 2.4)), rng.uniform((1.3, 1.6), (2.8, 3.2))
    taken = [(-surface.width / 2, -surface.depth / 2), (surface.width / 2, surface.depth / 2)]
    taken += [person.position for person in (world.speaker, world.bystander) if person]
    taken += [camera.position[:2] for camera in world.cameras.values()]
    low, high = np.minimum(low, np.min(taken, 0) - 0.45), np.maximum(high, np.max(taken, 0) + 0.45)
    if backs_on_wall(surface):
        high[1] = surface.depth / 2 + 0.03
    return low, high
