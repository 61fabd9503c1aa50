"""Encode the views of a scene, each only as far as it has changed since an earlier scene."""

from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.changes import Appearance
from eqamx_ros.engine.frames import ViewPicture
from eqamx_ros.engine.gestures import GestureFinder
from eqamx_ros.model.detector import Detections, detect, stack_views
from eqamx_ros.model.encoders.backends import ON_ONNX
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.gesture import Gesture, SpeakerMaps, decode
from eqamx_ros.model.network import VIEW_ORDER, Views
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.settings import Settings
from eqamx_ros.model.torchscript import unprofiled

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
    patches: Tensor | None = None  # the patch encoder's, while its detections are borrowed


_ByView = Mapping[str, EncodedView]
Poses = Mapping[str, tuple[EncodedView, ...]]  # of each view: its present picture, then its last few others


class SceneCache:
    """Perceives on a CPU. What it may reuse is handed to it as `Poses`."""

    def __init__(self, network: Any, encoders: Encoders, settings: Settings) -> None:
        self._network, self._encoders, self._settings = network, encoders, settings
        self._gestures = GestureFinder(network, encoders.patches, settings.close_ups)
        self._glimpsed: deque[tuple[Rgb, Tensor]] = deque(maxlen=_POSES)
        self._coded: dict[str, tuple[Detections, Tensor]] = {}  # each view's last detections, and their codes

    def perceive(
        self,
        frames: Mapping[str, ViewPicture],
        earlier: Poses,
        objects: SceneObjects | None,
        thorough: Collection[str],
    ) -> tuple[Poses, SceneObjects]:
        """The frames' poses and objects. The views in `thorough` borrow no detections from another picture.

        `objects` are those of `earlier`, if that had the same cameras. They come back if nothing has changed.
        """
        poses = self._encode(frames, earlier, thorough)
        if objects is not None and all(poses[view][0] is earlier[view][0] for view in frames):
            return poses, objects
        with torch.no_grad(), unprofiled():
            present = {view: poses[view][0] for view in VIEW_ORDER if view in poses}
            new = self._network.fuse(as_views(present), self._codes(present))
        return _with_things(poses, new), new

    def gesture_clarity(self, pictures: list[Rgb]) -> float:
        """How clearly somebody points in any of the pictures, 0 to 1. `perceive` reuses this work."""
        encoded = self._encoders.patches.encode_views(pictures)
        self._glimpsed.extend((rgb.copy(), patches) for rgb, patches in zip(pictures, encoded, strict=True))
        return max(float(clarity(self._gestures.glance(patches[None]))) for patches in encoded)

    def _codes(self, views: _ByView) -> Tensor:
        """The first half of `Network.perceive`, which needs doing only for new detections."""
        coded = {
            view: old
            for view, old in self._coded.items()
            if view in views and old[0] is views[view].detections
        }
        if new := {view: pose.detections for view, pose in views.items() if view not in coded}:
            codes = self._network.encode(stack_views(list(new.values())))
            coded.update(zip(new, zip(new.values(), codes, strict=True), strict=True))
        self._coded = coded
        return torch.stack([coded[view][1] for view in views])

    def _encode(self, frames: Mapping[str, ViewPicture], earlier: Poses, thorough: Collection[str]) -> Poses:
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
            read = {
                view: old
                for view, frame in changed.items()
                for old in reversed(earlier.get(view, ()))
                if old.patches is not None and old.appearance.shows(frame.thumbnail)
            }
            present |= self._encode_changed(changed, last, read, len(frames))
        # A pose keeps its own thumbnail as the yardstick, or a slow drift would never be noticed.
        return {
            view: (present[view], *(old for old in known[view] if old is not present[view]))[:_POSES]
            for view in frames
        }

    def _encode_changed(
        self, frames: Mapping[str, ViewPicture], last: _ByView, read: _ByView, cameras: int
    ) -> dict[str, EncodedView]:
        """`last` are the poses that may lend their detections, and `read` those that lack only their own."""

        def encode(views: list[str]) -> dict[str, EncodedView]:
            return self._encode_batch({view: frames[view] for view in views}, last, read, cameras)

        # ONNX Runtime gains nothing from a batch. With a thread for each view, none waits for another's step.
        batches = [[view] for view in frames] if self._encoders.backend in ON_ONNX else [list(frames)]
        encoded = {view: pose for batch in side_by_side(encode, batches) for view, pose in batch.items()}
        self._glimpsed.clear()
        return encoded

    def _encode_batch(
        self, frames: Mapping[str, ViewPicture], last: _ByView, read: _ByView, cameras: int
    ) -> dict[str, EncodedView]:
        encoded, fresh = {}, {}
        for (view, frame), patches in zip(frames.items(), self._patches(frames, read), strict=True):
            maps = self._gestures.glance(patches[None])
            person, old = maps.person[0].sigmoid(), last.get(view)
            appearance = Appearance.of(frame.thumbnail, person.numpy())
            # Close-ups are too small to share among threads, so they come first and the detector last.
            gesture = read[view].gesture if view in read else self._gestures.find([frame.rgb], maps)[0]
            if old and old.things is not None and old.detected_in.keeps_things(appearance, old.things):
                encoded[view] = replace(old, appearance=appearance, gesture=gesture, patches=patches)
            else:
                fresh[view] = (frame.rgb, patches, person, appearance, gesture)
        if fresh:
            pictures, grids, people, appearances, gestures = zip(*fresh.values(), strict=True)
            names = self._network.words.detector
            found = detect(self._encoders, pictures, grids, people, names, self._settings, cameras)
            encoded.update(
                zip(fresh, map(EncodedView, appearances, gestures, found, appearances), strict=True)
            )
        return encoded

    def _patches(self, frames: Mapping[str, ViewPicture], read: _ByView) -> list[Tensor]:
        done: dict[str, Any] = {view: pose.patches for view, pose in read.items()}
        done |= {
            view: patches
            for rgb, patches in list(self._glimpsed)
            for view, frame in frames.items()
            if np.array_equal(rgb, frame.rgb)
        }
        rest = {view: frame.rgb for view, frame in frames.items() if view not in done}
        done.update(zip(rest, self._encoders.patches.encode_views(list(rest.values())), strict=True))
        return [done[view] for view in frames]


def clarity(maps: SpeakerMaps) -> Tensor:
    """How clearly somebody points in each view of a batch, 0 to 1."""
    return decode(maps)[0][:, KNUCKLE, 2].sigmoid()


def as_views(encoded: Mapping[str, Any]) -> Views:
    """The network's input, from anything with the `detections` and the `gesture` of each view."""
    order = [view for view in VIEW_ORDER if view in encoded]
    detections: Detections = stack_views([encoded[view].detections for view in order])
    numbers = detections.boxes.new_tensor([VIEWS.index(view) for view in order]).long()
    return Views(numbers, detections, stack_views([encoded[view].gesture for view in order]))


def _with_things(poses: Poses, objects: SceneObjects) -> Poses:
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
