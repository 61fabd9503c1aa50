"""What the cameras have shown lately, and the moments of it that a question may be about."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import LEAD_ORDER, VIEWS
from eqamx_ros.streams import synchronizer
from eqamx_ros.streams.decoding import check_image
from eqamx_ros.streams.depth import check_depth
from eqamx_ros.streams.poses import earlier_poses
from eqamx_ros.streams.timing import SECOND, Timing, stamp_of
from eqamx_ros.streams.track import Frame, Track

_DEPTH_LAG = 0.5  # seconds; older depth would put a moved object where it used to be


@dataclass(frozen=True)
class Moment:
    """One instant as the cameras saw it, by view, the leading view first."""

    frames: dict[str, Frame]
    depth: dict[str, Frame] = field(default_factory=dict)
    camera_info: dict[str, Any] = field(default_factory=dict)

    @property
    def lead(self) -> tuple[str, Frame]:
        """The view that stands for the moment, and its frame."""
        return next(iter(self.frames.items()))

    @classmethod
    def of_images(cls, views: Sequence[str], images: Sequence[Any], now: int) -> "Moment":
        """A moment made of a caller's own image messages."""
        if len(views) != len(images) or len(set(views)) != len(views) or not set(views) <= set(VIEWS):
            raise InputError(f"give each image one view of its own, out of {', '.join(VIEWS)}")
        given = dict(zip(views, images, strict=True))
        for image in images:
            check_image(image)
        return cls(
            {view: Frame(given[view], stamp_of(given[view]), now) for view in LEAD_ORDER if view in given}
        )


@dataclass(frozen=True)
class CameraState:
    """How one camera is doing. Times are in seconds."""

    live: bool
    rate: float
    age: float  # since its last frame arrived
    delay: float | None  # from stamp to arrival; None without stamps
    skew: float | None  # how far its stamps run ahead of the leading camera's


class History:
    """The recent frames of every camera. `now` is always the receiver's clock: a node's, or a bag's."""

    def __init__(self, timing: Timing | None = None) -> None:
        self.timing = timing or Timing()
        self._images: dict[str, Track] = defaultdict(Track)
        self._depth: dict[str, Track] = defaultdict(Track)
        self._camera_info: dict[str, Any] = {}

    def add_image(self, view: str, message: Any, now: int) -> None:
        """Keep a raw or compressed picture. Raises InputError, and keeps nothing, if it is broken."""
        check_image(message)
        self._images[view].add(Frame(message, stamp_of(message), now), self.timing.history)

    def add_depth(self, view: str, message: Any, now: int) -> None:
        """Keep a depth image that is aligned with the view's picture. Raises InputError if it is broken."""
        check_depth(message)
        self._depth[view].add(Frame(message, stamp_of(message), now), self.timing.history)

    def add_camera_info(self, view: str, message: Any) -> None:
        """Keep the view's latest `CameraInfo`."""
        self._camera_info[view] = message

    def clear(self) -> None:
        """Forget every frame."""
        self._images.clear()
        self._depth.clear()

    def moments(self, now: int, stamp: int = 0) -> list[Moment]:
        """What a question that arrives `now` may be about, the newest first; empty with no fit frames.

        With a stamp that is one moment. Without, it is the present and the poses held shortly before.
        Call it when the question arrives: the result stays valid however long the question then waits.
        """
        if stamp:
            frames = synchronizer.at_stamp(stamp, self._tracks(now), self.timing)
            return [self._moment(frames)] if frames else []
        live, present = self._live(now), self.present(now)
        if present is None:
            return []
        view, current = present.lead
        recent = [frame for frame in live[view] if now - frame.arrival <= self.timing.gesture_window * SECOND]
        earlier = [
            synchronizer.synchronize(view, f, live, self.timing) for f in earlier_poses(recent, current)
        ]
        return [present, *map(self._moment, earlier)]

    def present(self, now: int) -> Moment | None:
        """The newest frames of the cameras that are live, if any are."""
        live = self._live(now)
        return self._moment(synchronizer.newest(live, self.timing)) if live else None

    def cameras(self, now: int) -> dict[str, CameraState]:
        """The state of every camera that has sent a good frame."""
        tracks = {view: self._images[view] for view in LEAD_ORDER if view in self._images}
        live = [view for view, track in tracks.items() if self._is_fresh(track.frames[-1], now)]
        reference = next((tracks[view].delay for view in live if tracks[view].delay is not None), None)
        return {
            view: CameraState(
                live=view in live,
                rate=track.rate if view in live else 0.0,
                age=(now - track.frames[-1].arrival) / SECOND,
                delay=track.delay,
                skew=None if reference is None or track.delay is None else reference - track.delay,
            )
            for view, track in tracks.items()
        }

    def _is_fresh(self, frame: Frame, now: int) -> bool:
        return 0 <= now - frame.arrival <= self.timing.max_age * SECOND

    def _live(self, now: int) -> dict[str, list[Frame]]:
        return {view: frames for view, frames in self._tracks(now).items() if self._is_fresh(frames[-1], now)}

    def _tracks(self, now: int) -> dict[str, list[Frame]]:
        tracks = {view: self._images[view].frames for view in LEAD_ORDER if view in self._images}
        # Frames from the future mean that the clock has jumped back since the camera last spoke.
        return {view: frames for view, frames in tracks.items() if frames[-1].arrival <= now}

    def _moment(self, frames: dict[str, Frame]) -> Moment:
        depth = {
            view: synchronizer.partner(frame, self._depth[view].frames, self.timing, _DEPTH_LAG)
            for view, frame in frames.items()
            if view in self._depth
        }
        return Moment(
            frames, {view: frame for view, frame in depth.items() if frame}, dict(self._camera_info)
        )
