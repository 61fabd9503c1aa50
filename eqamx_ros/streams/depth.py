"""Decode `sensor_msgs/Image` and `compressedDepth` messages to metres."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import check_size
from eqamx_ros.streams.decoding import is_compressed, open_payload
from eqamx_ros.streams.raw_pixels import packed_pixels

Depth = NDArray[np.float32]  # (height, width) metres, NaN where unknown

_MILLIMETRE = 0.001
_DTYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# compressedDepth puts a codec number and two quantization terms before the PNG or RVL.
_TRANSPORT_HEADER = struct.Struct("<iff")
_SATURATED = 65535  # what some sensors give beyond their range

_SIZE = struct.Struct("<II")
_LONGEST_NUMBER = 9  # digits of three bits: enough to count the pixels of the largest image
_DAMAGED = "the RVL depth image is cut short or damaged; check the publisher"


def check_depth(message: Any) -> None:
    """Raise InputError unless `decode_depth` will succeed."""
    _stored_values(message)


def decode_depth(message: Any) -> Depth:
    """A depth message as float32 (H, W) metres, with NaN for zero, negative and infinite values."""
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


def decode_rvl(data: bytes) -> NDArray[np.uint16]:
    """The uint16 (height, width) values of an RVL stream. Raises InputError if it is not whole.

    RVL is `compressedDepth`'s lossless codec (Wilson, "Fast lossless depth image compression", 2017). After
    the width and the height, the stream is a list of numbers: a count of zero pixels, a count of other
    pixels, the difference of each of those from the one before, and so on in turn.
    """
    if len(data) < _SIZE.size + 4:
        raise InputError(_DAMAGED)
    width, height = _SIZE.unpack_from(data)
    check_size(width, height, "the depth image")
    numbers = _numbers(data[_SIZE.size :])
    is_difference = np.ones(len(numbers), bool)
    runs: list[int] = []
    at, missing = 0, width * height
    while missing > 0 and at + 2 <= len(numbers):
        zeros, others = numbers[at : at + 2].tolist()
        is_difference[at : at + 2] = False
        runs += zeros, others
        at, missing = at + 2 + others, missing - zeros - others
    if missing or at > len(numbers):
        raise InputError(_DAMAGED)
    folded = numbers[:at][is_difference[:at]]  # the sign is in the lowest bit
    values = np.zeros(width * height, np.uint16)
    values[np.repeat(np.arange(len(runs)) % 2 == 1, runs)] = np.cumsum((folded >> 1) ^ -(folded & 1)) & 0xFFFF
    return values.reshape(height, width)


def _numbers(data: bytes) -> NDArray[np.int64]:
    """The numbers in an RVL stream.

    Each half-byte is an octal digit, the lowest first, with its top bit set if another follows.
    """
    words = np.frombuffer(data, np.uint8, len(data) // 4 * 4).reshape(-1, 4)[:, ::-1]  # little-endian
    digits = np.stack([words >> 4, words & 15], axis=-1).ravel()
    ends = np.flatnonzero(digits < 8)
    lengths = np.diff(ends, prepend=-1)
    if not len(ends) or lengths.max() > _LONGEST_NUMBER:
        raise InputError(_DAMAGED)
    numbers = digits[ends].astype(np.int64)
    for place in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > place)
        numbers[longer] = numbers[longer] << 3 | digits[ends[longer] - place] & 7
    return numbers
