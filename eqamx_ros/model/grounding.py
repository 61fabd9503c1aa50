"""Learned modules that score objects against a gesture and against the parts of a noun phrase."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.query import LOCATIONS, RELATIONS, Intent
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.case import CONTEXT_DIM, EVIDENCE_DIM, NAME_DIM, Case
from eqamx_ros.model.geometry import turn
from eqamx_ros.model.layers import mlp, soft_log


class Salience(nn.Module):
    """Weighs what the views say: which objects are real, and which one the speaker means."""

    def __init__(self) -> None:
        super().__init__()
        views = len(VIEWS)
        self.thing = mlp(views * 3 + views + 1, 32, 1)
        self.meant = mlp(views * EVIDENCE_DIM + CONTEXT_DIM + 1, 48, 32, 1)
        self.nobody = mlp(CONTEXT_DIM + 1, 32, 1)

    def forward(self, case: Case) -> tuple[Tensor, Tensor]:
        """Logits of being a thing (batch, objects), and log probabilities of being meant, nobody's last."""
        context = case.context[:, None].expand(-1, case.evidence.shape[1], -1)
        known = torch.cat([case.evidence[..., :3].flatten(2), context[..., 0:15:5], context[..., 16:17]], -1)
        thing = self.thing(known) * 3
        votes = case.evidence[..., 3].sum(-1)
        lift = self.meant(torch.cat([case.evidence.flatten(2), context, thing.detach().sigmoid()], -1))[
            ..., 0
        ]
        # One view of a photograph has nothing to add to what `Geometry` made of it.
        more = (case.context[:, 0:15:5].sum(1, True) - 1 + case.context[:, 16:17]).clamp_max(1)
        learnt = self.nobody(torch.cat([case.context, votes.amax(1, True)], -1)) * 2
        gesturing = case.context[:, 1:15:5].amax(1, True).clamp(1e-3, 1 - 1e-3)
        nobody = torch.lerp((votes.sum(1, True) + 1e-2).log() - gesturing.logit(), learnt, more)
        return thing[..., 0], torch.cat([(votes + 1e-4).log() + lift * more * 2, nobody], 1).log_softmax(1)


class Doubt(nn.Module):
    """Softens and shifts logits where a scene is unfamiliar, because what they rest on is less sure there."""

    def __init__(self, kinds: int = 1) -> None:
        """The logits' last axis may list several `kinds`, each with a doubt of its own."""
        super().__init__()
        self.softening, self.shift = nn.Parameter(torch.zeros(kinds)), nn.Parameter(torch.zeros(kinds))

    def forward(self, logits: Tensor, case: Case) -> Tensor:
        strange = 1 - case.context[:, 16].view([-1] + [1] * (logits.dim() - 1))
        return logits * (1 - strange * self.softening.sigmoid()) + strange * self.shift


