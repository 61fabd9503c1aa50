"""Where each box's thing stands in the scene, judged from one view without calibration."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.layers import SetAttention, mlp
from eqamx_ros.model.objectness import BoxFacts

# A layout is a coordinate vector: rightwards, away and up across the surface, with its rim at -1 and 1;
# the same in metres; and the log of the size.
LAYOUT_DIM = 7
BOX_FEATURES, VIEW_FEATURES = 18, 27  # the widths of `describe_boxes` and `ViewFeatures`


class ViewFeatures(nn.Module):
    """Which camera a view is, and what it shows of the speaker, as (batch, VIEW_FEATURES)."""

    def __init__(self) -> None:
        super().__init__()
        self.views, self.eye, self.knuckle, self.fingertip = len(VIEWS), EYE, KNUCKLE, FINGERTIP

    def forward(self, gesture: Gesture, view: Tensor) -> Tensor:
        """The features (batch, VIEW_FEATURES) of a batch of gestures. `view` (batch,) indexes VIEWS."""
        there = gesture.presence.sigmoid()
        origins = torch.stack([there[:, self.knuckle], there[:, self.eye]], 1)
        length = gesture.directions.norm(2, -1, True)
        rays = [gesture.directions / (length + 1e-3), length, gesture.spans[..., None] + 1]
        rays.append(gesture.aimed[..., None].sigmoid())
        features = [
            (view[:, None] == torch.arange(self.views, device=view.device)).to(there.dtype),
            there,
            (torch.cat(rays, -1) * origins[..., None]).flatten(1),
            gesture.shelf[:, None].sigmoid(),
            gesture.angles,
            (gesture.presence[:, self.knuckle, None] / 4).tanh(),
            (gesture.points[:, self.fingertip] - gesture.points[:, self.eye]) * origins.prod(1, True),
        ]
        return torch.cat(features, -1)


def describe_boxes(boxes: Tensor, facts: BoxFacts) -> Tensor:
    """Each of boxes (batch, n, 4) by itself and among the things of its view, (batch, n, BOX_FEATURES)."""
    centers = (boxes[..., :2] + boxes[..., 2:]) / 2
    sides = (boxes[..., 2:] - boxes[..., :2]).clamp_min(1e-3).log() + 2.3
    own = torch.cat([centers * 3, boxes[..., 3:] * 3, sides], -1)
    weights = (facts.thing[..., None].sigmoid() + 1e-6).square()
    weights = weights / weights.sum(1, keepdim=True)
    offset = own - (own * weights).sum(1, keepdim=True)
    spread = (offset[..., :2].square() * weights).sum(1, keepdim=True).add(0.02).sqrt()
    among = torch.cat([offset, (offset[..., :2] / spread).clamp(-4, 4), spread.expand_as(centers)], -1)
    judged = [facts.thing.sigmoid(), facts.whole.sigmoid(), facts.lead, facts.person.sigmoid() * 4]
    return torch.cat([own, among, torch.stack(judged, -1)], -1)


class Geometry(nn.Module):
    """Estimates where each box's thing stands, from the boxes of its view and the speaker.

    It sees no pixels, so it learns from unrendered worlds as well as rendered ones.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.view_features = ViewFeatures()
        self.entry = mlp(BOX_FEATURES + VIEW_FEATURES, width, width)
        self.layers = nn.ModuleList(SetAttention(width) for _ in range(2))
        self.exit = mlp(width, width, LAYOUT_DIM + 1)

    def forward(
        self, boxes: Tensor, facts: BoxFacts, gesture: Gesture, view: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Layouts (batch, n, LAYOUT_DIM) from the view's own side, and the log of how far to trust each."""
        shared = self.view_features(gesture, view)[:, None].expand(-1, boxes.shape[1], -1)
        hidden = self.entry(torch.cat([describe_boxes(boxes, facts), shared], -1))
        for layer in self.layers:
            hidden = layer(hidden, functional.logsigmoid(facts.thing.clamp_min(-6)))
        placed = self.exit(hidden)
        return placed[..., :-1], placed[..., -1]


def picture_layout(boxes: Tensor, half_size: Tensor) -> Tensor:
    """Layouts read straight off boxes (batch, n, 4), in picture units: a higher foot is farther away."""
    x0, y0, x1, y1 = boxes.unbind(-1)
    place = torch.stack([(x0 + x1) / 2, -y1, -(y0 + y1) / 2], -1)
    extent = torch.cat([half_size, half_size[:, 1:]], -1)[:, None]
    return torch.cat(
        [place / extent, place, ((x1 - x0) * (y1 - y0)).clamp_min(1e-6).log()[..., None] / 2], -1
    )


def turn(layout: Tensor, quarters: Tensor) -> Tensor:
    """A layout (..., LAYOUT_DIM) as seen after walking `quarters` (...) of the way anticlockwise round it."""
    angle = quarters.to(layout.dtype) * (torch.pi / 2)
    cos, sin = angle.cos(), angle.sin()
    u, v, x, y = layout[..., 0], layout[..., 1], layout[..., 3], layout[..., 4]
    still = torch.ones_like(angle)
    across = [u * cos + v * sin, v * cos - u * sin, layout[..., 2] * still]
    metres = [x * cos + y * sin, y * cos - x * sin, layout[..., 5] * still, layout[..., 6] * still]
    return torch.stack(across + metres, -1)
