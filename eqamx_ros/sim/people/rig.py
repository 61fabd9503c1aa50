"""Stretch and turn a mannequin's bones until its joints lie on a posture's."""

import math
from itertools import pairwise

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.sim.people.arms import Arm, Trunk
from eqamx_ros.sim.people.mannequin import BONES, SUFFIX
from eqamx_ros.sim.people.skeleton import WAIST, Posture
from eqamx_ros.sim.world.vectors import UP, across, bearing, bend, cross, facing, frame, length, unit, vector

Joints = dict[str, Floats]
Transforms = dict[str, Floats]  # by bone: (3, 4), from the mannequin's rest shape to the person's frame

CURLED = np.radians((72, 95, 50))  # at each joint of a finger folded into the palm


def fit_bones(rng: np.random.Generator, joints: Joints, posture: Posture) -> Transforms:
    """Each bone's (3, 4) transform, from the mannequin's rest `joints` to `posture`."""
    trunk = posture.trunk
    size, rest_hips = trunk.height, joints["upperleg01.R"] * (0, 1, 1)
    yaw, pitch = bearing(trunk.rotation[:, 1])
    waist = rest_hips + WAIST, trunk.hips + WAIST * size
    bones = {
        "root": _pinned(facing(0.15 * yaw, 0.25 * pitch) * size, rest_hips, trunk.hips),
        "spine04": _pinned(facing(0.6 * yaw, 0.85 * pitch) * size, *waist),
        "spine02": _pinned(trunk.rotation * size, *waist),
        "head": _pinned(posture.head * size, joints["eye.R"] * (0, 1, 1), posture.eye),
    }
    bones["neck01"] = (bones["spine02"] + bones["head"]) / 2
    for arm in posture.arms:
        suffix = SUFFIX[arm.side]
        rest = {name.removesuffix(suffix): point for name, point in joints.items() if name.endswith(suffix)}
        limbs = _arm(rest, trunk, arm) | _leg(rng, rest, trunk, bones["root"], arm.side)
        limbs |= _fingers(rng, rest, limbs["wrist"], arm)
        bones |= {name + suffix: transform for name, transform in limbs.items()}
    return bones


def deform(vertices: Floats, weights: Floats, bones: Transforms) -> Floats:
    """Pose rest `vertices` (n, 3) by linear blend skinning, with `weights` (n, len(BONES))."""
    blended = (weights @ np.array([bones[name].ravel() for name in BONES])).reshape(-1, 3, 4)
    return np.asarray(np.einsum("nij,nj->ni", blended[..., :3], vertices) + blended[..., 3])


def carry(transform: Floats, point: Floats) -> Floats:
    """A `point` (3,) under a (3, 4) `transform`."""
    return transform[:, :3] @ point + transform[:, 3]


def _pinned(linear: Floats, rest: Floats, posed: Floats) -> Floats:
    """The (3, 4) transform with the `linear` part (3, 3) that takes the point `rest` to `posed`."""
    return np.column_stack([linear, posed - linear @ rest])


def _segment(
    rest: tuple[Floats, Floats, Floats], posed: tuple[Floats, Floats, Floats], girth: float
) -> Floats:
    """Map one (start, end, sideways direction) to another, scaling the bone's thickness by `girth`."""
    before, after = rest[1] - rest[0], posed[1] - posed[0]
    scale = (length(after) / length(before), girth, girth)
    return _pinned(frame(after, posed[2]) * scale @ frame(before, rest[2]).T, rest[0], posed[0])


def _arm(rest: Joints, trunk: Trunk, arm: Arm) -> Transforms:
    shoulder, elbow, wrist, knuckle = (rest[n] for n in ("upperarm01", "lowerarm01", "wrist", "finger2-1"))
    size, thumbward = trunk.height, knuckle - rest["finger5-1"]
    rest_hinge = cross(elbow - shoulder, wrist - elbow)
    hinge = unit(cross(arm.elbow - arm.shoulder, arm.wrist - arm.elbow))
    bones = {
        "clavicle": _pinned(trunk.rotation * size, shoulder, arm.shoulder),
        "upperarm01": _segment((shoulder, elbow, rest_hinge), (arm.shoulder, arm.elbow, hinge), size),
        "wrist": _segment((wrist, knuckle, thumbward), (arm.wrist, arm.knuckle, arm.thumbward), size),
    }
    # The hand's roll is spread along the forearm, or the wrist would pinch like a sweet wrapper.
    other = cross(unit(arm.wrist - arm.elbow), hinge)
    rolled = bones["wrist"][:, :3] @ rest_hinge
    roll = math.atan2(rolled.dot(other), rolled.dot(hinge))
    for name, share in (("lowerarm01", 0.3), ("lowerarm02", 0.75)):
        sideways = hinge * math.cos(roll * share) + other * math.sin(roll * share)
        bones[name] = _segment((elbow, wrist, rest_hinge), (arm.elbow, arm.wrist, sideways), size)
    return bones