class Description(nn.Module):
    """How well each object fits a noun phrase's name, colour, place and size, from either side."""

    def __init__(self) -> None:
        super().__init__()
        self.counting = [tuple(Intent).index(intent) for intent in (Intent.COUNT, Intent.EXISTS)]
        self.name = mlp(NAME_DIM + 1, 48, 32, 1)
        self.detected_name = mlp(5, 24, 1)
        self.color = mlp(4, 16, 1)
        self.color_doubt, self.place_doubt = Doubt(), Doubt()
        self.place = mlp(7, 48, len(LOCATIONS))
        self.rank = mlp(9, 48, 32, len(LOCATIONS))
        self.size = mlp(3, 24, 1)

    def forward(
        self, case: Case, thing: Tensor, meant: Tensor, layout: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Fits (batch, mentions, sides, objects) for a layout (batch, sides, objects, LAYOUT_DIM).

        Also returns, for training, the logits of the names (batch, mentions, objects) and of all places.
        """
        slots = case.slots[:, 4:].unflatten(1, (2, 5))[:, :, None]  # (batch, mentions, 1, fields)
        count = thing.shape[1]
        # Only familiar scenes show which objects are at hand, and a chair can be asked about too.
        at_hand = (thing.sigmoid() * case.context[:, 16:17])[:, None, :, None].expand(-1, 2, -1, -1)
        # "What colour is the mug" and "how many mugs" take it for granted that there is one.
        asks = (case.slots[:, :1] == self.counting[1])[:, :, None, None].expand_as(at_hand).to(thing.dtype)
        tallies = (case.slots[:, :1] == self.counting[0])[:, :, None, None].expand_as(at_hand).to(thing.dtype)
        # In a photograph a name rests on the detector's score alone, not on what was learnt of our meshes.
        detected = self.detected_name(torch.cat([case.names[..., -3:], asks, tallies], -1))
        learnt = self.name(torch.cat([case.names, at_hand], -1))
        named = torch.lerp(detected, learnt, case.context[:, 16, None, None, None])[..., 0] * 3
        # Whatever the gesture singles out is "that thing", but pointing adds nothing to a count.
        singled = meant[:, :-1] / (meant.amax(1, True) + 1e-6)
        counts = (case.slots[:, :1] == self.counting[0]) | (case.slots[:, :1] == self.counting[1])
        singled = torch.stack([singled * ~counts, singled], 1).detach()
        unnamed = 1 - (-thing[:, None]).sigmoid() * (1 - singled)
        fit = torch.where(slots[..., 0] > 0, named.sigmoid(), unnamed)

        colors = case.colors[:, None].expand(-1, 2, -1, -1)
        share = colors.gather(3, (slots[..., 1:2] - 1).clamp_min(0).expand(-1, -1, count, -1))
        colored = self.color(
            torch.cat([share, soft_log(share), share / colors.amax(3, True), colors[..., -1:]], -1)
        )
        fit = (
            fit * torch.where(slots[..., 1] > 0, self.color_doubt(colored[..., 0] * 4, case).sigmoid(), 1.0)
        )[:, :, None]

        slots, spots = slots[:, :, None], layout[:, None]
        shelf = case.context[:, None, None, 15:16].expand(-1, 2, count, -1)
        places = self.place(torch.cat([layout[..., :3] * 2, layout[..., :3].abs() * 2, shelf], -1)) * 4
        lead = _lead(spots[..., 3:6] * 4, fit)
        flag = slots[..., :1].expand(-1, -1, 2, count, -1).to(lead.dtype)
        ranked = (
            self.rank(torch.cat([lead, flag, flag * 0 + shelf[:, None], flag * 0 + _rivals(fit)], -1)) * 4
        )
        chosen = (slots[..., 3:4] - 1).clamp_min(0).expand(-1, -1, 2, count, -1)
        located = (places[:, None] * (1 - flag * _rivals(fit)) + ranked).gather(4, chosen)[..., 0]
        fit = fit * torch.where(slots[..., 3] > 0, self.place_doubt(located, case).sigmoid(), 1.0)

        signed = spots[..., 6:] * (slots[..., 2:3] * 2 - 3)  # slot 1 is small, and 2 is large
        sized = self.size(torch.cat([_lead(signed * 2, fit), _rivals(fit)], -1))[..., 0] * 4
        return fit * torch.where(slots[..., 2] > 0, sized.sigmoid(), 1.0), named, places


def _rivals(fit: Tensor) -> Tensor:
    """About the chance that some other object fits too, (..., objects, 1)."""
    return (fit.sum(-1, True) - fit).clamp(0, 1).detach()[..., None]


def _lead(values: Tensor, fit: Tensor) -> Tensor:
    """How far each of (..., objects, k) lies above the highest and below the lowest of its rivals."""
    both = torch.cat([values, -values], -1)
    weighted = (both * 6).clamp(-30, 30).exp().double() * fit.detach()[..., None].double().pow(6)
    others = (weighted.sum(-2, True) - weighted).clamp_min(1e-12).log().to(values.dtype) / 6
    return (both - others).clamp(-2, 2)


class Relations(nn.Module):
    """Whether each object is left of, behind, next to (and so on) each likely anchor."""

    def __init__(self) -> None:
        super().__init__()
        self.judge = mlp(12, 48, 32, len(RELATIONS))
        self.doubt = Doubt(len(RELATIONS))

    def forward(self, case: Case, fused: Tensor, quarters: Tensor, anchors: Tensor) -> Tensor:
        """Logits (batch, sides, objects, anchors, relations) for the indices (batch, anchors)."""
        rows = torch.arange(anchors.shape[0], device=anchors.device)[:, None]
        trust = case.evidence[..., 0] * case.evidence[..., 5].exp()
        # A view's error is shared by its objects, so a pair is best compared in the views that see both.
        weights = trust[:, :, None] * trust[rows, anchors][:, None]
        within = ((case.layout[:, :, None] - case.layout[rows, anchors][:, None]) * weights[..., None]).sum(3)
        across = fused[:, :, None] - fused[rows, anchors][:, None]
        offset = (within + across * 0.02) / (weights.sum(3, True) + 0.02)
        ones = torch.ones_like(offset[..., :1])
        sizes = (fused[:, :, None, 6:].exp() + fused[rows, anchors][:, None, :, 6:].exp()) * 3
        shelf = case.context[:, None, None, 15:16] * ones
        gap = offset[..., 3:5].norm(2, -1, True) * 5
        fixed = torch.cat([gap, sizes, shelf, offset[..., 2:3].abs() * 2, soft_log(weights.sum(3, True))], -1)
        turned = turn(offset[:, None], quarters[:, :, None, None])
        scaled = torch.cat([turned[..., :3] * 3, turned[..., 3:6] * 6, turned[..., 6:].abs()], -1)
        logits = self.judge(torch.cat([scaled, fixed[:, None].expand(-1, 2, -1, -1, -1)], -1)) * 4
        return self.doubt(logits, case)


def fuse_layout(case: Case) -> Tensor:
    """Each object's layout, averaged over its views by their precision, (batch, objects, LAYOUT_DIM)."""
    trust = case.evidence[..., 0] * (case.evidence[..., 5] * 2).exp()
    return (case.layout * functional.normalize(trust, p=1.0, dim=-1)[..., None]).sum(2)
