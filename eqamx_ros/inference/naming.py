"""The name and the colour of one object, with a second look at it where the first leaves doubt."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.scene import Scene
from eqamx_ros.model.glosses import COLOR_NAMES
from eqamx_ros.model.namer import LOGIT_SCALE, Namer

_SURE = 0.9  # a first look this likely is not worth the second's quarter of a second
_MARGIN, _THINNEST = (
    1.2,
    0.5,
)  # a crop's size over the box's, and the least share that a side has of the other
# How much the second look weighs against the first: on a photograph, and on a render like the training's,
# where the first look is too sure of a mesh that it has not met.
NAME_WEIGHTS, COLOR_WEIGHTS = (0.7, 1.0), (1.5, 0.0)
_LEAST_WEIGHT = 0.1
_VETO = -8.0  # the log probability below which it stops objecting, or a name that a user taught could not win


@dataclass(frozen=True)
class SecondLook:
    """Sharpens what the first look made of an object of one scene."""

    namer: Namer
    captions: Lexicon  # in the namer's space
    scene: Scene

    def names(self, number: int, chances: Tensor) -> Tensor:
        """From chances over the vocabulary to better ones."""
        return self._sharpen(number, chances, self.captions.vocabulary[1], NAME_WEIGHTS)

    def colors(self, number: int, chances: Tensor) -> Tensor:
        """The same for chances over COLORS."""
        captions = torch.stack([self.captions.embed(name) for name in COLOR_NAMES])
        return self._sharpen(number, chances, captions, COLOR_WEIGHTS)

    def vector(self, number: int) -> Tensor:
        """What the namer sees in an object. Its product with a caption is a logit."""
        looks = self.scene.inventory.second_looks
        if number not in looks:
            looks[number] = self.namer.look(self._crop(number))
        return looks[number] * LOGIT_SCALE

    def _sharpen(
        self, number: int, chances: Tensor, captions: Tensor, weights: tuple[float, float]
    ) -> Tensor:
        weight = float(np.interp(self.scene.inventory.familiarity, (0, 1), weights))
        # The lengths differ only for the moment in which another thread changes the vocabulary.
        if chances.max() > _SURE or weight < _LEAST_WEIGHT or len(captions) != len(chances):
            return chances
        evidence = (captions @ self.vector(number)).log_softmax(0).clamp_min(_VETO)
        return (chances.log() + weight * evidence).softmax(0)

    def _crop(self, number: int) -> Rgb:
        """From the colour view in which the object is largest."""
        frames = self.scene.frames
        boxes = {
            view: frames[view].to_pixels(box.numpy()) * frames[view].rgb.shape[1] / frames[view].size[0]
            for view, (box, _) in self.scene.trace(number).items()
        }
        view = max(
            boxes, key=lambda view: (not frames[view].grey, (boxes[view][2:] - boxes[view][:2]).prod())
        )
        rgb, low, high = frames[view].rgb, boxes[view][:2], boxes[view][2:]
        sides = np.maximum(high - low, (high - low).max() * _THINNEST) * _MARGIN
        center = ((low + high) / 2 - 0.5).clip(0, np.array(rgb.shape[1::-1]) - 1)
        return np.asarray(cv2.getRectSubPix(rgb, sides.clip(2).astype(int).tolist(), center.tolist()))
