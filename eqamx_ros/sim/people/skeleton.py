"""Pose a person from their seed. This is the truth for keypoints; the body's mesh follows it."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Person, Skeleton
from eqamx_ros.sim.people import arms
from eqamx_ros.sim.people.arms import Arm, Trunk
from eqamx_ros.sim.world.vectors import UP, bearing, facing, length, vector

SEAT_HEIGHT = 0.45
# Adult proportions, as shares of standing height. The trunk leans about the waist, the head about the neck.
HIP_HEIGHT, HIPS_ABOVE_SEAT = 0.525, 0.05
WAIST = vector(0.0, 0.0, 0.04)  # from the hips
SHOULDER = vector(0.101, 0.012, 0.236)  # the right one, from the waist
NECK = vector(0.0, 0.014, 0.32)  # from the waist
EYE = vector(0.0, 0.058, 0.05)  # from the neck

RIGHT_HANDED_BIAS = 0.08  # metres by which a target must lie to the left before the left hand is nearer
ACROSS_BODY_SHARE = 0.2
FIDGETING_SHARE, ON_KNEE_SHARE = 0.7, 0.7  # of people who may; and of those, the seated
MAX_LEAN = math.radians(38)
GAZE_ERROR = math.radians(1.6)  # per axis, which makes the mean miss 2 degrees

# Weights of arms.HABITS, by whether the person sits and whether the other arm points.
_HABIT_WEIGHTS = {
    (False, False): (36, 16, 10, 11, 15, 12, 0),
    (False, True): (58, 9, 8, 13, 4, 8, 0),
    (True, False): (6, 0, 0, 0, 17, 47, 30),
    (True, True): (8, 0, 0, 0, 5, 50, 37),
}


@dataclass(frozen=True)
class Posture:
    """A whole pose in the person's frame: x to their right, y ahead, z up from the floor under the hips."""

    trunk: Trunk
    head: Floats  # rotation; columns are right, forward and up
    eye: Floats
    gaze: Floats
    arms: tuple[Arm, Arm]  # first the one whose keypoints are labelled
    lid: float | None = None  # radians above the head's own level at which the upper eyelids end, if lowered


def pose(person: Person) -> Skeleton:
    """The keypoints, gaze and head direction of a person, in the world frame."""
    posed = posture(person)
    arm = posed.arms[0]
    rotation, origin = placement(person)
    points = np.array((posed.eye, arm.shoulder, arm.elbow, arm.wrist, arm.knuckle, arm.fingertip))
    return Skeleton(points @ rotation.T + origin, rotation @ posed.gaze, rotation @ posed.head[:, 1])


def placement(person: Person) -> tuple[Floats, Floats]:
    """The rotation (3, 3) and the origin (3,) of the person's frame in the world."""
    return facing(person.heading), vector(*person.position, 0.0)


def posture(person: Person) -> Posture:
    """The pose of a person's trunk, head and arms, in their own frame. Their seed decides it."""
    rng = Random(int(person.seed))
    rotation, origin = placement(person)
    seen = (vector(*person.looks_at) - origin) @ rotation
    if person.points_at is None:
        side = rng.choice((-1, 1))
        trunk = _trunk(rng, person, _twist(rng, seen), rng.uniform(-0.04, 0.2))
        head, eye, gaze = _look(rng, trunk, seen)
        if person.fidgets and rng.random() < FIDGETING_SHARE:
            on_knee = person.sitting and rng.random() < ON_KNEE_SHARE
            first, second = (arms.fidgeting_arm(rng, trunk, hand, on_knee) for hand in (side, -side))
            return Posture(trunk, head, eye, gaze, (first, second))
        habit = _habit(rng, person)
        other = _habit(rng, person) if habit in ("hanging", "resting") and rng.random() < 0.25 else habit
        first, second = arms.idle_arm(rng, trunk, side, habit), arms.idle_arm(rng, trunk, -side, other)
        return Posture(trunk, head, eye, gaze, (first, second))

    target = (vector(*person.points_at) - origin) @ rotation
    side = 1 if target[0] > -RIGHT_HANDED_BIAS else -1
    if rng.random() < ACROSS_BODY_SHARE and abs(bearing(target)[0]) < 1.0:
        side = -side
    style, lean = _style_and_lean(rng, person, target)
    # The pointing shoulder comes forward.
    trunk = _trunk(rng, person, _twist(rng, target) + side * rng.uniform(0.0, 0.25), lean)
    head, eye, gaze = _look(rng, trunk, seen)
    first = arms.pointing_arm(rng, trunk, side, style, eye, target)
    if person.fidgets and rng.random() < FIDGETING_SHARE:
        return Posture(trunk, head, eye, gaze, (first, arms.fidgeting_arm(rng, trunk, -side, person.sitting)))
    return Posture(trunk, head, eye, gaze, (first, arms.idle_arm(rng, trunk, -side, _habit(rng, person))))


def _hips(person: Person) -> Floats:
    return UP * (
        SEAT_HEIGHT + HIPS_ABOVE_SEAT * person.height if person.sitting else HIP_HEIGHT * person.height
    )


def _habit(rng: Random, person: Person) -> str:
    return rng.choices(arms.HABITS, _HABIT_WEIGHTS[bool(person.sitting), person.points_at is not None])[0]


def _twist(rng: Random, target: Floats) -> float:
    return min(max(bearing(target)[0] * rng.uniform(0.15, 0.55), -0.7), 0.7)


def _style_and_lean(rng: Random, person: Person, target: Floats) -> tuple[str, float]:
    back = SHOULDER[2] * person.height
    shoulders = _hips(person) + WAIST * person.height + UP * back
    # The lean that brings a hovering fingertip to the target with the elbow still a little bent.
    needed = (length(target - shoulders) - 0.92 * arms.REACH * person.height - arms.HOVER[0]) / back
    weights = arms.NEAR_STYLE_WEIGHTS if needed < MAX_LEAN else arms.FAR_STYLE_WEIGHTS
    style = rng.choices(arms.STYLES, weights)[0]
    if style == "hover":
        return style, min(max(needed, 0.0) + rng.uniform(0.03, 0.25), MAX_LEAN)
    return style, rng.uniform(-0.05, 0.2)


def _trunk(rng: Random, person: Person, twist: float, lean: float) -> Trunk:
    size, hips = person.height, _hips(person)
    rotation = facing(twist, -lean, rng.gauss(0, 0.035))
    shoulders = {side: hips + (WAIST + rotation @ (SHOULDER * (side, 1, 1))) * size for side in (-1, 1)}
    return Trunk(size, person.sitting, hips, rotation, shoulders)


def _look(rng: Random, trunk: Trunk, target: Floats) -> tuple[Floats, Floats, Floats]:
    """The head's rotation, the eye and the gaze. The head goes most of the way and the eyes do the rest."""
    neck = trunk.hips + (WAIST + trunk.rotation @ NECK) * trunk.height
    yaw, pitch = bearing(target - neck - UP * (EYE[2] * trunk.height))
    share = rng.uniform(0.6, 0.95)
    head = facing(_turn(yaw, share), _turn(pitch, share), rng.gauss(0, 0.06))
    eye = neck + head @ EYE * trunk.height
    yaw, pitch = bearing(target - eye)
    return head, eye, facing(yaw + rng.gauss(0, GAZE_ERROR), pitch + rng.gauss(0, GAZE_ERROR))[:, 1]


def _turn(angle: float, share: float) -> float:
    """The head's part of a turn: eyes swivel about 25 degrees in comfort, and necks about 95 at most."""
    return math.copysign(min(max(abs(angle) * share, abs(angle) - 0.44), 1.65), angle)
