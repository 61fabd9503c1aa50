"""Views of unrendered worlds, spoilt in the ways that perception spoils real ones."""

import math
from dataclasses import replace

import numpy as np

from eqamx_ros.core.speaker import ELBOW, EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.world import Camera, Situation, World
from eqamx_ros.model.pointing import CHOICES
from eqamx_ros.sim.questions.facts import PLAIN_VISIBILITY
from eqamx_ros.sim.world.cameras import roaming_camera
from eqamx_ros.sim.world.casual import make_casual_world, robot_camera
from eqamx_ros.sim.world.layout import make_room_world, make_world
from eqamx_ros.sim.world.relations import layout
from eqamx_ros.sim.world.sight import sight
from eqamx_ros.sim.world.space import as_vector, fills_room, skeleton_of
from eqamx_ros.sim.world.things import footprint, scaled
from eqamx_ros.sim.world.vectors import unit as unit_vector
from eqamx_ros.training.imagined_boxes import imagine_boxes
from eqamx_ros.training.speaker_truth import in_frame, true_setting, true_speaker

_SEED = 104729
_ROOM_EVERY = 5  # and as many are casual
_ROAMING_VIEWS = 3
_MISSED = 0.05  # of visible things get no box
_BARE_SHARE = 0.12  # of targets are left out besides, as when the speaker means the floor
_CROWDED_SHARE, _NEAR_SHARE = 0.25, 0.3  # of worlds
# Keypoint errors as shares of a close-up's side, and the chance that each is missed, in KEYPOINTS' order.
_POINT_ERROR = np.array([0.03, 0.14, 0.12, 0.05, 0.035, 0.035])
_POINT_MISSED = np.array([0.05, 0.2, 0.12, 0.05, 0.03, 0.04])
_RAY_ERROR = np.array([[0.16], [0.19]])  # radians on each axis: the hand's and the eyes'
_OTHER_LENS = 0.5  # of views are zoomed and shifted
_PHANTOM_HAND = 0.01  # of idle hands are taken for pointing ones

Row = dict[str, np.ndarray]


def imagine(index: int) -> list[Row]:
    """Rows for the geometry and pointing stages, from the three cameras of a world and a few roaming ones."""
    if index % _ROOM_EVERY == 1:
        world = make_casual_world(_SEED + 1, index)
        rng = np.random.default_rng(world.seed)
        return [_row(world, "exo", robot_camera(world, rng), False, rng) for _ in range(_ROAMING_VIEWS + 1)]
    world = (make_world if index % _ROOM_EVERY else make_room_world)(_SEED, index)
    rng = np.random.default_rng(world.seed)
    if not fills_room(world.surface):
        world = _crowded(world, rng) if rng.random() < _CROWDED_SHARE else world
        world = _within_reach(world, rng) if rng.random() < _NEAR_SHARE else world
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


def _crowded(world: World, rng: np.random.Generator) -> World:
    """Push up to two things against the target, as the simulator's own layouts never do."""
    things, at = list(world.things), world.target or 0
    target, angle = things[at], rng.normal(0, 0.7)
    for index, sign in zip(
        rng.permutation([i for i in range(len(things)) if i != at]),
        (1, -1)[: rng.integers(1, 3)],
        strict=False,
    ):
        size = scaled(target.size, rng.uniform(0.8, 1.2))
        step = sign * (footprint(target.size) + footprint(size)) * rng.uniform(0.7, 1.1)
        center = np.array(target.center) + step * np.array([np.cos(angle), np.sin(angle), 0])
        things[index] = replace(things[index], center=as_vector(center), size=size)
    return replace(world, things=tuple(things))


def _within_reach(world: World, rng: np.random.Generator) -> World:
    """Bring a pointing speaker so near that the finger almost touches, as people do when it matters."""
    speaker = world.speaker
    if speaker is None or speaker.points_at is None:
        return world
    goal = np.array(speaker.points_at)
    away = np.array(speaker.position) - goal[:2]
    x, y = goal[:2] + away * min(1, rng.uniform(0.4, 0.6) / np.linalg.norm(away))
    poses = [replace(speaker, position=(x, y), seed=int(rng.integers(2**32))) for _ in range(4)]
    nearest = min(poses, key=lambda person: math.dist(skeleton_of(person).keypoints[FINGERTIP], goal))
    cameras = {view: camera for view, camera in world.cameras.items() if view != "ego"}
    return replace(world, speaker=nearest, cameras=cameras)


