"""What some views show of a world, tabulated once so that each question costs microseconds.

A set of things is an int whose bit i stands for thing i.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.query import LOCATIONS, RELATIONS, Mention
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE
from eqamx_ros.core.terms import Perspective
from eqamx_ros.data.world import Camera, Person, Sighting, Situation, World
from eqamx_ros.sim.people.skeleton import pose
from eqamx_ros.sim.world import relations
from eqamx_ros.sim.world.catalogue import SYNONYMS

# With less of it in sight, or in fewer pixels along its longer side, a person could not name a thing.
PLAIN_VISIBILITY = 0.3
PLAIN_PIXELS = 10

# The layout column and sign by which "the left mug" compares mugs.
_SUPERLATIVES = {
    **{"left": (relations.X, -1), "right": (relations.X, 1)},
    **{"front": (relations.Y, -1), "back": (relations.Y, 1)},
    **{"bottom": (relations.Z, -1), "top": (relations.Z, 1)},
}

# The things that surely fit some words, and those that may (the sure ones among them).
Fit = tuple[int, int]


@cache
def members(things: int) -> tuple[int, ...]:
    """The indices of the things in a set, which is a bit mask."""
    return tuple(index for index in range(things.bit_length()) if things >> index & 1)


class SurfaceGeometry(NamedTuple):
    """The things' places and relations as seen from one side of the surface."""

    columns: list[list[float]]  # of `relations.layout`
    locations: dict[str, Fit]
    relations: dict[str, list[Fit]]  # for each anchor, what stands in this relation to it


class TrueFacts:
    """The truth about a world, as far as the views in `sightings` show it."""

    def __init__(self, world: World, sightings: Mapping[str, Sighting]) -> None:
        self.world = world
        self.plain, self.seen = _visible(sightings)
        framed = _framed_keypoints(world, sightings)
        shown = _gesture_shows(world.situation, framed, "ego" in sightings)
        # The thing pointed or looked at, as a set: empty unless both it and the gesture can be seen.
        self.gestured = 1 << world.target & self.seen if shown and world.target is not None else 0
        self.sides = {Perspective.SPEAKER: 0, Perspective.OBSERVER: world.cameras["exo"].side}
        # The perspectives that unmarked words may have, the default first.
        self.viewpoints = list(self.sides.items())
        if "ego" not in sightings and not any(framed):
            picture = world.cameras["exo" if "exo" in sightings else "top"]
            self.viewpoints = [(Perspective.OBSERVER, picture.side)]
        self.named: dict[str, int] = {}
        self.colored: dict[str, int] = {}
        self._akin: dict[str, int] = {}  # a mug may pass for a cup
        for index, thing in enumerate(world.things):
            self.named[thing.category] = self.named.get(thing.category, 0) | 1 << index
            self.colored[thing.color] = self.colored.get(thing.color, 0) | 1 << index
            for word in (thing.category, *SYNONYMS.get(thing.category, ())):
                self._akin[word] = self._akin.get(word, 0) | 1 << index
        self._geometry: dict[int, SurfaceGeometry] = {}

    def geometry(self, side: int) -> SurfaceGeometry:
        """The places and relations as seen from `side`, a `Camera.side`."""
        if side not in self._geometry:
            self._geometry[side] = _tabulate(self.world, side)
        return self._geometry[side]

    def fit(self, mention: Mention, side: int, definite: bool = True) -> Fit:
        """The things that surely fit a noun phrase from `side`, and those that may.

        When `definite`, "the left mug" is the leftmost of several.
        """
        sure, maybe = self.plain, self.seen
        if mention.name:
            sure &= self.named.get(mention.name, 0)
            maybe &= self._akin.get(mention.name, 0)
        if mention.color:
            colored = self.colored.get(mention.color, 0)
            sure &= colored
            maybe &= colored | self.colored.get("", 0)
        if mention.location:
            sure, maybe = self._located(
                (sure, maybe), mention.location, side, definite and bool(mention.name)
            )
        if mention.size:
            sure, maybe = self._sized((sure, maybe), mention.size, side)
        return sure, maybe

    def related(self, relation: str, anchors: Fit, side: int) -> Fit:
        """The things that surely stand in `relation` to any of `anchors`, and those that may."""
        table = self.geometry(side).relations[relation]
        sure = maybe = 0
        for anchor in members(anchors[0]):
            sure |= table[anchor][0]
        for anchor in members(anchors[1]):
            maybe |= table[anchor][1]
        return sure, maybe

    def _located(self, peers: Fit, location: str, side: int, superlative: bool) -> Fit:
        geometry = self.geometry(side)
        inside, near = geometry.locations[location]
        sure, maybe = peers[0] & inside, peers[1] & near
        if not superlative or location not in _SUPERLATIVES or len(members(peers[1])) < 2:
            return sure, maybe
        column, sign = _SUPERLATIVES[location]
        if not any(geometry.columns[column]):  # a table has no top, and a shelf no back
            return 0, 0
        first, maybe_first = _foremost(peers, geometry.columns[column], sign, relations.HESITATION)
        if len(members(peers[0])) < 2:  # it may be alone of its kind, so both readings must agree
            return sure & first, maybe | maybe_first
        return first, maybe_first | maybe & self.gestured  # "that left mug" may be only one of the left ones

    def _sized(self, peers: Fit, size: str, side: int) -> Fit:
        sizes = self.geometry(side).columns[relations.LOG_SIZE]
        sign = 1 if size == "large" else -1
        sure, maybe = _foremost(peers, sizes, sign, relations.LOG_SIZE_MARGIN)
        # "That large thing" need not be the largest, as long as it is not the smallest.
        opposite, _ = _foremost(peers, sizes, -sign, relations.LOG_SIZE_MARGIN)
        return sure, maybe | peers[1] & self.gestured & ~opposite


