"""Measure how often the model fuses a thing's boxes in two views into one object, on generated scenes."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path

import numpy as np

from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.records import RECORD, SceneRecord
from eqamx_ros.engine.scene import Scene
from eqamx_ros.evaluation.accuracy import share
from eqamx_ros.evaluation.metrics import Metrics

_PLAIN_VISIBILITY = 0.3  # as for the questions: with less in sight, a person could not name a thing


class ViewMatching:
    """A tally over each thing and each pair of views that plainly show it."""

    def __init__(self) -> None:
        self._pairs: list[list[bool]] = []  # found in both views, and matched
        self._joins: list[bool] = []  # for two boxes of things that were joined: the things differ

    def add(self, scene: Scene, images: Mapping[str, Path]) -> None:
        """Count a scene whose files are `images`, by view, if its record of truth lies beside them."""
        folder = next(iter(images.values())).parent
        if not (folder / RECORD).is_file():
            return
        sightings = SceneRecord.read(folder).sightings
        shows = {view: _shows(scene, view, sightings[view].boxes) for view in images}
        for a, b in combinations(images, 2):
            plain = np.minimum(sightings[a].visibility, sightings[b].visibility) >= _PLAIN_VISIBILITY
            both = shows[a] & shows[b]
            verdicts = np.column_stack([shows[a].any(0) & shows[b].any(0), both.any(0)])
            self._pairs += verdicts[plain].tolist()
            self._joins += list(~both.any(1)[shows[a].any(1) & shows[b].any(1)])

    def metrics(self) -> Metrics:
        """The shares `matched`, `matched_when_found` and `wrongly_joined`; empty with nothing counted."""
        if not self._pairs:
            return {}
        return {
            "matched": share(matched for _, matched in self._pairs),
            "matched_when_found": share(matched for found, matched in self._pairs if found),
            "wrongly_joined": share(self._joins),
        }


def _shows(scene: Scene, view: str, true_boxes: np.ndarray) -> np.ndarray:
    """Whether each of the model's objects has, in this view, the box of each thing, (objects, things)."""
    at = VIEWS.index(view)
    if view not in scene.frames:  # it was blind
        return np.zeros((len(scene.members), len(true_boxes)), dtype=bool)
    boxes, seen = scene.frames[view].to_pixels(scene.boxes[:, at]), np.array(scene.members)[:, at] >= 0
    return np.asarray((iou(boxes, true_boxes) > MATCH_IOU) & seen[:, None])