def _row(world: World, view: str, camera: Camera, roaming: bool, rng: np.random.Generator) -> Row:
    size = np.array([camera.width, camera.height])
    sighting = sight(world, camera)
    missed = _MISSED + _BARE_SHARE * (np.arange(len(world.things)) == world.target)
    found = np.flatnonzero((sighting.visibility > PLAIN_VISIBILITY) & (rng.random(len(missed)) > missed))
    real = (sighting.boxes[found] - np.tile(size, 2) / 2) / np.sqrt(size.prod())
    gesture, boxes = _gesture(world, camera, rng), imagine_boxes(real, size / 2 / np.sqrt(size.prod()), rng)
    if rng.random() < _OTHER_LENS:  # and a camera on a head is not aimed just where its wearer looks
        zoom, shift = rng.lognormal(0.05, 0.2), rng.normal(0, 0.1, 2)
        boxes, gesture["points"] = boxes * zoom + np.tile(shift, 2), gesture["points"] * zoom + shift
        gesture["spans"] += np.log(zoom)
    shows = np.append(found, np.full(CHOICES - len(real), -1))
    truth = geometry_truth(world, view, camera, shows, view == "ego" and not roaming)
    truth["placed"] *= 0.3 if roaming else 1  # a roaming camera may see too little of the surface
    return truth | gesture | {"boxes": boxes, "real": shows >= 0}


def _gesture(world: World, camera: Camera, rng: np.random.Generator) -> Row:
    """The fields of a `Gesture`, with the errors that the readers make."""
    size = np.array([camera.width, camera.height])
    unit = np.sqrt(size.prod())
    points, rays = true_speaker(world, camera)
    there = in_frame(points, (camera.width, camera.height))
    pointing = rays[0, 4] > 0 or rng.random() < _PHANTOM_HAND
    if not rays[0, 4]:  # an idle hand is read as if it pointed along its forearm
        rays[0, :2] = unit_vector(points[FINGERTIP, :2] - points[ELBOW, :2])
        rays[0, 2] = rng.normal(-0.3, 0.6)
    framed = there.copy()
    there[[SHOULDER, ELBOW, WRIST, KNUCKLE, FINGERTIP]] &= pointing
    roughness = rng.lognormal(0, 0.45)  # one picture is hard throughout, and another easy
    rays[:, 3] += rng.normal(0, 0.12, 2) - np.log(unit)
    roughness *= np.clip(0.3 / np.exp(rays[0, 3]), 0.4, 2) ** 0.3  # a near hand is read better
    spans = np.exp(rays[[1, 0, 0, 0, 0, 0], 3])
    error = rng.standard_t(4, (6, 2)) * (_POINT_ERROR * spans + 0.003)[:, None] * roughness
    spots = np.where(
        framed[:, None], (points[:, :2] - size / 2) / unit + error, rng.uniform(-0.5, 0.5, (6, 2))
    )
    presence = np.where(there & (rng.random(6) > _POINT_MISSED), 4.0, -5.0) + rng.normal(0, 2, 6)
    presence[[WRIST, FINGERTIP]] += (
        0.5 * (presence[KNUCKLE] - presence[[WRIST, FINGERTIP]]) * there[[WRIST, FINGERTIP]]
    )
    bent = rays[:, :3] + rng.standard_t(5, (2, 3)) * _RAY_ERROR * roughness * 0.8
    rays[:, :3] = bent / np.linalg.norm(bent, axis=1, keepdims=True) * rng.uniform(0.75, 1.05, (2, 1))
    # The reader gives a hand's ray only where it takes the hand to point, so that ray is always aimed.
    rays[:, 4] = np.array([8.0, (rays[1, 4] * 2 - 1) * 2.5]) + rng.normal(0, 1.8, 2)
    side, shelf, pitch, yaw = true_setting(world, camera)
    directions, spans, aimed = np.split(rays, [3, 4], 1)
    return {
        "points": spots,
        "presence": presence,
        "directions": directions,
        "spans": spans[:, 0],
        "aimed": aimed[:, 0],
        "sides": np.eye(4)[int(side)] * 4,
        "shelf": np.array((shelf * 2 - 1) * 4 + rng.normal(0, 2)),
        "angles": np.array([pitch + rng.normal(0, 0.12), yaw * 0.5 + rng.normal(0, 0.14)]),
    }
