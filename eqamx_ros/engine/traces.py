"""Find an object of an earlier scene again, so that "it" means that object or nothing."""

from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.boxes import Floats, iou
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.scene import Scene
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.settings import Thresholds

_SAME_PLACE_IOU = 0.4


class _Sighting(NamedTuple):
    """An object among all the boxes of one view."""

    own: int  # which of them it is
    boxes: Floats  # (n, 4) in picture units
    looks: Floats  # (2, n, channels) unit vectors


Trace = dict[str, _Sighting]  # for each view that saw an object


def trace(scene: Scene, number: int) -> Trace:
    """Enough to find the object again."""
    members = zip(VIEWS, scene.members[number], strict=True)
    return {
        view: _Sighting(at, *_described(scene.poses[view][0].detections)) for view, at in members if at >= 0
    }


def find(scene: Scene, traced: Trace, thresholds: Thresholds) -> int | None:
    """The traced object's number, if it still is where it was, or if its like has appeared elsewhere."""
    members = np.array(scene.members)
    votes = np.zeros(len(members))
    for view in traced.keys() & scene.frames.keys():
        (boxes, looks), before = _described(scene.poses[view][0].detections), traced[view]
        places = iou(before.boxes, boxes)
        likeness = (before.looks @ looks.transpose(0, 2, 1)).min(0)  # both encoders must see the likeness
        stayed = (places > _SAME_PLACE_IOU) & (likeness > thresholds.same_look_in_place)
        # A twin that was there all along is another object.
        moved = (likeness[before.own] > thresholds.same_look) & ~stayed.any(0)
        scores = (stayed[before.own] | moved) * (places + likeness)[before.own]
        column = members[:, VIEWS.index(view)]
        votes += scores[column] * (column >= 0)
    return int(votes.argmax()) if votes.any() else None


def _described(detections: Detections) -> tuple[Floats, Floats]:
    def unit(features: Tensor) -> Floats:
        padded = functional.pad(features, (0, detections.vectors.shape[1] - features.shape[1]))
        return functional.normalize(padded).cpu().numpy()

    return detections.boxes.cpu().numpy(), np.stack([unit(detections.vectors), unit(detections.patches)])
