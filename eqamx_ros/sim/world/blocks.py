"""A home as plain blocks, and a small picture of their labels and depth. It is far quicker than a render."""

from typing import NamedTuple

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import FLOOR, WALL, Camera, Person, World
from eqamx_ros.sim.people.skeleton import placement, posture
from eqamx_ros.sim.world.furnishing import ROOM
from eqamx_ros.sim.world.kinds import SHAPES
from eqamx_ros.sim.world.vectors import UP, facing, frame, length, vector

BODY_PARTS = ("person", "face", "hand", "hand")  # each person's labels, which follow those of the things

_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], dtype=np.float32)
_NEAREST, _FARTHEST = 0.05, 7.0  # metres; walls close the room at the latter

_Block = tuple[int, Floats, Floats, Floats]


class Blocks(NamedTuple):
    """Oriented boxes. Each field has a row for each, and lengths are metres in the world frame."""

    labels: np.ndarray
    centers: Floats  # (3,)
    halves: Floats  # (3,) of the sides
    axes: Floats  # (3, 3) whose columns are the block's own


def blocks_of(world: World) -> Blocks:
    """The boxes that stand for a home's things and people, labelled by thing and then by BODY_PARTS."""
    blocks: list[_Block] = []
    for label, (thing, place) in enumerate(zip(world.things, world.places, strict=True)):
        turn = facing(thing.yaw)
        for low, high in (np.array(SHAPES[place.shape].blocks).reshape(-1, 2, 3) - 0.5) * thing.size:
            blocks.append((label, turn @ (low + high) / 2 + thing.center, (high - low) / 2, turn))
    for at, person in enumerate((world.speaker, world.bystander)):
        blocks += _body(person, len(world.things) + at * len(BODY_PARTS)) if person else []
    labels, *rest = map(np.array, zip(*blocks, strict=True))
    return Blocks(labels, *(column.astype(np.float32) for column in rest))


def cast_rays(blocks: Blocks, camera: Camera) -> tuple[np.ndarray, Floats]:
    """Each pixel's label, which may be FLOOR or WALL, and its depth in metres: (height, width) each."""
    width, height, lens = camera.width, camera.height, np.array(camera.position, dtype=np.float32)
    v, u = np.mgrid[:height, :width].reshape(2, -1) + 0.5
    optical = np.stack([(u - width / 2) / camera.focal, (v - height / 2) / camera.focal, np.ones_like(u)], 1)
    rays = (optical @ np.array(camera.rotation)).astype(np.float32)
    floor = lens[2] / (-rays[:, 2]).clip(1e-6)
    depth = np.minimum(floor, ((ROOM.depth / 2 - lens[1]) / rays[:, 1].clip(1e-6)).clip(_NEAREST, _FARTHEST))
    labels = np.where(depth == floor, FLOOR, WALL)

    block, pixel = _candidates(blocks, camera)
    # The slab test, in each block's own frame.
    starts = np.einsum("bi,bij->bj", lens - blocks.centers, blocks.axes)[block]
    steps = np.einsum("ni,nij->nj", rays[pixel], blocks.axes[block])
    inverse = 1 / np.where(steps == 0, np.float32(1e-9), steps)
    middle, spread = (-starts * inverse).T, (blocks.halves[block] * np.abs(inverse)).T
    enter, leave = np.maximum.reduce(list(middle - spread)), np.minimum.reduce(list(middle + spread))
    hit = (enter < leave) & (enter > _NEAREST)
    block, pixel, enter = block[hit], pixel[hit], enter[hit]
    np.minimum.at(depth, pixel, enter)
    nearest = enter == depth[pixel]
    labels[pixel[nearest]] = blocks.labels[block[nearest]]
    return labels.reshape(height, width), depth.reshape(height, width)


def _candidates(blocks: Blocks, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a block and a pixel within its bounds."""
    corners = (_CORNERS * blocks.halves[:, None]) @ blocks.axes.transpose(0, 2, 1) + blocks.centers[:, None]
    projected, size = camera.project(corners), (camera.width, camera.height)
    low = np.floor(projected[..., :2].min(1)).clip(0, size).astype(int)
    sides = np.ceil(projected[..., :2].max(1)).clip(0, size).astype(int) - low
    counts = sides.prod(1) * (projected[..., 2].max(1) > _NEAREST)
    block = np.repeat(np.arange(len(counts)), counts)
    rows, columns = np.divmod(np.arange(len(block)) - (counts.cumsum() - counts)[block], sides[block, 0])
    return block, (low[block, 1] + rows) * camera.width + low[block, 0] + columns


def _body(person: Person, first_label: int) -> list[_Block]:
    posed, (rotation, origin) = posture(person), placement(person)
    hips, chest = posed.trunk.hips, (posed.trunk.shoulders[1] + posed.trunk.shoulders[-1]) / 2
    knees = hips + vector(0, 0.42, 0) if person.sitting else hips * (1, 1, 0.5)
    head = posed.eye - posed.head[:, 1] * 0.085
    # The part, its two ends, and half its width and thickness.
    limbs: list[tuple[int, Floats, Floats, float, float]] = [
        (0, hips, chest + UP * 0.05, 0.17, 0.1),
        (1, head - UP * 0.13, head + UP * 0.11, 0.075, 0.09),
    ]
    for at, arm in enumerate(posed.arms):
        aside = vector(arm.side * 0.1, 0, 0)
        limbs += [(0, hips + aside, knees + aside, 0.075, 0.075)]
        limbs += [(0, knees + aside, knees * (1, 1, 0) + aside + UP * 0.06, 0.05, 0.05)]
        limbs += [(0, arm.shoulder, arm.elbow, 0.045, 0.045), (0, arm.elbow, arm.wrist, 0.03, 0.03)]
        limbs += [(2 + at, arm.wrist, (arm.knuckle + arm.fingertip) / 2, 0.04, 0.025)]
    return [
        (
            first_label + part,
            rotation @ (start + end) / 2 + origin,
            vector(length(end - start) / 2, wide, thick),
            rotation @ frame(end - start, vector(1, 0.01, 0.02)),
        )
        for part, start, end, wide, thick in limbs
    ]
