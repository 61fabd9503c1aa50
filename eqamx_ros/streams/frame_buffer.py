"""Keep each camera's recent frames, and choose the moments that a question may be about."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import LEAD_ORDER, VIEWS
from eqamx_ros.streams import synchronizer
from eqamx_ros.streams.decoding import check_image, decode_image
from eqamx_ros.streams.depth import check_depth
from eqamx_ros.streams.frame import CameraSetup, Frame, frame_id_of
from eqamx_ros.streams.geometry import geometry_of
from eqamx_ros.streams.poses import earlier_poses
from eqamx_ros.streams.timing import SECOND, Timing, stamp_of
from eqamx_ros.streams.topic_buffer import PictureBuffer, TopicBuffer

_DEPTH_LAG = 0.5  # seconds; older depth would put a moved object where it used to be
_INFOS = 4  # kept for each view, since several cameras may publish on one topic


@dataclass(frozen=True)
class Moment:
    """The frames that the cameras took at one instant, by view, with their depth and calibration."""

    frames: dict[str, Frame]
    depth: dict[str, Frame | None] = field(default_factory=dict)  # None where a view's depth has stopped
    camera_info: dict[str, Any] = field(default_factory=dict)

    @property
    def lead(self) -> tuple[str, Frame]:
        """The first view in LEAD_ORDER and its frame, whose stamp stands for the moment."""
        return next(iter(self.frames.items()))

    @property
    def faults(self) -> dict[str, str]:
        """The views that are blind or frozen, each with its fault. It decodes the frames, once."""
        return {view: frame.fault for view, frame in self.frames.items() if frame.fault}

    def sighted(self) -> "Moment":
        """The moment without its blind and frozen views. It may have no frames left."""
        return replace(self, frames={view: frame for view, frame in self.frames.items() if not frame.fault})

    @classmethod
    def of_images(cls, views: Sequence[str], images: Sequence[Any], now: int) -> "Moment":
        """A moment of a caller's own image messages, one for each of `views`. Raises InputError."""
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
    """One camera's health, for the diagnostics. `rate` is in hertz, and times are in seconds."""

    live: bool
    rate: float
    age: float  # since its last frame arrived
    delay: float | None  # from stamp to arrival; None without stamps
    skew: float | None  # how far its stamps run ahead of the leading camera's
    fault: str = ""  # why a live camera is left out, such as "is dark or covered"
    problem: str = ""  # anything else that is wrong, such as why it gives no positions


