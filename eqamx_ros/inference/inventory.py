"""The objects of a scene, each fused over the views that see it, ready for any question."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.core.speaker import EYE, KNUCKLE, POINTS, SETTING
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.inference.matching import match_views
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import FAMILIAR, Percept
from eqamx_ros.model.case import NAME_DIM, OBJECTS, Case, encode_slots
from eqamx_ros.model.detector import name_logits
from eqamx_ros.model.geometry import turn
from eqamx_ros.model.layers import overlaps, soft_log

_UNSEEN_LOGIT = -20.0
_NAMED_PLACES = 7  # of OBJECTS, kept for what fits a name best, however unlike a thing at hand it is
_RIVAL_NAME = 0.6  # of the margin by which some other name fits a box better counts against the one asked for
_NESTED, _DUPLICATE = 0.7, 3.0  # a box with this share inside a better one, or round it, loses so many logits
_REMEMBERED = 256  # names; an inventory lives for as long as its table is still
_DETECTED, _WHOLE, _SCORE = 2, 7, 10  # places among a name's cues
_FAINTEST_VOTE = 0.01  # the chance of being meant, below which a thing is not worth offering
_PIXEL_TRUST = 0.5  # of the colour codes on a photograph, beside the frozen encoders


class Search(Protocol):
    """A second opinion on which objects fit a description; see `SecondLook`."""

    def name_evidence(self, name: str) -> Tensor: ...

    def color_evidence(self) -> Tensor: ...


class Inventory:
    """An object's number is its row in `members`."""

    def __init__(self, parts: Parts, percepts: Mapping[str, Percept]) -> None:
        self.percepts = percepts
        self.members, self.sides = match_views(parts, percepts)
        self.seen = self.members >= 0  # (objects, views)
        self._embeddings = self.gather(lambda _, percept: percept.embeddings)
        familiarity = self.gather(lambda _, percept: percept.familiarity)
        codes = self.gather(lambda _, percept: percept.codes)
        colors, self.name_vectors = parts.fuse(codes, self.seen, familiarity, self._embeddings)
        self._familiarity = familiarity.sum(1) / self.seen.sum(1)
        # The detector knows that a banana is yellow and a shaded cup white, where pixels alone mislead.
        known = self._detected(parts.color_probes).amax(1).log_softmax(1) * (1 - self._familiarity[:, None])
        trust = _PIXEL_TRUST + (1 - _PIXEL_TRUST) * self._familiarity[:, None]
        self.colors = _with_evidence(colors * trust, known)
        self.second_looks: dict[int, Tensor] = {}
        self._layout = self.gather(
            lambda view, percept: turn(percept.layout, torch.tensor(-self.sides[view]))
        )
        self._evidence = self.gather(lambda _, percept: _evidence(percept))
        scores = self.gather(lambda _, percept: percept.scores[:, :2].sigmoid())
        self.thingness, self.wholeness = scores.amax(1).unbind(1)
        self.familiarity = float(self._familiarity @ self.thingness / (self.thingness.sum() + 1e-6))
        self._salience = torch.maximum(scores[..., 0].sum(1), self._evidence[..., 3].sum(1) * 2)
        self._name_norm = (self.name_vectors @ parts.probes.T).logsumexp(1)
        self._best_score = self._detected(parts.probes).amax((1, 2))
        self._context = self._describe_context()
        self._name_fits: dict[tuple[str, bool], Tensor] = {}
        self._nested = torch.zeros(len(self.members), len(self.members), dtype=torch.bool)
        for at, boxes in enumerate(self.gather(lambda _, percept: percept.boxes).unbind(1)):
            inside = overlaps(boxes[None])[1][0] * self.seen[:, at]
            self._nested |= torch.maximum(inside, inside.T) > _NESTED
        self._nested.fill_diagonal_(False)

    def gather(self, column: Callable[[str, Percept], Tensor]) -> Tensor:
        """A value of each candidate, laid out as (objects, views, ...) with zeros where a view is blind."""
        columns = {view: column(view, percept) for view, percept in self.percepts.items()}
        like = next(iter(columns.values()))
        table = like.new_zeros(*self.members.shape, *like.shape[1:])
        for view, values in columns.items():
            at = VIEWS.index(view)
            table[self.seen[:, at], at] = values[self.members[self.seen[:, at], at]]
        return table

    def case(
        self,
        query: Query,
        embed: Callable[[str], Tensor],
        focus: int | None = None,
        among: Mapping[int, str] | None = None,
        search: Search | None = None,
    ) -> tuple[Case, Tensor]:
        """The reasoner's input without its batch axis, and the numbers of the objects in it.

        `focus` stands in for the gesture. With `among`, the target is one of those objects, each going by
        the name given there, and all others are blanked out. Only a photograph needs `search`.
        """
        search = search if self.familiarity < FAMILIAR else None
        mentions, colors = (query.target, query.anchor or Mention()), self.colors
        if search and (query.intent is Intent.SAME_COLOR or any(mention.color for mention in mentions)):
            colors = _with_evidence(colors.log(), search.color_evidence())
        wanted = [mention.name for mention in mentions]
        names = torch.stack([self._name_fit(name, embed, search) for name in wanted])
        priority = self._salience.clone()
        for fit in (fit for fit, name in zip(names, wanted, strict=True) if name):
            ranking = torch.lerp(fit[:, _SCORE], fit[:, _DETECTED] + fit[:, _WHOLE], self.familiarity)
            priority[ranking.topk(_NAMED_PLACES).indices] += 1.5 - self.familiarity
        priority[[*(among or ()), *([] if focus is None else [focus])]] += 100
        chosen = priority.topk(OBJECTS).indices
        if among:
            for number, name in among.items():
                names[0, number] = self._name_fit(name, embed, search)[number]
            query = replace(query, target=replace(query.target, name=name))
        focused = (chosen == (-1 if focus is None else focus)).float()
        objects = (self._evidence[chosen], self._layout[chosen], colors[chosen], focused)
        case = Case(torch.tensor(encode_slots(query)), names[:, chosen], *objects, self._context)
        return _only_first(case, len(among), names.amin(1, keepdim=True)) if among else case, chosen

    def runner_up(self, number: int) -> tuple[int, ...]:
        """The other thing that the gesture most likely means, if there is a gesture."""
        votes = self._evidence[..., 3].sum(1) * ~self._nested[number]
        votes[number] = 0
        return (int(votes.argmax()),) if votes.max() > _FAINTEST_VOTE else ()

    def _detected(self, names: Tensor) -> Tensor:
        """The detector's logits, (objects, views, names)."""
        logits = self._embeddings.new_full((*self.seen.shape, len(names)), _UNSEEN_LOGIT)
        logits[self.seen] = name_logits(self._embeddings[self.seen], names)
        return logits

    def _name_fit(self, name: str, embed: Callable[[str], Tensor], search: Search | None) -> Tensor:
        if not name:
            return torch.zeros(len(self.members), NAME_DIM)
        if (key := (name, search is not None)) not in self._name_fits:
            if len(self._name_fits) >= _REMEMBERED:
                self._name_fits.clear()
            text = embed(name)
            detected = self._detected(text[None])[..., 0]
            best = detected.amax(1)
            mean = (detected * self.seen).sum(1) / self.seen.sum(1)
            named = (self.name_vectors @ text - self._name_norm).clamp(-12, 0)
            plausible = named + (self.wholeness + 1e-3).log()
            cues = [named / 4 + 1, named.exp() * 2, (best + 3) / 2, (mean + 3) / 2]
            cues += [(best - self._best_score).clamp_max(0) / 2, (best - best.max()) / 2]
            cues += [(plausible - plausible.max()).clamp_min(-8) / 4, self.wholeness * 2, self._familiarity]
            scores = self._name_scores(name, best, search).clamp(-12, 4)
            cues += [self.seen.sum(1) / len(self.percepts), (scores + 3.5) / 2]
            cues += [(scores - scores.max()).clamp_min(-4), (scores.max() + 3.5).expand_as(scores) / 2]
            self._name_fits[key] = torch.stack(cues, 1)
        return self._name_fits[key]

    def _name_scores(self, name: str, detected: Tensor, search: Search | None) -> Tensor:
        """The encoders' logits for a name, less where another name or an overlapping box does better."""
        scores = detected + _RIVAL_NAME * (detected - self._best_score).clamp_max(0)
        if search:
            scores += search.name_evidence(name)
        duplicate, nested = np.zeros(len(scores), dtype=bool), self._nested.numpy()
        for number in scores.argsort(descending=True).tolist():
            if not duplicate[number]:  # a box that has lost, such as one round a group, beats no other
                duplicate |= nested[number]
        return scores - _DUPLICATE * torch.from_numpy(duplicate)

    def _describe_context(self) -> Tensor:
        per_view = torch.zeros(len(VIEWS), 5)
        for view, percept in self.percepts.items():
            unseen, nobody = percept.meant[-2:].exp().tolist()
            there = percept.reading[POINTS][2::3].sigmoid().tolist()
            per_view[VIEWS.index(view)] = torch.tensor([1, 1 - nobody, unseen, there[KNUCKLE], there[EYE]])
        shelf = float(
            torch.stack([percept.reading[SETTING][4] for percept in self.percepts.values()]).mean().sigmoid()
        )
        speaker_seen = 1.0 if "ego" in self.percepts else float(per_view[:, 3:].max())
        # Without its camera, the robot is taken to face the speaker, or to stand beside them at a shelf.
        assumed = (0 if shelf > 0.5 else 2) if speaker_seen > 0.5 else self.sides.get("top", 0)
        self.observer_side = self.sides.get("exo", assumed)
        scene = [shelf, self.familiarity, speaker_seen, self.observer_side == 0, self.observer_side]
        return torch.cat([per_view.flatten(), torch.tensor(scene)])


