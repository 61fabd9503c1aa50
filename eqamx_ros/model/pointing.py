"""Which box of a view the speaker's hand or gaze means."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.geometry import BOX_FEATURES, VIEW_FEATURES, ViewFeatures, describe_boxes
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.layers import SetAttention, mlp, overlaps, pick
from eqamx_ros.model.objectness import BoxFacts
from eqamx_ros.model.torchscript import exported

CHOICES = 32  # boxes of a view that a gesture may mean: the likeliest whole things
JUDGES = 3  # trained apart, they err in different ways
AIM_FEATURES = 7 * 6 + 6  # six for each of seven lines, and six for the box's nearness and nesting


class Judge(nn.Module):
    """One opinion on which box is meant."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.entry = mlp(AIM_FEATURES + BOX_FEATURES + VIEW_FEATURES, 2 * width, 2 * width, width)
        self.layer = SetAttention(width)
        self.exit = nn.Linear(width, 1)
        self.unseen = mlp(VIEW_FEATURES, width, 1)
        self.gesturing = mlp(VIEW_FEATURES + 1, width, 1)

    def forward(self, features: Tensor, prior: Tensor, context: Tensor) -> Tensor:
        """Log probabilities as `Pointing` gives them, from a log `prior` (batch, n) for each box."""
        logits = self.exit(self.layer(self.entry(features), prior))[..., 0] + prior
        which = torch.cat([logits, self.unseen(context)], -1).log_softmax(-1)
        gesturing = self.gesturing(torch.cat([context, which[:, -1:].detach().exp()], -1))
        return torch.cat([which + functional.logsigmoid(gesturing), functional.logsigmoid(-gesturing)], -1)


def likeliest_wholes(facts: BoxFacts, count: int) -> Tensor:
    """The indices (batch, count) of the boxes that are worth pointing at."""
    return (torch.maximum(facts.thing, facts.whole - 1) + facts.lead).topk(count).indices


def pick_facts(facts: BoxFacts, kept: Tensor) -> BoxFacts:
    """The facts of the boxes with the indices `kept` (batch, k)."""
    return BoxFacts(
        pick(facts.thing, kept), pick(facts.whole, kept), pick(facts.person, kept), pick(facts.lead, kept)
    )


class Pointing(nn.Module):
    """Chooses the box that a gesture means.

    It sees boxes and rays but no pixels, so it learns from made-up gestures in real clutter.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.choices, self.ego = CHOICES, VIEWS.index("ego")
        self.eye, self.knuckle, self.fingertip = EYE, KNUCKLE, FINGERTIP
        self.view_features = ViewFeatures()
        self.judges = nn.ModuleList(Judge(width) for _ in range(JUDGES))

    def forward(self, boxes: Tensor, facts: BoxFacts, gesture: Gesture, view: Tensor) -> Tensor:
        """Probabilities (batch, n + 2): of each box; that an unseen thing is meant; that nobody gestures."""
        kept = likeliest_wholes(facts, self.choices)
        chances = self.opinions(pick(boxes, kept), pick_facts(facts, kept), gesture, view).mean(0).softmax(-1)
        return torch.cat(
            [torch.zeros_like(facts.thing).scatter(1, kept, chances[:, :-2]), chances[:, -2:]], 1
        )

    @exported
    def opinions(self, boxes: Tensor, facts: BoxFacts, gesture: Gesture, view: Tensor) -> Tensor:
        """Each judge's log probabilities for all the given boxes, (JUDGES, batch, n + 2)."""
        centers, halves = (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]) / 2
        reach = gesture.spans[:, None, :1].exp()
        tip_gap = ((gesture.points[:, None, self.fingertip] - centers).abs() - halves).clamp_min(0)
        near = [
            (tip_gap.norm(2, -1, True) / reach + 0.1).log(),
            (halves.norm(2, -1, True) / reach + 1e-3).log(),
        ]
        # A box round several good ones is a group; a poor box inside a good one is a part.
        inside = overlaps(boxes)[1].square() * (1 - torch.eye(boxes.shape[1], device=boxes.device))
        good = (facts.lead[..., None] * 4 + 2).sigmoid()
        nested = [inside @ facts.whole[..., None].sigmoid(), inside @ good, inside.transpose(1, 2) @ good]
        context = self.view_features(gesture, view)
        features = [
            self._lines(centers, halves, gesture),
            torch.cat(near, -1) * gesture.presence[:, None, self.knuckle, None].sigmoid(),
            torch.cat(nested, -1).clamp_max(3),
            # The ego camera turns with the head, so its centre is the gaze.
            (centers.norm(2, -1, True) + 0.02).log() * (view == self.ego)[:, None, None],
            describe_boxes(boxes, facts),
            context[:, None].expand(-1, boxes.shape[1], -1),
        ]
        thing, whole = (functional.logsigmoid(facts.thing), functional.logsigmoid(facts.whole))
        described, prior = torch.cat(features, -1), torch.logaddexp(thing, whole - 2).clamp_min(-6) / 2
        return torch.stack([judge(described, prior, context) for judge in self.judges])

    def _lines(self, centers: Tensor, halves: Tensor, gesture: Gesture) -> Tensor:
        """How each box lies to every line along which people point or look, (batch, n, lines * features)."""
        points, there, tip = gesture.points, gesture.presence.sigmoid(), self.fingertip
        # Lines to the fingertip from each other keypoint, and then the reader's own two rays.
        directions = torch.cat([points[:, tip, None] - points[:, :tip], gesture.directions[..., :2]], 1)
        starts = torch.where(torch.arange(tip + 2, device=points.device) > tip, self.eye, self.knuckle)
        valid = torch.cat([there[:, :tip] * there[:, tip, None], there[:, starts[tip:]]], 1)[:, None]
        reach = torch.cat([gesture.spans[:, :1].expand(-1, tip), gesture.spans], 1).exp()[:, None]
        unit = functional.normalize(directions, dim=-1)[:, None]
        offsets = centers[:, :, None] - points[:, starts][:, None]  # (batch, n, lines, 2)
        along = (offsets * unit).sum(-1)
        across = (offsets[..., 0] * unit[..., 1] - offsets[..., 1] * unit[..., 0]).abs()
        half_width = (halves[:, :, None] * unit.flip(-1).abs()).sum(-1) + 1e-3
        angle = torch.atan2(across, along)
        miss = torch.atan2((across - half_width).clamp_min(0), along)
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
