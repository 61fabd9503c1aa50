"""Rendered scenes as perception sees them, with each candidate tied to the thing that it shows."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.images import read_image
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.perception import glance
from eqamx_ros.model.candidates import Candidates
from eqamx_ros.sim.render import BACKGROUND, SURFACE
from eqamx_ros.training.features import FeatureCache

NOTHING = -1
_LOOSE_IOU = 0.35  # enough for the best box of a thing a few pixels wide


@dataclass(frozen=True)
class SeenView:
    """One view's candidates and their truth."""

    candidates: Candidates
    reading: Tensor
    shows: Tensor  # (n,) the thing that each candidate shows, or NOTHING
    best: Tensor  # (n,) whether it is the tightest box of that thing
    scenery: Tensor  # (n,) whether it holds only room and furniture, whose objects have no labels


@dataclass(frozen=True)
class SeenScene:
    """A scene's record and its views."""

    record: SceneRecord
    views: dict[str, SeenView]


def see(record: SceneRecord, cache: FeatureCache, parts: Parts) -> SeenScene:
    """Perceive a scene, up to the candidates, from its cached features."""
    views = {}
    for view, features, detections in zip(VIEWS, cache.scene(record), cache.detections(record), strict=True):
        rgb = read_image(record.image_path(view))
        patches = features["view.patches"][0].float()
        candidates, reading = glance(rgb, detections, patches, cache.patch_encoder, parts)
        size = np.tile(rgb.shape[1::-1], 2)
        boxes = candidates.boxes.numpy() * np.sqrt(size[:2].prod()) + size / 2
        shows, best = _assign(iou(boxes, record.sightings[view].boxes))
        scenery = _scenery(boxes, np.array(Image.open(record.labels_path(view))))
        views[view] = SeenView(candidates, reading, shows, best, scenery & (shows == NOTHING))
    return SeenScene(record, views)


def _assign(overlap: np.ndarray) -> tuple[Tensor, Tensor]:
    shows = np.where(overlap.max(1) > MATCH_IOU, overlap.argmax(1), NOTHING)
    best = np.zeros(len(overlap), dtype=bool)
    # Of two fair boxes the detector's favourite wins, because that is a choice a network can repeat.
    preference = (
        overlap - 0.01 * np.arange(len(overlap))[:, None] * (overlap > MATCH_IOU) + (overlap > MATCH_IOU)
    )
    for thing in overlap.max(0).argsort()[::-1]:
        at = np.where(best, -1, preference[:, thing]).argmax()
        if overlap[at, thing] > _LOOSE_IOU:
            shows[at], best[at] = thing, True
    return torch.from_numpy(shows), torch.from_numpy(best)


def _scenery(boxes: np.ndarray, labels: np.ndarray) -> Tensor:
    room, surface = labels == BACKGROUND, labels == SURFACE
    cuts = [np.s_[y0 : y1 + 1, x0 : x1 + 1] for x0, y0, x1, y1 in boxes.clip(0).astype(int)]
    # A small box on the bare surface is a shadow or a pattern, and known to be no object.
    plain = [room[cut].sum() + surface[cut].sum() * (room[cut].size > room.size / 10) for cut in cuts]
    return torch.tensor([share > 0.7 * room[cut].size for share, cut in zip(plain, cuts, strict=True)])
