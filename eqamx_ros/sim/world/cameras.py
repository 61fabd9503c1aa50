"""Where the ego, exo and top cameras stand, and the roaming one that trains the gesture reader."""

import math

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.speaker import ELBOW, EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.data.world import Camera, Person, Situation, World
from eqamx_ros.sim.world.optics import PICTURE, axes, bearing, framing_position, make_camera
from eqamx_ros.sim.world.space import free_floor, on_things, skeleton_of
from eqamx_ros.sim.world.vectors import unit

_GAZE_ERROR = 3.0  # degrees on each axis, so about 4 in all: a head turns only roughly to what it looks at
_EGO_FOV = (60.0, 80.0)
_HEAD_SHARE = 0.65  # of exo pictures that hold the speaker's head
_HEAD = np.array([(0, 0, 0.15), (0, 0, -0.13), (0.11, 0, 0), (-0.11, 0, 0), (0, -0.17, 0.05)])  # from the eye
_BODY_RADIUS = 0.42  # metres round the spine in which no camera stands
_ARM_RADIUS = 0.2
_HANDLESS_SHARE = 0.2  # of roaming views that miss the pointing hand and are kept all the same
_ROAMING_TRIES = 30


def ego_camera(world: World, rng: np.random.Generator) -> Camera:
    """A camera just in front of the speaker's eyes, or at eye height when nobody is there."""
    center = np.mean([thing.center for thing in world.things], axis=0)
    if world.speaker is None:
        back = world.surface.depth / 2 + rng.uniform(0.4, 0.8) + 0.3 * (world.surface.kind != "table")
        eye = np.array([rng.uniform(-0.25, 0.25), -back, rng.uniform(1.2, 1.7)])
        heading, pitch = bearing(center - eye) + rng.normal(0, _GAZE_ERROR, 2)
        rotation = axes(heading, pitch, rng.normal(0, 2))
        return make_camera(eye, rotation, _ego_fov(world, rng, eye, rotation), 0)
    skeleton = skeleton_of(world.speaker)
    eye = skeleton.keypoints[EYE]
    if world.target is not None and world.situation in (Situation.GAZE, Situation.BOTH):
        forward = unit(world.things[world.target].center - eye)
    else:
        forward = unit(center - eye) + rng.uniform(0.05, 0.3) * skeleton.head
        if world.speaker.points_at is not None:
            forward += 0.5 * unit(skeleton.keypoints[KNUCKLE] - eye)
    heading, pitch = bearing(forward) + rng.normal(0, _GAZE_ERROR, 2)
    rotation = axes(heading, pitch, rng.normal(0, 2))
    position = _before_face(world.speaker, rotation)
    return make_camera(position, rotation, _ego_fov(world, rng, position, rotation), 0)


def _ego_fov(world: World, rng: np.random.Generator, position: Floats, rotation: Floats) -> float:
    """A vertical field of view in degrees, little wider than the things and the hand need."""
    optical = (_subject(world, with_head=False) - position) @ rotation.T
    slope = (np.abs(optical[:, :2]) * (PICTURE[1] / PICTURE[0], 1) / optical[:, 2:].clip(1e-3)).max()
    return min(max(2 * math.degrees(math.atan(slope)), _EGO_FOV[0]) + rng.uniform(0, 6), _EGO_FOV[1])


def _before_face(speaker: Person, rotation: Floats) -> Floats:
    """A lens's position (3,), far enough from the eyes that the nose and the brow stay out of sight."""
    skeleton = skeleton_of(speaker)
    return np.asarray(skeleton.keypoints[EYE] + 0.05 * skeleton.head + 0.03 * rotation[2])


def _subject(world: World, with_head: bool) -> Floats:
    """Points (n, 3) that a fixed camera must frame."""
    points = [on_things(world.things).reshape(-1, 3)]
    if world.speaker is not None:
        keypoints = skeleton_of(world.speaker).keypoints
        if world.speaker.points_at is not None:
            points += [keypoints[WRIST:], keypoints[WRIST:] + np.array([0, 0, 0.05])]
        if with_head:
            points.append(keypoints[EYE] + _HEAD)
    return np.concatenate(points)


