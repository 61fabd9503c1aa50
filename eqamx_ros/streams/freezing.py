"""Notice a real camera whose driver has begun to repeat one picture.

A simulator repeats its picture whenever its world is still, and that picture is true. A real sensor never
does, because of its noise. So a camera has frozen only if it was noisy until the repeats began.
"""

from collections import deque
from typing import Any

import cv2
import numpy as np

from eqamx_ros.streams.decoding import decode_image

_FRESH_RUN = 5  # pictures in a row that a running sensor gives, and a slide show does not
_MOST_COPIES = 3  # of each, as when a driver publishes faster than its sensor runs
_CELLS = (16, 12)
_STILL_LEVELS = 3  # of 255: a cell whose mean changes by less shows no motion
_STILL_PIXELS, _SURE_SHIFT = 0.5, 0.2  # of a pan between two pictures, and its phase correlation
_FLICKER_SHARE = 0.05  # of a cell's values


class FreezeDetector:
    """Give it every message of one camera, in order."""

    def __init__(self) -> None:
        self._distinct: deque[Any] = deque(maxlen=3)  # the last few messages that differed
        self._fresh = 0  # the length of the run of fresh pictures that ends with the latest
        self._copies = 0  # of the latest
        self._since = 0  # its first arrival
        self._noisy: bool | None = None  # worked out at most once for each picture

    def is_frozen(self, message: Any, now: int, patience: int) -> bool:
        """Whether a noisy camera has repeated this message for over `patience`. Times are nanoseconds."""
        if not self._distinct or not _same_bytes(message, self._distinct[-1]):
            self._fresh = self._fresh + 1 if self._copies <= _MOST_COPIES else 1
            self._distinct.append(message)
            self._copies, self._since, self._noisy = 0, now, None
        self._copies += 1
        if self._fresh < _FRESH_RUN or now - self._since <= patience:
            return False
        if self._noisy is None:
            self._noisy = _flickers(*self._distinct)
        return self._noisy


def _same_bytes(first: Any, second: Any) -> bool:
    ours, theirs = np.frombuffer(first.data, np.uint8), np.frombuffer(second.data, np.uint8)
    return np.array_equal(ours[::997], theirs[::997]) and np.array_equal(ours, theirs)


def _flickers(*messages: Any) -> bool:
    """Whether, in most of three successive pictures, values go up and down again while nothing moves."""
    pictures = [decode_image(message).astype(np.float32) for message in messages]
    if len({picture.shape for picture in pictures}) > 1:
        return False
    if min(pictures[0].shape[:2]) < max(_CELLS):
        return False
    shift, certainty = cv2.phaseCorrelate(
        *(np.ascontiguousarray(picture[..., 1]) for picture in pictures[1:])
    )
    if (
        np.linalg.norm(shift) > _STILL_PIXELS and certainty > _SURE_SHIFT
    ):  # fine texture flickers as it passes
        return False
    first, second = pictures[1] - pictures[0], pictures[2] - pictures[1]

    def by_cell(values: Any) -> Any:
        return cv2.resize(values.astype(np.float32), _CELLS, interpolation=cv2.INTER_AREA).mean(2)

    still = np.maximum(np.abs(by_cell(first)), np.abs(by_cell(second))) < _STILL_LEVELS
    back, onward = by_cell(first * second < 0), by_cell(first * second > 0)
    return bool((still & (back > np.maximum(onward, _FLICKER_SHARE))).mean() > 0.5)
