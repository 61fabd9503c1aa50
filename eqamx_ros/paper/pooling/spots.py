"""Find the few places of a picture where things are, by linear probes on its frozen patches."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eqamx_ros.core.terms import COLORS

COLOR_CLASSES = len(COLORS) + 1  # the last means "no one colour"
_LEAST_PRESENCE = 0.02


class Peaks(NamedTuple):
    """A view's likeliest places for a thing: each the mean of the patches round a peak of their score."""

    centers: Tensor  # (..., spots, 2) x and y in shares of the picture
    features: Tensor  # (..., spots, dim)


class Spots(NamedTuple):
    """What the probes say of each peak."""

    centers: Tensor  # (..., spots, 2)
    presence: Tensor  # (..., spots) the chance that a thing is there
    classes: Tensor  # (..., spots, names + COLOR_CLASSES) the chance of each name, then of each colour


class Spotter(nn.Module):
    """Keeps `spots` peaks of a view, each at least `reach` from a higher patch, in shares of the picture.

    Its probes take no gradient: `training.probes` fits them in closed form.
    """

    def __init__(self, dim: int, names: int, spots: int, reach: float) -> None:
        super().__init__()
        self.spots, self.reach, self.least_presence = spots, reach, _LEAST_PRESENCE
        self.score, self.presence = nn.Linear(dim, 1), nn.Linear(dim, 1)
        self.name, self.color = nn.Linear(dim, names), nn.Linear(dim, COLOR_CLASSES)
        self.requires_grad_(False)

    def forward(self, patches: Tensor) -> Spots:
        """The spots of `patches` (..., patches, 2 + dim), each of which is a centre and then its features."""
        return self.describe(self.peaks(patches))

    def peaks(self, patches: Tensor) -> Peaks:
        """The peaks of the score of `patches` (..., patches, 2 + dim), the highest first."""
        centers, features = patches[..., :2], patches[..., 2:]
        scores = self.score(features).mT  # (..., 1, patches)
        distances = torch.cdist(centers, centers) / self.reach
        beaten = ((distances < 1) & (scores > scores.mT)).any(-1)
        kept = (scores[..., 0, :] - 10 * beaten.float()).topk(min(self.spots, patches.shape[-2]))[1]
        near = (-2 * distances.take_along_dim(kept[..., None], -2).square()).exp()
        weights = near * scores.clamp_min(0.01)
        weights = weights / weights.sum(-1, keepdim=True)
        return Peaks(weights @ centers, weights @ features)

    def describe(self, peaks: Peaks) -> Spots:
        """Run the probes."""
        presence = self.presence(peaks.features)[..., 0].sigmoid().clamp_min(self.least_presence)
        classes = [self.name(peaks.features).softmax(-1), self.color(peaks.features).softmax(-1)]
        return Spots(peaks.centers, presence, torch.cat(classes, -1))
