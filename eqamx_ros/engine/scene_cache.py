"""Encode the views of a scene, each only as far as it has changed since an earlier scene."""

from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import cv2
import numpy as np
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.changes import Appearance
from eqamx_ros.engine.frames import Frame
from eqamx_ros.engine.gestures import GestureFinder
from eqamx_ros.model.detector import Detections, detect, stack_views
from eqamx_ros.model.encoders.backends import ON_ONNX
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.gesture import Gesture, SpeakerMaps, decode
from eqamx_ros.model.network import VIEW_ORDER, Views
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.settings import Settings

_POSES = 4  # remembered for each view, since a question may be about a gesture that has just ended
_LIKELY_THING = 0.3  # a change to anything less likely is not watched for


@dataclass(frozen=True)
class EncodedView:
    """One picture of a view, ready for the network."""

    appearance: Appearance
    gesture: Gesture
    detections: Detections
    detected_in: Appearance  # this picture's own, or that of an earlier one with the same things
    things: Floats | None = None  # boxes in shares of the picture's sides, once the network has judged them


Poses = Mapping[str, tuple[EncodedView, ...]]  # of each view: its present picture, then its last few others


class _Change(NamedTuple):
    """A view that has to be encoded again."""

    rgb: Rgb
    patches: Tensor
    maps: SpeakerMaps
    appearance: Appearance


class SceneCache:
    """Runs the frozen encoders and the gesture readers. What it may reuse is handed to it as `Poses`."""

    def __init__(self, network: Any, encoders: Encoders, settings: Settings) -> None:
        self._encoders, self._settings, self._names = encoders, settings, network.words.detector
        self._gestures = GestureFinder(network, encoders.patches, encoders.device, settings.close_ups)
        self._glimpsed: deque[tuple[Rgb, Tensor]] = deque(maxlen=_POSES)

    def encode(self, frames: Mapping[str, Frame], earlier: Poses, thorough: Collection[str] = ()) -> Poses:
        """The views in `thorough` borrow no detections from another picture."""
        known = {
            view: [
                pose
                for pose in earlier.get(view, ())
                if view not in thorough or pose.detected_in is pose.appearance
            ]
            for view in frames
        }
        present = {
            view: pose
            for view, frame in frames.items()
            if (pose := next((old for old in known[view] if old.appearance.shows(frame.thumbnail)), None))
        }
        if changed := {view: frame for view, frame in frames.items() if view not in present}:
            last = {view: known[view][0] for view in changed if known[view] and view not in thorough}
            present |= self._encode_changed(changed, last, len(frames))
        # A pose keeps its own thumbnail as the yardstick, or a slow drift would never be noticed.
        return {
            view: (present[view], *(old for old in known[view] if old is not present[view]))[:_POSES]
            for view in frames
        }

    def gesture_clarity(self, pictures: list[Rgb]) -> float:
        """How clearly somebody points in any of them, 0 to 1. `encode` does not repeat the work."""
        encoded = self._encoders.patches.encode_views(pictures)
        self._glimpsed.extend((rgb.copy(), patches) for rgb, patches in zip(pictures, encoded, strict=True))
        return max(float(decode(self._gestures.glance(view))[0][0, KNUCKLE, 2].sigmoid()) for view in encoded)

    def _encode_changed(
        self, frames: Mapping[str, Frame], last: Mapping[str, EncodedView], cameras: int
    ) -> dict[str, EncodedView]:
        changes = {}
        for (view, frame), patches in zip(frames.items(), self._patches(frames), strict=True):
            maps = self._gestures.glance(patches)
            person = cv2.resize(maps.person[0].sigmoid().numpy(), frame.thumbnail.shape[1::-1])
            changes[view] = _Change(frame.rgb, patches, maps, Appearance(frame.thumbnail, np.asarray(person)))
        kept = {
            view: pose
            for view, pose in last.items()
            if pose.things is not None
            and pose.detected_in.keeps_things(changes[view].appearance, pose.things)
        }
        new = {view: change for view, change in changes.items() if view not in kept}
        detections = dict(zip(new, self._detect(list(new.values()), cameras), strict=True))

        def finish(view: str) -> EncodedView:
            rgb, _, maps, appearance = changes[view]
            gesture = self._gestures.find(rgb, maps)
            if view in kept:
                return replace(kept[view], appearance=appearance, gesture=gesture)
            return EncodedView(appearance, gesture, detections[view], appearance)

        # A thread for each view pays where the encoders bring no threads of their own.
        spread = side_by_side if self._encoders.backend in ON_ONNX else map
        return dict(zip(changes, spread(finish, list(changes)), strict=True))

    def _detect(self, changes: list[_Change], cameras: int) -> list[Detections]:
        pictures, patches = [change.rgb for change in changes], [change.patches for change in changes]
        people = [change.maps.person[0].sigmoid() for change in changes]
        return detect(self._encoders, pictures, patches, people, self._names, self._settings, cameras)

    def _patches(self, frames: Mapping[str, Frame]) -> list[Tensor]:
        done = {
            view: patches
            for rgb, patches in list(self._glimpsed)
            for view, frame in frames.items()
            if np.array_equal(rgb, frame.rgb)
        }
        self._glimpsed.clear()
        rest = {view: frame.rgb for view, frame in frames.items() if view not in done}
        done.update(zip(rest, self._encoders.patches.encode_views(list(rest.values())), strict=True))
        return [done[view] for view in frames]


def as_views(encoded: Mapping[str, Any]) -> Views:
    """The network's input, from anything with the `detections` and the `gesture` of each view."""
    order = [view for view in VIEW_ORDER if view in encoded]
    detections: Detections = stack_views([encoded[view].detections for view in order])
    numbers = detections.boxes.new_tensor([VIEWS.index(view) for view in order]).long()
    return Views(numbers, detections, stack_views([encoded[view].gesture for view in order]))


def with_things(poses: Poses, objects: SceneObjects) -> Poses:
    """The poses, with each newly detected view told which of its boxes to watch for changes."""
    told = {}
    for view, (pose, *older) in poses.items():
        if pose.things is None:
            at, sightings = VIEWS.index(view), objects.sightings
            likely = (sightings.seen[:, at] > 0) & (sightings.thing[:, at].sigmoid() > _LIKELY_THING)
            shares = (sightings.boxes[likely, at] / pose.detections.half_size.repeat(2) + 1) / 2
            pose = replace(pose, things=shares.clamp(0, 1).cpu().numpy())
        told[view] = (pose, *older)
    return told
