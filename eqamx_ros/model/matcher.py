"""Which boxes of different views are one object, and which side each camera is on, without calibration."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.geometry import turn
from eqamx_ros.model.layers import mlp
from eqamx_ros.model.settings import Thresholds
from eqamx_ros.model.vq_fusion import COLOR_DIM

MATCHED = 14  # boxes of a view that are tried: the likeliest things


class MatchCues(NamedTuple):
    """What is compared of each box. Each field begins with (batch, boxes)."""

    codes: Tensor  # (CODE_DIM,)
    vectors: Tensor  # (TEXT_DIM,) the detector's
    thing: Tensor  # () probability
    precision: Tensor  # () of the layout
    layout: Tensor  # (LAYOUT_DIM,)


class Matcher(nn.Module):
    """Judges pairs by their codes and layouts, and joins those that are each other's best choice."""

    def __init__(self, thresholds: Thresholds) -> None:
        super().__init__()
        self.color_dim, self.least_logit = COLOR_DIM, thresholds.least_match
        self.match_weight, self.stiffness = thresholds.match_weight, thresholds.stiffness
        self.judge = mlp(15, 48, 32, 1)

    def forward(self, traits: MatchCues, side_logits: Tensor) -> tuple[Tensor, Tensor]:
        """Match the m boxes of each of a batch of views, whose layouts are each from its own side.

        Returns, for the object that each box would lead, its box in each view or -1, (views * m, views);
        a box that has joined an earlier view's object leads none. Also returns each view's side (views,).
        """
        views, count = traits.thing.shape[0], traits.thing.shape[1]
        quarters = torch.arange(4, device=side_logits.device)
        by_turn: list[Tensor] = []
        for second in range(views):
            for first in range(second):
                turned = turn(traits.layout[second], quarters[:, None])
                by_turn.append(self.logits(_view(traits, first), _view(traits, second), turned))
        sides = self._choose_sides(side_logits, by_turn)
        own = torch.eye(views, device=sides.device, dtype=torch.bool).repeat_interleave(count, 0)
        members = torch.where(own, torch.arange(count, device=sides.device).repeat(views)[:, None], -1)
        pair = 0
        for second in range(1, views):
            summed = torch.zeros(views * count, count, device=sides.device)
            for first in range(second):
                turns = (sides[first : first + 1] - sides[second]) % 4
                turned = turn(traits.layout[second], turns)
                aligned = self._align(turned, traits.layout[first], by_turn[pair][turns][0])
                affinity = self.logits(_view(traits, first), _view(traits, second), aligned[None])[0]
                summed = summed + affinity[members[:, first]] * (members[:, first, None] >= 0)
                pair += 1
            seen = (members[:, :second] >= 0).sum(1, True)
            joined = self._assign(torch.where(seen > 0, summed / seen.clamp_min(1), -1e4))
            column = torch.where(joined.any(1), joined.int().argmax(1), members[:, second])
            absorbed = own[:, second] & joined.any(0).repeat(views)
            members = torch.cat([members[:, :second], column[:, None], members[:, second + 1 :]], 1)
            members = members.masked_fill(absorbed[:, None], -1)
        return members, sides

    def logits(self, first: MatchCues, second: MatchCues, second_layout: Tensor) -> Tensor:
        """That two boxes show one object, (batch, n, m). `second_layout` is in the frame of the first's."""
        split = self.color_dim
        color = _cosine(first.codes[..., :split], second.codes[..., :split])
        kind = _cosine(first.codes[..., split:], second.codes[..., split:])
        detected = _cosine(first.vectors, second.vectors)
        leads = 2 * detected - detected.amax(1, True) - detected.amax(2, True)
        alike = torch.stack([color * 2, kind * 2, detected * 4 - 3, leads * 4], -1)
        a = torch.stack([first.thing, first.precision], -1)[:, :, None]
        b = torch.stack([second.thing, second.precision], -1)[:, None]
        apart = (first.layout[:, :, None] - second_layout[:, None]).abs() * 3
        rest = torch.cat([alike, torch.minimum(a, b), torch.maximum(a, b)], -1)
        return self.judge(torch.cat([apart, rest.expand(apart.shape[0], -1, -1, -1)], -1))[..., 0]

    def _assign(self, logits: Tensor) -> Tensor:
        """A mask of pairs (..., n, m), at most one in a row or column, taken greedily."""
        pairs = torch.zeros_like(logits, dtype=torch.bool)
        for _ in range(3):
            free = logits.masked_fill(pairs.any(-1, True) | pairs.any(-2, True), -1e4)
            in_row = torch.zeros_like(pairs).scatter(-1, free.argmax(-1, True), 1)
            in_column = torch.zeros_like(pairs).scatter(-2, free.argmax(-2, True), 1)
            pairs = pairs | (in_row & in_column & (free > self.least_logit))
        return pairs

    def _choose_sides(self, side_logits: Tensor, by_turn: list[Tensor]) -> Tensor:
        """Of all the ways to place the cameras, the one that the matches and `side_logits` support best."""
        views = side_logits.shape[0]
        places = 4 ** torch.arange(views, device=side_logits.device)
        ways = torch.arange(1 << 2 * views, device=side_logits.device) // places[:, None] % 4  # (views, ways)
        scores = side_logits.log_softmax(1).gather(1, ways).sum(0)
        pair = 0
        for second in range(views):
            for first in range(second):
                support = ((by_turn[pair] - self.least_logit) * self._assign(by_turn[pair])).sum((1, 2))
                scores = scores + self.match_weight * support[(ways[first] - ways[second]) % 4]
                pair += 1
        return ways.index_select(1, scores.argmax(0, True))[:, 0]

    def _align(self, layout: Tensor, onto: Tensor, logits: Tensor) -> Tensor:
        """Bend a layout towards another's by the affine map that their first matches suggest."""
        weights = self._assign(logits) * logits.sigmoid()  # (onto's boxes, layout's boxes)
        basis = functional.pad(layout[:, :3], (0, 1), value=1.0)
        own = weights.sum(0)[:, None]
        normal = basis.T @ (own * basis) + self.stiffness * torch.eye(4, device=layout.device)
        return layout + basis @ torch.linalg.inv_ex(normal)[0] @ basis.T @ (weights.T @ onto - own * layout)


def _view(traits: MatchCues, at: int) -> MatchCues:
    return MatchCues(
        traits.codes[at][None],
        traits.vectors[at][None],
        traits.thing[at][None],
        traits.precision[at][None],
        traits.layout[at][None],
    )


def _cosine(first: Tensor, second: Tensor) -> Tensor:
    return functional.normalize(first, dim=-1) @ functional.normalize(second, dim=-1).transpose(1, 2)
