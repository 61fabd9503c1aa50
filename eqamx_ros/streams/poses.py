"""Find the few poses that a person held, by pixel differences, so that the model need look only at those."""

from collections.abc import Sequence

import cv2

from eqamx_ros.core.images import Rgb
from eqamx_ros.streams.frame import Frame
from eqamx_ros.streams.timing import SECOND

MAX_EARLIER_POSES = 3  # each may cost one run of the gesture reader
_SAMPLING = SECOND // 10  # nobody points for less
_CHANGED_LEVELS = 12  # of 255, in a thumbnail's cell: above sensor noise and flicker
_CHANGED_CELLS = 6  # about the area of a hand across a room


def earlier_poses(frames: Sequence[Frame], current: Frame) -> list[Frame]:
    """One of `frames` for each of the longest-held poses that differ from `current`, the newest first."""
    # A fixed grid picks the same frames for the next question, whose thumbnails and scores are then known.
    samples = {frame.arrival // _SAMPLING: frame for frame in frames if frame.arrival < current.arrival}
    held = {current: 0}  # each pose's last frame, and for how long it was held
    pose = current
    for frame in reversed(samples.values()):
        if moved(frame, pose):
            pose = frame
        held[pose] = pose.arrival - frame.arrival

    chosen = [current]

    def merit(frame: Frame) -> tuple[int, int]:
        # Where nothing holds still, as on a walking camera, spread the choices over the time.
        return round(held[frame] / _SAMPLING), min(abs(frame.arrival - other.arrival) for other in chosen)

    while len(chosen) <= MAX_EARLIER_POSES:
        held = {frame: time for frame, time in held.items() if moved(frame, chosen[-1])}
        if not held:
            break
        chosen.append(max(held, key=merit))
    return sorted(chosen[1:], key=lambda frame: -frame.arrival)


def moved(first: Frame, second: Frame) -> bool:
    """Whether anything the size of a distant hand differs between two frames."""
    return differ(first.thumbnail, second.thumbnail)


def differ(first: Rgb, second: Rgb) -> bool:
    """Whether anything the size of a distant hand differs between two thumbnails (48, 64, 3)."""
    changed = cv2.absdiff(first, second).max(axis=2) > _CHANGED_LEVELS
    return int(changed.sum()) >= _CHANGED_CELLS
