"""Depth images in metres, and the camera matrix that turns them into positions."""

import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.decoding import is_compressed, open_payload, pixels_of

Depth = NDArray[np.float32]  # (height, width) metres, NaN where unknown

_MILLIMETRE = 0.001
_DTYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# compressedDepth puts a codec number and two quantization terms before the PNG.
_TRANSPORT_HEADER = struct.Struct("<iff")
_ASPECT_TOLERANCE = 0.02  # rounding when a driver scales a picture down


def check_depth(message: Any) -> None:
    """Raise InputError unless `decode_depth` will succeed."""
    _stored_values(message)


def decode_depth(message: Any) -> Depth:
    """Depth from integer millimetres or float metres. Zero, negative and infinite values are unknown."""
    values = _stored_values(message)
    metres = values.astype(np.float32)
    if values.dtype.kind != "f":
        metres *= _MILLIMETRE
    metres[~(np.isfinite(metres) & (metres > 0))] = np.nan
    return metres


def fit_depth(depth: Depth, height: int, width: int) -> Depth | None:
    """Aligned depth at the picture's size, or None when its shape shows that it is not aligned."""
    if not _same_shape(depth.shape[1], depth.shape[0], width, height):
        return None
    return np.asarray(cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST), np.float32)


def camera_matrix(info: Any, height: int, width: int) -> NDArray[np.float64] | None:
    """A `CameraInfo`'s 3 x 3 matrix for a picture of this size, or None if it is not calibrated for it."""
    matrix = np.array(info.k if hasattr(info, "k") else info.K, np.float64).reshape(3, 3)  # ROS 1 has K
    if not (np.isfinite(matrix).all() and matrix[0, 0] > 0 and matrix[1, 1] > 0):
        return None
    if info.width and info.height:
        if not _same_shape(info.width, info.height, width, height):
            return None
        matrix[:2] *= [[width / info.width], [height / info.height]]
    return matrix


def _same_shape(width: int, height: int, other_width: int, other_height: int) -> bool:
    return abs(width * other_height / (height * other_width) - 1) <= _ASPECT_TOLERANCE


def _stored_values(message: Any) -> NDArray[Any]:
    if is_compressed(message):
        return _decompress(message)
    if message.encoding.lower() not in _DTYPES:
        raise InputError(f"depth is encoded as {message.encoding[:40]!r}; publish 16UC1 or 32FC1")
    return pixels_of(message, _DTYPES[message.encoding.lower()], 1)[..., 0]


def _decompress(message: Any) -> NDArray[Any]:
    data = bytes(message.data)
    has_header = not data.startswith(b"\x89PNG")
    with open_payload(data[_TRANSPORT_HEADER.size :] if has_header else data) as picture:
        if not picture.mode.startswith("I"):
            raise InputError("compressed depth is not a 16-bit PNG; publish it as compressedDepth with png")
        values = np.asarray(picture)
    if has_header and message.format.upper().startswith("32FC1"):  # stored as inverse depth
        _, scale, offset = _TRANSPORT_HEADER.unpack_from(data)
        with np.errstate(all="ignore"):
            return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.nan)
    return values
