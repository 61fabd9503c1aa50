"""Perceive ahead of the question, whenever a view has changed and come to rest."""

from collections.abc import Mapping
from contextlib import suppress

from eqamx_ros.core.interruption import InterruptedWorkError, interrupted_if
from eqamx_ros.streams.frame import Frame
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.poses import moved
from eqamx_ros.streams.session import Session
from eqamx_ros.streams.timing import SECOND

PERIOD = 0.1  # seconds between looks; a pose that lasts from one to the next is being held
# A pose this old is unlikely to be followed by a question, so the detector may take its time over it.
SETTLED = 5 * SECOND


class Prefetcher:
    """Perceives a view that has come to rest, ahead of any question.

    A view in motion is left alone: whatever was found in it would be stale by the question.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._since: dict[str, Frame] = {}  # the first frame of each view's present pose
        self._examined: dict[str, Frame] = {}  # the same, of the last pose that had a thorough look
        self._latest = Moment({})

    def notice(self, present: Moment) -> None:
        """Note the newest frames, so that a thorough look can give way to a new gesture.

        Call it every PERIOD, from any thread.
        """
        self._latest = present

    def watch(self, present: Moment) -> None:
        """Perceive what has come to rest. Call it every PERIOD, from the session's thread."""
        with suppress(Exception):  # a question about these frames will meet the same failure, and report it
            self._watch(present)

    def _watch(self, present: Moment) -> None:
        held = {view: self._held(view, frame) for view, frame in present.frames.items()}
        known = self._session.perceived
        resting = {view: frame for view, frame in present.frames.items() if held[view] > 0}
        changed = [view for view, frame in resting.items() if view not in known or moved(frame, known[view])]
        due = [
            view
            for view in resting
            if held[view] >= SETTLED and self._examined.get(view) is not self._since[view]
        ]
        frames = {view: resting.get(view) or known.get(view, frame) for view, frame in present.frames.items()}
        if changed:
            self._session.anticipate(Moment(frames))
        elif due:  # one at a time, as a question would have to wait for it
            self._examine(due[0], Moment(frames), resting)

    def _examine(self, view: str, moment: Moment, resting: Mapping[str, Frame]) -> None:
        def stirred() -> bool:
            return any(moved(frame, resting.get(name, frame)) for name, frame in self._latest.frames.items())

        self._examined[view] = self._since[view]
        try:
            with interrupted_if(stirred):
                self._session.anticipate(moment, [view])
        except InterruptedWorkError:
            del self._examined[view]

    def _held(self, view: str, frame: Frame) -> int:
        """For how long the view has looked as it does now, in nanoseconds."""
        since = self._since.get(view)
        if since is None or frame.arrival < since.arrival or moved(frame, since):
            since = self._since[view] = frame
        return frame.arrival - since.arrival
