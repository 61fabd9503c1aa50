"""A perceived scene, and its objects and gestures in the caller's own pixels."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch

from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.core.boxes import Box, Floats
from eqamx_ros.core.depth import locate
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE
from eqamx_ros.core.terms import LEAD_ORDER, VIEWS, Role
from eqamx_ros.engine.frames import Frame
from eqamx_ros.engine.scene_cache import Poses
from eqamx_ros.model.objects import SceneObjects


@dataclass(frozen=True)
class BlindScene:
    """What `Engine.observe` returns when no view shows anything."""

    blind: Mapping[str, str]  # why, for each view


@dataclass(frozen=True)
class Scene:
    """What `Engine.observe` returns. Only `blind` is public. An object's number is its row in `objects`."""

    frames: Mapping[str, Frame]
    poses: Poses
    objects: SceneObjects  # on the device
    members: list[list[int]]  # this and the next are the host's copies of those tensors
    boxes: Floats
    blind: Mapping[str, str]  # the views that were left out, and why

    @classmethod
    def of(
        cls, frames: Mapping[str, Frame], poses: Poses, objects: SceneObjects, blind: Mapping[str, str]
    ) -> "Scene":
        """Copies to the host what is needed to report the objects."""
        return cls(
            frames, poses, objects, objects.members.tolist(), objects.sightings.boxes.cpu().numpy(), blind
        )

    @property
    def colorless(self) -> bool:
        """Whether every camera is grey."""
        return all(frame.grey for frame in self.frames.values())

    def pixel_boxes(self, number: int) -> dict[str, Box]:
        """An object's box in each view that sees it, the robot's own view first."""
        seen = ((view, VIEWS.index(view)) for view in LEAD_ORDER)
        return {
            view: tuple(self.frames[view].to_pixels(self.boxes[number, at]).tolist())
            for view, at in seen
            if self.members[number][at] >= 0
        }

    def ground(self, number: int, role: Role, label: str, color: str, score: float) -> list[GroundedObject]:
        """One entry for each view that sees the object. Only a colour camera gives it its `color`."""
        boxes, entries = self.pixel_boxes(number), []
        color = color if any(not self.frames[view].grey for view in boxes) else ""
        for view, box in boxes.items():
            frame, solid = self.frames[view], None
            if frame.depth is not None and frame.intrinsics is not None:
                solid = locate(box, frame.depth, frame.intrinsics)
            entries.append(
                GroundedObject(number, role, view, label, color, round(score, 4), box, *(solid or ()))
            )
        return entries

    def gestures(self) -> tuple[Gesture, ...]:
        """The pointing and the gaze that each view shows."""
        found = []
        for view, (pose, *_) in self.poses.items():
            gesture = pose.gesture
            there, aimed = gesture.presence.sigmoid().tolist(), gesture.aimed.sigmoid().tolist()
            directions = torch.nn.functional.normalize(gesture.directions[:, :2]).tolist()
            rays = (("point", FINGERTIP, there[KNUCKLE]), ("gaze", EYE, there[EYE] * aimed[1]))
            for (kind, origin, score), (dx, dy) in zip(rays, directions, strict=True):
                if score > 0.5:
                    x, y = self.frames[view].to_pixels(gesture.points[origin].cpu().numpy()).tolist()
                    found.append(Gesture(view, kind, (x, y), (round(dx, 4), round(dy, 4)), round(score, 4)))
        return tuple(found)
