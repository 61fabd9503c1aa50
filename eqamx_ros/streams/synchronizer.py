"""Match the frames of several cameras to one instant."""

from collections.abc import Mapping, Sequence

from eqamx_ros.streams.frame import Frame
from eqamx_ros.streams.timing import SECOND, Timing

ViewFrames = Mapping[str, Sequence[Frame]]  # each view's frames in order of arrival, the leading view first

_WAIT_FOR_LATE_CAMERA = SECOND // 4  # how much freshness a set with matching stamps is worth
_LOOK_AHEAD = SECOND // 2  # a frame taken later than this after an instant no longer shows it


def partner(lead: Frame, frames: Sequence[Frame], timing: Timing, within: float) -> Frame | None:
    """The one of another topic's `frames` that goes with `lead`, among those `within` seconds of it.

    It is the nearest in stamp if that is inside the slop. Otherwise the stamps are absent or from another
    clock, and it is the nearest in arrival.
    """
    near = [frame for frame in reversed(frames) if abs(frame.arrival - lead.arrival) <= within * SECOND]
    matching = [frame for frame in near if _stamps_match(lead, frame, timing)]
    if matching:
        return min(
            matching, key=lambda frame: (abs(frame.stamp - lead.stamp), abs(frame.arrival - lead.arrival))
        )
    return min(near, key=lambda frame: abs(frame.arrival - lead.arrival), default=None)


def synchronize(view: str, lead: Frame, by_view: ViewFrames, timing: Timing) -> dict[str, Frame]:
    """A frame for each view: `lead` for its own `view`, and its partner in each other that has one."""
    found = {
        other: lead if other == view else partner(lead, frames, timing, timing.max_age)
        for other, frames in by_view.items()
    }
    return {other: frame for other, frame in found.items() if frame is not None}


def newest(by_view: ViewFrames, timing: Timing) -> dict[str, Frame]:
    """A frame for each view: the latest set whose stamps all match, if recent, or else the latest of each."""
    view, frames = next(iter(by_view.items()))
    for lead in reversed(frames):
        if frames[-1].arrival - lead.arrival > _WAIT_FOR_LATE_CAMERA:
            break
        together = synchronize(view, lead, by_view, timing)
        # A camera whose clock runs ahead has matching stamps on frames that are long past.
        fresh = all(by_view[v][-1].arrival - f.arrival <= _WAIT_FOR_LATE_CAMERA for v, f in together.items())
        matching = all(_stamps_match(lead, frame, timing) for frame in together.values())
        if len(together) == len(by_view) and fresh and matching:
            return together
    return {other: others[-1] for other, others in by_view.items()}


def at_stamp(stamp: int, by_view: ViewFrames, timing: Timing) -> dict[str, Frame]:
    """A frame for each view that shows the instant `stamp` (nanoseconds). Empty when no camera has one."""
    # The asker's clock is either the cameras' or the receiver's.
    for clock in dict.fromkeys((timing.sync_by, "arrival")):
        offsets = [
            (getattr(frame, clock) - stamp, view, frame)
            for view, frames in by_view.items()
            for frame in reversed(frames)
            if getattr(frame, clock)
        ]
        showing = [entry for entry in offsets if -timing.max_age * SECOND <= entry[0] <= _LOOK_AHEAD]
        if showing:
            _, view, lead = min(showing, key=lambda entry: abs(entry[0]))
            return synchronize(view, lead, by_view, timing)
    return {}


def _stamps_match(first: Frame, second: Frame, timing: Timing) -> bool:
    stamped = timing.sync_by == "stamp" and first.stamp != 0 and second.stamp != 0
    return stamped and abs(first.stamp - second.stamp) <= timing.slop * SECOND
