"""Views of unrendered worlds, spoilt in the ways that perception spoils real ones."""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.speaker import ELBOW, EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.sim.cameras import roaming_camera
from eqamx_ros.sim.facts import PLAIN_VISIBILITY
from eqamx_ros.sim.layout import make_room_world, make_world
from eqamx_ros.sim.relations import layout
from eqamx_ros.sim.sight import sight
from eqamx_ros.sim.space import fills_room
from eqamx_ros.sim.world import Camera, Situation, World
from eqamx_ros.training.speaker_truth import in_frame, true_setting, true_speaker

BOXES = 20
_SEED = 104729
_ROOM_EVERY = 5
_ROAMING_VIEWS = 3
_MISSED = 0.05  # of visible things get no box
_DOUBTED = 0.07  # of real things are scored as junk, as furniture and unusual things are
# Keypoint errors as shares of a close-up's side, and the chance that each is missed, in KEYPOINTS' order.
_POINT_ERROR = np.array([0.03, 0.14, 0.12, 0.05, 0.035, 0.035])
_POINT_MISSED = np.array([0.05, 0.2, 0.12, 0.05, 0.03, 0.04])
_RAY_ERROR = np.array([[0.16], [0.19]])  # radians on each axis: the hand's and the eyes'
_PHANTOM_HAND = 0.03  # of idle hands are taken for pointing ones

Row = dict[str, np.ndarray]


def imagine(index: int) -> list[Row]:
    """Rows for the geometry stage, from the three cameras of a world and a few roaming ones."""
    world = (make_world if index % _ROOM_EVERY else make_room_world)(_SEED, index)
    rng = np.random.default_rng(world.seed)
    cameras = [(view, camera, False) for view, camera in world.cameras.items()]
    cameras += [(*roaming_camera(world, rng), True) for _ in range(_ROAMING_VIEWS * bool(world.speaker))]
    return [_row(world, view, camera, roaming, rng) for view, camera, roaming in cameras]


def geometry_truth(world: World, view: str, camera: Camera, shows: np.ndarray, gaze_shows: bool) -> Row:
    """Targets for boxes that show these things (-1 for junk). `gaze_shows` is for a head-worn camera."""
    points, _ = true_speaker(world, camera)
    framed = in_frame(points, (camera.width, camera.height))
    pointing = world.situation in (Situation.POINT, Situation.BOTH) and framed[KNUCKLE]
    looking = world.situation in (Situation.GAZE, Situation.BOTH) and (framed[EYE] or gaze_shows)
    hits = shows == (-2 if world.target is None else world.target)
    meant = (
        np.append(hits, [not hits.any(), False]) if pointing or looking else np.append(hits & False, [0, 1])
    )
    return {
        "view": np.array(VIEWS.index(view)),
        "layout": layout(world, camera.side)[shows],
        "placed": (shows >= 0) * float(not fills_room(world.surface)),
        "meant": meant.astype(bool),
    }


def _row(world: World, view: str, camera: Camera, roaming: bool, rng: np.random.Generator) -> Row:
    size = np.array([camera.width, camera.height])
    unit = np.sqrt(size.prod())
    sighting = sight(world, camera)
    found = np.flatnonzero(
        (sighting.visibility > PLAIN_VISIBILITY) & (rng.random(len(world.things)) > _MISSED)
    )
    real = (sighting.boxes[found] - np.tile(size, 2) / 2) / unit
    real += rng.normal(0, 0.06, real.shape) * np.tile(real[:, 2:] - real[:, :2], 2)
    reading = _reading(world, camera, rng)
    boxes = np.vstack([real, _junk(real, reading[-2:], BOXES - len(real), rng)])
    shows = np.append(found, np.full(BOXES - len(real), -1))
    truth = geometry_truth(world, view, camera, shows, view == "ego" and not roaming)
    truth["placed"] *= 0.3 if roaming else 1  # a roaming camera may see too little of the surface
    return truth | {"boxes": boxes, "scores": _scores(shows >= 0, rng), "reading": reading}


