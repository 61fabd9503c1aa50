"""What is remembered of a view, and how much of it still holds for the next picture.

Pictures are compared as thumbnails, whose cells average the sensor's noise away.
"""

from dataclasses import dataclass, field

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
_STRAY_CELLS = 1  # a fingertip that the map misses; any thing large enough to find covers more
_BLACK = 16  # grey levels added before a ratio is taken, or noise in the dark would pass for a change
_MARKED = 0.2  # on a thing, a deeper change may be that it has turned or slid
_THING_COVERED, _THING_SHADED = 0.25, 0.1  # shares of a thing's box, under the arm and under its shadow
_LIKELY_THING, _SURELY_PERSON = 0.3, 0.5
_NEIGHBOURHOOD, _NEW_COLOR = 15, 15  # a square of cells, and grey levels outside the range of its colours


@dataclass(frozen=True)
class Survey:
    """The last time that the detector looked at a view."""

    rgb: Rgb
    thumbnail: Rgb
    person: Floats  # each cell's probability of showing one
    candidates: Candidates
    things: Floats  # (n, 4) boxes in cells
    second_looks: list[Tensor] = field(
        default_factory=list
    )  # the namer's, of every candidate, once it has looked

    @classmethod
    def of(
        cls, rgb: Rgb, thumbnail: Rgb, person: Floats, candidates: Candidates, percept: Percept
    ) -> "Survey":
        """Of a picture that has just been perceived."""
        likely = (percept.scores[:, 0].sigmoid() > _LIKELY_THING) & (
            candidates.cues[:, PERSON] < _SURELY_PERSON
        )
        things = in_shares(percept.boxes[likely], rgb).numpy() * np.tile(thumbnail.shape[1::-1], 2)
        return cls(rgb, thumbnail, person, candidates, things)

    def holds_for(self, thumbnail: Rgb, person: Floats) -> bool:
        """Whether nothing has changed since but people, their shadows and the light."""
        changed = cv2.absdiff(thumbnail, self.thumbnail).max(2) > NOISE
        ratios = np.log((thumbnail + np.float32(_BLACK)) / (self.thumbnail + np.float32(_BLACK)))
        depth, tint = np.abs(ratios).max(2) * changed, np.ptp(ratios, axis=2) * changed
        elsewhere = ~_near(np.maximum(person, self.person))
        no_shadow = (depth > _SHADOW_DEPTH) | (tint > _SHADOW_TINT)
        if no_shadow[elsewhere].sum() > _STRAY_CELLS:
            return False
        marked = depth > _MARKED
        if marked.any() and not marked[np.maximum(person, self.person) > _SURELY_PERSON].any():
            return False  # nobody has moved, so it is no shadow
        disturbed = any(_disturbed(box, ratios.mean(2) * changed, elsewhere) for box in self.things)
        return not disturbed and not self._uncovered(thumbnail, marked & no_shadow & (person < _MAYBE_PERSON))

    def _uncovered(self, thumbnail: Rgb, cleared: np.ndarray) -> bool:
        """Whether the `cleared` cells hold a colour that nothing near them had: a thing that was hidden."""
        seen, window = (self.person < _MAYBE_PERSON)[..., None], _square(_NEIGHBOURHOOD)
        darkest = cv2.erode(np.where(seen, self.thumbnail, np.uint8(255)), window).astype(int) - _NEW_COLOR
        brightest = cv2.dilate(self.thumbnail * seen, window).astype(int) + _NEW_COLOR
        new = ((thumbnail < darkest) | (thumbnail > brightest)).any(2) & cleared
        return bool(cv2.erode(new.astype(np.uint8), _square(2)).any())  # a lone cell may straddle an edge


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
        contrast = cv2.morphologyEx(self.thumbnail, cv2.MORPH_GRADIENT, _square(3)).max(2)
        allowed = NOISE + _TREMOR * contrast * _near(self.person)
        return bool((cv2.absdiff(self.thumbnail, thumbnail).max(2) <= allowed).all())


def in_shares(boxes: Tensor, rgb: Rgb) -> Tensor:
    """Boxes (n, 4) in picture units, as shares of the picture's width and height."""
    stretch = (rgb.shape[1] / rgb.shape[0]) ** 0.5
    return (boxes / boxes.new_tensor([stretch, 1 / stretch] * 2) + 0.5).clamp(0, 1)


def person_cells(logits: Tensor, thumbnail: Rgb) -> Floats:
    """The gesture reader's (rows, columns) map of people, as a probability for each cell."""
    return np.asarray(cv2.resize(logits.sigmoid().numpy(), thumbnail.shape[1::-1]))


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _near(person: Floats) -> np.ndarray:
    return np.asarray(cv2.dilate((person > _MAYBE_PERSON).astype(np.uint8), _square(_PERSON_MARGIN)) > 0)


def _disturbed(box: Floats, shading: Floats, elsewhere: np.ndarray) -> bool:
    """`shading` is the logarithm of how much brighter each cell has become."""
    (x0, y0), (x1, y1) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int)
    inside = shading[y0:y1, x0:x1]
    in_sight = inside[elsewhere[y0:y1, x0:x1]]
    covered = (abs(inside) > _MARKED).sum() > _THING_COVERED * inside.size
    shaded = (abs(in_sight) > _MARKED).sum() > _THING_SHADED * inside.size
    slid = (in_sight > _MARKED).any() and (in_sight < -_MARKED).any()  # one edge brightens as another darkens
    return bool(covered or shaded or slid)
