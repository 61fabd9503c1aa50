"""The ways in which people point, and what they do with an arm that does not.

Everything is in the person's frame: metres, x to their right, y ahead, z up from the floor.
"""

import math
from dataclasses import dataclass
from random import Random

from eqamx_ros.core.boxes import Floats
from eqamx_ros.sim.world.vectors import FORWARD, RIGHT, UP, across, bend, cross, length, unit, vector

# Adult proportions, as shares of standing height. PALM ends at the index finger's knuckle.
UPPER_ARM, FOREARM, PALM, FINGER = 0.157, 0.145, 0.062, 0.05
REACH = UPPER_ARM + FOREARM + PALM + FINGER
FOLDED = 0.12  # the nearest that a wrist comes to its shoulder in comfort

# How often each style is drawn for a target within a lean's reach, and for one beyond it.
STYLES = ("straight", "sightline", "forearm", "wrist", "hover")
NEAR_STYLE_WEIGHTS = (0.15, 0.08, 0.27, 0.12, 0.38)
FAR_STYLE_WEIGHTS = (0.33, 0.3, 0.26, 0.11, 0.0)
HABITS = ("hanging", "clasped", "behind", "hips", "crossed", "resting", "lap")

AIM_ERROR = math.radians(2.2)  # per axis, which makes the mean miss about 3 degrees
HOVER = (0.08, 0.19)  # metres from a thing's centre, so some 3 to 15 cm from its skin
TABLE_HEIGHTS = (0.35, 1.1)  # a target in this range stands on something that the hand must clear
TABLE_TOP = 0.75
OPEN_HAND_SHARE = 0.12


@dataclass(frozen=True)
class Trunk:
    """A posed torso, which the arms hang from. `height` is the person's, standing."""

    height: float
    sitting: bool
    hips: Floats
    rotation: Floats  # of the chest; columns are right, forward and up
    shoulders: dict[int, Floats]  # by side: 1 is right, -1 is left


@dataclass(frozen=True)
class Arm:
    """One posed arm. `side` is 1 for the right and -1 for the left, and each joint is (3,)."""

    side: int
    shoulder: Floats
    elbow: Floats
    wrist: Floats
    knuckle: Floats
    fingertip: Floats
    thumbward: Floats  # roughly from the little finger's knuckle to the index finger's
    grip: str  # "index", "open", "loose" or "fist"
    # (4, 4) radians in place of the grip's own: from the index finger on, three bends and a thumbward fan.
    curls: Floats | None = None


def pointing_arm(rng: Random, trunk: Trunk, side: int, style: str, eye: Floats, target: Floats) -> Arm:
    """An arm that points at `target` (3,) in one of STYLES, with a person's usual error.

    `side` is 1 for the right arm and -1 for the left, and `eye` (3,) is where the sight line starts.
    """
    size, shoulder = trunk.height, trunk.shoulders[side] + FORWARD * rng.uniform(0.0, 0.025)
    pole = vector(side * rng.uniform(0.3, 1.0), -0.3, -1.0)
    wrist = _place_wrist(rng, trunk, side, style, eye, target)
    if length(target - wrist) < (PALM + FINGER) * size + HOVER[0] or _overshoots(shoulder, wrist, target):
        style, wrist = "hover", _place_wrist(rng, trunk, side, "hover", eye, target)
    lowest = target[2] + 0.01 if TABLE_HEIGHTS[0] < target[2] < TABLE_HEIGHTS[1] else 0.0
    wrist[2] = max(wrist[2], lowest + 0.04)
    x, y, z = (wrist - shoulder).tolist()
    if math.hypot(x, y, z) < FOLDED * size:  # no room before the shoulder, so the hand comes from the side
        wrist[0] = shoulder[0] + side * math.sqrt((FOLDED * size) ** 2 - y**2 - z**2)
    if style in ("forearm", "wrist"):
        pole = across(unit(wrist - shoulder), wrist - target) * 10 + pole
    elif style == "hover":  # the elbow lifts outwards, so that the wrist need not droop as far
        pole = vector(side, -0.3, rng.uniform(-0.9, 0.1))
    elbow, wrist = bend(shoulder, wrist, UPPER_ARM * size, FOREARM * size, pole)

    aim, forearm = unit(target - wrist), unit(wrist - elbow)
    # The back of the hand stays between the forearm and the aim; the finger makes up the rest.
    back = unit(aim + forearm * rng.uniform(0.1, 0.8) + UP * rng.uniform(0.0, 0.15))
    knuckle = _step_above(wrist, back, PALM * size, lowest)
    finger = unit(target - knuckle)
    if style == "sightline":
        # The tip covers the target, so the finger itself need not be aimed.
        finger = unit(finger + forearm * rng.uniform(0.0, 0.4))
    else:
        finger = unit(finger + _error(rng))
    inward, roll = unit(cross(UP, back + FORWARD * 0.05)) * side, rng.uniform(-0.1, 1.4)
    grip = "open" if rng.random() < OPEN_HAND_SHARE else "index"
    if grip == "open" and style != "hover":
        roll = rng.uniform(0.0, 2.5)  # as far as palm up
    thumbward = inward * math.cos(roll) + cross(back, inward) * (side * math.sin(roll))
    fingertip = _step_above(knuckle, finger, FINGER * size, lowest)
    return Arm(side, shoulder, elbow, wrist, knuckle, fingertip, thumbward, grip)


