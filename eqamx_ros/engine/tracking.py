"""Recognise the objects of earlier scenes in a new one, by their places and their features.

`Tracks` carries ids along a chain of scenes, through occlusion and camera motion. A `Trace` finds one object
of any earlier scene again, so that "it" means that object or nothing. Boxes are in picture units: lengths
from the picture's centre, divided by the root of its area.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from eqamx_ros.core.boxes import Floats, iou
from eqamx_ros.core.imports import import_alone
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.settings import Thresholds

_OPTIMIZE = import_alone("scipy.optimize._lsap")  # the whole package takes most of a second
_IDS = 2**31  # a message's id is an int32
_SAME_PLACE = 0.25  # IoU, once the camera's motion is taken out
_LIKELY = 0.15  # the probability of being a thing from which a box is missed when it goes
_FADED = 0.5  # of that probability: a box that has dropped to this is probably half hidden
_MOST_LOST, _PATIENCE = 64, 200  # lost things in a view, and the scenes for which one is awaited
_STRAY = 0.02  # a stray box's weight, against 1 for a sure thing
_MOVED = 0.3  # the merit of a likeness elsewhere, against 1 for a perfect match in place
_RANSAC_ERROR = 0.02  # picture units
_LEAST_PAIRS = 4  # of boxes, to tell the camera's motion by
_OUT_OF_SIGHT = 2.0  # picture units from the centre
_SAME_PLACE_UNALIGNED = 0.4  # IoU for a trace, which does not allow for the camera's motion


class _Sightings(NamedTuple):
    """The objects that one view sees or has lately lost. Each field has a row for each."""

    ids: NDArray[np.int64]  # or, until those are given out, the objects' rows
    boxes: Floats  # (4,) in picture units
    vectors: Floats  # this and the next are `Detections`' fields, as unit vectors
    patches: Floats
    thing: Floats  # the probability that it is one
    person: NDArray[np.bool_]
    missed: NDArray[np.int64]  # for how many scenes it has not been plainly seen

    def only(self, which: NDArray[Any]) -> "_Sightings":
        return _Sightings(*(column[which] for column in self))


@dataclass(frozen=True)
class Tracks:
    """The ids of a scene's objects, and what is needed to carry them into the next scene."""

    ids: tuple[int, ...] = ()  # of each row of the scene's objects; -1 for an invalid one
    views: Mapping[str, _Sightings] = field(default_factory=dict)  # the present things, and the lost ones
    next_id: int = 0

    def follow(
        self, objects: SceneObjects, detections: Mapping[str, Detections], thresholds: Thresholds
    ) -> "Tracks":
        """The tracks of the next scene, whose `objects` were fused from these `detections`, by view.

        Objects are matched one to one with the known ones, and the rest get new ids. A view that the scene
        lacks keeps its sightings, for when the camera is back.
        """
        thing = objects.thing.sigmoid().cpu().numpy()
        present = {view: _sightings(objects, VIEWS.index(view), found) for view, found in detections.items()}
        earlier = {view: _aligned(old, present[view]) for view, old in self.views.items() if view in present}
        known = np.unique(np.concatenate([np.zeros(0, int), *(old.ids for old in earlier.values())]))
        merits = np.zeros((len(known), len(thing)))
        for view, old in earlier.items():
            merits[np.ix_(known.searchsorted(old.ids), present[view].ids)] += _merits(
                old, present[view], thresholds
            )
        tracks, rows = _OPTIMIZE.linear_sum_assignment(merits, maximize=True)
        ids = np.full(len(thing), -1)
        ids[rows] = np.where(merits[tracks, rows] > 0, known[tracks], -1)
        ranked = np.argsort(-thing, kind="stable")
        new = ranked[((ids < 0) & objects.valid.cpu().numpy())[ranked]]
        ids[new] = (self.next_id + np.arange(len(new))) % _IDS
        views = {
            view: _merged(earlier.get(view), seen._replace(ids=ids[seen.ids]))
            for view, seen in present.items()
        }
        return Tracks(tuple(ids.tolist()), {**self.views, **views}, (self.next_id + len(new)) % _IDS)


@dataclass(frozen=True, eq=False)
class _Snapshot:
    """All the detections of one view, on the host."""

    boxes: Floats  # (n, 4) in picture units
    vectors: Floats  # (n, channels); this and the next are `Detections`' fields, as unit vectors
    patches: Floats


Trace = dict[str, tuple[int, _Snapshot]]  # for each view that saw an object, which of its boxes that was
Members = list[list[int]]  # (objects, VIEWS) each object's box in each view, or -1


def trace(members: Members, detections: Mapping[str, Detections], rows: Iterable[int]) -> dict[int, Trace]:
    """What `find_traced` needs to recognise the objects in these `rows` of a scene, by row."""
    views = _snapshots(detections)
    return {
        row: {view: (at, views[view]) for view, at in zip(VIEWS, members[row], strict=True) if at >= 0}
        for row in rows
    }