def _leg(rng: np.random.Generator, rest: Joints, trunk: Trunk, pelvis: Floats, side: int) -> Transforms:
    size, joints = trunk.height, (rest["upperleg01"], rest["lowerleg01"], rest["foot"])
    hip = carry(pelvis, joints[0])
    ahead = rng.uniform(0.17, 0.3) if trunk.sitting else rng.uniform(-0.04, 0.04)
    goal = vector(side * rng.uniform(0.05, 0.09), ahead, joints[2][2]) * size
    thigh, shin = (length(b - a) * size for a, b in pairwise(joints))
    knee, ankle = bend(hip, goal, thigh, shin, vector(side * 0.15, 1.0, 0.5))
    sideways = vector(1, 0, 0)
    return {
        "upperleg01": _segment((joints[0], joints[1], sideways), (hip, knee, sideways), size),
        "lowerleg01": _segment((joints[1], joints[2], sideways), (knee, ankle, sideways), size),
        "foot": _pinned(facing(-side * rng.uniform(0.0, 0.35)) * size, joints[2], ankle),
    }


def _fingers(rng: np.random.Generator, rest: Joints, hand: Floats, arm: Arm) -> Transforms:
    chains = {n: [rest[f"finger{n}-{joint}"] for joint in (1, 2, 3, 4)] for n in range(1, 6)}
    carried = {n: [carry(hand, point) for point in chain] for n, chain in chains.items()}
    ahead = unit(carried[3][0] - arm.wrist + arm.knuckle - arm.wrist)
    thumbward = across(ahead, arm.knuckle - carried[5][0])
    palm, index = cross(thumbward, ahead) * arm.side, arm.fingertip - arm.knuckle

    bow = across(unit(index), -palm) * (0.012 if arm.grip == "loose" else rng.uniform(0.0, 0.005))
    posed: dict[int, list[Floats]] = {
        2: [arm.knuckle + index * t + bow * (0 < t < 1) for t in (0.0, 0.34, 0.66, 1.0)]
    }
    flex, tightness = math.atan2(index.dot(palm), index.dot(ahead)), rng.uniform(0.72, 1.05)
    folds_index = arm.grip == "fist" or (arm.curls is not None and arm.grip != "index")
    for n in (2, 3, 4, 5) if folds_index else (3, 4, 5):
        angles = {
            "fist": CURLED * tightness,
            "index": CURLED * (tightness + 0.03 * (n - 3)),
            "open": vector(flex - 0.05, 0.06, 0.05),
            "loose": vector(flex - 0.3 + 0.06 * n, 0.45, 0.3),
        }[arm.grip]
        fan = (n - 3) * (0.07 if arm.grip in ("index", "fist") else -0.06)
        if arm.curls is not None:
            angles, fan = arm.curls[n - 2, :3], arm.curls[n - 2, 3]
        turns = [unit(ahead * math.cos(a) + palm * math.sin(a) + thumbward * fan) for a in angles.cumsum()]
        posed[n] = _chain(carried[n], turns)
    posed[1] = _thumb(rng, carried[1], arm.grip, posed[3][2] + thumbward * 0.02, ahead)

    girth, rest_thumbward = length(hand[:, :3] @ UP), np.linalg.solve(hand[:, :3], thumbward)
    sideways = dict.fromkeys(chains, (rest_thumbward, thumbward))
    sideways[1] = (np.linalg.solve(hand[:, :3], palm), palm)
    return {
        f"finger{n}-{j + 1}": _segment(
            (chains[n][j], chains[n][j + 1], sideways[n][0]),
            (posed[n][j], posed[n][j + 1], sideways[n][1]),
            girth,
        )
        for n in chains
        for j in range(3)
    }


def _thumb(
    rng: np.random.Generator, chain: list[Floats], grip: str, fist: Floats, ahead: Floats
) -> list[Floats]:
    """A thumb that is tucked against the fist, lies along the hand, or stands off."""
    tucked = grip in ("index", "fist") and rng.random() < 0.7
    toward, pull = (unit(fist - chain[1]), 0.9) if tucked else (ahead, rng.uniform(0.0, 0.7))
    pulls = (0.45 * pull, pull, pull)
    return _chain(
        chain,
        [unit(unit(b - a) * (1 - p) + toward * p) for (a, b), p in zip(pairwise(chain), pulls, strict=True)],
    )


def _chain(points: list[Floats], directions: list[Floats]) -> list[Floats]:
    """The joints `points` of a finger, with its bones laid along new unit `directions` from the same root."""
    laid = [points[0]]
    for (start, end), direction in zip(pairwise(points), directions, strict=True):
        laid.append(laid[-1] + direction * length(end - start))
    return laid