def _foremost(peers: Fit, values: list[float], sign: int, margin: float) -> Fit:
    """The peer whose `sign` times value leads all others by `margin`, and those that none surely beats."""
    ranked = sorted([(sign * values[index], index) for index in members(peers[1])], reverse=True)
    sure = maybe = 0
    if len(ranked) == 1 or (ranked and ranked[0][0] - ranked[1][0] > margin):
        sure = 1 << ranked[0][1] & peers[0]
    bar = -np.inf
    for value, index in ranked:
        if value < bar:
            break
        maybe |= 1 << index
        if peers[0] >> index & 1:
            bar = max(bar, value - margin)
    return sure, maybe


def _tabulate(world: World, side: int) -> SurfaceGeometry:
    table = relations.layout(world, side)
    bits = 1 << np.arange(len(table))
    places, pairs = relations.all_locations(table), relations.all_relations(world, table)
    inside, near = (((places >= least) @ bits).tolist() for least in (relations.YES, relations.UNCLEAR))
    sure, maybe = ((bits @ (pairs >= least)).tolist() for least in (relations.YES, relations.UNCLEAR))
    return SurfaceGeometry(
        table.T.tolist(),
        {name: (inside[row], near[row]) for row, name in enumerate(LOCATIONS)},
        {name: list(zip(sure[row], maybe[row], strict=True)) for row, name in enumerate(RELATIONS)},
    )


def _visible(sightings: Mapping[str, Sighting]) -> Fit:
    plain = seen = 0
    for sighting in sightings.values():
        rows = zip(sighting.visibility.tolist(), sighting.boxes.tolist(), strict=True)
        for index, (share, (x0, y0, x1, y1)) in enumerate(rows):
            seen |= (share > 0) << index
            plain |= (share >= PLAIN_VISIBILITY and max(x1 - x0, y1 - y0) >= PLAIN_PIXELS) << index
    return plain, seen


def _gesture_shows(situation: Situation, framed: list[bool], has_ego: bool) -> bool:
    points = situation in (Situation.POINT, Situation.BOTH) and framed[FINGERTIP] and framed[KNUCKLE]
    looks = situation in (Situation.GAZE, Situation.BOTH) and (has_ego or framed[EYE])
    return points or looks


def _framed_keypoints(world: World, sightings: Mapping[str, Sighting]) -> list[bool]:
    """Whether any of the views has each of the speaker's keypoints in frame."""
    framed = np.zeros(FINGERTIP + 1, dtype=bool)
    if world.speaker is not None:
        for view in sightings:
            framed |= _in_frame(world.cameras[view], _keypoints(world.speaker))
    return list(framed.tolist())


def _in_frame(camera: Camera, points: Floats) -> np.ndarray:
    x, y, depth = camera.project(points).T
    return np.asarray((depth > 0) & (x >= 0) & (x < camera.width) & (y >= 0) & (y < camera.height))


@lru_cache(maxsize=1024)
def _keypoints(person: Person) -> Floats:
    return pose(person).keypoints
