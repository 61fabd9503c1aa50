"""`sensor_msgs/Image` and `compressedDepth` messages as metres."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.decoding import is_compressed, open_payload
from eqamx_ros.streams.raw_pixels import packed_pixels
from eqamx_ros.streams.rvl import decode_rvl

Depth = NDArray[np.float32]  # (height, width) metres, NaN where unknown

_MILLIMETRE = 0.001
_DTYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# compressedDepth puts a codec number and two quantization terms before the PNG or RVL.
_TRANSPORT_HEADER = struct.Struct("<iff")
_SATURATED = 65535  # what some sensors give beyond their range


def check_depth(message: Any) -> None:
    """Raise InputError unless `decode_depth` will succeed."""
    _stored_values(message)


def decode_depth(message: Any) -> Depth:
    """Depth from integer millimetres or float metres. Zero, negative and infinite values are unknown."""
    values = _stored_values(message)
    metres = values.astype(np.float32)
    if values.dtype.kind != "f":
        metres *= np.float32(_MILLIMETRE) * (values != _SATURATED)
    metres[~(np.isfinite(metres) & (metres > 0))] = np.nan
    return metres


def _stored_values(message: Any) -> NDArray[Any]:
    if is_compressed(message):
        return _decompress(message)
    if message.encoding.lower() not in _DTYPES:
        raise InputError(f"depth is encoded as {message.encoding[:40]!r}; publish 16UC1 or 32FC1")
    return packed_pixels(message, _DTYPES[message.encoding.lower()], 1)[..., 0]


def _decompress(message: Any) -> NDArray[Any]:
    data = bytes(message.data)
    has_header = not data.startswith(b"\x89PNG")
    payload = data[_TRANSPORT_HEADER.size :] if has_header else data
    if has_header and "rvl" in message.format.lower() and not payload.startswith(b"\x89PNG"):
        values = decode_rvl(payload)
    elif data.startswith(b"\xff\xd8"):
        raise InputError("the depth is a JPEG, which holds no distances; publish compressedDepth")
    else:
        with open_payload(payload) as picture:
            if not picture.mode.startswith("I"):
                raise InputError("compressed depth is not 16-bit; publish compressedDepth, as png or rvl")
            values = np.asarray(picture)
    if has_header and message.format.upper().startswith("32FC1"):  # stored as inverse depth
        _, scale, offset = _TRANSPORT_HEADER.unpack_from(data)
        with np.errstate(all="ignore"):
            return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.nan)
    return values
