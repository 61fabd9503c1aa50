"""Fill a room with furniture, and put things on, in and under it and one another."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.places import KINDS
from eqamx_ros.data.world import FLOOR, WALL, Place, Surface, Thing, Vector
from eqamx_ros.sim.world.catalogue import CATALOGUE
from eqamx_ros.sim.world.kinds import CONTAINERS, FURNITURE, SHAPES, USUAL, Ledge
from eqamx_ros.sim.world.space import as_vector
from eqamx_ros.sim.world.things import paint, room_color

ROOM = Surface("floor", 5.0, 4.0, (0.0,))  # a wall stands at its +y edge

Odds = Mapping[str, float]  # of kinds

_CLOTHES = {"headwear": 0.5, "eyewear": 0.4, "shirt": 0.5, "footwear": 0.2, "wristwear": 0.1, "neckwear": 0.1}
_ON_TOP = {"small": 7, "cup": 4, "appliance": 3.5, "flat": 3.5, "tool": 2.5, "bowl": 2.5, "plate": 2.5}
_ON_TOP |= {"food": 2, "bin": 1, "bag": 0.5, "cloth": 0.5, "animal": 0.1} | _CLOTHES
_ON_SEAT = {"cloth": 6, "small": 3, "flat": 2, "bag": 2, "animal": 1.5, "appliance": 0.5, "bin": 0.5}
_ON_SEAT |= {"plate": 0.3, "trousers": 0.4} | _CLOTHES | {"shirt": 1.5}
_ON_FLOOR = {"bin": 4.0, "small": 4, "bag": 2, "footwear": 2, "animal": 1, "appliance": 1, "flat": 1}
_ON_FLOOR |= {"bowl": 1, "cup": 1, "tool": 1, "cloth": 0.7, "food": 0.7, "plate": 0.4, "shirt": 0.3}
# For each kind of host: the chance that a ledge of it is used, the most things there, and their kinds.
_LOADS: dict[str, tuple[float, int, Odds]] = {
    "table": (0.92, 10, _ON_TOP),
    "counter": (0.85, 8, _ON_TOP),
    "cupboard": (0.55, 4, _ON_TOP),
    "shelf": (0.75, 4, _ON_TOP),
    "seat": (0.25, 1, _ON_SEAT),
    "sofa": (0.8, 4, _ON_SEAT),
    "basin": (0.5, 3, {"cup": 2, "bowl": 2, "plate": 2, "tool": 2, "small": 2, "food": 1}),
    "bin": (0.55, 4, {"small": 5, "food": 3, "tool": 2, "cloth": 1, "flat": 1, "cup": 1}),
    "bag": (0.15, 2, {"small": 2, "food": 1, "flat": 1}),
    "bowl": (0.6, 4, {"food": 8, "tool": 2, "small": 1.5, "cup": 0.3}),
    "cup": (0.22, 2, {"tool": 1}),
    "plate": (0.7, 4, {"food": 7, "tool": 2.5, "cup": 1.5, "small": 1, "bowl": 0.7, "plate": 0.4}),
    "flat": (0.35, 2, {"flat": 4, "small": 3, "tool": 2, "cup": 1.5, "food": 0.5}),
    "cloth": (0.2, 2, {"small": 2, "tool": 1, "flat": 1, "cup": 1, "animal": 0.5}),
    "appliance": (0.06, 1, {"small": 2, "flat": 1, "bowl": 1}),
    "small": (0.04, 1, {"small": 1}),
}
_BY_WALL = {"counter": 4, "cupboard": 3, "shelf": 2, "sofa": 2, "table": 2, "basin": 1, "standing": 1}
_FREE = {"table": 6, "seat": 2, "sofa": 1.2, "counter": 0.8, "standing": 0.7}
_SIZE_SPREAD, _SHAPE_SPREAD = 0.2, 0.14  # of the logarithms of a thing's size, and of each of its sides
_BESIDE_SHARE = 0.45  # of things touch another, so that one often hides part of the other
_TRIES = 6
_LARGEST = 4.0  # metres: larger things are out of doors

_MESHES: dict[str, list[str]] = {}
for _key, _model in CATALOGUE.items():
    if not _model.unseen:
        _MESHES.setdefault(_model.category, []).append(_key)
# Names that a few blocks can stand for in a picture.
_BUILT = (
    "table",
    "desk",
    "coffee table",
    "stool",
    "counter",
    "shelf",
    "chair",
    "sofa",
    "bed",
    "crate",
    "tray",
)
# Meshes with a lid, a handle or a curve where their shape has a ledge.
_NO_LEDGE = {"pot", "handbag", "basket", "kitchen scale", "gift"}
_NO_LEDGE |= {name for name in _MESHES if USUAL[name].kind in ("small", "appliance", "cup")}
_NAMES = {
    (kind, rendered): [
        name
        for name, usual in USUAL.items()
        if usual.kind == kind
        and max(usual.size) < _LARGEST
        and (not rendered or name in _MESHES or name in _BUILT)
    ]
    for kind in KINDS
    for rendered in (False, True)
}


@dataclass
class Furnishing:
    """A room that is being filled. Unless it is to be `rendered`, it draws on names that have no mesh."""

    rng: np.random.Generator
    rendered: bool
    things: list[Thing] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)

    def furnish(self) -> None:
        """Add the furniture: a row along the wall, some pieces that stand free, and chairs at the tables."""
        rng, x = self.rng, -ROOM.width / 2
        while (x := x + rng.exponential(0.3)) < ROOM.width / 2 - 1:
            name, size = self.draw(_BY_WALL)
            raised = 0.7 * (name in ("sink", "drawer"))
            spot = (x + size[0] / 2, ROOM.depth / 2 - size[1] / 2, raised)
            self.add(name, size, spot, 0.0, "on", WALL if raised else FLOOR)
            if size[2] < 1.1 and not self.rendered and rng.random() < 0.6:
                self._hang(spot[0], raised + size[2] + rng.uniform(0.15, 0.6))
            x += size[0]
        for _ in range(rng.integers(2, 5)):
            name, size = self.draw(_FREE)
            spot = (rng.uniform(-1.8, 1.8), rng.uniform(-1.2, 0.8), 0.0)
            if self.is_free(spot, max(size[:2]) / 2):
                at = self.add(name, size, spot, int(rng.integers(4)) * math.pi / 2 + rng.normal(0, 0.1))
                if USUAL[name].kind == "table" and size[2] > 0.6:
                    self._seat(self.things[at])
        if not self.rendered and rng.random() < 0.5:
            name, size = self.draw({"floor": 1})
            self.add(name, (*size[:2], 0.004), (rng.uniform(-1, 1), rng.uniform(-1, 1), 0.0), 0.0)

    def fill(self) -> None:
        """Put things on the floor, and then on and in everything that can take some."""
        furniture = [thing for thing in self.things if USUAL[thing.category].kind in FURNITURE]
        for _ in range(self.rng.integers(2, 9)):
            self._drop(furniture[self.rng.integers(len(furniture))])
        at = 0
        while at < len(self.things):  # which grows
            self.load(at)
            at += 1

    def load(self, host: int) -> None:
        """Perhaps put things on each level part of the thing whose index is `host`."""
        thing = self.things[host]
        chance, most, odds = _LOADS.get(USUAL[thing.category].kind, (0, 0, {}))
        if thing.mesh in CATALOGUE and thing.category in _NO_LEDGE:
            return
        for ledge in SHAPES[self.places[host].shape].ledges:
            if self.rng.random() < chance:
                taken: list[tuple[Floats, float]] = []
                for _ in range(self.rng.integers(1 + most // 4, most + 1)):
                    self._put(host, ledge, odds, taken)

    def draw(self, odds: Odds) -> tuple[str, Vector]:
        """A random name of a kind drawn by `odds`, and a size for it in metres."""
        kinds = [kind for kind in odds if _NAMES[kind, self.rendered]]
        totals = np.cumsum([odds[kind] for kind in kinds])
        names = _NAMES[kinds[np.searchsorted(totals, self.rng.random() * totals[-1])], self.rendered]
        name = names[int(len(names) * self.rng.random() ** 1.5)]
        if self.rendered and name in _MESHES:
            usual = np.array(CATALOGUE[_MESHES[name][0]].size)
            return name, as_vector(usual * self.rng.uniform(0.85, 1.25))
        spread = 0.4 if USUAL[name].kind in FURNITURE else 1.0
        factors = self.rng.normal(0, _SIZE_SPREAD * spread) + self.rng.normal(0, _SHAPE_SPREAD, 3) * (
            1,
            1,
            spread,
        )
        return name, as_vector(np.array(USUAL[name].size) * np.exp(factors))

    def add(
        self, name: str, size: Vector, foot: Vector, yaw: float, relation: str = "on", host: int = FLOOR
    ) -> int:
        """Add a thing of `size` with its base centred on `foot`, in metres, and return its index.

        `yaw` is in radians. `relation` and `host` are those of its `Place`.
        """
        shape = self._shape(name, size)
        mesh = _MESHES[name][0] if self.rendered and name in _MESHES else shape
        color, tint = "", None
        if self.rendered and USUAL[name].kind in FURNITURE:
            tint = room_color(self.rng)
        elif self.rendered:
            fixed = mesh in CATALOGUE and not CATALOGUE[mesh].paintable
            color, tint = (CATALOGUE[mesh].color, None) if fixed else paint(self.rng)
        center = (float(foot[0]), float(foot[1]), float(foot[2]) + size[2] / 2)
        self.things.append(Thing(name, mesh, color, tint, center, size, float(yaw)))
        self.places.append(Place(relation, host, shape))
        return len(self.things) - 1

    def is_free(self, spot: Vector, radius: float, height: float = math.inf) -> bool:
        """Whether something of `radius` and `height`, in metres, can stand on the floor at `spot`."""
        for thing, place in zip(self.things, self.places, strict=True):
            in_the_way = place.host == FLOOR and USUAL[thing.category].kind != "floor"
            if in_the_way and height >= SHAPES[place.shape].underside * thing.size[2]:
                x, y = local(thing, spot)
                if abs(x) < thing.size[0] / 2 + radius and abs(y) < thing.size[1] / 2 + radius:
                    return False
        return spot[1] + radius < ROOM.depth / 2

    def _shape(self, name: str, size: Vector) -> str:
        kind = USUAL[name].kind
        if kind == "shelf" or (kind == "cupboard" and self.rng.random() < 0.3):
            return "tall case" if size[2] > 1.2 else "low case"
        if kind in CONTAINERS and not (name == "box" and (self.rendered or self.rng.random() < 0.5)):
            return "open"
        return (
            "bed" if name == "bed" else {"table": "table", "seat": "chair", "sofa": "sofa"}.get(kind, "solid")
        )

    def _hang(self, x: float, height: float) -> None:
        name, size = self.draw({"mounted": 3, "cupboard": 1, "shelf": 1})
        if USUAL[name].kind != "mounted":
            name, size = "cabinet" if USUAL[name].kind == "cupboard" else "shelf", (size[0], 0.3, 0.65)
        if size[1] < 0.5:
            self.add(name, size, (x, ROOM.depth / 2 - size[1] / 2, height * (size[2] < 1.7)), 0.0, "on", WALL)

    def _seat(self, table: Thing) -> None:
        for side in self.rng.permutation(4)[: self.rng.integers(4)]:
            name, size = self.draw({"seat": 1})
            yaw = table.yaw + side * math.pi / 2
            away = table.size[1 - side % 2] / 2 + self.rng.uniform(0.0, 0.5)
            x, y = table.center[0] - away * math.sin(yaw), table.center[1] + away * math.cos(yaw)
            if self.is_free((x, y, 0), 0.2, 0.5):
                self.add(name, size, (x, y, 0), yaw + self.rng.normal(0, 0.25))

    def _drop(self, near: Thing) -> None:
        """One thing on the floor: under or beside a piece of furniture, or beside the last thing."""
        name, size = self.draw(_ON_FLOOR)
        if self.rng.random() < _BESIDE_SHARE and USUAL[self.things[-1].category].kind not in FURNITURE:
            near = self.things[-1]
        reach = max(near.size[:2]) / 2 + max(size[:2])
        for _ in range(_TRIES):
            x, y = np.array(near.center[:2]) + self.rng.normal(0, 0.7 * reach, 2)
            if self.is_free((x, y, 0), min(size[:2]) / 2, size[2]):
                self.add(name, size, (x, y, 0.004), self.rng.uniform(0, math.tau))
                return

    def _put(self, host: int, ledge: Ledge, odds: Odds, taken: list[tuple[Floats, float]]) -> None:
        """One thing on a ledge, if it fits among those there, each `taken` as a centre and a radius."""
        rng, base = self.rng, self.things[host]
        name, size = self.draw(odds)
        low, high = (np.array(ledge.area).reshape(2, 2) - 0.5) * base.size[:2]
        room, level = float((high - low).min()), ledge.level
        heaped = self.places[host].shape == "open" and not self.rendered
        if heaped:  # on whatever else is in there
            level = rng.uniform(level, max(level, 1 - 0.5 * size[2] / base.size[2]))
        if not self.rendered and ((heaped and size[0] > 1.3 * room) or (ledge.ceiling and name == "book")):
            size = (size[2], size[1], size[0])  # it stands on end
            level = ledge.level
        radius = (size[0] + size[1]) / 4
        headroom = math.inf if ledge.ceiling is None else (ledge.ceiling - level - 0.025) * base.size[2]
        if radius > 0.55 * room or size[2] > headroom or (self.rendered and max(size[:2]) > room):
            return
        margin = np.minimum(radius, (high - low) / 2)
        for _ in range(_TRIES):
            spot = low + margin + rng.random(2) * (high - low - 2 * margin)
            if taken and rng.random() < _BESIDE_SHARE:
                (other, apart), angle = taken[rng.integers(len(taken))], rng.uniform(0, math.tau)
                step = (apart + radius) * rng.uniform(1.0, 1.4) * np.array([math.cos(angle), math.sin(angle)])
                spot = (other + step).clip(low + margin, high - margin)
            crowding = 0.6 if heaped else 1.0
            if all(math.dist(spot, other) >= crowding * (apart + radius) for other, apart in taken):
                taken.append((spot, radius))
                cos, sin = math.cos(base.yaw), math.sin(base.yaw)
                x, y = (
                    base.center[0] + cos * spot[0] - sin * spot[1],
                    base.center[1] + sin * spot[0] + cos * spot[1],
                )
                foot = (x, y, base.center[2] + (level - 0.5) * base.size[2])
                yaw = base.yaw + rng.normal(0, 0.3 if ledge.ceiling or radius > 0.15 else 1.0)
                self.add(name, size, foot, yaw, ledge.relation, host)
                return


def local(thing: Thing, point: Vector) -> tuple[float, float]:
    """A point's x and y in metres along a thing's own width and depth, from its centre."""
    x, y = point[0] - thing.center[0], point[1] - thing.center[1]
    cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
    return cos * x + sin * y, cos * y - sin * x
