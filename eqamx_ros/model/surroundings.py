"""What each box touches, by the look of the patches round it and, where there is some, by depth."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.upright import COLUMNS, ROWS
from eqamx_ros.model.encoders.dino import PATCH_DIM

FOOTINGS = ("floor", "top", "soft", "body", "wall")  # what the strip under a box shows
TOUCHES = ("nobody", "hand", "body")  # what the box itself shows of a person
CONTACTS = len(FOOTINGS) + len(TOUCHES)
DEPTH_CUES, DEPTH_PAIR_CUES = 10, 10


class Surroundings(NamedTuple):
    """What the places need to know of each picture. Every field has a leading axis of the cameras."""

    view: Tensor  # each camera's index into VIEWS
    half_size: Tensor  # (2,) of its picture, in picture units
    contacts: Tensor  # (boxes, CONTACTS) the probabilities of FOOTINGS, then those of TOUCHES
    points: Tensor  # (3, ROWS, COLUMNS) from `upright_points`; zeros without depth


class Contacts(nn.Module):
    """Two linear probes of the patch encoder's features. They are fitted before `Places` is trained."""

    footing: Tensor
    touch: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.columns = ROWS, COLUMNS
        # The last row of each is its bias.
        self.register_buffer("footing", torch.zeros(PATCH_DIM + 1, len(FOOTINGS)))
        self.register_buffer("touch", torch.zeros(PATCH_DIM + 1, len(TOUCHES)))

    def forward(self, view: Tensor, half_size: Tensor, beneath: Tensor, patches: Tensor) -> Surroundings:
        """From the fields of `Views` and `Detections` of those names. Whoever has depth fills in `points`."""
        contacts = torch.cat([probe(beneath, self.footing), probe(patches, self.touch)], -1)
        points = contacts.new_zeros(1).expand(view.shape[0], 3, self.rows, self.columns)
        return Surroundings(view, half_size, contacts, points)


def probe(features: Tensor, weights: Tensor) -> Tensor:
    """Probabilities (..., classes) from features (..., PATCH_DIM), of which only the direction counts."""
    return (functional.normalize(features, dim=-1) @ weights[:-1] + weights[-1]).softmax(-1)


