"""Worlds that are less tidy than the benchmark's, for the parts that must carry over to real rooms.

People stand well back or sit, their idle hands do anything, and the robot's camera is at any height.
"""

from dataclasses import replace

import numpy as np

from eqamx_ros.core.speaker import EYE, WRIST
from eqamx_ros.data.world import Camera, Situation, World
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.optics import PICTURE, axes, framing_position, make_camera
from eqamx_ros.sim.world.space import on_things, skeleton_of

_SITUATIONS = (Situation.BOTH, Situation.POINT, Situation.GAZE, Situation.IDLE)
_SITUATION_SHARES = (0.3, 0.1, 0.42, 0.18)
_SITTING_SHARE, _HEAD_SHARE = 0.4, 0.88
_FARTHEST_STEP = 1.4  # metres back from where the benchmark's speaker would be
_CROWN = (-0.15, 0.2, 0.3)  # metres above the eyes at which the frame ends: least, usual, most


def make_casual_world(seed: int, index: int) -> World:
    """A table or a floor with a speaker behind it, and only the robot's camera."""
    world = make_world(seed, index * 16)
    rng = np.random.default_rng(world.seed)
    tries = 0
    while world.speaker is None or world.surface.kind == "shelf":
        tries += 1
        world = make_world(seed, index * 16 + tries)
    situation = _SITUATIONS[rng.choice(len(_SITUATIONS), p=_SITUATION_SHARES)]
    target = int(rng.integers(len(world.things)))
    referent, (x, y) = world.things[target].center, world.speaker.position
    elsewhere = (rng.uniform(-1, 1), rng.uniform(1.0, 2.0), rng.uniform(1.1, 1.7))
    speaker = replace(
        world.speaker,
        position=(x, y - rng.triangular(0, 0, _FARTHEST_STEP)),
        sitting=bool(rng.random() < _SITTING_SHARE),
        points_at=referent if situation in (Situation.POINT, Situation.BOTH) else None,
        looks_at=referent if situation in (Situation.GAZE, Situation.BOTH) else elsewhere,
        fidgets=True,
    )
    world = replace(
        world,
        situation=situation,
        target=None if situation is Situation.IDLE else target,
        speaker=speaker,
        bystander=None,
    )
    return replace(world, cameras={"exo": robot_camera(world, rng)})


def robot_camera(world: World, rng: np.random.Generator, picture: tuple[int, int] = PICTURE) -> Camera:
    """A camera across the things from the speaker, from level with a table top to looking down on it."""
    assert world.speaker is not None
    keypoints = skeleton_of(world.speaker).keypoints
    subject = [on_things(world.things).reshape(-1, 3), keypoints[WRIST:]]
    if rng.random() < _HEAD_SHARE:
        subject.append(keypoints[EYE : EYE + 1] + np.array([0, 0, rng.triangular(*_CROWN)]))
    rotation = axes(180 + rng.normal(0, 16), rng.triangular(2, 10, 50), rng.normal(0, 2))
    fov_y = rng.uniform(40, 68)
    position = framing_position(np.concatenate(subject), rotation, fov_y, rng.uniform(0.9, 1.0))
    position[2] = max(position[2], world.surface.levels[0] + 0.2)
    return make_camera(position, rotation, fov_y, 2, picture)
