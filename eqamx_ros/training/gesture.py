"""Train the gesture reader, and the hand and face readers, which are of the same build."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.model.gesture import SpeakerMaps, cell_centers, rays_under
from eqamx_ros.training.features import Features
from eqamx_ros.training.stage import StageTraining, Table, masked_mean

_BLUR = 0.35  # patches: the spread of a keypoint's target
# A photograph's features differ from a render's by a shift that is shared across the picture.
_DOMAIN_SHIFT, _FEATURE_NOISE = 0.7, 0.5


class Emphasis(NamedTuple):
    """The weights of some of a reader's losses."""

    ray: float
    aimed: float
    person: float


ON_VIEWS = Emphasis(2.0, 0.5, 2.0)
ON_DETAILS = Emphasis(3.0, 2.0, 0.0)  # what counts is whether a hand or a face aims at something, and where


def gathered(samples: Sequence[Features], prefix: str = "") -> Table:
    """All the samples whose keys begin with `prefix`, without it."""
    keys = {key for sample in samples for key in sample if key.startswith(prefix)}
    return {
        key.removeprefix(prefix): torch.cat([each[key] for each in samples if key in each]) for key in keys
    }


def read_noisily(reader: nn.Module, patches: Tensor) -> SpeakerMaps:
    """What a reader makes of patch features (batch, PATCH_DIM, rows, columns), disturbed while it trains."""
    if reader.training:
        # One noise field for the batch: drawing one for each sample costs more than the network.
        noise = torch.randn_like(patches[:1]) * _FEATURE_NOISE
        patches = patches + noise + torch.randn_like(patches[..., :1, :1]) * _DOMAIN_SHIFT
    return SpeakerMaps(*reader(patches.contiguous(memory_format=torch.channels_last)))


def keypoint_logits(maps: SpeakerMaps) -> Tensor:
    """(batch, keypoints, cells + 1): of each cell of a keypoint's heatmap, and last of its absence."""
    return torch.cat([maps.heatmaps.flatten(2), maps.absent[..., None]], -1)


def rendered_losses(reader: nn.Module, table: Table, emphasis: Emphasis) -> dict[str, Tensor]:
    """How far a reader is from the simulator's truth about some samples."""
    maps, there = read_noisily(reader, table["patches"]), table["points"][..., 2]
    centers = cell_centers(maps.heatmaps)
    target = (-(centers - table["points"][:, :, None, :2]).square().sum(-1) / (2 * _BLUR**2)).softmax(-1)
    logits = keypoint_logits(maps).log_softmax(-1)
    rays, truth, anchored = rays_under(maps, target), table["rays"], there[:, [KNUCKLE, EYE]]
    # A fist has no ray.
    directed = torch.stack([anchored[:, 0] * (truth[:, 0, 4] > 0.5), anchored[:, 1]], 1)
    turned = (rays - truth)[..., :3].square().sum(-1).add(1e-3).sqrt()
    binary = functional.binary_cross_entropy_with_logits
    losses = {
        "points": -torch.where(there > 0, (logits[..., :-1] * target).sum(-1), logits[..., -1]).mean(),
        "ray": emphasis.ray * masked_mean(turned, directed),
        "span": masked_mean((rays - truth)[..., 3].abs(), anchored),
        "aimed": emphasis.aimed
        * masked_mean(binary(rays[..., 4], truth[..., 4], reduction="none"), anchored),
        "person": emphasis.person * binary(maps.person, table["person"]),
    }
    if "setting" in table:
        setting = table["setting"]
        losses["side"] = 0.3 * functional.cross_entropy(maps.setting[:, :4], setting[:, 0].long())
        losses["shelf"] = 0.2 * binary(maps.setting[:, 4], setting[:, 1])
        losses["angles"] = (maps.setting[:, 5:] - setting[:, 2:]).abs().mean()
    return losses


class GestureTraining(StageTraining):
    """Trains the gesture reader. A batch is one or two tables: whole views, then close-ups."""

    weight_decay, emphasis = 0.08, ON_VIEWS

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        return {
            f"{'view' if 'setting' in table else 'close'}_{name}": loss
            for table in batch
            for name, loss in rendered_losses(self.network, table, self.emphasis).items()
        }


class DetailTraining(GestureTraining):
    """Trains the hand reader or the face reader. A batch is one table of hands or of faces."""

    emphasis = ON_DETAILS
