"""A perceived scene, and its objects and gestures in the caller's own pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import torch

from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.core.boxes import Box, Floats, checked_box
from eqamx_ros.core.depth import Triple, locate
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.solid import Mask, Solid, fit_solid
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE
from eqamx_ros.core.terms import LEAD_ORDER, VIEWS, Role
from eqamx_ros.core.upright import upright_points
from eqamx_ros.engine.frames import ViewPicture
from eqamx_ros.engine.masks import Outline, Segment, Segmenter
from eqamx_ros.engine.scene_cache import Poses
from eqamx_ros.engine.tracking import Tracks
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.mask import paste_mask
from eqamx_ros.model.network import VIEW_ORDER
from eqamx_ros.model.objects import SceneObjects


@dataclass(frozen=True)
class BlindScene:
    """What `Engine.observe` returns when no view shows anything."""

    blind: Mapping[str, str]  # why, for each view
    tracks: Tracks = field(default_factory=Tracks)  # of the last scene that showed anything


@dataclass(frozen=True)
class Scene:
    """What `Engine.observe` returns. Only `blind` is public.

    An object's number is its row in `objects`. Callers get its id, which outlasts the scene.
    """

    frames: Mapping[str, ViewPicture]
    poses: Poses
    objects: SceneObjects  # on the device
    members: list[list[int]]  # this and the next are the host's copies of those tensors
    boxes: Floats
    blind: Mapping[str, str]  # the views that were left out, and why
    tracks: Tracks
    segmenter: Segmenter
    # Those made so far, by view and box. A later scene of the same objects takes them over.
    segments: dict[tuple[str, Box], Segment] = field(default_factory=dict)
    outlines: dict[tuple[str, Box], Outline] = field(default_factory=dict)
    # These are not taken over, since the depth may have changed.
    _solids: dict[tuple[str, Box], Solid | None] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        frames: Mapping[str, ViewPicture],
        poses: Poses,
        objects: SceneObjects,
        blind: Mapping[str, str],
        tracks: Tracks,
        segmenter: Segmenter,
    ) -> "Scene":
        """A scene of these objects, with a copy on the host of what is needed to report them."""
        return cls(
            frames,
            poses,
            objects,
            objects.members.tolist(),
            objects.sightings.boxes.cpu().numpy(),
            blind,
            tracks,
            segmenter,
        )

    @property
    def colorless(self) -> bool:
        """Whether every camera is grey."""
        return all(frame.grey for frame in self.frames.values())

    @property
    def detections(self) -> dict[str, Detections]:
        """The detector's boxes and their features, by view."""
        return {view: poses[0].detections for view, poses in self.poses.items()}

    @cached_property
    def objects_with_depth(self) -> SceneObjects:
        """`objects`, with the grid of 3D points of each camera that has depth filled in."""
        around = self.objects.surroundings
        points = around.points.clone()
        for at, frame in enumerate(self.frames[view] for view in VIEW_ORDER if view in self.frames):
            if frame.depth is not None and frame.intrinsics is not None:
                points[at] = torch.from_numpy(upright_points(frame.depth, frame.intrinsics))
        return self.objects._replace(surroundings=around._replace(points=points))

    def row(self, object_id: int) -> int:
        """The row in `objects` of the object that has this id."""
        return self.tracks.ids.index(object_id)

    def segment(self, view: str, box: Box) -> Segment:
        """The crop of `box` (the caller's pixels) with its features and rough mask. Each is made once."""
        if (view, box) not in self.segments:
            frame = self.frames[view]
            self.segments[view, box] = self.segmenter(frame.rgb, frame.in_own_pixels(box))
        return self.segments[view, box]

    def mask(self, view: str, box: Box) -> Mask:
        """Boolean (height, width): which pixels of the caller's picture show the object in `box`."""
        frame = self._frame(view)
        box = checked_box(box, frame.size)
        if (view, box) not in self.outlines:
            self.outlines[view, box] = self.segmenter.outline(frame.rgb, frame.in_own_pixels(box))
        logits, window = self.outlines[view, box]
        return paste_mask(logits, window * frame.size, frame.size)

    def solid(self, view: str, box: Box) -> Solid | None:
        """The points and oriented box of the object in `box`, or None with too little depth."""
        frame = self._frame(view)
        if frame.depth is None or frame.intrinsics is None:
            return None
        box = checked_box(box, frame.size)
        if (view, box) not in self._solids:
            self._solids[view, box] = fit_solid(self.mask(view, box), frame.depth, frame.intrinsics)
        return self._solids[view, box]

    def _frame(self, view: str) -> ViewPicture:
        if view not in self.frames:
            raise InputError(f"the scene has no {view} view; pass an object of an answer about this scene")
        return self.frames[view]

    def pixel_boxes(self, number: int) -> dict[str, Box]:
        """Object `number`'s box in the caller's pixels, for each view that sees it, the robot's first."""
        seen = ((view, VIEWS.index(view)) for view in LEAD_ORDER)
        return {
            view: tuple(self.frames[view].to_pixels(self.boxes[number, at]).tolist())
            for view, at in seen
            if self.members[number][at] >= 0
        }

    def ground(self, number: int, role: Role, label: str, color: str, score: float) -> list[GroundedObject]:
        """Object `number` as entries of an answer, one for each view that sees it.

        `color` is dropped for a person, and for an object that only grey cameras see.
        """
        boxes, entries = self.pixel_boxes(number), []
        if self.objects.person[number] > 0 or all(self.frames[view].grey for view in boxes):
            color = ""  # that of a person's box is the clothes', and "black person" would say something else
        for view, box in boxes.items():
            place = self._place(view, box, closely=role is Role.REFERENT) or ()
            object_id = self.tracks.ids[number]
            entries.append(GroundedObject(object_id, role, view, label, color, round(score, 4), box, *place))
        return entries

    def _place(self, view: str, box: Box, closely: bool) -> tuple[Triple, Triple] | None:
        """The centre and the size in metres, along the optical frame's axes, or None without depth.

        With `closely`, the centre comes from the object's mask and not from its box.
        """
        depth, intrinsics = self.frames[view].depth, self.frames[view].intrinsics
        if depth is None or intrinsics is None:
            return None
        place = locate(box, depth, intrinsics)
        if place and closely and (solid := self.solid(view, box)):
            return tuple(solid.center.tolist()), place[1]
        return place

    def gestures(self) -> tuple[Gesture, ...]:
        """The rays of pointing and of gaze that are more likely than not, in the caller's pixels."""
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
