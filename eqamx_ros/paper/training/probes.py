"""Fit a `Spotter`'s linear probes to the simulator's boxes, in closed form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import COLORS
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.paper.pooling.spots import Spots, Spotter

_FOLDS = 5
_MOST_PATCHES = 30_000  # that the score is fitted on
_RIDGE = 0.05  # of a feature's variance
_SHRINKAGE = 1.0  # added to the variance of each feature within a class, in the same unit
_SCALES = torch.logspace(-2, 0.5, 26)  # tried on a classifier's logits
_NONE = -1  # the class of a row that teaches a classifier nothing


class Things(NamedTuple):
    """The things that a picture shows."""

    boxes: Tensor  # (things, 4) corners, in shares of the picture
    classes: Tensor  # (things, 2) the numbers of name and colour


def things_in(record: SceneRecord, view: str, names: Sequence[str]) -> Things:
    """The things that one view of a scene shows. `names` must hold the name of every thing."""
    camera, sighting = record.world.cameras[view], record.sightings[view]
    boxes = torch.tensor(sighting.boxes / np.tile([camera.width, camera.height], 2)).float()
    classes = [(names.index(item.category), (*COLORS, "").index(item.color)) for item in record.world.things]
    seen = torch.tensor(sighting.visibility > 0)
    return Things(boxes[seen], torch.tensor(classes)[seen])


def fit_spotter(spotter: Spotter, patches: Sequence[Tensor], things: Sequence[Sequence[Things]]) -> Spots:
    """Fit it to each scene's patches (views, patches, 2 + dim), and return the spots (scenes, views, ...).

    Those come from probes that never saw that scene, so that the layers above learn how often probes err.
    """
    _fit_score(spotter.score, patches, things)
    peaks = [spotter.peaks(scene.float()) for scene in patches]
    features = torch.stack([scene.features for scene in peaks])  # (scenes, views, spots, dim)
    truth = torch.stack(
        [
            torch.stack([_classes_at(*view) for view in zip(found.centers, shown, strict=True)])
            for found, shown in zip(peaks, things, strict=True)
        ]
    )
    folds = (torch.arange(len(peaks)) % _FOLDS)[:, None, None].expand(truth.shape[:3])
    two_way = nn.Linear(features.shape[-1], 2).requires_grad_(False)
    targets = {
        two_way: (truth[..., 0] != _NONE).long(),
        spotter.name: truth[..., 0],
        spotter.color: truth[..., 1],
    }
    presence, names, colors = (
        _fit_classifier(layer, features, target, folds).softmax(-1) for layer, target in targets.items()
    )
    spotter.presence.weight.copy_(two_way.weight.diff(dim=0))
    spotter.presence.bias.copy_(two_way.bias.diff())
    presence, classes = presence[..., 1].clamp_min(spotter.least_presence), torch.cat([names, colors], -1)
    return Spots(torch.stack([scene.centers for scene in peaks]), presence, classes)


def _closeness(centers: Tensor, things: Things) -> Tensor:
    """(centers, things + 1): one in the middle of a box, and 1/e at its edge. The last column is zero."""
    low, high = things.boxes.chunk(2, -1)
    offsets = (centers[:, None] - (low + high) / 2) / ((high - low) / 2).clamp_min(0.04)
    return functional.pad((-offsets.square().sum(-1)).exp(), (0, 1))


def _classes_at(centers: Tensor, things: Things) -> Tensor:
    """(centers, 2) of the thing at each."""
    closeness, thing = _closeness(centers, things).max(1)
    classes = functional.pad(things.classes, (0, 0, 0, 1), value=_NONE)[thing]
    return classes.masked_fill(closeness[:, None] < 1 / np.e, _NONE)


def _fit_score(layer: nn.Linear, patches: Sequence[Tensor], things: Sequence[Sequence[Things]]) -> None:
    """Ridge regression of how close a patch is to the middle of a thing."""
    share, random = (
        _MOST_PATCHES / sum(scene[..., 0].numel() for scene in patches),
        torch.Generator().manual_seed(0),
    )
    rows, targets = [], []
    for scene, shown in zip(patches, things, strict=True):
        for view, seen in zip(scene.float(), shown, strict=True):
            closeness = _closeness(view[:, :2], seen).amax(1)
            # Most patches show no thing, so fewer of those are kept.
            kept = torch.rand(len(view), generator=random) < share * (0.6 + 5 * closeness)
            rows.append(view[kept, 2:])
            targets.append(closeness[kept])
    features, target = torch.cat(rows), torch.cat(targets)
    mean, spread = _moments(features)
    features = features.sub_(mean).div_(spread)
    gram = features.T @ features / len(features) + _RIDGE * torch.eye(len(mean))
    weight = torch.linalg.solve(gram, features.T @ (target - target.mean()) / len(features)) / spread
    layer.weight.copy_(weight)
    layer.bias.copy_(target.mean() - weight @ mean)


def _fit_classifier(layer: nn.Linear, features: Tensor, targets: Tensor, folds: Tensor) -> Tensor:
    """Linear discriminant analysis. It returns the logits that each fold gets from the other folds."""
    known = targets != _NONE
    if not known.any():
        layer.weight.zero_()
        layer.bias.zero_()
        return layer(features)
    mean, spread = _moments(features[known])
    features = (features - mean) / spread
    rows, members = features[known], functional.one_hot(targets[known], layer.out_features).float()
    parts = [folds[known] == fold for fold in range(_FOLDS)]
    sums = [(rows[part].T @ rows[part], members[part].T @ rows[part], members[part].sum(0)) for part in parts]
    whole = [torch.stack(column).sum(0) for column in zip(*sums, strict=True)]
    logits = features.new_zeros(*targets.shape, layer.out_features)
    for fold, own in enumerate(sums):
        others = [total - part for total, part in zip(whole, own, strict=True)]
        logits[folds == fold] = functional.linear(features[folds == fold], *_discriminants(*others))
    losses = [functional.cross_entropy(logits[known] * scale, targets[known]) for scale in _SCALES]
    scale, (weight, bias) = _SCALES[torch.stack(losses).argmin()], _discriminants(*whole)
    layer.weight.copy_(scale * weight / spread)
    layer.bias.copy_(scale * (bias - weight @ (mean / spread)))
    return scale * logits


def _discriminants(gram: Tensor, sums: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Weights and biases, from the rows' products (dim, dim), and each class's sum and number of rows."""
    means = sums / counts.clamp_min(1)[:, None]
    within = (gram - means.T @ sums) / counts.sum().clamp_min(1) + _SHRINKAGE * torch.eye(len(gram))
    weight = torch.cholesky_solve(means.T, torch.linalg.cholesky(within)).T
    return weight, (counts + 0.01).log() - (weight * means).sum(1) / 2


def _moments(rows: Tensor) -> tuple[Tensor, Tensor]:
    return rows.mean(0), rows.std(0, correction=0).clamp_min(1e-4)
