"""Fuses the question with the objects: a pointer to the referent, and a head for each kind of answer."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.query import Intent
from eqamx_ros.core.terms import Status
from eqamx_ros.model.case import CONTEXT_DIM, OBJECTS, SLOT_VALUES, Case
from eqamx_ros.model.geometry import turn
from eqamx_ros.model.grounding import Description, Relations, Salience, fuse_layout
from eqamx_ros.model.layers import mlp, soft_log

STATUSES = (Status.ANSWERED, Status.AMBIGUOUS, Status.NOT_FOUND)
_WORDS = 24  # width of the question's embedding
_SUMMARY = 20  # numbers that `_summarize` gives for two mentions


class Judgement(NamedTuple):
    """The reasoner's output, with a leading batch axis. Sides are the speaker's, then the observer's."""

    status: Tensor  # (3,) logits of STATUSES
    yes: Tensor  # () logit
    perspective: Tensor  # (3,) logits
    counts: Tensor  # (objects + 1,) probabilities
    referent: Tensor  # (objects,) probabilities
    anchor: Tensor  # (objects,) probabilities
    fitting: Tensor  # (objects,) for each, the probability that all the words fit it
    # The steps on the way, each of which is taught by the simulator's truth.
    thing: Tensor  # (objects,) logits
    meant: Tensor  # (objects + 1,) log probabilities
    named: Tensor  # (mentions, objects) logits
    places: Tensor  # (sides, objects, locations) logits
    relations: Tensor  # (sides, objects, anchors, relations) logits
    anchors: Tensor  # (anchors,) indices
    side: Tensor  # (sides,) log probabilities


class Pointer(nn.Module):
    """Attention over the objects, from how well each fits the words and the gesture."""

    def __init__(self) -> None:
        super().__init__()
        self.gains = nn.Linear(_WORDS, 2)
        self.query = nn.Linear(_WORDS, 24)
        self.key = nn.Linear(6, 24)
        self.lift = nn.Linear(24, 1)

    def forward(self, fit: Tensor, meant: Tensor, words: Tensor) -> Tensor:
        """Probabilities for fits (batch, sides, objects), given the gesture's (batch, objects + 1)."""
        ones = torch.ones_like(fit)
        gesture = meant[:, None, :-1] * ones
        cues = [soft_log(fit), soft_log(gesture + 0.02 * meant[:, None, -1:]), fit, gesture]
        cues += [(fit * gesture).sum(-1, True) * ones, fit.amax(-1, True) * ones]
        keys = torch.stack(cues, -1)
        gains = functional.softplus(self.gains(words))[:, None, None] * 4
        lift = self.lift((self.key(keys) + self.query(words)[:, None, None]).relu())[..., 0]
        return ((keys[..., :2] * gains).sum(-1) + lift * 2).softmax(-1)


