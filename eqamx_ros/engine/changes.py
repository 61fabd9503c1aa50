"""Whether a view has changed, and whether the change is only people moving.

Pictures are compared as thumbnails, whose cells average the sensor's noise away. The map of people is coarse,
and on photographs it also lights up on sofas and beds. So the changed cells are joined into regions, and the
map has only to say which regions are people.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb

Cells = NDArray[np.bool_]  # (rows, columns) of a thumbnail

NOISE = 8  # grey levels by which a cell of a still scene may flicker
_TREMOR, _SHAKE = 0.25, 0.15  # cells by which a held arm may waver, and a fixed camera
_MAYBE_PERSON, _SURELY_PERSON = 0.15, 0.5  # probabilities
_PERSON_MARGIN = 2  # cells; fingers outreach the map
_BLACK = 16  # grey levels added before a ratio is taken, or noise in the dark would pass for a change

# Logarithms of ratios of brightness.
_MOST_EXPOSURE = 0.2  # by which the camera or the light may change the whole picture
_SHADOW_DEPTH, _SHADOW_TINT = 0.45, 0.12  # a shadow darkens all three channels alike, and not by much
_SPOT = 0.08  # by which a small grey thing stands out from the change round it, as no soft shadow does
_MARKED = 0.2  # on a thing, a deeper change may be that it has turned or slid

# Numbers of cells.
_STRAY_CELLS = 1  # any thing large enough to find covers more
_BODY_CELLS = 30  # a region with so many that surely show a person is a body
_BODY_REACH = 4  # within which a thin region belongs to a body
_BODY_TRAVEL, _PART_TRAVEL = 7, 3  # within which a colour is sought in the other picture

_NEW_COLOR = 20  # grey levels by which a colour differs from all of those
_THING_COVERED, _THING_SHADED = 0.25, 0.1  # shares of a thing's box, under the arm and under its shadow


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
        wavering = _grown(self.person > _MAYBE_PERSON, _PERSON_MARGIN)
        allowed = NOISE + _TREMOR * _contrast(self.thumbnail) * wavering
        return bool((cv2.absdiff(self.thumbnail, thumbnail).max(2) <= allowed).all())

    def keeps_things(self, later: "Appearance", things: Floats) -> bool:
        """Whether nothing has changed but people, their shadows and the light.

        `things` (n, 4) are the boxes of this picture's things, in shares of its sides.
        """
        before, after = _equally_exposed(self.thumbnail, later.thumbnail)
        shading, solid, spots = _differences(before, after)
        marked, person = abs(shading) > _MARKED, np.maximum(self.person, later.person)
        solid |= marked & (person > _SURELY_PERSON)  # skin on wood may be only a lighter shade of it
        bodies, people, others = _regions(solid, spots, person)
        if others.any() or (not people.any() and marked.sum() > _STRAY_CELLS):
            return False  # where nobody has moved, a change is no shadow
        boxes, elsewhere = things * np.tile(solid.shape[::-1], 2), ~_grown(people, 1)
        if any(_disturbed(box, shading, elsewhere) for box in boxes):
            return False
        # A thing that comes or goes right beside a person is told by a colour that the other picture lacks.
        return not any(
            _has_new_colors(picture, other, bodies, _BODY_TRAVEL, other[bodies])
            or _has_new_colors(picture, other, people & ~bodies, _PART_TRAVEL, np.zeros((0, 3)))
            for picture, other in ((before, after), (after, before))
        )


def _equally_exposed(first: Rgb, second: Rgb) -> tuple[Floats, Floats]:
    """Both thumbnails lifted by _BLACK, and the first given the second's exposure and white balance."""
    before, after = first + np.float32(_BLACK), second + np.float32(_BLACK)
    exposure = np.median(np.log(after / before), axis=(0, 1)).clip(-_MOST_EXPOSURE, _MOST_EXPOSURE)
    return np.minimum(before * np.exp(exposure), 255 + _BLACK), after


