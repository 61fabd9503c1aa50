"""Whether two crops show the same object, from the patch features and the colours in their masks."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.engine.masks import Segment
from eqamx_ros.model.mask import GRID


class Appearance(NamedTuple):
    """What is compared of a crop."""

    mean: Tensor  # (PATCH_DIM,) the unit mean of the object's patches


def appearance_of(segment: Segment) -> Appearance:
    """The background is left out."""
    inside = functional.adaptive_avg_pool2d(segment.logits.sigmoid()[None], GRID)
    return Appearance(functional.normalize((segment.patches * inside).sum((1, 2)), dim=0))


def same_object(shown: Appearance, seen: Appearance) -> float:
    """The probability that the two are one object."""
    return float(torch.sigmoid(25 * (shown.mean @ seen.mean - 0.75)))
