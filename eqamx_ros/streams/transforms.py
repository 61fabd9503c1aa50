"""The transforms of /tf and /tf_static, for the node and for a bag alike. Stamps are in nanoseconds."""

import bisect
import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import InputError
from eqamx_ros.streams.frame import frame_id_of
from eqamx_ros.streams.timing import SECOND, stamp_of

TYPE = "tf2_msgs/msg/TFMessage"
TOPICS = {"/tf": False, "/tf_static": True}  # and whether each is static
MAX_FRAMES = 1000  # the one that has been silent for longest is forgotten first
LATENESS = 0.3  # seconds by which a picture's transforms may arrive after it
_SAMPLES = 4000  # kept for each frame: 20 s at 200 Hz, so that a question may wait its turn
_LONGEST_GAP = 1.5 * SECOND  # between two samples, to interpolate
# How far past its first or last sample a frame is taken to be there still. A head turns 2 degrees in 30 ms.
_HOLD_MOVING, _HOLD_AT_REST = 0.03 * SECOND, 0.5 * SECOND
_AT_REST = 1e-3  # metres and quaternion units between two samples
_REWIND = 5 * SECOND  # a sample so far behind the newest means that the clock has jumped back
_UNIT_TOLERANCE = 0.01  # on a quaternion's length

_Sample = tuple[int, str, tuple[float, ...]]  # stamp, parent, and x, y, z, qw, qx, qy, qz in the parent


class TransformError(InputError):
    """Two frames cannot be related at some instant."""


class _NotYetError(TransformError):
    """Two frames cannot be related yet, but later samples might relate them."""


@dataclass
class _Link:
    """Where one frame has been in its parent."""

    static: bool
    samples: list[_Sample] = field(default_factory=list)  # in the order of their stamps


class TransformBuffer:
    """Keeps transforms, and interpolates them at a stamp. One thread may `add` while another looks up.

    If it is `live`, a lookup waits up to LATENESS seconds for transforms that have yet to arrive.
    """

    def __init__(self, live: bool = False) -> None:
        self._patience = LATENESS if live else 0.0
        self._links: dict[str, _Link] = {}  # by the child frame
        self._news = threading.Condition()

    def add(self, message: Any, static: bool = False) -> None:
        """Keep the transforms of a `tf2_msgs/TFMessage`. A malformed one is left out, with InputError."""
        unsound = []
        with self._news:
            for item in message.transforms:
                child, parent = item.child_frame_id.lstrip("/"), frame_id_of(item)
                shift, turn = item.transform.translation, item.transform.rotation
                pose = (shift.x, shift.y, shift.z, turn.w, turn.x, turn.y, turn.z)
                unit = abs(sum(part * part for part in pose[3:]) - 1) < 2 * _UNIT_TOLERANCE
                if child and parent and child != parent and unit and np.isfinite(pose).all():
                    self._keep(child, (stamp_of(item), parent, pose), static)
                else:
                    unsound.append(f"from {parent[:60]!r} to {child[:60]!r}")
            self._news.notify_all()
        if unsound:
            raise InputError(f"the transform {unsound[0]} needs two frames, a place and a unit quaternion")

    def lookup(self, target: str, source: str, stamp: int, wait: bool = True) -> Floats:
        """The (4, 4) matrix that takes points from the frame `source` to `target` at `stamp`.

        Raises TransformError, with the cause, if the two cannot be related then.
        """
        with self._news:
            if wait:
                self._news.wait_for(lambda: self._is_settled(target, source, stamp), self._patience)
            return self._between(target, source, stamp, hold=True)

    def _keep(self, child: str, sample: _Sample, static: bool) -> None:
        link = self._links.pop(child, None)
        if link is None or static or link.static or sample[0] < link.samples[-1][0] - _REWIND:
            link = _Link(static)
        bisect.insort(link.samples, sample)
        del link.samples[:-_SAMPLES]
        self._links[child] = link
        if len(self._links) > MAX_FRAMES:  # a static frame is silent by nature, so it goes last
            del self._links[min(self._links, key=lambda name: self._links[name].static)]

    def _is_settled(self, target: str, source: str, stamp: int) -> bool:
        try:
            self._between(target, source, stamp, hold=False)
        except TransformError as error:
            return not isinstance(error, _NotYetError)
        return True

    def _between(self, target: str, source: str, stamp: int, hold: bool) -> Floats:
        from pytransform3d import transformations  # slow to import, and most robots never need it

        if not source:
            raise TransformError("the picture has no frame_id; give the camera's driver its optical frame")
        up, down = self._ancestry(source, stamp), self._ancestry(target, stamp)
        shared = next((name for name in up if name in down), None)
        if shared is None:
            raise TransformError(
                f"no transform leads from {source!r} to {target!r} (their trees end at {up[-1]!r} and "
                f"{down[-1]!r}); publish one on /tf or /tf_static"
                if self._links
                else f"no transform has come on /tf or /tf_static to lead from {source!r} to {target!r}"
            )

        def to_shared(chain: list[str]) -> Floats:
            matrix = np.eye(4)
            for child in chain[: chain.index(shared)]:
                pose = transformations.pq_slerp(*self._around(child, stamp, hold))
                matrix = transformations.transform_from_pq(pose) @ matrix
            return matrix

        return np.asarray(transformations.invert_transform(to_shared(down), check=False) @ to_shared(up))

    def _ancestry(self, name: str, stamp: int) -> list[str]:
        """The frame, its parent, and so on to the root of its tree."""
        chain = [name]
        while link := self._links.get(chain[-1]):
            parent = link.samples[max(_count_until(link, stamp) - 1, 0)][1]
            if parent in chain:
                raise TransformError(f"the transforms form a loop through {parent!r}; give it one parent")
            chain.append(parent)
        return chain

    def _around(
        self, child: str, stamp: int, hold: bool
    ) -> tuple[tuple[float, ...], tuple[float, ...], float]:
        """`child`'s poses before and after `stamp`, and the share of the way between them.

        With `hold`, a stamp just beyond the samples gets the nearest one.
        """
        link = self._links[child]
        count = _count_until(link, stamp)
        before, after = link.samples[max(count - 1, 0)], link.samples[min(count, len(link.samples) - 1)]
        name, off = f"the transform from {before[1]!r} to {child!r}", stamp - before[0]
        if link.static:
            return before[2], before[2], 0.0
        if not stamp:
            raise TransformError(f"the picture has no stamp, and {name} changes; have the driver stamp it")
        if not off:
            return before[2], before[2], 0.0
        if before is not after:
            if after[0] - before[0] > _LONGEST_GAP or before[1] != after[1]:
                raise TransformError(
                    f"{name} is stale: it has a gap of {(after[0] - before[0]) / SECOND:.1f} s round the "
                    "picture; publish it more often, or on /tf_static if it is fixed"
                )
            return before[2], after[2], off / (after[0] - before[0])
        ends = [sample[2] for sample in (link.samples[-2:] if count else link.samples[:2])]
        at_rest = len(ends) == 2 and np.ptp(ends, axis=0).max() < _AT_REST
        if hold and abs(off) <= (_HOLD_AT_REST if at_rest else _HOLD_MOVING):
            return before[2], before[2], 0.0
        cure = "check its publisher, and that it and the camera share a clock"
        if count:
            raise _NotYetError(f"{name} is stale: it ends {off / SECOND:.2f} s before the picture; {cure}")
        raise TransformError(f"{name} begins {-off / SECOND:.2f} s after the picture; {cure}")


def _count_until(link: _Link, stamp: int) -> int:
    return bisect.bisect_right(link.samples, stamp, key=lambda sample: sample[0])
