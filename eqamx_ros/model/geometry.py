"""From one view's boxes and its reading of the speaker: where each thing is, and which one is meant."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core import speaker
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.layers import SetAttention, mlp, overlaps

BOXES = 20  # a view, in training
LAYOUT_DIM = 7  # u, v, w across the surface; x, y, z in metres; log size; all from the view's own side
_JUDGES = 3  # trained apart, they agree on renders and err in different ways on photographs
_RAYS, _RAY_FEATURES, _CONTEXT = 7, 6, 27  # the widths of the feature vectors below


class ViewGeometry(NamedTuple):
    """What one view says about its candidates."""

    layout: Tensor  # (batch, n, LAYOUT_DIM)
    precision: Tensor  # (batch, n) the log of how far to trust that layout
    meant: Tensor  # (batch, n + 2) log probabilities; the last two: an unseen thing is meant; none is


class Aim(nn.Module):
    """One judge of which box a gesture means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.entry = mlp(_RAYS * _RAY_FEATURES + 25 + _CONTEXT, 2 * width, 2 * width, width)
        self.layer = SetAttention(width)
        self.exit = nn.Linear(width, 1)
        self.unseen = mlp(_CONTEXT, width, 1)
        self.gesturing = mlp(_CONTEXT + 1, width, 1)

    def forward(self, features: Tensor, prior: Tensor, context: Tensor) -> Tensor:
        """`ViewGeometry.meant`."""
        logits = self.exit(self.layer(self.entry(features), prior))[..., 0] + prior
        which = torch.cat([logits, self.unseen(context)], -1).log_softmax(-1)
        gesturing = self.gesturing(torch.cat([context, which[:, -1:].detach().exp()], -1))
        return torch.cat([which + functional.logsigmoid(gesturing), functional.logsigmoid(-gesturing)], -1)


class Geometry(nn.Module):
    """Sees no pixels, so it learns from unrendered worlds as well as rendered ones."""

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.views = len(VIEWS)
        self.cuts = [part.stop - part.start for part in (speaker.POINTS, speaker.HAND, speaker.EYES)]
        self.cuts += [part.stop - part.start for part in (speaker.SETTING, speaker.HALF_SIZE)]
        self.place_entry = mlp(19 + _CONTEXT, width, width)
        self.place_layers = nn.ModuleList(SetAttention(width) for _ in range(2))
        self.place_exit = mlp(width, width, LAYOUT_DIM + 1)
        self.aims = nn.ModuleList(Aim(width) for _ in range(_JUDGES))

    def forward(self, boxes: Tensor, scores: Tensor, reading: Tensor, view: Tensor) -> ViewGeometry:
        """`view` (batch,) indexes VIEWS. `scores` (batch, n, 5) holds `Screening`'s two logits, the
        detector's lead, the familiarity that says how far to believe those logits, and how much of
        the box is a person.
        """
        layout, precision, meant = self.judgements(boxes, scores, reading, view)
        return ViewGeometry(layout, precision, meant.mean(0).log_softmax(-1))

    def judgements(self, boxes: Tensor, scores: Tensor, reading: Tensor, view: Tensor) -> ViewGeometry:
        """The same, with each judge's own `meant` along a new first axis."""
        # In clutter every box scores nearly as well as the best, so the lead is relative to the last one's.
        lead = scores[..., 2:3] * 1.8 / (-scores[..., 2:3].amin(1, True)).clamp_min(0.3)
        scores = torch.cat([scores[..., :2].clamp(-6, 6), lead, scores[..., 3:]], -1)
        parts = reading.split(self.cuts, -1)
        points, hand, eyes, setting = parts[0].unflatten(1, (-1, 3)), parts[1], parts[2], parts[3]
        there = points[..., 2].sigmoid()
        hand_there, eye_there = there[:, 4:5], there[:, :1]
        context = torch.cat(
            [
                functional.one_hot(view, self.views).to(reading.dtype),
                there,
                _describe_ray(hand) * hand_there,
                _describe_ray(eyes) * eye_there,
                setting[:, 4:5].sigmoid(),
                setting[:, 5:],
                (points[:, 4:5, 2] / 4).tanh(),
                (points[:, 5, :2] - points[:, 0, :2]) * hand_there * eye_there,
            ],
            -1,
        )
        shared = context[:, None].expand(-1, boxes.shape[1], -1)
        thing = functional.logsigmoid(scores[..., 0])
        shape = _describe_boxes(boxes, scores)
        hidden = self.place_entry(torch.cat([shape, shared], -1))
        for layer in self.place_layers:
            hidden = layer(hidden, thing)
        placed = self.place_exit(hidden)

        centers, halves = (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]) / 2
        reach = hand[:, None, 3:4].exp()
        tip_gap = ((points[:, None, 5, :2] - centers).abs() - halves).clamp_min(0).norm(2, -1, True) / reach
        near = torch.cat([(tip_gap + 0.1).log(), (halves.norm(2, -1, True) / reach + 1e-3).log()], -1)
        inside = overlaps(boxes)[1].square() * (1 - torch.eye(boxes.shape[1], device=boxes.device))
        # A box round several good ones is a group; a poor box inside a good one is a part.
        good = (scores[..., 2:3] * 4 + 2).sigmoid()
        nested = torch.cat(
            [inside @ scores[..., 1:2].sigmoid(), inside @ good, inside.transpose(1, 2) @ good], -1
        )
        # The ego camera turns with the head, so its centre is the gaze.
        central = (centers.norm(2, -1, True) + 0.02).log() * (view == 0)[:, None, None]
        rays = _ray_features(centers, halves, points, hand, eyes)
        features = [rays, near * hand_there[:, None], nested.clamp_max(3), central]
        described = torch.cat([torch.cat(features, -1), shape, shared], -1)
        prior = torch.logaddexp(thing, functional.logsigmoid(scores[..., 1]) - 2)
        prior = prior * (0.5 + 0.5 * scores[..., 3])
        meant = torch.stack([aim(described, prior, context) for aim in self.aims])
        return ViewGeometry(placed[..., :-1], placed[..., -1], meant)


