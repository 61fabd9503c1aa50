"""The recent frames of one topic, bounded in time and in memory."""

import statistics
from collections import deque
from dataclasses import replace

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.frame import Frame, frame_id_of
from eqamx_ros.streams.freezing import FreezeDetector
from eqamx_ros.streams.timing import SECOND, Timing

MAX_BYTES = 96 * 2**20  # a hundred VGA frames, or six of five megapixels
MAX_FRAMES = 200  # bounds the search for a frame to drop when frames are tiny
_REORDERING = SECOND // 10  # a stamp that steps back further than this is a new run of time
_STATISTICS_FRAMES = 30
_COUNTER_IDS = 5  # so many frame_ids in a row that all differ are one camera's frame numbers


class TopicBuffer:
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


def _least_missed(frames: list[Frame]) -> int:
    """The frame whose loss leaves the shortest gap for its age. Never the newest."""
    times = [frame.arrival for frame in frames]

    def gap(index: int) -> float:
        return (times[index + 1] - times[index - 1]) / (times[-1] - times[index] + SECOND)

    return min(range(1, len(frames) - 1), key=gap, default=0)
