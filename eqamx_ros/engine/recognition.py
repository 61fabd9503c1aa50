"""Judge whether two crops show the same object.

Any two red things or any two cans are much alike, so no fixed threshold on a cosine suits all objects. Two
crops must resemble each other more than they do the cohort, a set of ordinary things that the model keeps.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.engine.masks import Segment
from eqamx_ros.model.cohort import COLOR_BINS
from eqamx_ros.model.mask import GRID
from eqamx_ros.model.settings import Recognition

_NEIGHBOURS = 3  # in the cohort
_BLACK = 6  # added to each channel, so that the noise in a dark pixel gives it no hue
_CHROMA_GAIN = 0.7
# The centres and the blur of a histogram's bins. Brightness is coarse, since it changes with the light.
_BRIGHTNESS_BINS = torch.linspace(3, 5.5, COLOR_BINS[0]), 0.5
_CHROMA_BINS = torch.linspace(-1, 1, COLOR_BINS[1]), 0.1


class CropVectors(NamedTuple):
    """What is compared of a crop. All are unit vectors."""

    features: Tensor  # (PATCH_DIM,) the mean of the patches within the mask
    look: Tensor  # (LOOK_DIM,) the namer's vector of the whole crop
    colors: Tensor  # the root of a histogram of the pixels within the mask


class DescribedCrop(NamedTuple):
    """A crop's vectors, and how closely the cohort matches each."""

    description: CropVectors
    ordinary: tuple[float, ...]  # for each of its vectors, the mean cosine with the nearest in the cohort
    grey: bool  # its colours say nothing


def describe(segment: Segment) -> CropVectors:
    """The vectors by which a crop is compared, each taken within its rough mask where it can be."""
    inside = segment.logits.sigmoid()[None]
    features = (segment.patches * functional.adaptive_avg_pool2d(inside, GRID)).sum((1, 2))
    core = functional.avg_pool2d(inside, 5, 1, 2).flatten() ** 3  # the outline is mixed with the background
    return CropVectors(functional.normalize(features, dim=0), segment.look, _colors(segment.pixels, core))


class Recognizer:
    """Compares crops. `cohort` is a `Cohort` module, eager or TorchScript, on any device."""

    def __init__(self, cohort: Any, weights: Recognition) -> None:
        self.weights = weights
        self._cohort = [getattr(cohort, name).cpu().float() for name in CropVectors._fields]

    def appearance(self, segment: Segment, grey: bool = False) -> DescribedCrop:
        """A crop's vectors and their cosines with the cohort. `grey` says that its camera has no colour."""
        description = describe(segment)
        cosines = (table @ vector for table, vector in zip(self._cohort, description, strict=True))
        return DescribedCrop(
            description, tuple(float(row.topk(_NEIGHBOURS)[0].mean()) for row in cosines), grey
        )

    def match_logit(self, shown: DescribedCrop, seen: DescribedCrop) -> float:
        """The log odds that a taught crop and a seen one show the same object."""
        cues = zip(shown.description, seen.description, shown.ordinary, seen.ordinary, strict=True)
        features, look, colors = (float(a @ b) - (usual + other) / 2 for a, b, usual, other in cues)
        weights = self.weights
        colors = weights.unknown_colors if shown.grey or seen.grey else colors
        return weights.features * features + weights.look * look + weights.colors * colors + weights.bias


def _colors(pixels: Tensor, weights: Tensor) -> Tensor:
    """The root of a histogram of brightness and chroma, as a unit vector.

    `pixels` is uint8 (side, side, 3), and `weights` is (side * side,). Chroma is a ratio of channels, which
    shade does not change.
    """
    red, green, blue = (pixels.float() + _BLACK).log().flatten(0, 1).T
    redness, blueness = (
        _binned(torch.tanh(_CHROMA_GAIN * ratio), *_CHROMA_BINS)
        for ratio in (red - green, blue - (red + green) / 2)
    )
    brightness = _binned((red + green + blue) / 3, *_BRIGHTNESS_BINS) * weights[:, None]
    histogram = torch.einsum("pl,pr,pb->lrb", brightness, redness, blueness)
    return functional.normalize(histogram.flatten().sqrt(), dim=0)


def _binned(values: Tensor, centres: Tensor, blur: float) -> Tensor:
    """(n, bins) the share of each of `values` (n,) in each bin, under a Gaussian of width `blur`."""
    return (-(((values[:, None] - centres) / blur) ** 2) / 2).softmax(1)