def _describe_ray(ray: Tensor) -> Tensor:
    length = ray[:, :3].norm(2, -1, True)  # the reader's rays shrink where it is unsure
    return torch.cat([ray[:, :3] / (length + 1e-3), length, ray[:, 3:4] + 1, ray[:, 4:].sigmoid()], -1)


def _describe_boxes(boxes: Tensor, scores: Tensor) -> Tensor:
    """Each box by itself and among the things of its view, (batch, n, 19)."""
    centers = (boxes[..., :2] + boxes[..., 2:]) / 2
    sides = (boxes[..., 2:] - boxes[..., :2]).clamp_min(1e-3).log() + 2.3
    own = torch.cat([centers * 3, boxes[..., 3:] * 3, sides], -1)
    weights = (scores[..., :1].sigmoid() + 1e-6).square()
    weights = weights / weights.sum(1, keepdim=True)
    offset = own - (own * weights).sum(1, keepdim=True)
    spread = (offset[..., :2].square() * weights).sum(1, keepdim=True).add(0.02).sqrt()
    among = [offset, (offset[..., :2] / spread).clamp(-4, 4), spread.expand_as(centers)]
    return torch.cat(
        [own, torch.cat(among, -1), scores[..., :2].sigmoid(), scores[..., 2:4], scores[..., 4:] * 4], -1
    )


def _ray_features(centers: Tensor, halves: Tensor, points: Tensor, hand: Tensor, eyes: Tensor) -> Tensor:
    """How each box lies to every line along which people point or look, (batch, n, rays * features)."""
    spot, there = points[..., :2], points[..., 2].sigmoid()
    # Lines to the fingertip from the eye, shoulder, elbow, wrist and knuckle; then the reader's two rays.
    directions = torch.cat([spot[:, 5:] - spot[:, :5], hand[:, None, :2], eyes[:, None, :2]], 1)
    origins = torch.cat([spot[:, 4:5].expand(-1, 6, -1), spot[:, :1]], 1)
    valid = torch.cat([there[:, :5] * there[:, 5:], there[:, 4:5], there[:, :1]], 1)[:, None]
    unit = functional.normalize(directions, dim=-1)[:, None]
    offsets = centers[:, :, None] - origins[:, None]  # (batch, n, rays, 2)
    along = (offsets * unit).sum(-1)
    across = (offsets[..., 0] * unit[..., 1] - offsets[..., 1] * unit[..., 0]).abs()
    half_width = (halves[:, :, None] * unit.flip(-1).abs()).sum(-1) + 1e-3
    angle = torch.atan2(across, along)
    miss = torch.atan2((across - half_width).clamp_min(0), along)
    reach = torch.cat([hand[:, 3:4].expand(-1, 6), eyes[:, 3:4]], 1).exp()[:, None]
    features = [
        (angle + 0.04).log(),
        torch.exp(-miss * 6),
        (across / half_width).clamp_max(4) / 2,
        (offsets.norm(2, -1) / reach + 0.1).log(),
        # Which way the box lies off the line: a near-level finger errs upwards more than sideways.
        (functional.normalize(offsets, dim=-1)[..., 1] - unit[..., 1]) * 3,
        torch.ones_like(angle),
    ]
    return (torch.stack(features, -1) * valid[..., None]).flatten(2)


def turn(layout: Tensor, quarters: Tensor) -> Tensor:
    """A layout (..., LAYOUT_DIM) as seen after walking `quarters` (...) of the way anticlockwise round it."""
    angle = quarters.to(layout.dtype) * (torch.pi / 2)
    cos, sin = angle.cos(), angle.sin()
    u, v, x, y = layout[..., 0], layout[..., 1], layout[..., 3], layout[..., 4]
    still = torch.ones_like(angle)
    across = [u * cos + v * sin, v * cos - u * sin, layout[..., 2] * still]
    metres = [x * cos + y * sin, y * cos - x * sin, layout[..., 5] * still, layout[..., 6] * still]
    return torch.stack(across + metres, -1)