def _junk(real: Floats, half_size: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Parts of things, groups of them, and boxes anywhere."""
    centers = rng.uniform(-1, 1, (count, 2)) * half_size
    halves = rng.lognormal(-3.2, 0.7, (count, 1)) * rng.lognormal(0, 0.3, (count, 2))
    if len(real):
        first, second = real[rng.integers(len(real), size=(2, count))]
        kind, half = rng.random((count, 1)), (first[:, 2:] - first[:, :2]) / 2
        low, high = np.minimum(first, second)[:, :2], np.maximum(first, second)[:, 2:]
        part = first[:, :2] + half * rng.uniform(0.5, 1.5, (count, 2))
        centers = np.where(kind < 0.25, part, np.where(kind < 0.35, (low + high) / 2, centers))
        part_half = half * rng.uniform(0.25, 0.7, (count, 2))
        halves = np.where(kind < 0.25, part_half, np.where(kind < 0.35, (high - low) * 0.6, halves))
    return np.hstack([centers - halves, centers + halves])


def _scores(real: np.ndarray, rng: np.random.Generator) -> Floats:
    """`Screening`'s two logits, from very clear, as in a render, to muddy, as in a cluttered room."""
    clarity = rng.uniform(0.8, 3.5)
    whole = np.where(real, clarity, -clarity - 0.7) + rng.normal(0, 1.6, len(real))
    whole += ~real * (rng.random(len(real)) < 0.15) * 3  # the room's own objects
    thing = np.where(real & (rng.random(len(real)) > _DOUBTED), clarity, -clarity - 1) * 0.7 + whole * 0.4
    return np.stack([thing + rng.normal(0, 1, len(real)), whole], 1)


def _reading(world: World, camera: Camera, rng: np.random.Generator) -> Floats:
    size = np.array([camera.width, camera.height])
    unit = np.sqrt(size.prod())
    points, rays = true_speaker(world, camera)
    there = in_frame(points, (camera.width, camera.height))
    pointing = rays[0, 4] > 0 or rng.random() < _PHANTOM_HAND
    if not rays[0, 4]:
        rays[0, :3] = rng.normal(0, 0.5, 3)
    there[[SHOULDER, ELBOW, WRIST, KNUCKLE, FINGERTIP]] &= pointing
    roughness = rng.lognormal(0, 0.45)  # one picture is hard throughout, and another easy
    rays[:, 3] += rng.normal(0, 0.12, 2) - np.log(unit)
    spans = np.exp(rays[[1, 0, 0, 0, 0, 0], 3])
    error = rng.standard_t(4, (6, 2)) * (_POINT_ERROR * spans + 0.003)[:, None] * roughness
    spots = np.where(
        there[:, None], (points[:, :2] - size / 2) / unit + error, rng.uniform(-0.5, 0.5, (6, 2))
    )
    presence = np.where(there & (rng.random(6) > _POINT_MISSED), 4.0, -5.0) + rng.normal(0, 2, 6)
    presence[[WRIST, FINGERTIP]] += (
        0.5 * (presence[KNUCKLE] - presence[[WRIST, FINGERTIP]]) * there[[WRIST, FINGERTIP]]
    )
    bent = rays[:, :3] + rng.standard_t(5, (2, 3)) * _RAY_ERROR * roughness * 0.8
    rays[:, :3] = bent / np.linalg.norm(bent, axis=1, keepdims=True) * rng.uniform(0.75, 1.05, (2, 1))
    rays[:, 4] = (rays[:, 4] * 2 - 1) * 2.5 + rng.normal(0, 1.8, 2)
    side, shelf, pitch, yaw = true_setting(world, camera)
    sides = np.eye(4)[int(side)] * 4
    setting = [
        (shelf * 2 - 1) * 4 + rng.normal(0, 2),
        pitch + rng.normal(0, 0.12),
        yaw * 0.5 + rng.normal(0, 0.14),
    ]
    return np.concatenate(
        [np.column_stack([spots, presence]).ravel(), rays.ravel(), sides, setting, size / 2 / unit]
    )