def idle_arm(rng: Random, trunk: Trunk, side: int, habit: str) -> Arm:
    """An arm at rest in one of HABITS. `side` is 1 for the right arm and -1 for the left."""
    size, shoulder = trunk.height, trunk.shoulders[side]
    offset, pole, along, thumbward = (vector(side * x, y, z) for x, y, z in _IDLE[habit])
    if habit == "crossed":
        offset += vector(0.0, 0.011 * side, 0.012 * side)  # one forearm lies over the other
    wrist: Floats = trunk.hips + trunk.rotation @ offset * size
    if habit in ("resting", "lap"):
        wrist = trunk.hips + offset * size + vector(rng.gauss(0, 0.04), rng.gauss(0, 0.03), 0.0)
        along[0] += rng.gauss(0, 0.3)
    if habit == "resting":
        wrist[2] = TABLE_TOP + 0.045
        wrist[1] *= 1.0 if trunk.sitting else 0.8
    if habit == "hanging":
        wrist = shoulder + vector(side * rng.uniform(0.06, 0.11), rng.uniform(-0.02, 0.14), -0.297 * size)
    elbow, wrist = bend(shoulder, wrist, UPPER_ARM * size, FOREARM * size, pole)
    back = unit(along + _error(rng) * 2)
    knuckle = wrist + back * (PALM * size)
    palm, curl = unit(cross(thumbward, back)) * side, rng.uniform(0.15, 0.8)
    finger = back * math.cos(curl) + palm * math.sin(curl)
    # A curved finger spans less than its length.
    fingertip = knuckle + finger * (FINGER * size * (1 - 0.2 * curl**2))
    return Arm(side, shoulder, elbow, wrist, knuckle, fingertip, thumbward, "loose")


def fidgeting_arm(rng: Random, trunk: Trunk, side: int, on_knee: bool) -> Arm:
    """An arm that points at nothing, although it may reach forward as a pointing one does."""
    size, shoulder = trunk.height, trunk.shoulders[side]
    if on_knee:
        wrist = trunk.hips + vector(side * rng.uniform(0.05, 0.1), rng.uniform(0.13, 0.22), 0.06) * size
        along, roll = vector(rng.gauss(0, 0.25), 1.0, -rng.uniform(0.1, 0.9)), rng.uniform(-0.2, 0.5)
    else:
        lift = rng.uniform(-1.5, 0.5)  # of the forearm above level, in radians
        along = vector(side * rng.uniform(-0.6, 0.6), math.cos(lift), math.sin(lift))
        upper = unit(vector(side * rng.uniform(0.1, 0.35), rng.uniform(-0.1, 0.3), -1.0))
        wrist, roll = shoulder + (upper * UPPER_ARM + unit(along) * FOREARM) * size, rng.uniform(0.0, 3.0)
    elbow, wrist = bend(shoulder, wrist, UPPER_ARM * size, FOREARM * size, vector(side * 0.5, -1.0, -0.5))
    back = unit(unit(along) + _error(rng) * 5)
    inward = unit(cross(UP, back + FORWARD * 0.05)) * side
    thumbward = inward * math.cos(roll) + cross(back, inward) * (side * math.sin(roll))
    grip = rng.choices(("loose", "open", "fist"), (0.4, 0.35, 0.25))[0]
    curl = rng.uniform(0.3, 1.1) if grip == "loose" else rng.uniform(0.0, 0.3)
    finger = back * math.cos(curl) + unit(cross(thumbward, back)) * (side * math.sin(curl))
    knuckle = wrist + back * (PALM * size)
    fingertip = knuckle + finger * (FINGER * size * (1 - 0.2 * curl**2))
    return Arm(side, shoulder, elbow, wrist, knuckle, fingertip, thumbward, grip)


