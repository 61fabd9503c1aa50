"""A closer look at some objects by the namer, for their names and their colours."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Box, Floats, area
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.changes import NOISE
from eqamx_ros.engine.scene import Scene
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.objects import SceneObjects

_MARGIN = 1.2  # a crop's size over the box's
_THINNEST = 0.5  # the least share that a crop's side has of the other


class _Crop(NamedTuple):
    look: Tensor  # (LOOK_DIM,)
    cells: Rgb  # what the view's thumbnail showed there


class CropClassifier:
    """Gives `ProgramTensors.crops`. Each costs a pass of SigLIP, so it is kept until its pixels change."""

    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders
        self._objects: SceneObjects | None = None
        self._detections: Mapping[str, Detections] = {}
        self._crops: dict[tuple[str, Box], _Crop] = {}  # by view, and by box in picture units

    def looks(self, scene: Scene, wanted: Mapping[int, int]) -> Tensor:
        """(n, LOOK_DIM) for n objects' numbers, each the mean over so many of its views."""
        if scene.objects is not self._objects:
            self._follow(scene)
        keys = [
            [(view, tuple(_box(scene, number, view))) for view in _best_views(scene, number)[:most]]
            for number, most in wanted.items()
        ]
        if new := [key for own in keys for key in own if key not in self._crops]:
            crops = [cut_out(scene.frames[view].rgb, np.array(box)) for view, box in new]
            for key, look in zip(new, self._encoders.crop_looks(crops), strict=True):
                self._crops[key] = _Crop(look, _cells(scene, *key))
        return torch.stack([torch.stack([self._crops[key].look for key in own]).mean(0) for own in keys])

    def _follow(self, scene: Scene) -> None:
        """A view keeps its detections while only people move, but their arms and shadows may enter a crop."""
        self._crops = {
            (view, box): crop
            for (view, box), crop in self._crops.items()
            if scene.detections.get(view) is self._detections[view]
            and cv2.absdiff(crop.cells, _cells(scene, view, box)).max() <= NOISE
        }
        self._objects, self._detections = scene.objects, scene.detections


def _cells(scene: Scene, view: str, box: Box) -> Rgb:
    """The cells of the view's thumbnail that a box's crop touches."""
    frame = scene.frames[view]
    center, sides = _window(frame.rgb, np.array(box))
    scale = np.divide(frame.thumbnail.shape[1::-1], frame.rgb.shape[1::-1])
    (x0, y0), (x1, y1) = (((center + 0.5 + side / 2) * scale).clip(0).astype(int) for side in (-sides, sides))
    return frame.thumbnail[y0 : y1 + 1, x0 : x1 + 1]


def _best_views(scene: Scene, number: int) -> list[str]:
    """The views that show object `number`: colour before grey, and then where it is largest first."""
    views = scene.pixel_boxes(number)
    return sorted(views, key=lambda view: (scene.frames[view].grey, -area(_box(scene, number, view))[0]))


def _box(scene: Scene, number: int, view: str) -> Floats:
    return scene.boxes[number, VIEWS.index(view)]


def cut_out(rgb: Rgb, box: Floats) -> Rgb:
    """The crop of `rgb` (H, W, 3) round `box` (4,), which is in picture units, with a margin."""
    center, sides = _window(rgb, box)
    return np.asarray(cv2.getRectSubPix(rgb, sides.tolist(), center.tolist()))


def _window(rgb: Rgb, box: Floats) -> tuple[Floats, np.ndarray]:
    """The centre and the whole sides of a box's crop, in pixels."""
    size = np.array(rgb.shape[1::-1])
    low, high = box.reshape(2, 2) * np.sqrt(size.prod()) + size / 2
    sides = np.maximum(high - low, (high - low).max() * _THINNEST) * _MARGIN
    return ((low + high) / 2 - 0.5).clip(0, size - 1), sides.clip(2).astype(int)
