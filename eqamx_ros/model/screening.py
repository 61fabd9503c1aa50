"""Tells real objects from parts, duplicates, furniture and the speaker's own body."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.candidates import CUES, CUT_OFF, SIZE
from eqamx_ros.model.detector import TEXT_DIM
from eqamx_ros.model.layers import mlp, overlaps
from eqamx_ros.model.patch_encoder import PATCH_DIM
from eqamx_ros.model.torchscript import exported

LOOK_DIM = TEXT_DIM + PATCH_DIM
_DIRECTIONS = 128  # principal components that span what renders look like


def raw_looks(embeddings: Tensor, patches: Tensor) -> Tensor:
    """Both frozen encoders' features of a box, with equal weight, (..., LOOK_DIM)."""
    return torch.cat([embeddings[..., :-2], functional.normalize(patches, dim=-1)], -1)


class Screening(nn.Module):
    """Scores each candidate against its rivals, and says how like the training renders it looks.

    What is learnt from deep features of renders misleads on a photograph. So every network that reads
    such features is scaled by `familiarity`, and has learnt to do without them where that is zero.
    """

    mean: Tensor
    spread: Tensor
    directions: Tensor
    familiar_range: Tensor

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(LOOK_DIM))
        self.register_buffer("spread", torch.ones(LOOK_DIM))
        self.register_buffer("directions", torch.zeros(LOOK_DIM, _DIRECTIONS))
        self.register_buffer("familiar_range", torch.tensor([0.0, 1.0]))  # of `strangeness`
        self.size_cue, self.cut_off_cue = SIZE, CUT_OFF
        self.own = nn.Linear(CUES, width)
        self.rival = nn.Linear(CUES, width)
        self.pair = nn.Linear(5, width)
        self.contest = nn.Linear(width, width)
        self.deep = nn.Sequential(nn.Dropout(0.3), nn.Linear(LOOK_DIM, 2 * width), nn.ReLU())
        self.whole = mlp(CUES + width, 2 * width, 1)
        self.thing = mlp(CUES + 3 * width + 4, 2 * width, 2 * width, 1)

    def strangeness(self, looks: Tensor) -> Tensor:
        """How much of a view's looks (..., n, LOOK_DIM) lies outside the span of the renders', (...)."""
        outside = looks.square().sum(-1) - (looks @ self.directions).square().sum(-1)
        return outside.mean(-1) / looks.shape[-1]

    @exported
    def looks(self, embeddings: Tensor, patches: Tensor) -> tuple[Tensor, Tensor]:
        """One view's standardized deep features (n, LOOK_DIM), and its familiarity in 0..1 for each (n,)."""
        looks = (raw_looks(embeddings, patches) - self.mean) / self.spread
        low, high = self.familiar_range[0], self.familiar_range[1]
        return looks, ((high - self.strangeness(looks)) / (high - low)).clamp(0, 1).expand(len(looks))

    def forward(self, boxes: Tensor, cues: Tensor, looks: Tensor, familiarity: Tensor) -> Tensor:
        """Two logits a candidate, (batch, n, 2): it is one of the things at hand; it is any whole object."""
        iou, inside = overlaps(boxes)
        # In a render only furniture and people are large or leave the frame. A coat or a television may too.
        cues = cues.clone()
        cues[..., self.size_cue] *= 0.3 + 0.7 * familiarity
        cues[..., self.cut_off_cue] *= 0.3 + 0.7 * familiarity
        unit = functional.normalize(looks, dim=-1)
        lead = (cues[:, None, :, 0] - cues[:, :, None, 0]).mul(4).tanh()
        pairs = torch.stack([iou, inside, inside.transpose(1, 2), unit @ unit.transpose(1, 2), lead], -1)
        hidden = (self.pair(pairs) + self.own(cues)[:, :, None] + self.rival(cues)[:, None]).relu()
        touching = (iou > 0) & (iou < 0.999)
        contest = (self.contest(hidden).relu() * touching[..., None]).amax(2)
        plain = torch.cat([cues, contest], -1)
        whole = self.whole(plain)
        # Things at hand stand together, where the background's lie apart.
        centers, weights = (boxes[..., :2] + boxes[..., 2:]) / 2, whole.detach().sigmoid()
        apart = (centers - (centers * weights).sum(1, True) / weights.sum(1, True)) * 4
        gate = familiarity[..., None]
        extra = [
            self.deep(looks) * gate,
            gate,
            apart[..., :1].abs() * gate,
            apart[..., 1:] * gate,
            whole.detach() / 4,
        ]
        return torch.cat([self.thing(torch.cat([plain, torch.cat(extra, -1)], -1)), whole], -1)