def exo_camera(world: World, rng: np.random.Generator, side: int) -> Camera:
    """The robot's camera at a `Camera.side`. It takes in the speaker's head, or looks down at the things."""
    with_head = rng.random() < _HEAD_SHARE
    if world.surface.kind == "shelf":
        pitch = rng.uniform(4, 22)
    else:
        pitch = rng.uniform(20, 40) if with_head else rng.uniform(32, 55)
    turn = rng.uniform(-15, 15)
    if side == 0 and world.speaker is not None:  # look past the speaker, not through them
        turn = -math.copysign(rng.uniform(3, 15), world.speaker.position[0])
    rotation = axes(90 * side + turn, pitch, rng.normal(0, 1.5))
    fov_y = rng.uniform(42, 66)
    position = framing_position(_subject(world, with_head), rotation, fov_y, rng.uniform(0.84, 0.97))
    return make_camera(position, rotation, fov_y, side)


def top_camera(world: World, rng: np.random.Generator) -> Camera:
    """A camera above the surface, or high in front of a shelf, whose boards would hide all from above."""
    shelf = world.surface.kind == "shelf"
    side = 0 if shelf else int(rng.integers(4))
    pitch = rng.uniform(32, 44) if shelf else rng.uniform(78, 90)
    rotation = axes(90 * side + rng.uniform(-5, 5), pitch, 0)
    points = _subject(world, with_head=rng.random() < 0.5)
    lowest = 0.3 + skeleton_of(world.speaker).keypoints[EYE, 2] if world.speaker else 1.5
    fov_y, fill = rng.uniform(42, 62), rng.uniform(0.8, 0.95)
    while (position := framing_position(points, rotation, fov_y, fill))[2] < lowest:
        fov_y *= 0.85  # a longer lens hangs higher, clear of the speaker's head
    return make_camera(position, rotation, fov_y, side)


def roaming_camera(
    world: World, rng: np.random.Generator, width: int = PICTURE[0], height: int = PICTURE[1]
) -> tuple[str, Camera]:
    """A camera wherever a person might hold one, and its kind: "ego" or "exo"."""
    if world.speaker is None or rng.random() >= 0.25:
        for _ in range(_ROAMING_TRIES):
            position, aim, fov_y = _onlooker(world, rng)
            if _is_clear(world, position):
                # The subject is seldom in the very middle of a photograph.
                heading, pitch = bearing(aim - position) + rng.uniform(-0.2, 0.2, 2) * fov_y
                rotation = axes(heading, pitch, rng.triangular(-12, 0, 12))
                camera = make_camera(position, rotation, fov_y, _side(heading), (width, height))
                if _frames_hand(world, camera) or rng.random() < _HANDLESS_SHARE:
                    return "exo", camera
    return "ego", _first_person(world, rng, (width, height))


def _frames_hand(world: World, camera: Camera) -> bool:
    """Whether the pointing hand, if there is one, lies within the picture."""
    if world.speaker is None or world.speaker.points_at is None:
        return True
    hand = camera.project(skeleton_of(world.speaker).keypoints[KNUCKLE:])
    return bool((hand > 0).all() and (hand[:, :2] < (camera.width, camera.height)).all())


def _side(heading: float) -> int:
    return round(float(heading) / 90) % 4


