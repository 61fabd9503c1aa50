"""Renders and photographs in one form: what the encoders see in each view, and what is truly there."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save
from torch import Tensor

from eqamx_ros.core.boxes import MATCH_IOU, Floats, area, iou
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.images import read_image
from eqamx_ros.core.terms import LEAD_ORDER, VIEWS
from eqamx_ros.data.coco import Photo
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.engine.gestures import GestureFinder
from eqamx_ros.model.detector import Detections, detect
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.settings import Settings
from eqamx_ros.sim.questions.facts import PLAIN_VISIBILITY
from eqamx_ros.sim.render.renderer import BYSTANDER, SPEAKER

NOTHING = -1
PERSON = "person"
_LOOSE_IOU = 0.35  # enough for the best box of a thing a few pixels wide
_PLAIN_AREA = 0.0015  # of a photograph: about a smaller thing, people would not agree that it can be seen
_PLAIN_PERSON = 0.02  # of a render: less is a stray limb
_ALONE_EVERY = 4  # rendered scenes, the exo view is also seen alone, with the whole budget of patches
_WIDE_FIELDS = ("vectors", "patches", "beneath", "looks")  # of `Detections`
_CAMERAS = (1,) * 15 + (3, 2)  # photographs are put side by side as scenes of so many cameras, in turn


@dataclass(frozen=True)
class LabelledView:
    """One picture. Its truth has a row for each of its example's things."""

    path: Path
    stored: Detections  # in half precision, to save memory
    gesture: Gesture
    truth: Floats  # (things, 4) boxes in picture units, of no area for those that it does not show
    shows: Tensor  # (boxes,) the thing that each detection shows, or NOTHING
    best: Tensor  # (boxes,) whether it is that thing's one best box

    @property
    def detections(self) -> Detections:
        """The stored detections, in the precision that the network takes."""
        return Detections(*(part.float() if part.is_floating_point() else part for part in self.stored))


@dataclass(frozen=True)
class Example:
    """A rendered scene, or one to three photographs. People are things with the name PERSON."""

    views: dict[str, LabelledView]
    names: tuple[str, ...]  # of the things; a render's begin with those of its world
    plain: np.ndarray  # (things, VIEWS) whether that view shows it well enough to ask about
    record: SceneRecord | None = None
    crowds: frozenset[str] = frozenset()  # names with more instances than are labelled


def group_photos(photos: Sequence[Photo]) -> Iterator[list[Photo]]:
    """The photographs as scenes of one, two or three views, to meet every share of the patches."""
    rest = iter(photos)
    for cameras in cycle(_CAMERAS):
        if not (group := list(islice(rest, cameras))):
            return
        yield group


