"""Train the gesture reader."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.model.gesture_reader import cell_centers, rays_under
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


class GestureTraining(StageTraining):
    """A batch is whole views, then close-ups."""

    weight_decay = 0.08

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        return {
            f"{kind}_{name}": loss
            for kind, table in zip(("view", "close"), batch, strict=False)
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
        binary = functional.binary_cross_entropy_with_logits
        losses = {
            "points": -torch.where(there > 0, (logits[..., :-1] * target).sum(-1), logits[..., -1]).mean(),
            "ray": 2 * masked_mean((rays - truth)[..., :3].square().sum(-1).add(1e-3).sqrt(), anchored),
            "span": masked_mean((rays - truth)[..., 3].abs(), anchored),
            "aimed": 0.5 * masked_mean(binary(rays[..., 4], truth[..., 4], reduction="none"), anchored),
            "person": 2 * binary(maps.person, table["person"]),
        }
        if "setting" in table:
            setting = table["setting"]
            losses["side"] = 0.3 * functional.cross_entropy(maps.setting[:, :4], setting[:, 0].long())
            losses["shelf"] = 0.2 * binary(maps.setting[:, 4], setting[:, 1])
            losses["angles"] = (maps.setting[:, 5:] - setting[:, 2:]).abs().mean()
        return losses
