"""Whether two crops show the same object, from the patch features and the colours within their masks."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.engine.masks import Segment
from eqamx_ros.model.mask import GRID
from eqamx_ros.model.settings import Recognition

_BLACK = 6  # added to each channel, so that the noise in a dark pixel gives it no hue
_CHROMA_GAIN = 0.7
# The centres and the blur of a histogram's bins. Brightness is coarse, since it changes with the light.
_CHROMA_BINS, _BRIGHTNESS_BINS = (torch.linspace(-1, 1, 11), 0.1), (torch.linspace(3, 5.5, 4), 0.5)


class Appearance(NamedTuple):
    """What is compared of a crop. Both are unit vectors."""

    features: Tensor  # (PATCH_DIM,) the mean of the object's patches
    colors: Tensor | None  # the root of a histogram of its pixels; None from a grey camera


def appearance_of(segment: Segment, grey: bool = False) -> Appearance:
    """The background is left out."""
    inside = segment.logits.sigmoid()[None]
    features = (segment.patches * functional.adaptive_avg_pool2d(inside, GRID)).sum((1, 2))
    core = functional.avg_pool2d(inside, 5, 1, 2).flatten() ** 3  # the outline is mixed with the background
    return Appearance(functional.normalize(features, dim=0), None if grey else _colors(segment.pixels, core))


def match_logit(shown: Appearance, seen: Appearance, weights: Recognition) -> float:
    """The log odds that the two are one object."""
    colors = weights.unknown_colors
    if shown.colors is not None and seen.colors is not None:
        colors = float(shown.colors @ seen.colors)
    return weights.features * float(shown.features @ seen.features) + weights.colors * colors + weights.bias


def _colors(pixels: Tensor, weights: Tensor) -> Tensor:
    """Chroma is a ratio of channels, which shade does not change."""
    red, green, blue = (pixels.float() + _BLACK).log().flatten(0, 1).T
    redness, blueness = (
        _binned(torch.tanh(_CHROMA_GAIN * ratio), *_CHROMA_BINS)
        for ratio in (red - green, blue - (red + green) / 2)
    )
    brightness = _binned((red + green + blue) / 3, *_BRIGHTNESS_BINS) * weights[:, None]
    histogram = torch.einsum("pl,pr,pb->lrb", brightness, redness, blueness)
    return functional.normalize(histogram.flatten().sqrt(), dim=0)


def _binned(values: Tensor, centres: Tensor, blur: float) -> Tensor:
    return (-(((values[:, None] - centres) / blur) ** 2) / 2).softmax(1)
