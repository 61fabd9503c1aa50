"""A video file or a webcam as the robot's camera."""

import itertools
import threading
import time
from pathlib import Path

import cv2

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.decoding import plain_image
from eqamx_ros.streams.frame_buffer import FrameBuffer, Moment
from eqamx_ros.streams.timing import SECOND, Timing

_VIEW = "exo"
_CLIP_WINDOW = 10.0  # seconds; people lower their hand and reach for the stop button
_USUAL_RATE = 30.0  # for files that state none
_FIRST_FRAME = 10.0  # seconds that a webcam may take to start


class VideoFile:
    """A video file as the `exo` camera. Frames are read when they are asked for."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"video {path} does not exist; check the path")
        self._path, self._capture = path, cv2.VideoCapture(str(path.resolve()))
        if not self._capture.grab():
            raise InputError(f"cannot read {path} as a video; give a whole MP4, MOV, AVI or WebM file")
        self._rate = self._capture.get(cv2.CAP_PROP_FPS) or _USUAL_RATE
        self._length = max(1, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        self._ending: list[Moment] = []

    def moments(self, seconds: float | None = None) -> list[Moment]:
        """The moment at `seconds` from the start; or with None the end, and the poses held before it."""
        if seconds is not None:
            return self._read(round(seconds * self._rate), 1)
        if not self._ending:
            self._ending = self._read(max(0, self._length - round(_CLIP_WINDOW * self._rate)), None)
        return self._ending

    def close(self) -> None:
        """Let go of the file."""
        self._capture.release()

    def _read(self, first: int, count: int | None) -> list[Moment]:
        buffer, now = FrameBuffer(Timing(gesture_window=_CLIP_WINDOW)), 0
        self._capture.set(cv2.CAP_PROP_POS_FRAMES, first)
        for number in itertools.islice(itertools.count(1), count):
            found, bgr = self._capture.read()
            if not found:
                break
            now = round(number / self._rate * SECOND)
            buffer.add_image(_VIEW, plain_image(bgr, "bgr8"), now)
        if not now:
            raise InputError(f"{self._path} has no frame there; it lasts {self._length / self._rate:.1f} s")
        return buffer.moments(now)


class Webcam:
    """A live camera as the `exo` camera. A thread keeps reading it while the user types."""

    def __init__(self, number: int) -> None:
        self._capture = cv2.VideoCapture(number)
        if not self._capture.isOpened():
            raise InputError(f"cannot open webcam {number}; check the number, and that nothing else uses it")
        self._frames, self._lock = FrameBuffer(), threading.Lock()
        self._started, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def moments(self, seconds: float | None = None) -> list[Moment]:
        """The present moment, and the poses held just before. `seconds` must be None."""
        if seconds is not None:
            raise InputError("a webcam is asked about the present; leave out the time")
        self._started.wait(_FIRST_FRAME)
        with self._lock:
            return self._frames.moments(time.monotonic_ns())

    def close(self) -> None:
        """Let go of the camera."""
        self._closing.set()
        self._thread.join()
        self._capture.release()

    def _watch(self) -> None:
        while not self._closing.is_set():
            found, bgr = self._capture.read()
            if found:
                with self._lock:
                    self._frames.add_image(_VIEW, plain_image(bgr, "bgr8"), time.monotonic_ns())
                self._started.set()
            else:
                self._closing.wait(1 / _USUAL_RATE)
