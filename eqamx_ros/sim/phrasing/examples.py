"""Random queries of every shape, with their wordings: the question reader's lessons and exams."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from eqamx_ros.core.query import LOCATIONS, RELATIONS, SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective
from eqamx_ros.sim.phrasing import Sentence, frames, lexicon, phrase_with_spans
from eqamx_ros.sim.phrasing.names import FURNITURE, HOLDERS, SURFACES, Names
from eqamx_ros.sim.phrasing.sentence import pick

# How often each intent is drawn. Small talk is the most varied, so it needs the most examples.
_INTENTS = (
    *(Intent.UNSUPPORTED,) * 10,
    *(Intent.NAME,) * 7,
    *(Intent.EXISTS, Intent.COLOR, Intent.COUNT, Intent.VERIFY, Intent.REPLY) * 4,
    *(Intent.LOCATE, Intent.SAME_COLOR) * 3,
    *(Intent.IS_COLOR,) * 2,
    Intent.PERSPECTIVE,
)
_COMMON_LOCATIONS = ("left", "right", "left", "right", "front", "back", "center", "top", "bottom")
# Most real questions are short, and a grammar left to itself seldom draws those.
_BRIEF = 0.4
_RULING_OUT = 0.15  # of replies
_COUNTING = (Intent.COUNT, Intent.EXISTS)
_ODD_KINDS = ("round", "square", "metal", "plastic", "wooden", "glass", "rectangular", "shiny", "electronic")


def names_for(household: Sequence[str], dictionary: Iterable[str] = ()) -> Names:
    """A supply of names whose random words include none that means something in the grammar."""
    sources = (frames.SPOKEN, *(value for value in vars(lexicon).values() if isinstance(value, dict)))
    grammar = re.findall(r"[a-z]+", " ".join(str(list(source.values())) for source in sources))
    return Names(household, set(dictionary) - set(grammar))


def random_example(names: Names, rng: np.random.Generator, style: str) -> tuple[Query, Sentence]:
    """A query and one wording of it."""
    intent = pick(rng, _INTENTS)
    if intent is Intent.UNSUPPORTED:
        # Small talk needs something to be about, though its reading holds nothing.
        about = Query(intent, _mention(names, rng, 0.8, 0.35), anchor=_mention(names, rng, 1, 0))
        return Query(intent), phrase_with_spans(about, rng, style, names)
    rules_out = intent is Intent.REPLY and style != "template" and rng.random() < _RULING_OUT
    query = _ruling_out(names, rng) if rules_out else _query(intent, names, rng)
    if style != "spoken" or rng.random() > _BRIEF:
        return query, phrase_with_spans(query, rng, style, names)
    query = query if rules_out else _simplified(query, rng)
    wordings = (phrase_with_spans(query, rng, style, names) for _ in range(2))
    return query, min(wordings, key=lambda sentence: len(sentence.text))


def _simplified(query: Query, rng: np.random.Generator) -> Query:
    """With at most one attribute, or else the relation, and a plain anchor."""
    target, anchor = query.target, query.anchor
    attributes = [field for field in ("color", "size", "location") if getattr(target, field)]
    kept = pick(rng, attributes) if attributes and not query.relation else ""
    target = replace(target, **{field: "" for field in attributes if field != kept})  # type: ignore[arg-type]
    if anchor is not None and query.intent is not Intent.IS_COLOR:
        pointed = Mention(deixis=pick(rng, (Deixis.THAT, Deixis.IT)))
        anchor = Mention(anchor.name) if anchor.name and rng.random() < 0.9 else pointed
    perspective = query.perspective if target.location else None
    return Query(query.intent, target, query.relation, anchor, perspective)


def _ruling_out(names: Names, rng: np.random.Generator) -> Query:
    described = _mention(names, rng, named=0.4, pointed=0)
    if described != Mention() and rng.random() < 0.4:
        return Query(Intent.REPLY, anchor=described)
    target = pick(rng, (Mention(), replace(described, location="")))
    return Query(Intent.REPLY, target, anchor=Mention(deixis=Deixis.IT))


def _query(intent: Intent, names: Names, rng: np.random.Generator) -> Query:
    target = _target(intent, names, rng)
    relation, anchor = "", None
    if intent is Intent.IS_COLOR:
        anchor = Mention(color=pick(rng, COLORS))
    elif intent is Intent.SAME_COLOR:
        anchor = _mention(names, rng, named=0.8, pointed=0.2)
    elif target.deixis is not Deixis.IT and rng.random() < _relation_chance(intent, target):
        relation, anchor = pick(rng, (*RELATIONS, "next")), _mention(names, rng, named=0.75, pointed=0.25)
        if anchor.name and rng.random() < 0.3:
            usual = pick(rng, (SURFACES, FURNITURE, *[HOLDERS] * 4 * (relation == "next")))
            anchor = replace(anchor, name=pick(rng, usual))
        if (intent in _COUNTING or not target.name) and rng.random() < 0.1:
            relation, anchor = "next", Mention(pick(rng, HOLDERS[:8]))  # "in the bowl"
    spatial = relation or target.location or (anchor and anchor.location)
    stated = intent is not Intent.PERSPECTIVE and rng.random() < (0.3 if spatial else 0.04)
    perspectives = (*(Perspective.SPEAKER, Perspective.OBSERVER) * 6, Perspective.NEUTRAL)
    return Query(intent, target, relation, anchor, pick(rng, perspectives) if stated else None)


def _relation_chance(intent: Intent, target: Mention) -> float:
    if target == Mention():
        return 0.6 if intent is Intent.COUNT else 0.85
    return 0.15 if target.deixis is Deixis.THAT else 0.3


def _target(intent: Intent, names: Names, rng: np.random.Generator) -> Mention:
    named, pointed = {
        Intent.EXISTS: (0.85, 0.02),
        Intent.NAME: (0.2, 0.5),
        Intent.LOCATE: (0.85, 0.1),
        Intent.COUNT: (0.6, 0.04),
        Intent.VERIFY: (0.85, 0.03),
        Intent.REPLY: (0.4, 0.12),
    }.get(intent, (0.6, 0.4))
    target = _mention(names, rng, named, pointed)
    if intent in _COUNTING and target.name and rng.random() < 0.08:
        return pick(rng, (Mention("person"), replace(target, name=f"{pick(rng, _ODD_KINDS)} object")))
    if intent is Intent.NAME and target == Mention(target.name) and target.name:
        return replace(target, deixis=Deixis.THAT)  # nobody asks "what is the mug"
    return target


def _mention(names: Names, rng: np.random.Generator, named: float, pointed: float) -> Mention:
    """`named` and `pointed` are the chances of a name and of deixis."""
    name = names.draw(rng) if rng.random() < named else ""
    deixis = Deixis.THAT if rng.random() < pointed else Deixis.NONE
    if deixis is Deixis.THAT and rng.random() < 0.45:
        return Mention(deixis=pick(rng, (Deixis.THAT, Deixis.THAT, Deixis.IT)))
    color, size, location = rng.random(3) < ((0.3, 0.12, 0.22) if name else (0.45, 0.17, 0.35))
    return Mention(
        name,
        pick(rng, COLORS) if color else "",
        pick(rng, SIZES) if size else "",
        pick(rng, pick(rng, (LOCATIONS, LOCATIONS, _COMMON_LOCATIONS))) if location else "",
        deixis,
    )
