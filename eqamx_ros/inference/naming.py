"""A second look where the first leaves doubt: at one object's name or colour, or at all objects at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.scene import Scene
from eqamx_ros.inference.sights import in_shares
from eqamx_ros.model.glosses import COLOR_NAMES
from eqamx_ros.model.namer import LOGIT_BIAS, LOGIT_SCALE, Namer

_SURE = 0.9  # a first look this likely is not worth the second's quarter of a second
_MARGIN = 1.2  # a crop's size over the box's
_THINNEST = 0.5  # the least share that a crop's side has of the other
# How much the second look weighs against the first: on a photograph, and on a render like the training's,
# where the first look is too sure of a mesh that it has not met.
NAME_WEIGHTS, COLOR_WEIGHTS = (0.7, 1.0), (1.5, 0.0)
_LEAST_WEIGHT = 0.1
_VETO = -8.0  # the log probability below which it stops objecting, or a name that a user taught could not win
_NAME_SEARCH, _COLOR_SEARCH = 0.2, 0.5  # its weights when it looks at all the objects at once
_INDIFFERENT = -11.0  # the logit of a name at which it adds nothing to the detector's


@dataclass(frozen=True)
class SecondLook:
    """Sharpens what the first look made of an object of one scene."""

    namer: Namer
    captions: Lexicon  # in the namer's space
    scene: Scene

    def names(self, number: int, names: Sequence[str], chances: Tensor) -> Tensor:
        """From chances over some names to better ones."""
        return self._sharpen(number, chances, names, NAME_WEIGHTS)

    def colors(self, number: int, chances: Tensor) -> Tensor:
        """The same for chances over COLORS."""
        return self._sharpen(number, chances, COLOR_NAMES, COLOR_WEIGHTS)

    def name_evidence(self, name: str) -> Tensor:
        """For each object, what to add to the detector's logit of a name."""
        logits = self._surveyed(
            torch.cat([self.captions.embed(name)[None], self.captions.carried[len(COLOR_NAMES) :]])
        )
        # Half is how well the name fits, and half is how well it does against the other names.
        fits = (logits[..., 0] + LOGIT_BIAS + logits.log_softmax(2)[..., 0]) / 2
        return _NAME_SEARCH * (
            fits.masked_fill(~self.scene.inventory.seen, -torch.inf).amax(1) - _INDIFFERENT
        )

    def color_evidence(self) -> Tensor:
        """For each object, what to add to its logits of COLORS."""
        logits = self._surveyed(torch.stack([self.captions.embed(name) for name in COLOR_NAMES]))
        frames = self.scene.frames
        colored = self.scene.inventory.seen & torch.tensor(
            [v in frames and not frames[v].grey for v in VIEWS]
        )
        mean = (logits * colored[..., None]).sum(1) / colored.sum(1, True).clamp_min(1)
        return _COLOR_SEARCH * mean.log_softmax(1)

    def survey(self, views: Iterable[str]) -> None:
        """Look at all the candidates of these views. That holds for as long as the candidates do."""
        surveys = [self.scene.frames[view].sights[0].survey for view in views]
        if new := [survey for survey in surveys if not survey.second_looks]:
            boxes = [in_shares(survey.candidates.boxes, survey.rgb) for survey in new]
            for survey, looks in zip(new, self.namer.survey([s.rgb for s in new], boxes), strict=True):
                survey.second_looks.append(looks)

    def vector(self, number: int) -> Tensor:
        """What the namer sees in an object. Its product with a caption is a logit."""
        looks = self.scene.inventory.second_looks
        if number not in looks:
            looks[number] = self.namer.look(self._crop(number))
        return looks[number] * LOGIT_SCALE

    def _surveyed(self, captions: Tensor) -> Tensor:
        """The logits of the captions, (objects, views, captions)."""
        frames = self.scene.frames
        self.survey(frames)
        looks = self.scene.inventory.gather(lambda view, _: frames[view].sights[0].survey.second_looks[0])
        return looks @ captions.T * LOGIT_SCALE

    def _sharpen(
        self, number: int, chances: Tensor, names: Sequence[str], weights: tuple[float, float]
    ) -> Tensor:
        weight = float(np.interp(self.scene.inventory.familiarity, (0, 1), weights))
        if chances.max() > _SURE or weight < _LEAST_WEIGHT:
            return chances
        captions = torch.stack([self.captions.embed(name) for name in names])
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
