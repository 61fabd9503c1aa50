"""A perceived scene, and its objects and gestures in the caller's own pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.core.boxes import iou
from eqamx_ros.core.depth import locate
from eqamx_ros.core.speaker import EYE, EYES, FINGERTIP, HAND, KNUCKLE, POINTS
from eqamx_ros.core.terms import COLORS, LEAD_ORDER, VIEWS, Role
from eqamx_ros.inference.frames import Frame
from eqamx_ros.inference.inventory import Inventory

# An object is the same as an earlier one if it is in about the same place, or looks the same.
_SAME_PLACE_IOU, _SAME_LOOK_COSINE = 0.4, 0.93

Trace = dict[str, tuple[Tensor, Tensor]]  # for each view that saw an object, its box and its embedding


@dataclass(frozen=True)
class Scene:
    """What `Engine.observe` returns. Only `blind` is public."""

    frames: Mapping[str, Frame]
    inventory: Inventory
    blind: Mapping[str, str] = field(default_factory=dict)  # the views that were left out, and why

    @property
    def colorless(self) -> bool:
        """Whether every camera is grey."""
        return all(frame.grey for frame in self.frames.values())

    def ground(self, number: int, role: Role, label: str, score: float) -> list[GroundedObject]:
        """One entry for each view that sees the object, the robot's own view first."""
        seen = self._candidates(number)
        colored = any(not self.frames[view].grey for view in seen)
        color = COLORS[int(self.inventory.colors[number, :-1].argmax())] if colored else ""
        entries = []
        for view, at in seen.items():
            frame = self.frames[view]
            x0, y0, x1, y1 = frame.to_pixels(self.inventory.percepts[view].boxes[at].numpy()).tolist()
            solid = None
            if frame.depth is not None and frame.intrinsics is not None:
                solid = locate((x0, y0, x1, y1), frame.depth, frame.intrinsics)
            box = (x0, y0, x1, y1)
            entries.append(
                GroundedObject(number, role, view, label, color, round(score, 4), box, *(solid or ()))
            )
        return entries

    def gestures(self) -> tuple[Gesture, ...]:
        """The pointing and the gaze that each view shows."""
        found = []
        for view, percept in self.inventory.percepts.items():
            points = percept.reading[POINTS].view(-1, 3)
            hand, eyes = percept.reading[HAND], percept.reading[EYES]
            rays = (
                ("point", FINGERTIP, hand, points[KNUCKLE, 2].sigmoid()),
                ("gaze", EYE, eyes, points[EYE, 2].sigmoid() * eyes[4].sigmoid()),
            )
            for kind, origin, ray, score in rays:
                if score > 0.5:
                    x, y = self.frames[view].to_pixels(points[origin, :2].numpy()).tolist()
                    dx, dy = torch.nn.functional.normalize(ray[:2], dim=0).tolist()
                    found.append(
                        Gesture(view, kind, (x, y), (round(dx, 4), round(dy, 4)), round(float(score), 4))
                    )
        return tuple(found)

    def trace(self, number: int) -> Trace:
        """Enough to find the object again in a later scene."""
        percepts = self.inventory.percepts
        return {
            view: (percepts[view].boxes[at].clone(), percepts[view].embeddings[at, :-2].clone())
            for view, at in self._candidates(number).items()
        }

    def find(self, trace: Trace) -> int | None:
        """The object that an earlier scene traced, if it is still to be seen."""
        votes = np.zeros(len(self.inventory.members))
        for view in trace.keys() & self.frames.keys():
            percept, (box, look) = self.inventory.percepts[view], trace[view]
            place, likeness = iou(box, percept.boxes)[0], (percept.embeddings[:, :-2] @ look).numpy()
            fits = (place > _SAME_PLACE_IOU) | (likeness > _SAME_LOOK_COSINE)
            members = self.inventory.members[:, VIEWS.index(view)].numpy()
            votes += (fits * (place + likeness))[members] * (members >= 0)
        return int(votes.argmax()) if votes.any() else None

    def _candidates(self, number: int) -> dict[str, int]:
        members = dict(zip(VIEWS, self.inventory.members[number].tolist(), strict=True))
        return {view: members[view] for view in LEAD_ORDER if members[view] >= 0}