def depth_cues(boxes: Tensor, half_size: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
    """(views, n, DEPTH_CUES) and (views, n, n, DEPTH_PAIR_CUES) of boxes (views, n, 4) in picture units.

    The first cue of each is 1 where there is enough depth. Elsewhere all are 0.
    """
    low, high = boxes[..., :2] / half_size[:, None], boxes[..., 2:] / half_size[:, None]
    steps = (torch.arange(7, device=boxes.device) + 0.5) / 7
    square = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1).flatten(0, 1)
    sides = high - low
    whole = _sampled(points, low[:, :, None] + sides[:, :, None] * square)  # (views, n, 49, 3)
    core = _sampled(points, low[:, :, None] + sides[:, :, None] * (0.25 + 0.5 * square[::3]))
    foot = torch.stack([low[..., 0], high[..., 1] + 0.01], -1)
    strip = torch.stack([sides[..., 0], 0.03 + 0.15 * sides[..., 1]], -1)
    beneath = _sampled(points, foot[:, :, None] + strip[:, :, None] * square[::3])

    known, grounded = _known(core).sum(-1) >= 4, (_known(beneath).sum(-1) >= 4).to(boxes.dtype)
    center, ground = _quantile(core, 0.5), _quantile(beneath, 0.5)
    least, most, middle = _quantile(whole, 0.15), _quantile(whole, 0.85), _quantile(whole, 0.5)
    lowest = _quantile(points[..., ::3, ::3].flatten(2).transpose(1, 2), 0.02)[:, None, 2]
    distance = center.norm(2, -1).clamp_min(0.05)
    tall = (boxes[..., 3] - boxes[..., 1]) * distance
    own = [
        torch.ones_like(distance),
        distance.log(),
        center[..., 2] / distance,
        center[..., 2].clamp(-3, 3),
        _squashed(center[..., 2] - lowest, 0.05),
        _squashed(center[..., 2] - lowest - tall / 2, 0.05),
        grounded,
        grounded * _squashed(center[..., 2] - ground[..., 2] - tall / 2, 0.03),
        grounded * _squashed(ground[..., 1] - center[..., 1], 0.03),
        grounded * _squashed(ground[..., 2] - lowest, 0.05),
    ]

    # From the row's centre to each point of the column's box, (views, n, n, 49).
    x, y, z = (
        whole.masked_fill(~_known(whole)[..., None], 1e3)
        .permute(3, 0, 1, 2)
        .contiguous()[:, :, None]
        .unbind(0)
    )
    sideways = (x - center[..., 0, None, None]).square() + (y - center[..., 1, None, None]).square()
    level = ((z - ground[..., 2, None, None]).abs() < 0.04) & (sideways < 0.6**2)
    overhead = (z > (center[..., 2] + tall / 2 + 0.05)[..., None, None]) & (sideways < 0.35**2)
    between = center[:, None] - center[:, :, None]
    apart = middle[:, None] - center[:, :, None]
    pairs = [
        torch.ones_like(apart[..., 0]),
        _squashed(apart[..., 1], 0.03),
        _squashed(apart[..., 2], 0.03),
        _squashed(between[..., 0].hypot(between[..., 1]), 0.03),
        _squashed(center[:, :, None, 1] - least[:, None, :, 1], 0.03),
        _squashed(center[:, :, None, 1] - most[:, None, :, 1], 0.03),
        _squashed(center[:, :, None, 2] - least[:, None, :, 2], 0.03),
        _squashed(center[:, :, None, 2] - most[:, None, :, 2], 0.03),
        level.to(boxes.dtype).mean(-1).sqrt() * grounded[:, :, None] * 2,
        overhead.to(boxes.dtype).mean(-1).sqrt() * 2,
    ]
    both = known[:, :, None] & known[:, None]
    return torch.stack(own, -1) * known[..., None], torch.stack(pairs, -1) * both[..., None]


def surface_points(boxes: Tensor, half_size: Tensor, points: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """In each of boxes (views, n, 4), the point (views, n, 3) than which that `share` are nearer.

    The second result, (views, n), is whether the box has any depth.
    """
    steps = (torch.arange(4, device=boxes.device) + 0.5) / 4
    square = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1).flatten(0, 1)
    spots = torch.lerp(boxes[:, :, None, :2], boxes[:, :, None, 2:], square) / half_size[:, None, None]
    found = _sampled(points, spots)
    count = _known(found).sum(-1, True)
    order = found.norm(2, -1).masked_fill(~_known(found), 1e4).argsort(-1)
    chosen = order.gather(-1, (count * share).long())[..., None].expand(-1, -1, -1, 3)
    return found.gather(2, chosen)[:, :, 0], count[..., 0] > 2


def _sampled(points: Tensor, spots: Tensor) -> Tensor:
    """The points (views, n, k, 3) at spots (views, n, k, 2) that run from -1 to 1 across the picture."""
    return functional.grid_sample(points, spots, mode="nearest", align_corners=False).permute(0, 2, 3, 1)


def _known(points: Tensor) -> Tensor:
    return (points != 0).any(-1)


def _quantile(points: Tensor, share: float) -> Tensor:
    """The `share` quantile of each coordinate, over the known points of (..., k, 3); 0 if there are none."""
    known = _known(points)
    count = known.sum(-1)[..., None, None]
    ranked = points.masked_fill(~known[..., None], 1e4).sort(-2).values
    return (ranked.gather(-2, (count * share).long().expand_as(ranked[..., :1, :])) * (count > 0)).squeeze(-2)


def _squashed(metres: Tensor, fine: float) -> Tensor:
    """Tells lengths of about `fine` apart, and still keeps a room's within a few units."""
    return metres.sign() * (metres.abs() / fine).log1p() / 2
