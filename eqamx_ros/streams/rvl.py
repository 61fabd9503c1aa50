"""RVL, the lossless depth codec of `compressedDepth` (Wilson, "Fast lossless depth image compression", 2017).

After the width and the height, the stream is a list of numbers: a count of zero pixels, a count of other
pixels, the difference of each of those from the one before, and so on in turn.
"""

import struct

import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import check_size

_SIZE = struct.Struct("<II")
_LONGEST_NUMBER = 9  # digits of three bits: enough to count the pixels of the largest image
_DAMAGED = "the RVL depth image is cut short or damaged; check the publisher"


def decode_rvl(data: bytes) -> NDArray[np.uint16]:
    """The (height, width) values of a stream. Raises InputError if it is not whole."""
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
    """Each half-byte is an octal digit, the lowest first, with its top bit set if another follows."""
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