class Viewer:
    """Encodes pictures by the path that the engine takes, and keeps each result in a folder."""

    def __init__(self, folder: Path, network: Any, encoders: Encoders, settings: Settings) -> None:
        self._folder, self._names, self._encoders, self._settings = (
            folder,
            network.words.detector,
            encoders,
            settings,
        )
        self._gestures = GestureFinder(network, encoders.patches, settings.close_ups)

    def renders(self, record: SceneRecord, index: int) -> list[Example]:
        """The scene with its three views; and now and then its exo view alone, looked at more closely."""
        return [self.render(record, views) for views in (VIEWS, ("exo",))[: 1 + (index % _ALONE_EVERY == 0)]]

    def photos(self, group: Sequence[Photo]) -> Example:
        """Photographs as the views of one scene."""
        names = tuple(name for photo in group for name in photo.names)
        views, plain, first = {}, np.zeros((len(names), len(VIEWS)), dtype=bool), 0
        for view, photo in zip(LEAD_ORDER, group, strict=False):
            shares, own = np.zeros((len(names), 4)), slice(first, first := first + len(photo.names))
            shares[own], plain[own, VIEWS.index(view)] = photo.boxes, area(photo.boxes) >= _PLAIN_AREA
            # Nobody in these photographs speaks to the camera, so their hands are worth no close-up.
            views[view] = self._view(photo.path, len(group), shares, closely=False)
        return Example(views, names, plain, crowds=frozenset().union(*(photo.crowds for photo in group)))

    def render(self, record: SceneRecord, cameras: Sequence[str] = ("exo",)) -> Example:
        """A rendered scene through these of its cameras."""
        names = (*(thing.category for thing in record.world.things), PERSON, PERSON)
        views, plain = {}, np.zeros((len(names), len(VIEWS)), dtype=bool)
        for view in cameras:
            labels, sighting = np.array(Image.open(record.labels_path(view))), record.sightings[view]
            # The ego camera sees its wearer's arm, which is a part and not a person.
            masks = [(labels == SPEAKER) & (view != "ego"), labels == BYSTANDER]
            boxes = np.vstack([sighting.boxes * (sighting.visibility > 0)[:, None], *map(_bounds, masks)])
            people = [mask.mean() >= _PLAIN_PERSON for mask in masks]
            plain[:, VIEWS.index(view)] = [*(sighting.visibility >= PLAIN_VISIBILITY), *people]
            shares = np.nan_to_num(boxes) / np.tile(labels.shape[::-1], 2)
            views[view] = self._view(record.image_path(view), len(cameras), shares, closely=True)
        return Example(views, names, plain, record)

    def _view(self, path: Path, cameras: int, shares: Floats, closely: bool) -> LabelledView:
        kept = self._folder / f"{hashlib.sha256(path.read_bytes()).hexdigest()[:32]}-{cameras}.safetensors"
        if not kept.exists():
            write_atomically(kept, save(self._encode(path, cameras, closely)))
        fields = load_file(kept)
        detections = Detections(*(fields[name] for name in Detections._fields))
        truth = ((shares * 2 - 1) * detections.half_size.repeat(2).numpy()).astype(np.float32)
        gesture = Gesture(*(fields[name] for name in Gesture._fields))
        return LabelledView(path, detections, gesture, truth, *_assign(iou(detections.boxes, truth)))

    def _encode(self, path: Path, cameras: int, closely: bool) -> dict[str, Tensor]:
        rgb = read_image(path)
        patches = self._encoders.patches.encode_view(rgb)
        maps, names = self._gestures.glance(patches[None]), self._names.to(self._encoders.device)
        person = maps.person[0].sigmoid()
        (found,) = detect(self._encoders, [rgb], [patches], [person], names, self._settings, cameras)
        found = found._replace(**{name: getattr(found, name).half() for name in _WIDE_FIELDS})
        fields = found._asdict() | self._gestures.find([rgb], maps, closely)[0]._asdict()
        return {name: tensor.cpu().contiguous().clone() for name, tensor in fields.items()}


def _bounds(mask: np.ndarray) -> list[int]:
    rows, columns = np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0))
    return [columns[0], rows[0], columns[-1] + 1, rows[-1] + 1] if len(rows) else [0, 0, 0, 0]


def _assign(overlap: np.ndarray) -> tuple[Tensor, Tensor]:
    shows, best = np.full(len(overlap), NOTHING), np.zeros(len(overlap), dtype=bool)
    if overlap.size:
        shows = np.where(overlap.max(1) > MATCH_IOU, overlap.argmax(1), NOTHING)
    # Of two fair boxes the detector's favourite wins, because that is a choice a network can repeat.
    preference = overlap + (1 - 0.005 * np.arange(len(overlap))[:, None]) * (overlap > MATCH_IOU)
    for thing in overlap.max(0).argsort()[::-1]:
        at = np.where(best, -1, preference[:, thing]).argmax()
        if overlap[at, thing] > _LOOSE_IOU:
            shows[at], best[at] = thing, True
    return torch.from_numpy(shows), torch.from_numpy(best)
