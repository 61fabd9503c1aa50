"""Which boxes are whole things, and which are parts, groups, doubles or people."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.encoders.siglip import LOGIT_BIAS
from eqamx_ros.model.layers import Contest, mlp, overlaps
from eqamx_ros.model.vq_fusion import KIND_DIM
from eqamx_ros.model.words import Rivals

_CUES = 13


class BoxFacts(NamedTuple):
    """Logits of what each box shows. Each field is (batch, boxes)."""

    thing: Tensor  # logit that it is the one box of a thing at hand: what "how many things" counts
    whole: Tensor  # logit that it is the one box of anything whole, a person or the furniture too
    person: Tensor  # logit that it is a person or a part of one
    lead: Tensor  # the detector's score beside those of its five favourites, in halves of a logit


class Objectness(nn.Module):
    """Judges each box by its scores, its shape and its codes, against the boxes that overlap it."""

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.look_bias = LOGIT_BIAS
        self.appearance = nn.Sequential(nn.Dropout(0.2), nn.Linear(KIND_DIM, width), nn.ReLU())
        self.entry = mlp(_CUES + width, 2 * width, width)
        self.contest = Contest(width, pair_features=5)
        self.exit = mlp(_CUES + 3 * width + 2, 2 * width, 2 * width, 3)

    def forward(
        self, boxes: Tensor, half_size: Tensor, person_cover: Tensor, rivals: Rivals, kinds: Tensor
    ) -> BoxFacts:
        """The facts of each box of a batch of views.

        `boxes`, `half_size` and `person_cover` are fields of `Detections`, and `kinds` (batch, n, KIND_DIM)
        are codes.
        """
        score = torch.maximum(rivals.best, rivals.body)
        lead = (score - score.topk(5).values.mean(1, keepdim=True)) / 2
        sides = (boxes[..., 2:] - boxes[..., :2]).clamp_min(1e-3).log()
        cut_off = (boxes.abs() > half_size.repeat(1, 2)[:, None] * 0.98).sum(-1) / 2
        scores = [(score + 2) / 2, lead, (rivals.body - rivals.best).clamp(-6, 4) / 3]
        scores += [rivals.total - rivals.best, (rivals.look_best + self.look_bias) / 4]
        scores += [rivals.look_total - rivals.look_best, (rivals.agreement + 1e-4).log() / 3 + 1]
        shape = [sides.mean(-1) + 2, (sides[..., 0] - sides[..., 1]).abs(), sides[..., 1] + 2, cut_off]
        cues = torch.stack(scores + shape + [person_cover, person_cover.square()], -1)
        appearance = self.appearance(kinds)
        hidden = self.entry(torch.cat([cues, appearance], -1))
        iou, inside = overlaps(boxes)
        unit = functional.normalize(kinds, dim=-1)
        ahead = (score[:, None] - score[:, :, None]).mul(2).tanh()
        pairs = torch.stack([iou, inside, inside.transpose(1, 2), unit @ unit.transpose(1, 2), ahead], -1)
        contested = self.contest(hidden, pairs, iou)
        # Things at hand stand together, where the background's lie apart.
        centers = (boxes[..., :2] + boxes[..., 2:]) / 2
        apart = (centers - (centers * score.softmax(1)[..., None]).sum(1, True)) * 3
        logits = self.exit(torch.cat([cues, appearance, hidden, contested, apart], -1)) * 2
        thing, whole, person = logits.unbind(-1)
        return BoxFacts(thing, whole, person, lead)
