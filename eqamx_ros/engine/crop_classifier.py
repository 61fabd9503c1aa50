"""A closer look at some objects by the namer, for their names and their colours."""

from collections.abc import Mapping

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats, area
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.scene import Scene
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.objects import SceneObjects

_MARGIN = 1.2  # a crop's size over the box's
_THINNEST = 0.5  # the least share that a crop's side has of the other


class CropClassifier:
    """Gives `ProgramTensors.crops`. Each costs a pass of SigLIP, so the last scene's are kept."""

    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders
        self._objects: SceneObjects | None = None
        self._looks: dict[tuple[int, str], Tensor] = {}

    def looks(self, scene: Scene, wanted: Mapping[int, int]) -> Tensor:
        """(n, LOOK_DIM) for n objects' numbers, each the mean over so many of its views."""
        if scene.objects is not self._objects:
            self._objects, self._looks = scene.objects, {}
        keys = [
            [(number, view) for view in _best_views(scene, number)[:most]] for number, most in wanted.items()
        ]
        if new := [key for own in keys for key in own if key not in self._looks]:
            crops = [cut_out(scene.frames[view].rgb, _box(scene, number, view)) for number, view in new]
            self._looks.update(zip(new, self._encoders.crop_looks(crops), strict=True))
        return torch.stack([torch.stack([self._looks[key] for key in own]).mean(0) for own in keys])


def _best_views(scene: Scene, number: int) -> list[str]:
    """Those that show an object, the colour ones first, and of those the one in which it is largest."""
    views = scene.pixel_boxes(number)
    return sorted(views, key=lambda view: (scene.frames[view].grey, -area(_box(scene, number, view))[0]))


def _box(scene: Scene, number: int, view: str) -> Floats:
    return scene.boxes[number, VIEWS.index(view)]


def cut_out(rgb: Rgb, box: Floats) -> Rgb:
    """A box in picture units, with a margin."""
    size = np.array(rgb.shape[1::-1])
    low, high = box.reshape(2, 2) * np.sqrt(size.prod()) + size / 2
    sides = np.maximum(high - low, (high - low).max() * _THINNEST) * _MARGIN
    center = ((low + high) / 2 - 0.5).clip(0, size - 1)
    return np.asarray(cv2.getRectSubPix(rgb, sides.clip(2).astype(int).tolist(), center.tolist()))