class FrameBuffer:
    """The recent frames of every camera. `now` is nanoseconds on a node's clock, or a bag's."""

    def __init__(self, timing: Timing | None = None, setup: Mapping[str, CameraSetup] | None = None) -> None:
        self.timing = timing or Timing()
        self.setup = dict(setup or {})  # by view; a camera that is not named is upright and raw
        self._images: dict[str, PictureBuffer] = defaultdict(PictureBuffer)
        self._depth: dict[str, TopicBuffer] = defaultdict(TopicBuffer)
        self._camera_info: dict[str, dict[str, Any]] = defaultdict(dict)  # by view, then by frame_id

    def add_image(self, view: str, message: Any, now: int) -> None:
        """Keep a raw or compressed picture. Raises InputError, and keeps nothing, if it is unfit."""
        check_image(message)
        frame = Frame(message, stamp_of(message), now, self.setup.get(view, CameraSetup()))
        self._images[view].admit(frame, self.timing)

    def add_depth(self, view: str, message: Any, now: int) -> None:
        """Keep a depth image that is aligned with the view's picture. Raises InputError if it is broken."""
        check_depth(message)
        self._depth[view].add(Frame(message, stamp_of(message), now), self.timing.history)

    def add_camera_info(self, view: str, message: Any) -> None:
        """Keep the view's latest `CameraInfo`."""
        infos = self._camera_info[view]
        infos.pop(frame_id_of(message), None)
        infos[frame_id_of(message)] = message
        if len(infos) > _INFOS:
            del infos[next(iter(infos))]

    def clear(self) -> None:
        """Forget every frame."""
        self._images.clear()
        self._depth.clear()

    def moments(self, now: int, stamp: int = 0, look_back: bool = True) -> list[Moment]:
        """What a question that arrives `now` may be about, the newest first; empty with no frames.

        The first is the instant `stamp`, or without one the present. With `look_back`, the poses that were
        held shortly before it follow. Call it when the question arrives: the result stays valid however
        long the question then waits.
        """
        by_view = self._by_view(now) if stamp else self._live(now)
        if not by_view:
            return []
        frames = (
            synchronizer.at_stamp(stamp, by_view, self.timing)
            if stamp
            else synchronizer.newest(by_view, self.timing)
        )
        if not frames:
            return []
        moment = self._moment(frames)
        if not look_back or not (sighted := moment.sighted()).frames:
            return [moment]
        view, current = sighted.lead
        start = (current.arrival if stamp else now) - self.timing.gesture_window * SECOND
        poses = earlier_poses([frame for frame in by_view[view] if frame.arrival >= start], current)
        earlier = (synchronizer.synchronize(view, frame, by_view, self.timing) for frame in poses)
        return [moment, *map(self._moment, earlier)]

    def present(self, now: int) -> Moment | None:
        """The newest frames of the cameras that are live, if any are."""
        live = self._live(now)
        return self._moment(synchronizer.newest(live, self.timing)) if live else None

    def cameras(self, now: int) -> dict[str, CameraState]:
        """The state of every camera that has sent a good frame. It decodes the newest of each."""
        by_view = {view: self._images[view] for view in LEAD_ORDER if view in self._images}
        live = [view for view, buffer in by_view.items() if self._is_fresh(buffer.frames[-1], now)]
        reference = next((by_view[view].delay for view in live if by_view[view].delay is not None), None)
        return {
            view: CameraState(
                live=view in live,
                rate=buffer.rate if view in live else 0.0,
                age=(now - buffer.frames[-1].arrival) / SECOND,
                delay=buffer.delay,
                skew=None if reference is None or buffer.delay is None else reference - buffer.delay,
                fault=buffer.frames[-1].fault if view in live else "",
                problem=(buffer.sharing(now, self.timing) or self._depth_problem(view))
                if view in live
                else "",
            )
            for view, buffer in by_view.items()
        }

    def _depth_problem(self, view: str) -> str:
        frame = self._images[view].frames[-1]
        moment = self._moment({view: frame})
        try:
            if view in moment.depth and not frame.fault:
                geometry_of(
                    frame, decode_image(frame.message), moment.depth[view], moment.camera_info.get(view)
                )
        except InputError as error:
            return f"no positions: {error}"
        return ""

    def _is_fresh(self, frame: Frame, now: int) -> bool:
        return 0 <= now - frame.arrival <= self.timing.max_age * SECOND

    def _live(self, now: int) -> dict[str, list[Frame]]:
        return {
            view: frames for view, frames in self._by_view(now).items() if self._is_fresh(frames[-1], now)
        }

    def _by_view(self, now: int) -> dict[str, list[Frame]]:
        by_view = {view: self._images[view].frames for view in LEAD_ORDER if view in self._images}
        # Frames from the future mean that the clock has jumped back since the camera last spoke.
        return {view: frames for view, frames in by_view.items() if frames[-1].arrival <= now}

    def _moment(self, frames: dict[str, Frame]) -> Moment:
        depth, camera_info = {}, {}
        for view, frame in frames.items():
            name = frame_id_of(frame.message)
            if view in self._depth:
                recent = self._depth[view].frames
                own = [other for other in recent if frame_id_of(other.message) == name]
                depth[view] = synchronizer.partner(frame, own or recent, self.timing, _DEPTH_LAG)
            if infos := self._camera_info.get(view):
                camera_info[view] = infos[name if name in infos else next(reversed(infos))]
        return Moment(frames, depth, camera_info)
