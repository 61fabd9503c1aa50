"""What the gesture reader should say about a camera's picture of a world."""

from collections.abc import Sequence

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.speaker import EYE, KEYPOINTS, KNUCKLE
from eqamx_ros.data.world import Camera, Situation, World
from eqamx_ros.model.gesture import CLOSE_UP_METRES, RAY_DIM
from eqamx_ros.sim.world.optics import bearing
from eqamx_ros.sim.world.space import skeleton_of

_NEAREST = 0.12  # metres; anything closer is the ego camera's own wearer


def true_speaker(world: World, camera: Camera) -> tuple[Floats, Floats]:
    """Keypoints (6, 3) as pixel x, y and 1 if before the lens, and rays (2, RAY_DIM) with spans in pixels.

    The arm is given whether or not it points; the hand ray's last number says which.
    """
    if world.speaker is None:
        return np.zeros((len(KEYPOINTS), 3)), np.zeros((2, RAY_DIM))
    skeleton = skeleton_of(world.speaker)
    points = camera.project(skeleton.keypoints)
    points[:, 2] = points[:, 2] > _NEAREST
    knuckle, eye = skeleton.keypoints[KNUCKLE], skeleton.keypoints[EYE]
    goal = world.speaker.points_at or world.speaker.looks_at
    looks = world.situation in (Situation.GAZE, Situation.BOTH)
    hand = [*true_ray(camera, knuckle, np.array(goal)), world.speaker.points_at is not None]
    return points, np.array([hand, [*true_ray(camera, eye, np.array(world.speaker.looks_at)), looks]])


def in_frame(points: Floats, size: Sequence[int]) -> np.ndarray:
    """Which of such keypoints are before the lens and inside a picture of (width, height)."""
    return np.asarray((points[:, 2] > 0) & ((points[:, :2] >= 0) & (points[:, :2] < size)).all(1))


def true_setting(world: World, camera: Camera) -> Floats:
    """The camera's side, whether it faces a shelf, its pitch and its yaw from that side in radians."""
    right, _, forward = np.array(camera.rotation)
    yaw = np.arctan2(right[1], right[0]) - camera.side * np.pi / 2
    pitch = np.radians(bearing(forward)[1])
    return np.array([camera.side, world.surface.kind == "shelf", pitch, np.arctan2(np.sin(yaw), np.cos(yaw))])


def true_ray(camera: Camera, origin: Floats, goal: Floats) -> list[float]:
    """A ray from one point of the world to another, and its span in pixels."""
    start, end = camera.to_optical(np.stack([origin, goal]))
    depth = max(start[2], _NEAREST)
    step = (end - start) / np.linalg.norm(end - start)
    outward = float(step @ start / (np.linalg.norm(start) + 1e-9))
    flat = step[:2] - start[:2] * step[2] / depth  # where the step moves the point in the picture
    flat *= np.sqrt(max(1 - outward**2, 0)) / (np.linalg.norm(flat) + 1e-9)
    return [*flat, outward, np.log(CLOSE_UP_METRES * camera.focal / depth)]
