"""The recent frames of one topic, bounded in time and in memory, and the faults that show in their run."""

import statistics
from collections import deque
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.frame import Frame, frame_id_of
from eqamx_ros.streams.timing import SECOND, Timing

MAX_BYTES = 96 * 2**20  # six frames of five megapixels
MAX_FRAMES = 200  # bounds the search for a frame to drop when frames are tiny
_ENOUGH_FRAMES = 64  # large ones; of ten seconds, the last three then have about ten frames a second
_REORDERING = SECOND // 10  # a stamp that steps back further than this is a new run of time
_STATISTICS_FRAMES = 30
_COUNTER_IDS = 5  # so many frame_ids in a row that all differ are one camera's frame numbers

_FRESH_RUN = 5  # pictures in a row that a running sensor gives, and a slide show does not
_MOST_COPIES = 3  # of each, as when a driver publishes faster than its sensor runs
_CELLS = (16, 12)
_STILL_LEVELS = 3  # of 255: a cell whose mean changes by less shows no motion
_STILL_PIXELS, _SURE_SHIFT = 0.5, 0.2  # of a pan between two pictures, and its phase correlation
_FLICKER_SHARE = 0.05  # of a cell's values


class TopicBuffer:
    """Frames in order of arrival. Past its limits it drops some, and leaves older ones further apart."""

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
        size = sum(kept.size for kept in frames)
        while len(frames) > 1 and _too_many(len(frames), size):
            size -= frames.pop(_least_missed(frames)).size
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


class PictureBuffer(TopicBuffer):
    """The pictures of one camera. It keeps out a second camera on the topic, and marks frozen frames."""

    def __init__(self) -> None:
        super().__init__()
        self._freezing = FreezeDetector()
        self._frame_ids: deque[str] = deque(maxlen=_COUNTER_IDS)
        self._shared: tuple[int, str] | None = None  # when a second camera was last heard, and the complaint

    def admit(self, frame: Frame, timing: Timing) -> None:
        """Keep `frame`. Raises InputError if it is another camera's, while the first is still live."""
        patience = round(timing.max_age * SECOND)
        theirs = frame_id_of(frame.message)
        ours = frame_id_of(self.frames[-1].message) if self.frames else theirs
        self._frame_ids.append(theirs)
        if theirs != ours and len(set(self._frame_ids)) < _COUNTER_IDS:
            if 0 <= frame.arrival - self.frames[-1].arrival <= patience:
                complaint = f"two cameras share the topic; keeping to {ours!r}, so give {theirs!r} its own"
                self._shared = frame.arrival, complaint
                raise InputError(complaint)
            self.frames = []
        frozen = self._freezing.is_frozen(frame.message, frame.arrival, patience)
        self.add(replace(frame, frozen=frozen), timing.history)

    def sharing(self, now: int, timing: Timing) -> str:
        """The complaint about a second camera that is live on the topic, or else ""."""
        time, complaint = self._shared or (now, "")
        return complaint if 0 <= now - time <= timing.max_age * SECOND else ""


def _too_many(count: int, size: int) -> bool:
    return size > MAX_BYTES or count > (_ENOUGH_FRAMES if size > MAX_BYTES / 2 else MAX_FRAMES)


def _least_missed(frames: list[Frame]) -> int:
    """The index of the frame whose loss leaves the shortest gap for its age. Never the newest."""
    times = np.array([frame.arrival for frame in frames])
    gaps = (times[2:] - times[:-2]) / (times[-1] - times[1:-1] + SECOND)
    return int(gaps.argmin()) + 1 if len(gaps) else 0


class FreezeDetector:
    """Notices a real camera whose driver repeats one picture. Give it every message, in order.

    A simulator repeats its picture whenever its world is still, and that picture is true. A real sensor never
    does, because of its noise. So a camera has frozen only if it was noisy until the repeats began.
    """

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
    alike = ours.size == theirs.size and np.array_equal(ours[::997], theirs[::997])
    return alike and not cv2.norm(ours, theirs, cv2.NORM_INF)


def _flickers(*messages: Any) -> bool:
    """Whether three successive pictures show sensor noise: values that go up and down while nothing moves."""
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