# For a right arm: the wrist from the hips in heights, where the elbow goes, the hand's direction, thumbward.
_IDLE = {
    "hanging": ((0.14, 0.0, 0.0), (0.3, -1, 0), (-0.05, 0.15, -1), (-0.4, 1, 0)),
    "clasped": ((0.05, 0.105, 0.05), (1, -0.6, 0), (-0.8, 0.3, -0.6), (-0.5, 0, 0.8)),
    "behind": ((0.05, -0.095, 0.03), (1, -0.6, 0), (-0.7, -0.15, -0.7), (-0.7, 0, 0.7)),
    "hips": ((0.125, -0.005, 0.085), (1, -0.4, 0), (-0.35, 0.7, -0.6), (-0.3, -0.6, -0.6)),
    "crossed": ((-0.03, 0.125, 0.165), (1, 0.2, -0.8), (-1, -0.35, 0.1), (0, 0, 1)),
    "resting": ((0.09, 0.2, 0.06), (0.8, -0.3, -1), (-0.4, 1, -0.05), (-1, -0.4, 0.25)),
    "lap": ((0.075, 0.13, 0.06), (0.6, -1, 0), (-0.25, 1, -0.15), (-1, -0.2, 0.2)),
}


def _place_wrist(rng: Random, trunk: Trunk, side: int, style: str, eye: Floats, target: Floats) -> Floats:
    size, shoulder = trunk.height, trunk.shoulders[side]
    hand, aim = (PALM + FINGER) * size, unit(target - shoulder)
    if style == "straight":
        return shoulder + unit(aim + _error(rng)) * ((UPPER_ARM + FOREARM) * size * rng.uniform(0.96, 1.04))
    if style == "sightline":
        sight, offset = unit(unit(target - eye) + _error(rng)), shoulder - eye
        along, span = sight.dot(offset), REACH * size * rng.uniform(0.93, 1.02)
        tip = eye + sight * (along + math.sqrt(max(span**2 - offset.dot(offset) + along**2, 0.0)))
        return tip - unit(unit(target - tip) + unit(tip - shoulder) * 0.5 + UP * 0.1) * hand
    level = unit(vector(aim[0], aim[1], 0.0))
    if style == "hover":
        slope = rng.triangular(0.25, 1.1, 0.45) if target[2] < shoulder[2] - 0.1 else rng.uniform(-0.1, 0.4)
        return target + (UP * math.sin(slope) - level * math.cos(slope)) * (hand + rng.uniform(*HOVER))
    swing = rng.uniform(0.5, 1.5) if trunk.sitting else rng.uniform(0.0, 1.0)
    elbow = shoulder + unit(level * swing + RIGHT * (side * rng.uniform(0.15, 0.45)) - UP) * (
        UPPER_ARM * size
    )
    forearm = unit(target - elbow) + _error(rng)
    if style == "wrist":
        forearm += vector(-side * rng.uniform(-0.15, 0.45), 0.0, rng.uniform(0.0, 0.6))
    return elbow + unit(forearm) * (FOREARM * size)


def _step_above(start: Floats, direction: Floats, distance: float, lowest: float) -> Floats:
    """A step along the unit `direction`, tilted up as far as it takes to end no lower than `lowest`."""
    x, y, z = direction.tolist()
    rise = max(z, min((lowest - start[2]) / distance, 0.0))
    return start + (unit(vector(x, y, 0.0)) * math.sqrt(max(1 - rise**2, 0.0)) + UP * rise) * distance


def _overshoots(shoulder: Floats, wrist: Floats, target: Floats) -> bool:
    return bool((target - wrist).dot(target - shoulder) < 0)


def _error(rng: Random) -> Floats:
    return vector(rng.gauss(0, AIM_ERROR), rng.gauss(0, AIM_ERROR), rng.gauss(0, AIM_ERROR))