def _with_evidence(logits: Tensor, evidence: Tensor) -> Tensor:
    """Chances of the colours and, last, of no one colour, on which `evidence` is silent."""
    return (logits + torch.cat([evidence, evidence.amax(1, keepdim=True)], 1)).softmax(-1)


def _only_first(case: Case, count: int, worst_names: Tensor) -> Case:
    """Make all later objects junk that fits no name, and forget a gesture that means one of them."""
    case.names[:, count:] = worst_names
    case.evidence[count:, :, 1:3] = -2 * case.evidence[count:, :, :1]
    stale = case.evidence[:count, :, 3].sum() < case.evidence[count:, :, 3].sum()
    unmeant = case.evidence[0 if stale else count :]
    unmeant[..., 3], unmeant[..., 4] = 0, (soft_log(torch.zeros(())) + 2) * unmeant[..., 0]
    context = case.context.clone()
    if stale:
        context[1:15:5] = context[2:15:5] = context[3:15:5] = 0
    return case._replace(context=context)


def _evidence(percept: Percept) -> Tensor:
    meant = percept.meant[:-2].exp()
    thing, whole = (percept.scores[:, :2] / 4).clamp(-2, 2).unbind(1)
    return torch.stack(
        [torch.ones_like(meant), thing, whole, meant, soft_log(meant) + 2, percept.precision], 1
    )
