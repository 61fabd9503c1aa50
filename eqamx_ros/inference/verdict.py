"""Put a query to the reasoner, and read its heads."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective, Role, Status
from eqamx_ros.inference.inventory import Inventory
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.naming import SecondLook
from eqamx_ros.inference.parts import Parts
from eqamx_ros.model.case import Case
from eqamx_ros.model.reasoner import STATUSES, Judgement

_RIVAL_SHARE = 0.25  # of the best object's probability, to be offered as another that may be meant
_MOST_CANDIDATES = 6
_WORTH_ANSWERING = 0.3  # the chance that a question is clear; asking back costs the speaker a turn too


@dataclass(frozen=True)
class Verdict:
    """The answer in terms of an `Inventory`'s objects."""

    status: Status
    value: str
    perspective: Perspective
    chances: tuple[float, float, float, float]  # what `Calibration` takes
    objects: tuple[tuple[int, Role, float], ...]  # number, role and score, the referent first
    candidates: tuple[int, ...]  # that could be meant, the likeliest first
    shares: tuple[float, ...]  # the probability of each


def judge(
    parts: Parts,
    inventory: Inventory,
    lexicon: Lexicon,
    query: Query,
    focus: int | None = None,
    among: Mapping[int, str] | None = None,
    second_look: SecondLook | None = None,
) -> Verdict:
    """Answer one query. `focus` and `among` are as for `Inventory.case`."""
    case, chosen = inventory.case(query, lexicon.embed, focus, among, second_look)
    heads = Judgement(*(field[0] for field in parts.reason(Case(*(field[None] for field in case)))))
    if among:  # they come first in the case, and nothing else can be meant
        offered = heads.referent * (torch.arange(len(chosen)) < len(among))
        heads = heads._replace(referent=functional.normalize(offered, p=1, dim=0))
    counting = query.intent in (Intent.COUNT, Intent.EXISTS)
    # "How many are left of that" is about "that", and so a follow-up's "it" means the same.
    pointer = heads.anchor if counting else heads.referent
    statuses = heads.status.softmax(0)
    missing = STATUSES[int(statuses.argmax())] is Status.NOT_FOUND
    value, chance = _value(query, heads, inventory, lexicon, chosen, None if missing else second_look)
    if counting and (query.anchor is None or query.intent is Intent.EXISTS):
        statuses = torch.tensor([1.0, 0.0, 0.0])  # these presume nothing, so "no" or "0" always answers
    ranked = pointer.topk(_MOST_CANDIDATES)
    numbers = chosen.tolist()
    rivals = {
        numbers[at]: float(pointer[at]) for at in ranked.indices[ranked.values > _RIVAL_SHARE * pointer.max()]
    }
    status = STATUSES[int(statuses.argmax())]
    if status is Status.AMBIGUOUS and (
        statuses[0] > _WORTH_ANSWERING or _all_alike(query, list(rivals), inventory, lexicon)
    ):
        status = Status.ANSWERED
    return Verdict(
        status,
        value,
        tuple(Perspective)[int(heads.perspective.argmax())],
        (chance, float(statuses[0]), float(ranked.values[0]), inventory.familiarity),
        tuple((numbers[at], role, float(scores[at])) for at, role, scores in _objects(query, value, heads)),
        tuple(rivals),
        tuple(rivals.values()),
    )


def name_chances(inventory: Inventory, lexicon: Lexicon, objects: Tensor) -> tuple[tuple[str, ...], Tensor]:
    """The vocabulary, and each object's distribution over it."""
    names, embeddings = lexicon.vocabulary
    return names, (inventory.name_vectors[objects] @ embeddings.T).softmax(-1)


def _all_alike(query: Query, rivals: list[int], inventory: Inventory, lexicon: Lexicon) -> bool:
    """Whether several objects fit the words, but the answer is the same whichever is meant."""
    if len(rivals) < 2 or query.target == Mention(deixis=query.target.deixis):
        return False
    if query.intent is Intent.COLOR:
        return len(inventory.colors[rivals, :-1].argmax(1).unique()) == 1
    if query.intent is Intent.NAME:
        return len(name_chances(inventory, lexicon, torch.tensor(rivals))[1].argmax(1).unique()) == 1
    return False


def _value(
    query: Query,
    heads: Judgement,
    inventory: Inventory,
    lexicon: Lexicon,
    chosen: Tensor,
    second_look: SecondLook | None,
) -> tuple[str, float]:
    if query.intent is Intent.COUNT:
        return str(int(heads.counts.argmax())), float(heads.counts.max())
    if query.intent is Intent.PERSPECTIVE:
        return str(tuple(Perspective)[int(heads.perspective.argmax())]), float(
            heads.perspective.softmax(0).max()
        )
    at = int(heads.referent.argmax())
    if query.intent is Intent.COLOR:
        chances = functional.normalize(inventory.colors[chosen, :-1], p=1)
        if second_look:
            chances[at] = second_look.colors(int(chosen[at]), chances[at])
        return _of_referent(COLORS, chances, heads.referent)
    if query.intent in (Intent.NAME, Intent.LOCATE, Intent.REPLY):
        if query.target.name and query.intent is not Intent.NAME:
            return query.target.name, float(heads.referent.max())
        names, chances = name_chances(inventory, lexicon, chosen)
        if second_look:
            chances[at] = second_look.names(int(chosen[at]), names, chances[at])
        return _of_referent(names, chances, heads.referent)
    return "yes" if heads.yes > 0 else "no", float(heads.yes.abs().sigmoid())


def _of_referent(values: tuple[str, ...], chances: Tensor, pointer: Tensor) -> tuple[str, float]:
    """The referent's likeliest value. It is also right when another object of that value is meant."""
    best = int(chances[pointer.argmax()].argmax())
    return values[best], float(pointer @ chances[:, best])


def _objects(query: Query, value: str, heads: Judgement) -> list[tuple[int, Role, Tensor]]:
    counting = query.intent in (Intent.COUNT, Intent.EXISTS)
    anchored = query.anchor is not None and query.intent is not Intent.IS_COLOR
    if not counting:
        referent = int(heads.referent.argmax())
        anchor = int(heads.anchor.index_fill(0, torch.tensor(referent), -1).argmax())
        return [(referent, Role.REFERENT, heads.referent), *[(anchor, Role.ANCHOR, heads.anchor)] * anchored]
    anchor = int(heads.anchor.argmax())
    ranked = [at for at in heads.fitting.argsort(descending=True).tolist() if not anchored or at != anchor]
    if query.intent is Intent.COUNT:
        counted = [(at, Role.COUNTED, heads.fitting) for at in ranked[: int(value)]]
        return [*[(anchor, Role.REFERENT, heads.anchor)] * anchored, *counted]
    found = [(ranked[0], Role.REFERENT, heads.fitting), *[(anchor, Role.ANCHOR, heads.anchor)] * anchored]
    return found if value == "yes" else []