class Reasoner(nn.Module):
    """One network for all eight tasks. It reads the words from both sides, then weighs the two readings."""

    offsets: Tensor

    def __init__(self) -> None:
        super().__init__()
        sizes = torch.tensor([0, *map(len, SLOT_VALUES)])
        self.register_buffer("offsets", sizes.cumsum(0)[:-1], persistent=False)
        self.slots = nn.Embedding(int(sizes.sum()), 2 * _WORDS)
        nn.init.normal_(self.slots.weight, std=0.25)
        self.words = nn.Sequential(nn.ReLU(), nn.Linear(2 * _WORDS, _WORDS))
        self.salience, self.description, self.relations = Salience(), Description(), Relations()
        self.to_anchor, self.to_referent = Pointer(), Pointer()
        self.anchoring = mlp(_WORDS + 4, 24, 1)
        self.side = mlp(2 * _SUMMARY + _WORDS + 2, 64, 32, 1)
        self.heads = mlp(3 * _SUMMARY + _WORDS + CONTEXT_DIM + 6, 128, 64, 7)
        self.likely_counts = nn.Parameter(torch.zeros(OBJECTS + 1))  # log odds, of what people ask to count
        self.presence = nn.Parameter(torch.tensor([1.0, 0.0]))  # a gain and a shift, on the best fit's logit
        self.exists = tuple(Intent).index(Intent.EXISTS)

    def forward(self, case: Case) -> Judgement:
        """Answer a batch of questions."""
        slots = case.slots.clone()
        slots[:, 5::5].clamp_(max=1)  # which colour is named is for `Description` alone to know
        words = self.words(self.slots(slots + self.offsets).sum(1))
        thing, log_meant = self.salience(case)
        meant = torch.where(case.focus.sum(1, True) > 0, functional.pad(case.focus, (0, 1)), log_meant.exp())
        fused = fuse_layout(case)
        quarters = functional.pad(case.context[:, -1:], (1, 0))
        fits, named, places = self.description(case, thing, meant, turn(fused[:, None], quarters[:, :, None]))

        anchor = self.to_anchor(fits[:, 1], meant, words)
        anchors = anchor.amax(1).topk(4).indices
        relations = self.relations(case, fused, quarters, anchors)
        fitting = fits[:, 0] * self._related(case, relations, anchors, fits[:, 1], anchor, meant, words)
        referent = self.to_referent(fitting, meant, words)

        summary = torch.cat([_summarize(fitting, referent, meant), _summarize(fits[:, 1], anchor, meant)], -1)
        side = self._choose_side(case, summary, words)
        weights = side.exp()[..., None]
        referent, anchor = (referent * weights).sum(1), (anchor * weights).sum(1)
        extras = [
            _color_agreement(case, referent, anchor),
            side.exp(),
            meant[:, -1:],
            meant[:, :-1].amax(1, True),
        ]
        context = functional.pad(case.context[:, :-1], (0, 1))
        fusion = [(summary * weights).sum(1), summary.flatten(1), words, context, torch.cat(extras, -1)]
        heads = self.heads(torch.cat(fusion, -1)) * 2
        strange = 1 - case.context[:, 16]
        prior = (self.likely_counts * 2 * strange[:, None]).exp()
        count = functional.normalize((_count(fitting) * weights).sum(1) * prior, p=1.0, dim=-1)
        fitting = (fitting * weights).sum(1)
        # In a photograph, whatever else the heads read would only add noise to "is there a cup".
        present = fitting.amax(1).clamp(1e-4, 1 - 1e-4).logit() * self.presence[0] + self.presence[1]
        yes = torch.lerp(heads[:, 3], present, strange * (case.slots[:, 0] == self.exists))
        return Judgement(
            heads[:, :3], yes, heads[:, 4:], count, referent, anchor, fitting,
            thing, log_meant, named, places, relations, anchors, side,
        )  # fmt: skip

    def _related(
        self,
        case: Case,
        logits: Tensor,
        anchors: Tensor,
        fit: Tensor,
        pointer: Tensor,
        meant: Tensor,
        words: Tensor,
    ) -> Tensor:
        """The chance that each object stands in the named relation to an anchor, (batch, sides, objects)."""
        rows = torch.arange(anchors.shape[0], device=anchors.device)
        holds = logits[rows, :, :, :, (case.slots[:, 2] - 1).clamp_min(0)].sigmoid()
        holds = holds * (1 - functional.one_hot(anchors, fit.shape[2]).transpose(1, 2)[:, None])
        cues = torch.stack(
            [fit, pointer, fit.amax(-1, True) * pointer, meant[:, None, :-1].expand_as(fit)], -1
        )
        cues = cues.gather(2, anchors[:, None, :, None].expand(-1, 2, -1, 4))
        hidden = torch.cat([cues, words[:, None, None].expand(-1, 2, anchors.shape[1], -1)], -1)
        share = cues[..., 1].clamp(1e-4, 1 - 1e-4).logit()
        is_anchor = (share + self.anchoring(hidden)[..., 0] * 4).sigmoid()
        related = 1 - (1 - holds * is_anchor[:, :, None] * 0.9999).log().sum(-1).exp()
        return torch.where(case.slots[:, 2, None, None] > 0, related, 1.0)

    def _choose_side(self, case: Case, summary: Tensor, words: Tensor) -> Tensor:
        which = torch.arange(2, device=summary.device)[None, :, None].expand(summary.shape[0], -1, -1)
        shared = torch.cat([words, case.context[:, 17:18]], -1)[:, None].expand(-1, 2, -1)
        logits = (
            self.side(torch.cat([summary, summary.flip(1), shared, which.to(summary.dtype)], -1))[..., 0] * 2
        )
        stated = case.slots[:, 1:2] == which[..., 0] + 1
        return (logits + 20 * stated).log_softmax(1)


def _summarize(fit: Tensor, pointer: Tensor, meant: Tensor) -> Tensor:
    """What the heads need to know of one mention's fits, (batch, sides, 10)."""
    best = fit.topk(2).values
    agreement = (fit * meant[:, None, :-1]).sum(-1, True)
    chances = torch.cat([best, agreement, (fit * pointer).sum(-1, True), pointer.amax(-1, True)], -1)
    ratio = agreement / (best[..., :1] + 1e-3)
    return torch.cat([chances * 2 - 1, soft_log(chances[..., :3]), ratio, fit.sum(-1, True).clamp_max(3)], -1)


def _color_agreement(case: Case, referent: Tensor, anchor: Tensor) -> Tensor:
    """The odds that the referent has the anchor's colour, and the colour that is named, (batch, 2)."""
    colors = functional.normalize(case.colors[..., :-1], p=1.0, dim=-1)
    distinct = 1 - torch.eye(referent.shape[1], device=referent.device)
    pairs = referent[:, :, None] * anchor[:, None] * distinct
    same = (pairs * (colors @ colors.transpose(1, 2))).sum((1, 2)) / (pairs.sum((1, 2)) + 1e-6)
    named = (referent[:, None] @ colors)[:, 0].gather(1, (case.slots[:, 10:11] - 1).clamp_min(0))
    return torch.cat([same[:, None], named], 1).mul(0.98).add(0.01).logit() / 2


def _count(fitting: Tensor) -> Tensor:
    """The distribution of how many objects fit, if each does so independently, (..., objects + 1)."""
    counts = functional.pad(torch.ones_like(fitting[..., :1]), (0, fitting.shape[-1]))
    for chance in fitting.split(1, -1):
        counts = torch.lerp(counts, counts.roll(1, -1), chance)
    return counts