def _first_person(world: World, rng: np.random.Generator, picture: tuple[int, int]) -> Camera:
    """A phone held before the face or the chest, with the arm coming in from below."""
    speaker = world.speaker
    if speaker is None:
        worn = ego_camera(world, rng)
        return make_camera(np.array(worn.position), np.array(worn.rotation), worn.fov_y, 0, picture)
    keypoints = skeleton_of(speaker).keypoints
    forward = unit(np.array(speaker.points_at or speaker.looks_at) - keypoints[EYE])
    position = _before_face(speaker, axes(*bearing(forward), 0))
    drop = rng.uniform(0, 0.2)
    position = position + drop * np.array(
        [-0.5 * math.sin(speaker.heading), 0.5 * math.cos(speaker.heading), -1]
    )
    if speaker.points_at is not None:
        share = rng.uniform(0.45, 0.9)
        forward = share * unit(keypoints[FINGERTIP] - position) + (1 - share) * forward
    heading, pitch = bearing(forward) + rng.normal((0, -4), (8, 5))
    rotation = axes(heading, pitch, rng.triangular(-12, 0, 12))
    return make_camera(position, rotation, rng.uniform(48, 80), _side(heading), picture)


def _onlooker(world: World, rng: np.random.Generator) -> tuple[Floats, Floats, float]:
    """A position, the point aimed at, and a field of view."""
    heading, style = rng.uniform(0, 360), rng.random()
    if world.speaker is None:
        aim = np.array(world.things[rng.integers(len(world.things))].center)
        distance, pitch = rng.uniform(0.6, 2.5), rng.uniform(0, 60)
        return aim - distance * axes(heading, pitch, 0)[2], aim, rng.uniform(40, 70)
    keypoints = skeleton_of(world.speaker).keypoints
    attended = np.array(world.speaker.points_at or world.speaker.looks_at)
    facing = math.degrees(world.speaker.heading)
    if style < 0.33:  # the hand alone
        aim = keypoints[FINGERTIP] + rng.uniform(-0.08, 0.12) * unit(attended - keypoints[FINGERTIP])
        distance, pitch = rng.uniform(0.35, 0.95), rng.uniform(-10, 70)
    elif style < 0.58:  # from the side
        aim = keypoints[[SHOULDER, ELBOW, FINGERTIP, FINGERTIP]].mean(0)
        heading = facing + rng.choice((-90, 90)) + rng.normal(0, 25)
        distance, pitch = rng.uniform(0.9, 2.0), rng.uniform(-5, 35)
    elif style < 0.78:  # the whole body
        aim = keypoints[ELBOW] * (1, 1, 0.9)
        distance, pitch = rng.uniform(2.0, 4.0), rng.uniform(-3, 22)
    else:  # face to face
        aim = keypoints[[EYE, EYE, SHOULDER, FINGERTIP]].mean(0)
        heading = facing + 180 + rng.normal(0, 28)
        distance, pitch = rng.uniform(0.9, 2.2), rng.uniform(-4, 16)
    return aim - distance * axes(heading, pitch, 0)[2], aim, rng.uniform(38, 68)


def _is_clear(world: World, position: Floats) -> bool:
    """Whether a camera there is in the open: inside the room, and outside people, things and furniture."""
    low, high = free_floor(world)
    if (position[:2] < low).any() or (position[:2] > high - 0.1).any() or not 0.3 < position[2] < 2.5:
        return False
    surface = world.surface
    x, y, z = position.tolist()
    if surface.kind == "shelf" and y > -surface.depth / 2 - 0.1 and abs(x) < surface.width / 2 + 0.6:
        return False
    if surface.kind == "table" and z < surface.levels[0] + 0.12:
        return False
    for thing in world.things:
        if math.dist(thing.center[:2], (x, y)) < max(thing.size) and z < thing.center[2] + thing.size[2]:
            return False
    return not any(_touches(person, position) for person in (world.speaker, world.bystander) if person)


def _touches(person: Person, position: Floats) -> bool:
    keypoints = skeleton_of(person).keypoints
    from_spine = min(math.dist(position[:2], spot) for spot in (person.position, keypoints[EYE, :2]))
    in_trunk = from_spine < _BODY_RADIUS and position[2] < keypoints[EYE, 2] + 0.3
    return bool(in_trunk or np.linalg.norm(keypoints - position, axis=1).min() < _ARM_RADIUS)
