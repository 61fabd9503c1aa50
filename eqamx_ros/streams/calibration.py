"""What a `sensor_msgs/CameraInfo` says about one picture: its camera matrix, and the lens's distortion."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.depth import check_matrix, same_aspect
from eqamx_ros.core.errors import InputError

_COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 14, "equidistant": 4}  # the most that each model has
_SYNONYMS = {
    **dict.fromkeys(("", "radtan", "brown conrady", "modified brown conrady"), "plumb_bob"),
    **dict.fromkeys(("fisheye", "kannala_brandt", "kannala brandt4"), "equidistant"),
}
_OFF_CENTRE = 0.15  # of the sensor's size: a principal point so far out both ways is another resolution's
_UNDISTORTION = (cv2.TERM_CRITERIA_COUNT, 50, 0)  # OpenCV's five rounds are too few for a wide lens
_UNDISTORTION_ERROR = 0.002  # on the plane at unit distance: about a pixel


@dataclass(frozen=True)
class CameraCalibration:
    """A camera's geometry for pictures of one size."""

    matrix: Floats  # (3, 3), in that picture's pixels
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()  # empty for none
    baseline: float = 0.0  # metres along x from the optical frame to a stereo pair's second camera

    def undistort(self, points: Floats) -> Floats:
        """Correct points (n, 3), in metres, that were deprojected with `matrix` alone, for the lens.

        A point that lies beyond what the lens's model covers becomes NaN.
        """
        if not self.distortion:
            return np.asarray(points + np.array([self.baseline, 0, 0]))
        seen, unit, still = (points[:, :2] / points[:, 2:])[:, None], np.eye(3), np.zeros(3)
        coefficients = np.array(self.distortion)
        if self.model == "equidistant":
            rays = cv2.fisheye.undistortPoints(seen, unit, coefficients)
            again = cv2.fisheye.distortPoints(rays, unit, coefficients)
        else:
            rays = _invert_polynomial(seen, coefficients)
            again = cv2.projectPoints(cv2.convertPointsToHomogeneous(rays), still, still, unit, coefficients)[
                0
            ]
        converged = np.abs(again - seen).max(axis=2) < _UNDISTORTION_ERROR
        return np.where(
            converged, np.column_stack([rays[:, 0], np.ones(len(points))]) * points[:, 2:], np.nan
        )


def read_calibration(info: Any, width: int, height: int, rectified: bool) -> CameraCalibration:
    """The calibration for a picture of `width` x `height`, from the `CameraInfo` message `info`.

    A raw picture goes with K and D, and a `rectified` one with P. All three describe the whole sensor. Raises
    InputError if `info` cannot be that picture's.
    """
    raw, projection = _array(info, "k").reshape(3, 3), _array(info, "p").reshape(3, 4)
    projected = bool(projection[0, 0]) and (rectified or not raw[0, 0])
    matrix = projection[:, :3] if projected else raw
    if not matrix[0, 0]:
        raise InputError("the camera is not calibrated; calibrate it, and give its driver the result")
    sensor = (info.width, info.height) if info.width and info.height else (width, height)
    check_matrix(matrix, *sensor)
    offsets = np.abs(matrix[:2, 2] / sensor - 0.5)
    if offsets.min() > _OFF_CENTRE or offsets.max() > 0.48:
        raise InputError(
            f"the principal point ({matrix[0, 2]:.0f}, {matrix[1, 2]:.0f}) is not that of a "
            f"{sensor[0]}x{sensor[1]} camera; calibrate it at this resolution"
        )
    matrix = _to_picture(info, sensor, width, height) @ matrix
    if projected:
        return CameraCalibration(matrix, baseline=float(np.nan_to_num(-projection[0, 3] / projection[0, 0])))
    return CameraCalibration(matrix) if rectified else CameraCalibration(matrix, *_distortion(info))


def _to_picture(info: Any, sensor: tuple[int, int], width: int, height: int) -> Floats:
    """The (3, 3) map from the sensor's pixels to the picture's: a window, then binning or scaling."""
    roi = info.roi
    left, top, across, down = roi.x_offset, roi.y_offset, roi.width, roi.height
    if not (across and down):
        left, top, (across, down) = 0, 0, sensor
    binned = across / max(info.binning_x, 1), down / max(info.binning_y, 1)
    outside = left + across > sensor[0] or top + down > sensor[1]
    uncropped = (width, height) == sensor != (across, down)
    if outside or uncropped or not same_aspect(binned, (width, height)):
        raise InputError(
            f"the CameraInfo describes {binned[0]:.0f}x{binned[1]:.0f} pixels at ({left}, {top}) of a "
            f"{sensor[0]}x{sensor[1]} sensor, but the picture is {width}x{height}; give this picture's own"
        )
    x, y = width / across, height / down
    return np.array([[x, 0, -x * left], [0, y, -y * top], [0, 0, 1]])


def _distortion(info: Any) -> tuple[str, tuple[float, ...]]:
    """The lens's model, and its coefficients padded to that model's full number."""
    coefficients, name = np.trim_zeros(_array(info, "d"), "b"), info.distortion_model.lower()
    if not coefficients.size and _SYNONYMS.get(name, name) != "equidistant":  # which bends even with zeros
        return "plumb_bob", ()
    model = _SYNONYMS.get(name, name)
    if model == "plumb_bob" and coefficients.size > _COEFFICIENTS[model]:
        model = "rational_polynomial"  # its first five are the same
    if coefficients.size > _COEFFICIENTS.get(model, 0) or not np.isfinite(coefficients).all():
        raise InputError(
            f"the distortion {info.distortion_model[:40]!r} with {coefficients.size} coefficients cannot be "
            f"undone; use the rectified picture, or calibrate as one of {', '.join(_COEFFICIENTS)}"
        )
    return model, tuple(np.pad(coefficients, (0, _COEFFICIENTS[model] - coefficients.size)).tolist())


def _invert_polynomial(seen: Floats, coefficients: Floats) -> Floats:
    """The (n, 1, 2) rays that the lens bends to `seen`, each as x and y at unit distance."""
    # OpenCV 5 has folded the variant with a criterion into the plain function.
    undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
    return np.asarray(undistort(seen, np.eye(3), coefficients, R=None, P=None, criteria=_UNDISTORTION))


def _array(info: Any, name: str) -> Floats:
    return np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)  # ROS 1 has K