def find_traced(
    members: Members,
    detections: Mapping[str, Detections],
    traces: Mapping[int, Trace],
    thresholds: Thresholds,
) -> dict[int, int]:
    """The row in this scene of each traced object, by the keys of `traces`. One that is gone is left out.

    An object is found if a like box is where it was, or if a very like one has appeared elsewhere.
    """
    boxes, views, found = np.array(members), _snapshots(detections), {}
    tables: dict[_Snapshot, Floats] = {}
    for key, traced in traces.items():
        votes = np.zeros(len(boxes))
        for view in traced.keys() & views.keys():
            (own, before), column = traced[view], boxes[:, VIEWS.index(view)]
            if before not in tables:
                tables[before] = _trace_scores(before, views[view], thresholds)
            votes += tables[before][own, column] * (column >= 0)
        if votes.any():
            found[key] = int(votes.argmax())
    return found


def _snapshots(detections: Mapping[str, Detections]) -> dict[str, _Snapshot]:
    return {
        view: _Snapshot(
            found.boxes.cpu().numpy(),
            functional.normalize(found.vectors).cpu().numpy(),
            functional.normalize(found.patches).cpu().numpy(),
        )
        for view, found in detections.items()
    }


def _trace_scores(old: _Snapshot, new: _Snapshot, thresholds: Thresholds) -> Floats:
    """(old, new): IoU plus cosine where two boxes may be one object, and 0 elsewhere."""
    likeness, place = _likeness(old, new), iou(old.boxes, new.boxes)
    stayed = (place > _SAME_PLACE_UNALIGNED) & (likeness > thresholds.same_look_in_place)
    # A lookalike that was there all along is another object.
    moved = (likeness > thresholds.same_look) & ~stayed.any(0)
    return np.asarray((stayed | moved) * (place + likeness))


def _sightings(objects: SceneObjects, view: int, detections: Detections) -> _Sightings:
    rows = (objects.members[:, view] >= 0).nonzero()[:, 0]
    own = objects.members[rows, view]
    columns = (
        rows,
        detections.boxes[own],
        functional.normalize(detections.vectors[own]),
        functional.normalize(detections.patches[own]),
        objects.thing[rows].sigmoid(),
        objects.person[rows] > 0,
        rows * 0,
    )
    return _Sightings(*(column.cpu().numpy() for column in columns))


def _likeness(old: _Sightings | _Snapshot, new: _Sightings | _Snapshot) -> Floats:
    """(old, new) the lower of the two cosines, of OWL-ViT's vectors and of DINOv2's features."""
    return np.asarray(np.minimum(old.vectors @ new.vectors.T, old.patches @ new.patches.T))


def _merits(old: _Sightings, new: _Sightings, thresholds: Thresholds) -> Floats:
    """(old, new) the score of matching two boxes, and 0 if they cannot be one object."""
    likeness, place = _likeness(old, new), iou(old.boxes, new.boxes)
    stayed = (place > _SAME_PLACE) & (likeness > thresholds.same_look_in_place)
    moved = (likeness > thresholds.same_look) & np.outer(old.thing > _LIKELY, new.thing > _LIKELY)
    fit = np.maximum(stayed * (1 + place) / 2, moved * _MOVED) * likeness**2
    # The detector has several boxes on most things, and the id has to stay with the one that is reported.
    return np.asarray(fit * np.outer(old.thing + _STRAY, new.thing + _STRAY))


def _aligned(old: _Sightings, new: _Sightings) -> _Sightings:
    """`old` with its boxes moved by the camera's motion, as estimated from the boxes that look alike."""
    if not len(old.ids):
        return old
    likeness = _likeness(old, new) * np.outer(~old.person & (old.missed == 0), ~new.person)
    partners = likeness.argmax(1)
    paired = (likeness.argmax(0)[partners] == np.arange(len(partners))) & likeness.any(1)
    if paired.sum() < _LEAST_PAIRS:
        return old
    before, after = old.boxes[paired], new.boxes[partners[paired]]
    corners = before.reshape(-1, 2), after.reshape(-1, 2)
    similarity = cv2.estimateAffinePartial2D(*corners, ransacReprojThreshold=_RANSAC_ERROR)[0]
    motions = [np.eye(3), cv2.findHomography(*corners, cv2.RANSAC, _RANSAC_ERROR)[0]]
    motions += [] if similarity is None else [np.vstack([similarity, (0, 0, 1)])]
    best = max(
        (motion for motion in motions if motion is not None),
        key=lambda motion: (iou(_warped(before, motion), after).diagonal() > 0.5).sum(),
    )
    return old._replace(boxes=_warped(old.boxes, best))


def _warped(boxes: Floats, motion: Floats) -> Floats:
    """Boxes (n, 4) under the homography `motion` (3, 3)."""
    corners = cv2.perspectiveTransform(boxes.reshape(-1, 2, 2), motion)
    return np.asarray(np.sort(corners, axis=1).reshape(-1, 4))


def _merged(old: _Sightings | None, new: _Sightings) -> _Sightings:
    """The present sightings, and the earlier ones of likely things that are now gone or half hidden."""
    if old is None:
        return new
    now = (old.ids[:, None] == new.ids) @ new.thing
    awaited = (old.thing > _LIKELY) & (now < _FADED * old.thing) & (old.missed < _PATIENCE)
    lost = old.only(awaited & (np.abs(old.boxes) < _OUT_OF_SIGHT).all(1))
    lost = lost._replace(missed=lost.missed + 1).only(np.argsort(lost.missed, kind="stable")[:_MOST_LOST])
    columns: Any = zip(new.only(~np.isin(new.ids, lost.ids)), lost, strict=True)
    return _Sightings._make(map(np.concatenate, columns))
