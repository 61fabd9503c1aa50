"""Worlds with furniture, containers, stacks, and people who hold and wear things."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import BY_BYSTANDER, BY_SPEAKER, Camera, Person, Situation, Thing, World
from eqamx_ros.sim.people.arms import Arm
from eqamx_ros.sim.people.skeleton import Posture, placement, posture
from eqamx_ros.sim.world.cameras import ego_camera
from eqamx_ros.sim.world.furnishing import ROOM, Furnishing, local
from eqamx_ros.sim.world.kinds import FURNITURE, SHAPES, USUAL
from eqamx_ros.sim.world.layout import HOME_STREAM, generator, new_seed
from eqamx_ros.sim.world.optics import axes, make_camera
from eqamx_ros.sim.world.space import as_vector
from eqamx_ros.sim.world.vectors import UP, vector

_HELD = {"small": 7, "cup": 3, "tool": 3, "food": 2, "flat": 2, "bag": 1, "bowl": 0.7, "plate": 0.7}
_HELD |= {"appliance": 0.4, "bin": 0.5, "cloth": 0.4, "headwear": 0.3, "footwear": 0.2, "shirt": 0.2}
_HOLDING_SHARE, _POINTING_SHARE, _SITTING_SHARE = 0.5, 0.4, 0.4  # of free hands, speakers and people
_WORN_SHARES = {"shirt": 0.9, "trousers": 0.7, "footwear": 0.6, "headwear": 0.25, "eyewear": 0.25}
_WORN_SHARES |= {"neckwear": 0.15, "wristwear": 0.15, "bag": 0.12}
_STEEP_SHARE = 0.12  # of cameras look almost straight down
_HELD_SUBJECT_SHARE = 0.2  # of snapshots
_TRIES = 20


def make_home(seed: int, index: int, rendered: bool = True) -> World:
    """Home number `index`. One that is not to be `rendered` has far more kinds of thing, and no meshes."""
    rng = generator(seed, index, HOME_STREAM)
    room = Furnishing(rng, rendered)
    room.furnish()
    room.fill()
    target = _subject(room.things, rng)
    pointing = rng.random() < _POINTING_SHARE
    speaker = _person(room, room.things[target], pointing, BY_SPEAKER)
    bystander = None
    if not rendered and rng.random() < 0.4:
        bystander = _person(room, room.things[target], False, BY_BYSTANDER)
    world = World(
        new_seed(rng, HOME_STREAM),
        Situation.BOTH if pointing else Situation.IDLE,
        ROOM,
        tuple(room.things),
        target if pointing else None,
        speaker,
        bystander,
        {},
        tuple(room.places),
    )
    subject = room.things[target]
    held = [thing for thing, place in zip(room.things, room.places, strict=True) if place.relation == "held"]
    between = (np.array(subject.center) + np.array([*speaker.position, 1.1])) / 2
    cameras = {
        "ego": ego_camera(replace(world, things=(subject, *held), target=0 if pointing else None), rng),
        "exo": _camera(world, rng, between, rng.uniform(1.6, 3.2), steep=False),
        "top": _camera(world, rng, np.array(subject.center), rng.uniform(1.3, 1.9), steep=True),
    }
    return replace(world, cameras=cameras)


def snapshot_camera(world: World, rng: np.random.Generator) -> Camera:
    """A camera that is aimed at any of a home's things, from close by or from across the room."""
    held = [
        thing for thing, place in zip(world.things, world.places, strict=True) if place.relation == "held"
    ]
    things = held if held and rng.random() < _HELD_SUBJECT_SHARE else world.things
    aim = np.array(things[_subject(things, rng)].center)
    distance = math.exp(rng.uniform(math.log(0.5), math.log(4.5)))
    return _camera(world, rng, aim, distance, steep=rng.random() < _STEEP_SHARE and distance < 2)


def _subject(things: Sequence[Thing], rng: np.random.Generator) -> int:
    """The index of a random thing that is not a floor or a rug."""
    return int(rng.choice([at for at, thing in enumerate(things) if USUAL[thing.category].kind != "floor"]))


def _camera(world: World, rng: np.random.Generator, aim: Floats, distance: float, steep: bool) -> Camera:
    people = [person.position for person in (world.speaker, world.bystander) if person]
    furniture = [thing for thing in world.things if USUAL[thing.category].kind in FURNITURE]
    for _ in range(_TRIES):
        heading = rng.normal(0, 45) if aim[1] > 1 else rng.uniform(-180, 180)
        rise = rng.triangular(0.3, 1.45, 2.0) - aim[2]
        pitch = (
            rng.uniform(65, 90) if steep else math.degrees(math.asin(np.clip(rise / distance, -0.2, 0.85)))
        )
        position = aim - distance * axes(heading, pitch, 0)[2]
        spot = as_vector(position)
        blocked = any(math.dist(spot[:2], other) < 0.5 and spot[2] < 2 for other in people) or any(
            (np.abs(local(thing, spot)) < np.array(thing.size[:2]) / 2 + 0.15).all()
            and spot[2] < thing.center[2] + thing.size[2] / 2 + 0.2
            for thing in furniture
        )
        if not blocked and spot[1] < ROOM.depth / 2 - 0.1 and spot[2] > 0.15:
            break
    fov_y = rng.uniform(38, 70)
    turn, tilt = rng.uniform(-0.2, 0.2, 2) * fov_y
    side = round(heading / 90) % 4
    return make_camera(position, axes(heading + turn, min(pitch + tilt, 90), rng.normal(0, 2.5)), fov_y, side)


