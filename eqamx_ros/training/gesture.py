"""Train the gesture reader, and the hand and face readers, which are of the same build."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.model.gesture import cell_centers, rays_under
from eqamx_ros.training.features import Features
from eqamx_ros.training.stage import StageTraining, Table, masked_mean

_BLUR = 0.35  # patches: the spread of a keypoint's target
# A photograph's features differ from a render's by a shift that is shared across the picture.
_DOMAIN_SHIFT, _FEATURE_NOISE = 0.7, 0.5


def gesture_tables(views: Sequence[Features]) -> tuple[Table, Table]:
    """All whole views, and all close-ups."""

    def gather(prefix: str) -> Table:
        keys = {key for view in views for key in view if key.startswith(prefix)}
        return {
            key.removeprefix(prefix): torch.cat([view[key] for view in views if key in view]) for key in keys
        }

    return gather("view."), gather("close.")


def detail_table(people: Sequence[Features]) -> Table:
    """All close-ups from the studio."""
    return {key: torch.cat([person[key] for person in people]) for key in people[0]}


class GestureTraining(StageTraining):
    """A batch is one or two tables: whole views, then close-ups."""

    weight_decay = 0.08
    ray_weight, aimed_weight, person_weight = 2.0, 0.5, 2.0

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        return {
            f"{'view' if 'setting' in table else 'close'}_{name}": loss
            for table in batch
            for name, loss in self._losses(table).items()
        }

    def _losses(self, table: Table) -> dict[str, Tensor]:
        patches, there = table["patches"], table["points"][..., 2]
        if self.training:
            # One noise field for the batch: drawing one for each sample costs more than the network.
            noise = torch.randn_like(patches[:1]) * _FEATURE_NOISE
            patches = patches + noise + torch.randn_like(patches[..., :1, :1]) * _DOMAIN_SHIFT
        maps = self.network(patches.contiguous(memory_format=torch.channels_last))
        centers = cell_centers(maps.heatmaps)
        target = (-(centers - table["points"][:, :, None, :2]).square().sum(-1) / (2 * _BLUR**2)).softmax(-1)
        logits = torch.cat([maps.heatmaps.flatten(2), maps.absent[..., None]], -1).log_softmax(-1)
        rays, truth, anchored = rays_under(maps, target), table["rays"], there[:, [KNUCKLE, EYE]]
        directed = torch.stack(
            [anchored[:, 0] * (truth[:, 0, 4] > 0.5), anchored[:, 1]], 1
        )  # a fist has no ray
        binary = functional.binary_cross_entropy_with_logits
        losses = {
            "points": -torch.where(there > 0, (logits[..., :-1] * target).sum(-1), logits[..., -1]).mean(),
            "ray": self.ray_weight
            * masked_mean((rays - truth)[..., :3].square().sum(-1).add(1e-3).sqrt(), directed),
            "span": masked_mean((rays - truth)[..., 3].abs(), anchored),
            "aimed": self.aimed_weight
            * masked_mean(binary(rays[..., 4], truth[..., 4], reduction="none"), anchored),
            "person": self.person_weight * binary(maps.person, table["person"]),
        }
        if "setting" in table:
            setting = table["setting"]
            losses["side"] = 0.3 * functional.cross_entropy(maps.setting[:, :4], setting[:, 0].long())
            losses["shelf"] = 0.2 * binary(maps.setting[:, 4], setting[:, 1])
            losses["angles"] = (maps.setting[:, 5:] - setting[:, 2:]).abs().mean()
        return losses


class DetailTraining(GestureTraining):
    """A batch is one table of hands or of faces. What counts is whether they aim at something, and where."""

    ray_weight, aimed_weight, person_weight = 3.0, 2.0, 0.0
