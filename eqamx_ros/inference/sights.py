"""What is remembered of a view, and how much of it still holds for the next picture.

Pictures are compared as thumbnails, whose cells average the sensor's noise away.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.inference.percept import Percept
from eqamx_ros.model.candidates import PERSON, Candidates

NOISE = 8  # grey levels by which a cell of a still scene may flicker
_TREMOR = 0.25  # cells by which a held arm may waver
_MAYBE_PERSON, _PERSON_MARGIN = 0.15, 5  # a probability, and a square of cells: fingers outreach the map
# A shadow darkens all three channels alike, and not by much. Both are logarithms of ratios.
_SHADOW_DEPTH, _SHADOW_TINT = 0.45, 0.08
_BLACK = 16  # grey levels added before a ratio is taken, or noise in the dark would pass for a change
_THING_SHADING = 0.2  # on a thing itself, a deeper change may be that it has turned or slid
_THING_CHANGED = 0.25  # the share of a thing's box that the arm may cover, or its shadow darken
_LIKELY_THING = 0.3


@dataclass(frozen=True)
class Survey:
    """The last time that the detector looked at a view."""

    thumbnail: Rgb
    person: Floats  # each cell's probability of showing one
    candidates: Candidates
    things: Floats  # (n, 4) boxes in cells

    @classmethod
    def of(
        cls, thumbnail: Rgb, person: Floats, candidates: Candidates, percept: Percept, aspect: float
    ) -> "Survey":
        """`aspect` is the picture's width over its height."""
        likely = (percept.scores[:, 0].sigmoid() > _LIKELY_THING) & (candidates.cues[:, PERSON] < 0.5)
        shares = percept.boxes[likely].numpy() / np.tile([aspect**0.5, aspect**-0.5], 2) + 0.5
        return cls(thumbnail, person, candidates, shares.clip(0, 1) * np.tile(thumbnail.shape[1::-1], 2))

    def holds_for(self, thumbnail: Rgb, person: Floats) -> bool:
        """Whether nothing has changed since but people, their shadows and the light."""
        changed = cv2.absdiff(thumbnail, self.thumbnail).max(2) > NOISE
        ratios = np.log((thumbnail + np.float32(_BLACK)) / (self.thumbnail + np.float32(_BLACK)))
        depth, tint = np.abs(ratios).max(2) * changed, np.ptp(ratios, axis=2) * changed
        elsewhere = ~_near(np.maximum(person, self.person))
        if (depth[elsewhere] > _SHADOW_DEPTH).any() or (tint[elsewhere] > _SHADOW_TINT).any():
            return False
        return not any(_disturbed(box, depth > _THING_SHADING, elsewhere) for box in self.things)


@dataclass(frozen=True)
class Sight:
    """One picture of a view, perceived."""

    thumbnail: Rgb
    person: Floats
    percept: Percept
    survey: Survey

    @property
    def borrowed(self) -> bool:
        """Whether its objects were found in an earlier picture."""
        return self.survey.thumbnail is not self.thumbnail

    def shows(self, thumbnail: Rgb) -> bool:
        """Whether another picture differs by no more than a sensor's noise and a hand's tremor."""
        contrast = cv2.morphologyEx(self.thumbnail, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(2)
        allowed = NOISE + _TREMOR * contrast * (self.person > _MAYBE_PERSON)
        return bool((cv2.absdiff(self.thumbnail, thumbnail).max(2) <= allowed).all())


def person_cells(logits: Tensor, thumbnail: Rgb) -> Floats:
    """The gesture reader's (rows, columns) map of people, as a probability for each cell."""
    return np.asarray(cv2.resize(logits.sigmoid().numpy(), thumbnail.shape[1::-1]))


def _near(person: Floats) -> np.ndarray:
    margin = np.ones((_PERSON_MARGIN, _PERSON_MARGIN), np.uint8)
    return np.asarray(cv2.dilate((person > _MAYBE_PERSON).astype(np.uint8), margin) > 0)


def _disturbed(box: Floats, changed: np.ndarray, elsewhere: np.ndarray) -> bool:
    (x0, y0), (x1, y1) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int)
    inside = np.s_[y0:y1, x0:x1]
    return bool(
        changed[inside].sum() > _THING_CHANGED * changed[inside].size or (changed & elsewhere)[inside].any()
    )