def _person(room: Furnishing, subject: Thing, pointing: bool, host: int) -> Person:
    """Somebody near the subject, whose things are added to the room."""
    rng = room.rng
    seats = [thing for thing in room.things if USUAL[thing.category].kind in ("seat", "sofa")]
    # A rendered body brings a seat of its own.
    sitting = bool(seats) and not (room.rendered or pointing) and rng.random() < _SITTING_SHARE
    if sitting:
        seat = seats[rng.integers(len(seats))]
        heading, ahead = seat.yaw + math.pi, max(seat.size[1] / 2 - 0.35, 0)
        x, y = seat.center[0] - ahead * math.sin(heading), seat.center[1] + ahead * math.cos(heading)
    else:
        for attempt in range(_TRIES):
            heading, away = rng.uniform(-math.pi, math.pi), rng.uniform(0.6, 1.5) + 0.1 * attempt
            x, y = subject.center[0] + away * math.sin(heading), subject.center[1] - away * math.cos(heading)
            if room.is_free((x, y, 0), 0.2):
                break
    ahead_of = (x - math.sin(heading), y + math.cos(heading), 1.2)
    aim = subject.center if pointing else None
    seed, height = new_seed(rng, HOME_STREAM), rng.uniform(1.5, 1.92)
    person = Person(seed, (x, y), heading, height, sitting, aim, aim or ahead_of, fidgets=True)
    posed = posture(person)
    for arm in posed.arms[pointing:]:
        if arm.knuckle[1] > -0.02 and rng.random() < _HOLDING_SHARE:  # not behind the back
            _hold(room, person, arm, host)
    for kind, share in _WORN_SHARES.items():
        if rng.random() < share and (kind == "headwear" or not room.rendered):
            _wear(room, person, posed, kind, host)
    return person


def _hold(room: Furnishing, person: Person, arm: Arm, host: int) -> None:
    rng, (name, size) = room.rng, room.draw(_HELD)
    kind = USUAL[name].kind
    if not room.rendered and size[2] < 0.4 * max(size) and kind != "plate" and rng.random() < 0.6:
        size = (sorted(size)[1], min(size), max(size))  # it is held upright
    hangs = kind in ("bag", "shirt", "cloth")
    drop = size[2] * (1.0 if hangs else rng.uniform(0.15, 0.7))
    grip = vector(-arm.side * rng.uniform(0, 0.45) * size[0], rng.uniform(0.1, 0.5) * size[1] + 0.02, -drop)
    rotation, origin = placement(person)
    foot = as_vector(rotation @ (arm.knuckle + grip) + origin)
    at = room.add(name, size, foot, person.heading + rng.normal(0, 0.5), "held", host)
    if SHAPES[room.places[at].shape].ledges and kind in ("bowl", "plate", "bin", "cup"):
        room.load(at)


def _wear(room: Furnishing, person: Person, posed: Posture, kind: str, host: int) -> None:
    name, size = room.draw({kind: 1})
    hips, chest = posed.trunk.hips, (posed.trunk.shoulders[1] + posed.trunk.shoulders[-1]) / 2
    knees = 0.42 * person.sitting  # how far they are ahead of the hips
    if kind == "shirt":
        size = (size[0], 0.27 + abs(chest[1] - hips[1]), size[2])
    elif kind == "trousers":
        size = (max(size[0], 0.38), 0.26 + knees, min(size[2], hips[2] + 0.03))
    tops: dict[str, list[Floats]] = {  # the middle of the top of each, in the person's frame
        "shirt": [vector((chest + hips)[0] / 2, (chest + hips)[1] / 2, chest[2] + 0.07)],
        "trousers": [hips + vector(0, knees / 2, 0.08)],
        "footwear": [vector(side * 0.11, knees + 0.06, size[2]) for side in (-1, 1)],
        "headwear": [posed.eye + vector(0, -0.07, 0.04 + size[2])],
        "eyewear": [posed.eye + vector(0, 0.01, 0.025)],
        "neckwear": [chest + vector(0, 0.15, 0.06)],
        "wristwear": [posed.arms[1].wrist + UP * size[2] / 2],
        "bag": [chest + vector(0, -0.22, 0) if name == "backpack" else hips + vector(0.25, 0, 0.2)],
    }
    rotation, origin = placement(person)
    for top in tops[kind]:
        room.add(
            name, size, as_vector(rotation @ (top - UP * size[2]) + origin), person.heading, "worn", host
        )
