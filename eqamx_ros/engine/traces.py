"""Find the objects of earlier scenes again, so that "it" means that object or nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.boxes import Floats, iou
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.scene import Scene
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.settings import Thresholds

_SAME_PLACE_IOU = 0.4


@dataclass(frozen=True, eq=False)
class _View:
    """All the boxes of one view."""

    boxes: Floats  # (n, 4) in picture units
    looks: Floats  # (2, n, channels) unit vectors


Trace = dict[str, tuple[int, _View]]  # for each view that saw an object, which of its boxes that was


def trace(scene: Scene, numbers: Iterable[int]) -> dict[int, Trace]:
    """Enough to find each of these objects again."""
    views = _views(scene)
    return {
        number: {
            view: (at, views[view]) for view, at in zip(VIEWS, scene.members[number], strict=True) if at >= 0
        }
        for number in numbers
    }


def find(scene: Scene, traces: Mapping[int, Trace], thresholds: Thresholds) -> dict[int, int]:
    """The numbers of the traced objects that are where they were, or whose like has appeared elsewhere."""
    members, views, found = np.array(scene.members), _views(scene), {}
    tables: dict[_View, Floats] = {}
    for key, traced in traces.items():
        votes = np.zeros(len(members))
        for view in traced.keys() & views.keys():
            (own, before), column = traced[view], members[:, VIEWS.index(view)]
            if before not in tables:
                tables[before] = _scores(before, views[view], thresholds)
            votes += tables[before][own, column] * (column >= 0)
        if votes.any():
            found[key] = int(votes.argmax())
    return found


def _scores(before: _View, now: _View, thresholds: Thresholds) -> Floats:
    """For each earlier box and each present one, what speaks for their being one object."""
    places = iou(before.boxes, now.boxes)
    likeness = (before.looks @ now.looks.transpose(0, 2, 1)).min(0)  # both encoders must see the likeness
    stayed = (places > _SAME_PLACE_IOU) & (likeness > thresholds.same_look_in_place)
    # A twin that was there all along is another object.
    moved = (likeness > thresholds.same_look) & ~stayed.any(0)
    return np.asarray((stayed | moved) * (places + likeness))


def _views(scene: Scene) -> dict[str, _View]:
    return {view: _described(poses[0].detections) for view, poses in scene.poses.items()}


def _described(detections: Detections) -> _View:
    def unit(features: Tensor) -> Floats:
        padded = functional.pad(features, (0, detections.vectors.shape[1] - features.shape[1]))
        return functional.normalize(padded).cpu().numpy()

    return _View(
        detections.boxes.cpu().numpy(), np.stack([unit(detections.vectors), unit(detections.patches)])
    )
