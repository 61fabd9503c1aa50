"""Small pieces that the trained networks share."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def mlp(*widths: int) -> nn.Sequential:
    """Linear layers of these widths, with ReLU between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def soft_log(probability: Tensor) -> Tensor:
    """A logarithm with a floor, scaled to about -2..0 so that a network can take it."""
    return torch.log(probability + 1e-4) / 4


def overlaps(boxes: Tensor) -> tuple[Tensor, Tensor]:
    """For boxes (batch, n, 4): each pair's IoU, and the share of the row's box inside the column's."""
    low = torch.maximum(boxes[:, :, None, :2], boxes[:, None, :, :2])
    high = torch.minimum(boxes[:, :, None, 2:], boxes[:, None, :, 2:])
    shared = (high - low).clamp_min(0).prod(-1)
    area = (boxes[..., 2:] - boxes[..., :2]).prod(-1) + 1e-8
    return shared / (area[:, :, None] + area[:, None] - shared), shared / area[:, :, None]


class SetAttention(nn.Module):
    """A transformer layer over a set, in which each member is heard in proportion to its weight."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(nn.LayerNorm(width), mlp(width, 2 * width, width))

    def forward(self, members: Tensor, log_weights: Tensor) -> Tensor:
        """Update (batch, n, width), given log weights (batch, n)."""
        parts = self.project(members).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        logits = parts[0] @ parts[1].transpose(2, 3) * parts.shape[-1] ** -0.5 + log_weights[:, None, None]
        members = members + self.merge((logits.softmax(-1) @ parts[2]).transpose(1, 2).flatten(2))
        return members + self.feed(members)


class Contest(nn.Module):
    """Lets each box hear from those that overlap it most, so that it can give way to a better one."""

    def __init__(self, width: int, pair_features: int, neighbours: int = 10) -> None:
        super().__init__()
        self.neighbours = neighbours
        self.own, self.rival = nn.Linear(width, width), nn.Linear(width, width)
        self.pair, self.message = nn.Linear(pair_features, width), nn.Linear(width, width)

    def forward(self, boxes: Tensor, pairs: Tensor, iou: Tensor) -> Tensor:
        """(batch, n, width) from the same, the features of pairs (batch, n, n, features) and their IoU."""
        others = iou * (1 - torch.eye(iou.shape[1], device=iou.device))
        overlap, nearest = others.topk(self.neighbours)
        rows = torch.arange(boxes.shape[0], device=boxes.device)[:, None, None]
        heard = pairs.gather(2, nearest[..., None].expand(-1, -1, -1, pairs.shape[3]))
        hidden = (self.pair(heard) + self.own(boxes)[:, :, None] + self.rival(boxes)[rows, nearest]).relu()
        return (self.message(hidden).relu() * (overlap > 0)[..., None]).amax(2)


def pick(values: Tensor, indices: Tensor) -> Tensor:
    """From (batch, n, ...) the members (batch, k) of each row, as (batch, k, ...)."""
    return values[torch.arange(indices.shape[0], device=indices.device)[:, None], indices]
