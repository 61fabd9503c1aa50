"""A closer look at one object by the namer, for when its name or its colour is in doubt."""

import cv2
import numpy as np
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
    """Gives the vector that `Naming` weighs. Each costs a pass of SigLIP, so the last scene's are kept."""

    def __init__(self, encoders: Encoders) -> None:
        self._encoders = encoders
        self._objects: SceneObjects | None = None
        self._looks: dict[tuple[int, int], Tensor] = {}

    def look(self, scene: Scene, number: int, views: int) -> Tensor:
        """(LOOK_DIM,), from so many of the views in which the object is largest, the colour ones first."""
        if scene.objects is not self._objects:
            self._objects, self._looks = scene.objects, {}
        boxes = {view: scene.boxes[number, VIEWS.index(view)] for view in scene.pixel_boxes(number)}
        best = sorted(boxes, key=lambda view: (scene.frames[view].grey, -area(boxes[view])[0]))[:views]
        if (key := (number, len(best))) not in self._looks:
            crops = [cut_out(scene.frames[view].rgb, boxes[view]) for view in best]
            self._looks[key] = self._encoders.crop_look(crops)
        return self._looks[key]


def cut_out(rgb: Rgb, box: Floats) -> Rgb:
    """A box in picture units, with a margin."""
    size = np.array(rgb.shape[1::-1])
    low, high = box.reshape(2, 2) * np.sqrt(size.prod()) + size / 2
    sides = np.maximum(high - low, (high - low).max() * _THINNEST) * _MARGIN
    center = ((low + high) / 2 - 0.5).clip(0, size - 1)
    return np.asarray(cv2.getRectSubPix(rgb, sides.clip(2).astype(int).tolist(), center.tolist()))
