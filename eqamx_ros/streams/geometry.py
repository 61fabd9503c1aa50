"""A view's depth and calibration, checked against its picture, and the positions that they give."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eqamx_ros.core.answer import GroundedObject
from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.depth import fitted_depth, is_displaced, is_registered
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.mounting import Mounting
from eqamx_ros.streams.calibration import CameraCalibration, read_calibration
from eqamx_ros.streams.depth import decode_depth
from eqamx_ros.streams.frame import Frame, frame_id_of

_ALIGN = "publish depth that is aligned with the picture"


@dataclass(frozen=True)
class DepthGeometry:
    """One view's depth and calibration.

    The engine gets `depth` and `matrix`, which are those of an ideal camera: upright, and with no distortion.
    """

    depth: Floats  # (H, W) metres, NaN where unknown
    matrix: Floats  # (3, 3)
    calibration: CameraCalibration
    mounting: Mounting

    def to_optical(self, points: Floats) -> Floats:
        """(n, 3) metres from the engine's ideal camera to the real one's optical frame. NaN where unknown."""
        own = self.calibration.undistort(np.column_stack([points[:, :2] @ self.mounting.axes, points[:, 2]]))
        return own * (-1, 1, 1) if self.mounting.mirrored else own  # only the picture is mirrored

    def placed(self, item: GroundedObject) -> GroundedObject:
        """The object with its position and size in the real camera's optical frame."""
        if item.position is None or item.size is None:
            return item
        reach = np.diag(item.size) / 2
        points = self.to_optical(np.vstack([np.zeros(3), reach[:2], -reach[:2]]) + item.position)
        if not np.isfinite(points).all():
            return replace(item, position=None, size=None)
        x, y, z = points[0].tolist()
        width, height, _ = np.ptp(points, axis=0).tolist()
        return replace(item, position=(x, y, z), size=(width, height, item.size[2]))


def geometry_of(frame: Frame, rgb: Rgb, depth: Frame | None, info: Any) -> DepthGeometry:
    """The geometry of `frame`, from its decoded picture `rgb`, its `depth` frame and its `CameraInfo`.

    Raises InputError, with the cause, if either is missing or does not belong to the picture.
    """
    if depth is None:
        raise InputError("no depth arrived within half a second of the picture; check the depth camera")
    if info is None:
        raise InputError("no CameraInfo has arrived; check the camera's info topic")
    picture_id, info_id, depth_id = map(frame_id_of, (frame.message, info, depth.message))
    if picture_id and info_id and picture_id != info_id:
        raise InputError(
            f"the CameraInfo is of {info_id!r} and the picture of {picture_id!r}; give the picture's own"
        )
    height, width = rgb.shape[:2]
    calibration = read_calibration(info, width, height, frame.camera.rectified)
    metres = fitted_depth(decode_depth(depth.message), width, height)
    if picture_id and depth_id and picture_id != depth_id:
        if not is_registered(metres, rgb):  # a simulator may give one viewpoint two names
            raise InputError(f"the depth is of {depth_id!r} and the picture of {picture_id!r}; {_ALIGN}")
    elif is_displaced(metres, rgb):
        raise InputError(f"the outlines in the depth miss those in the picture; {_ALIGN}")
    mounting = frame.camera.mounting
    matrix = mounting.upright_matrix(calibration.matrix, (width, height))
    return DepthGeometry(mounting.upright(metres), matrix, calibration, mounting)
