"""The 3D boxes and points of an answer's objects, in the coordinate frame that an arm works in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eqamx_ros.core.answer import GroundedObject
from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.solid import Solid
from eqamx_ros.streams.frame import frame_id_of
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.geometry import DepthGeometry
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.streams.transforms import LATENESS, TransformBuffer

_STEP = 0.01  # metres along an axis, to see how the lens turns it


@dataclass(frozen=True)
class PlacedBox:
    """An object's box in space. Lengths are in metres."""

    item: GroundedObject
    frame: str
    center: Floats  # (3,)
    axes: Floats  # (3, 3) a rotation, whose columns are the box's x, y and z
    extent: Floats  # (3,) along those
    points: Floats  # (n, 3) those that are seen of a referent; none for another object

    @property
    def quaternion(self) -> tuple[float, ...]:
        """The box's orientation as a quaternion x, y, z, w."""
        from pytransform3d import rotations  # slow to import, and needed only with depth

        return tuple(
            rotations.quaternion_xyzw_from_wxyz(rotations.quaternion_from_matrix(self.axes)).tolist()
        )

    def moved(self, frame: str, matrix: Floats) -> "PlacedBox":
        """This box in the `frame` to which the (4, 4) `matrix` takes points."""
        turn, shift = matrix[:3, :3], matrix[:3, 3]
        center, points = turn @ self.center + shift, self.points @ turn.T + shift
        return PlacedBox(self.item, frame, center, turn @ self.axes, self.extent, points)

    def pose(self) -> dict[str, Any]:
        """The `frame`, `position` and `orientation`, ready for `json.dumps`."""
        return {"frame": self.frame, "position": self.center.tolist(), "orientation": list(self.quaternion)}


def standing_box(item: GroundedObject, solid: Solid | None, geometry: DepthGeometry, frame: str) -> PlacedBox:
    """The referent's oriented box in the real camera's optical frame, whose name is `frame`.

    `solid` is in the frame of the engine's ideal camera. Raises InputError if it is None, or off the
    calibration.
    """
    if solid is None:
        raise InputError("the depth image has too little of the referent; it may be shiny, clear or too near")
    center, *tips = geometry.to_optical(solid.center + _STEP * np.vstack([np.zeros(3), solid.axes.T]))
    x, _, z = tips - center
    y = np.cross(z, x)  # a mirror would make the solid's own y left-handed
    axes = np.column_stack([np.cross(y, z), y, z])
    if not np.isfinite(axes).all():
        raise InputError("the referent is beyond the part of the lens that is calibrated")
    points = geometry.to_optical(solid.points)
    points = points[np.isfinite(points).all(1)]
    return PlacedBox(item, frame, center, axes / np.linalg.norm(axes, axis=0), solid.extent, points)


def aligned_box(item: GroundedObject, frame: str) -> PlacedBox:
    """The box of an object's `position` and `size`, along the axes of the camera's optical `frame`."""
    return PlacedBox(item, frame, np.array(item.position), np.eye(3), np.array(item.size), np.zeros((0, 3)))


def pose_problem(present: Moment | None, target: str, transforms: TransformBuffer) -> str:
    """Why the cameras' `present` frames could give no pose in the frame `target`, or else ""."""
    if present is None or not (target := target.lstrip("/")):
        return ""
    if not present.depth:
        return f"no pose in {target!r}: no camera has sent depth; set its depth topic"
    for frame in (present.frames[view] for view in present.depth):
        settled = frame.stamp and frame.stamp - round(LATENESS * SECOND)  # later ones may be on their way
        try:
            transforms.lookup(target, frame_id_of(frame.message), settled, wait=False)
        except InputError as error:
            return f"no pose in {target!r}: {error}"
    return ""
