"""People whose hands and eyes do far more than the benchmark's, and cameras that frame a hand or a face."""

import math
from dataclasses import replace

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Camera, Person
from eqamx_ros.sim.people.arms import FINGER, PALM, Arm
from eqamx_ros.sim.people.rig import CURLED
from eqamx_ros.sim.people.skeleton import EYE, Posture, posture
from eqamx_ros.sim.world.optics import axes, bearing, make_camera
from eqamx_ros.sim.world.vectors import across, cross, facing, length, unit, vector

_POINTING_SHARE, _SITTING_SHARE = 0.6, 0.5  # of people
_INDEX_SHARES = (0.9, 0.2)  # of hands that stretch out one finger: on an arm that points, and on another
_IDLE_GRIPS, _IDLE_GRIP_SHARES = ("loose", "open", "fist"), (0.55, 0.25, 0.2)
_WRIST_BEND = (0.3, 0.12)  # radians on each axis, in the same order as _INDEX_SHARES
_FIRST_PERSON_SHARE, _FACING_SHARE = 0.22, 0.55  # of cameras
_LOWERED_SHARE, _STIFF_LID_SHARE = 0.65, 0.2  # of faces; the benchmark's lids do not move
_MOST_SWIVEL = 0.7  # radians by which eyes look down in their sockets
_EYE_CONTACT_SHARE = 0.15  # of a face's cameras


def draw_person(rng: np.random.Generator) -> tuple[Person, Posture]:
    """A random person with varied hands, and their posture. They stand at the world's origin, facing +y."""
    heading, distance = rng.normal(0, 0.6), rng.uniform(0.45, 2.5)
    target = (distance * math.sin(heading), distance * math.cos(heading), rng.triangular(0, 0.7, 2))
    points = rng.random() < _POINTING_SHARE
    seed, height, sitting = int(rng.integers(2**32)), rng.uniform(1.52, 1.92), rng.random() < _SITTING_SHARE
    person = Person(seed, (0, 0), 0, height, bool(sitting), target if points else None, target, fidgets=True)
    posed = posture(person)
    first, second = posed.arms
    arms = _reshaped(rng, first, height, idle=not points), _reshaped(rng, second, height, idle=True)
    return person, replace(posed, arms=arms)


def _reshaped(rng: np.random.Generator, arm: Arm, height: float, idle: bool) -> Arm:
    """`arm` with another hand. A finger that points need not follow the arm at all."""
    grip = "index" if rng.random() < _INDEX_SHARES[idle] else rng.choice(_IDLE_GRIPS, p=_IDLE_GRIP_SHARES)
    back = unit(unit(arm.knuckle - arm.wrist) + rng.normal(0, _WRIST_BEND[idle], 3))
    thumbward = across(back, arm.thumbward)
    knuckle, flex = arm.wrist + back * (PALM * height), rng.triangular(-0.2, 0.2, 1.15)
    palm = cross(thumbward, back) * arm.side
    finger = unit(back * math.cos(flex) + palm * math.sin(flex) + thumbward * rng.normal(0, 0.1))
    tip = knuckle + finger * (FINGER * height * rng.uniform(0.92, 1.05))
    curls = _curls(rng, grip)
    return replace(arm, knuckle=knuckle, fingertip=tip, thumbward=thumbward, grip=str(grip), curls=curls)


def _curls(rng: np.random.Generator, grip: str) -> Floats:
    finger = np.arange(4)[:, None]
    if grip == "open":
        bends, spread = vector(rng.uniform(-0.2, 0.4), 0.08, 0.05) + 0 * finger, rng.uniform(0, 0.25)
    elif grip == "loose":  # a relaxed hand closes more towards the little finger
        shape = vector(rng.uniform(0, 0.8), rng.uniform(0.15, 0.95), rng.uniform(0.1, 0.5))
        bends, spread = shape + finger * rng.uniform(0, 0.12), rng.uniform(0, 0.16)
    else:  # many people fold the spare fingers only half way
        tightness = rng.uniform(0.5, 1.05, 3) + finger * rng.uniform(0, 0.06)
        bends, spread = CURLED * np.maximum(tightness, (0, 0.7, 0)), -0.06
    return np.column_stack([bends + rng.normal(0, 0.07, (4, 3)), (1 - finger) * spread])


def draw_onlooker(rng: np.random.Generator) -> tuple[Person, Posture]:
    """A person as from `draw_person`, who looks in any direction.

    To look down, real people lower their eyes and lids more than their heads.
    """
    person, posed = draw_person(rng)
    yaw = rng.normal(0, 0.45)
    pitch = -rng.triangular(0.15, 0.5, 1.15) if rng.random() < _LOWERED_SHARE else rng.normal(0, 0.12)
    swivel = max(pitch * rng.uniform(0.2, 0.95) + rng.normal(0, 0.05), -_MOST_SWIVEL)
    head = facing(yaw * rng.uniform(0.5, 1) + rng.normal(0, 0.06), pitch - swivel, rng.normal(0, 0.08))
    eye = posed.eye + (head - posed.head) @ EYE * person.height
    lid = None if rng.random() < _STIFF_LID_SHARE else rng.normal(0.25, 0.05) + 0.9 * swivel
    return person, replace(posed, head=head, eye=eye, gaze=facing(yaw, pitch)[:, 1], lid=lid)


def portrait_camera(
    rng: np.random.Generator, posed: Posture, spot: Floats, side: float, pixels: int
) -> Camera:
    """A camera before the face, whose square picture of `pixels` spans `side` metres at `spot` (3,)."""
    forward = axes(rng.normal(180, 28), rng.triangular(-22, 0, 40), 0)[2]
    if rng.random() < _EYE_CONTACT_SHARE:
        forward = -posed.gaze
    return _aimed(spot - forward * rng.uniform(0.8, 3), spot, side, rng.normal(0, 5), pixels)


def hand_camera(rng: np.random.Generator, posed: Posture, spot: Floats, side: float, pixels: int) -> Camera:
    """A camera whose square picture of `pixels` spans `side` metres at `spot` (3,).

    It is at the person's own head, or anywhere across a room.
    """
    kind = rng.random()
    if kind < _FIRST_PERSON_SHARE:
        position = posed.eye + vector(rng.normal(0, 0.08), 0.12, -rng.uniform(0, 0.3))
    else:
        heading = rng.normal(180, 45) if kind < _FIRST_PERSON_SHARE + _FACING_SHARE else rng.uniform(0, 360)
        position = spot - axes(heading, rng.triangular(-15, 15, 85), 0)[2] * rng.uniform(0.6, 3)
    return _aimed(position, spot, side, 15 * rng.standard_t(2), pixels)


def _aimed(position: Floats, spot: Floats, side: float, roll: float, pixels: int) -> Camera:
    fov = 2 * math.degrees(math.atan2(side / 2, length(spot - position)))
    return make_camera(position, axes(*bearing(spot - position), roll), fov, 0, (pixels, pixels))
