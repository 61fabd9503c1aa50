"""The recent frames of one topic, bounded in time and in memory."""

import functools
import statistics
from collections import deque
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from eqamx_ros.core.images import Rgb
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.timing import SECOND

MAX_BYTES = 96 * 2**20  # a hundred VGA frames, or six of five megapixels
MAX_FRAMES = 200  # bounds the search for a frame to drop when frames are tiny
_REORDERING = SECOND // 10  # a stamp that steps back further than this is a new run of time
_THUMBNAIL = (64, 48)  # a hand still covers several cells, and sensor noise averages out
_STATISTICS_FRAMES = 30


@dataclass(frozen=True, eq=False)
class Frame:
    """One message, kept as it came: most are never looked at, so decoding waits."""

    message: Any
    stamp: int  # the camera's clock; zero when it gave none
    arrival: int  # the receiver's clock

    @functools.cached_property
    def thumbnail(self) -> Rgb:
        """The picture, just large enough to tell whether anything moved."""
        return np.asarray(cv2.resize(decode_image(self.message), _THUMBNAIL, interpolation=cv2.INTER_AREA))


class Track:
    """Frames in order of arrival. Past its budget it thins them, the older the more."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self._times: deque[tuple[int, int]] = deque(maxlen=_STATISTICS_FRAMES)  # (arrival, stamp)

    def add(self, frame: Frame, seconds: float) -> None:
        """Keep `frame`, and forget those more than `seconds` older."""
        if self.frames and self._starts_over(frame, self.frames[-1]):
            self.frames = []
            self._times.clear()
        self._times.append((frame.arrival, frame.stamp))
        frames = [old for old in self.frames if frame.arrival - old.arrival <= seconds * SECOND] + [frame]
        excess = sum(len(kept.message.data) for kept in frames) - MAX_BYTES
        while len(frames) > 1 and (excess > 0 or len(frames) > MAX_FRAMES):
            excess -= len(frames.pop(_least_missed(frames)).message.data)
        self.frames = frames

    @property
    def rate(self) -> float:
        """Frames a second, over the last few."""
        span = self._times[-1][0] - self._times[0][0] if self._times else 0
        return (len(self._times) - 1) * SECOND / span if span else 0.0

    @property
    def delay(self) -> float | None:
        """Typical seconds from a frame's stamp to its arrival, or None for a camera that does not stamp."""
        delays = [arrival - stamp for arrival, stamp in self._times if stamp]
        return statistics.median(delays) / SECOND if delays else None

    @staticmethod
    def _starts_over(frame: Frame, last: Frame) -> bool:
        return frame.arrival < last.arrival or 0 < frame.stamp < last.stamp - _REORDERING


def _least_missed(frames: list[Frame]) -> int:
    """The frame whose loss leaves the shortest gap for its age. Never the newest."""
    times = [frame.arrival for frame in frames]

    def gap(index: int) -> float:
        return (times[index + 1] - times[index - 1]) / (times[-1] - times[index] + SECOND)

    return min(range(1, len(frames) - 1), key=gap, default=0)
