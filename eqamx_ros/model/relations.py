"""Where each object is, and how each pair of objects stands, as seen from the speaker and from the robot."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.query import LOCATIONS, RELATIONS
from eqamx_ros.model.geometry import LAYOUT_DIM, turn
from eqamx_ros.model.layers import mlp, soft_log
from eqamx_ros.model.objects import Sightings
from eqamx_ros.model.vq_fusion import CODE_DIM

BEARINGS = (*RELATIONS, "large")  # the comparisons of two objects that follow from the layout

_SETTING = 6  # channels that sum up what kind of scene it is


class Relations(nn.Module):
    """Weighs the estimated layout, which suits a table, against the picture's, which suits a room."""

    def __init__(self) -> None:
        super().__init__()
        self.setting = nn.Sequential(nn.Dropout(0.2), nn.Linear(CODE_DIM, _SETTING - 2), nn.Tanh())
        self.place = mlp(12 + _SETTING, 64, 48, len(LOCATIONS))
        self.pair = mlp(2 * LAYOUT_DIM + 10 + _SETTING, 64, 32, len(BEARINGS))

    def forward(
        self, sightings: Sightings, mean_codes: Tensor, shelf: Tensor, quarters: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits of LOCATIONS (batch, sides, n, ...), and of BEARINGS of the row's object with the
        column's (batch, sides, n, n, ...).

        `mean_codes` (batch, CODE_DIM) is the mean over the scene's things, `shelf` (batch,) a probability,
        and `quarters` (batch, sides) says how far round from the speaker each viewer stands.
        """
        count, sides = sightings.seen.shape[1], quarters.shape[1]
        views = sightings.seen.amax(1).sum(1, True) / 3
        setting = torch.cat([self.setting(mean_codes), shelf[:, None], views], -1)
        trust = sightings.seen * sightings.precision.exp()
        layouts = torch.stack([sightings.layout, sightings.picture_layout], -2)  # (batch, n, views, 2, dim)
        fused = (layouts * functional.normalize(trust.square(), p=1.0, dim=-1)[..., None, None]).sum(2)
        spots = turn(fused[:, None], quarters[:, :, None, None])[..., :3].flatten(-2) * 2
        shared = setting[:, None, None].expand(-1, sides, count, -1)
        places = self.place(torch.cat([spots, spots.abs(), shared], -1)) * 4

        # A view's error is shared by its objects, so a pair is best compared in the views that see both.
        weights = trust[:, :, None] * trust[:, None]
        weighted = torch.einsum("bijv,bivkd->bijkd", weights, layouts)
        together = weights.sum(3)[..., None, None]
        across = fused[:, :, None] - fused[:, None]
        offset = (weighted - weighted.transpose(1, 2) + across * 0.02) / (together + 0.02)
        metres, size = offset[..., 3:6], fused[..., 6].exp()
        sizes = size[:, :, None] + size[:, None]
        gaps = [metres[..., :2].norm(2, -1) * 5, metres[..., 2].abs() * 5, sizes * 3]
        gaps.append((metres.norm(2, -1) / (sizes + 1e-3)).clamp_max(4))
        fixed = torch.cat(gaps + [soft_log(together[..., 0]).expand_as(sizes)], -1)  # noqa: RUF005
        turned = turn(offset[:, None], quarters[:, :, None, None, None])
        scaled = torch.cat([turned[..., :3] * 3, turned[..., 3:6] * 6, turned[..., 6:] * 2], -1).flatten(-2)
        rest = [
            fixed[:, None].expand(-1, sides, -1, -1, -1),
            shared[:, :, None].expand(-1, -1, count, -1, -1),
        ]
        return places, self.pair(torch.cat([scaled, rest[0], rest[1]], -1)) * 4