def _differences(before: Floats, after: Floats) -> tuple[Floats, Cells, Cells]:
    """The logarithm of how much brighter each cell is, the changes that are no shadow's, and small spots."""
    shake = _SHAKE * np.minimum(_contrast(before), _contrast(after))
    changed, ratios = abs(after - before).max(2) > NOISE + shake, np.log(after / before)
    shading = ratios.mean(2)
    bright, dark = (
        cv2.morphologyEx(shading, kind, _square(5)) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
    )
    spots = np.maximum(bright * (shading > _SPOT), dark * (shading < -_SPOT)) > _SPOT
    solid = (abs(ratios).max(2) > _SHADOW_DEPTH) | (np.ptp(ratios, axis=2) > _SHADOW_TINT)
    return shading * changed, solid & changed, spots & changed


def _regions(solid: Cells, spots: Cells, person: Floats) -> tuple[Cells, Cells, Cells]:
    """The changed cells of whole bodies; of those and any smaller part of a person; and of anything else."""
    changed = solid | spots
    count, labels = cv2.connectedComponents(changed.astype(np.uint8))
    regions = labels.astype(int)

    def total(values: NDArray) -> Floats:
        """For each cell, the sum over its region."""
        return np.bincount(regions[changed], values[changed], count).astype(float)[regions]

    sizes, bodies = total(changed), total(person > _SURELY_PERSON) >= _BODY_CELLS
    likelihood = total(person) / sizes.clip(1)
    # A thin region near a body is more of its outline, or the hard shadow of a finger.
    outline = (total(_grown(bodies, _BODY_REACH)) > 0) & (total(_solid_squares(solid)) == 0)
    touching = total(_grown(bodies, _PERSON_MARGIN)) > 0
    people = bodies | outline | (likelihood > np.where(touching, _MAYBE_PERSON, _SURELY_PERSON))
    return bodies, people, ~people & (sizes > _STRAY_CELLS)


def _has_new_colors(picture: Floats, other: Floats, cells: Cells, travel: int, carried: Floats) -> bool:
    """Whether some `cells` have a colour that is neither nearby in the other picture nor `carried` (n, 3)."""
    padded = np.pad(other, ((travel, travel), (travel, travel), (0, 0)), mode="edge")
    nearby = sliding_window_view(padded, (2 * travel + 1, 2 * travel + 1, 3))[:, :, 0][cells]
    new = np.zeros_like(cells)
    new[cells] = abs(nearby - picture[cells][:, None, None]).max(3).min((1, 2)) > _NEW_COLOR
    new[new] = abs(carried - picture[new][:, None]).max(2).min(1, initial=np.inf) > _NEW_COLOR
    return bool(_solid_squares(new).any())


def _disturbed(box: Floats, shading: Floats, elsewhere: Cells) -> bool:
    """Whether a thing is covered or shaded, or has slid. `elsewhere` is where no person has moved."""
    (x0, y0), (x1, y1) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int)
    inside = shading[y0:y1, x0:x1]
    in_sight = inside[elsewhere[y0:y1, x0:x1]]
    covered = (abs(inside) > _MARKED).sum() > _THING_COVERED * inside.size
    shaded = (abs(in_sight) > _MARKED).sum() > _THING_SHADED * inside.size
    slid = (in_sight > _MARKED).any() and (in_sight < -_MARKED).any()  # one edge brightens as another darkens
    return bool(covered or shaded or slid)


def _square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)


def _grown(cells: Cells, margin: int) -> Cells:
    return np.asarray(cv2.dilate(cells.astype(np.uint8), _square(2 * margin + 1)) > 0)


def _solid_squares(cells: Cells) -> Cells:
    """Where two by two are all set. A thinner line may be only an edge that has shifted."""
    return np.asarray(cv2.erode(cells.astype(np.uint8), _square(2), borderValue=0) > 0)


def _contrast(picture: Rgb | Floats) -> Floats:
    return np.asarray(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _square(3)).max(2))
