"""Whether a view has changed, and whether the change is only people moving.

Pictures are compared as thumbnails, whose cells average the sensor's noise away.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb

NOISE = 8  # grey levels by which a cell of a still scene may flicker
_TREMOR = 0.25  # cells by which a held arm may waver
_MAYBE_PERSON, _PERSON_MARGIN = 0.15, 5  # a probability, and a square of cells: fingers outreach the map
# A shadow darkens all three channels alike, and not by much. Both are logarithms of ratios.
_SHADOW_DEPTH, _SHADOW_TINT = 0.45, 0.08
_STRAY_CELLS = 1  # a fingertip that the map misses; any thing large enough to find covers more
_BLACK = 16  # grey levels added before a ratio is taken, or noise in the dark would pass for a change
_MARKED = 0.2  # on a thing, a deeper change may be that it has turned or slid
_THING_COVERED, _THING_SHADED = 0.25, 0.1  # shares of a thing's box, under the arm and under its shadow
_SURELY_PERSON = 0.5
_NEIGHBOURHOOD, _NEW_COLOR = 15, 15  # a square of cells, and grey levels outside the range of its colours


@dataclass(frozen=True)
class Appearance:
    """A picture of a view, as far as is needed to compare it with the next."""

    thumbnail: Rgb
    person: Floats  # each cell's probability of showing one

    @classmethod
    def of(cls, thumbnail: Rgb, person: Floats) -> "Appearance":
        """From a map of people of any size."""
        return cls(thumbnail, np.asarray(cv2.resize(person, thumbnail.shape[1::-1])))

    def shows(self, thumbnail: Rgb) -> bool:
        """Whether another picture differs by no more than a sensor's noise and a hand's tremor."""
        contrast = cv2.morphologyEx(self.thumbnail, cv2.MORPH_GRADIENT, _square(3)).max(2)
        allowed = NOISE + _TREMOR * contrast * _near(self.person)
        return bool((cv2.absdiff(self.thumbnail, thumbnail).max(2) <= allowed).all())

    def keeps_things(self, later: "Appearance", things: Floats) -> bool:
        """Whether nothing has changed but people, their shadows and the light.

        `things` (n, 4) are the boxes of this picture's things, in shares of its sides.
        """
        thumbnail, person = later.thumbnail, later.person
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
        boxes = things * np.tile(thumbnail.shape[1::-1], 2)
        disturbed = any(_disturbed(box, ratios.mean(2) * changed, elsewhere) for box in boxes)
        return not disturbed and not self._uncovered(thumbnail, marked & no_shadow & (person < _MAYBE_PERSON))

    def _uncovered(self, thumbnail: Rgb, cleared: np.ndarray) -> bool:
        """Whether the `cleared` cells hold a colour that nothing near them had: a thing that was hidden."""
        seen, window = (self.person < _MAYBE_PERSON)[..., None], _square(_NEIGHBOURHOOD)
        darkest = cv2.erode(np.where(seen, self.thumbnail, np.uint8(255)), window).astype(int) - _NEW_COLOR
        brightest = cv2.dilate(self.thumbnail * seen, window).astype(int) + _NEW_COLOR
        new = ((thumbnail < darkest) | (thumbnail > brightest)).any(2) & cleared
        return bool(cv2.erode(new.astype(np.uint8), _square(2)).any())  # a lone cell may straddle an edge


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
