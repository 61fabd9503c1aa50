"""A scene before it is rendered: plain numbers, from which all truth follows.

The world frame is in metres, with z up and the floor at z = 0. The surface that holds the things is
centred on x = y = 0. The speaker's side of it is -y, so the speaker's right is +x.
"""

from dataclasses import dataclass

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.terms import Term

Vector = tuple[float, float, float]


class Situation(Term):
    """What the speaker does. All but `IDLE` are the paper's."""

    NO_HUMAN = "no_human"
    IDLE = "idle"  # in sight, but neither pointing nor looking at a thing
    GAZE = "gaze"
    POINT = "point"
    BOTH = "both"


@dataclass(frozen=True)
class Thing:
    """An object that can be asked about."""

    category: str
    mesh: str  # its key in the catalogue; in a home, it may be one in `SHAPES`
    color: str  # one of COLORS, or empty when no one colour dominates
    tint: Vector | None  # RGB in 0..1 that repaints the mesh's main colour, or None
    center: Vector
    size: Vector  # the mesh's own width, depth and height, before `yaw`
    yaw: float  # radians about z


FLOOR, WALL, BY_SPEAKER, BY_BYSTANDER = -1, -2, -3, -4  # the hosts that are not things


@dataclass(frozen=True)
class Place:
    """What holds a thing of a home in place: the thing, floor, wall or person that it is on or in."""

    relation: str  # "on", "in", "held" or "worn"
    host: int  # the index of an earlier thing, or FLOOR, WALL, BY_SPEAKER or BY_BYSTANDER
    shape: str  # the thing's own key in `SHAPES`


@dataclass(frozen=True)
class Surface:
    """What the things stand on."""

    kind: str  # "table", "shelf" or "floor"
    width: float  # along x
    depth: float  # along y
    levels: tuple[float, ...]  # the height of each board, lowest first


@dataclass(frozen=True)
class Person:
    """Where a person is and what they attend to. `seed` decides the rest of the pose and the looks."""

    seed: int
    position: tuple[float, float]  # of the hips, on the floor
    heading: float  # radians about z; 0 faces +y
    height: float  # when standing
    sitting: bool
    points_at: Vector | None  # the intended point; the pose adds human error
    looks_at: Vector
    fidgets: bool = False  # idle hands talk, grip and rest anywhere, which the benchmark's do not


@dataclass(frozen=True)
class Skeleton:
    """A posed person, in the world frame."""

    keypoints: Floats  # (6, 3), in the order of KEYPOINTS; an idle arm's when nobody points
    gaze: Floats  # (3,) unit direction of the eyes
    head: Floats  # (3,) unit direction of the face


@dataclass(frozen=True)
class Camera:
    """A pinhole camera whose optical frame has x right, y down and z forward."""

    position: Vector
    rotation: tuple[Vector, Vector, Vector]  # rows: the optical axes in the world frame
    fov_y: float  # degrees
    width: int
    height: int
    # Quarter turns, anticlockwise from above, from the speaker's side of the surface to the side from
    # which this picture seems taken: 0 beside the speaker, 1 at +x, 2 opposite, 3 at -x.
    side: int

    @property
    def focal(self) -> float:
        """Focal length in pixels."""
        return float(self.height / 2 / np.tan(np.radians(self.fov_y) / 2))

    def to_optical(self, points: Floats) -> Floats:
        """World points (..., 3) in the optical frame."""
        return np.asarray((points - np.array(self.position)) @ np.array(self.rotation).T)

    def project(self, points: Floats) -> Floats:
        """World points (..., 3) as pixel x, pixel y and depth. Pixels mean nothing behind the lens."""
        optical = self.to_optical(points)
        depth = optical[..., 2:]
        pixels = optical[..., :2] / depth.clip(1e-3) * self.focal + (self.width / 2, self.height / 2)
        return np.concatenate([pixels, depth], axis=-1)


@dataclass(frozen=True)
class World:
    """One situation, seen by three cameras."""

    seed: int  # also decides the room and the light
    situation: Situation
    surface: Surface
    things: tuple[Thing, ...]
    target: int | None  # index of the thing pointed or looked at
    speaker: Person | None
    bystander: Person | None
    cameras: dict[str, Camera]  # ego, exo and top
    places: tuple[Place, ...] = ()  # of each thing of a home; in other worlds all stand on `surface`


@dataclass(frozen=True)
class Sighting:
    """What one camera sees of a world's things."""

    boxes: Floats  # (things, 4) pixels round the visible part; zeros for an unseen thing
    visibility: Floats  # (things,) the share of each that is in frame and not hidden, 0..1
