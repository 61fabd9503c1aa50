"""The benchmark's wordings: Table 11 of the EQA-MX paper, around CAESAR's referring expressions."""

import numpy as np

from eqamx_ros.core.nouns import article, plural
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Perspective
from eqamx_ros.sim.phrasing.names import pick

_RELATIONS = {
    "left": ("left of", "to the left of"),
    "right": ("right of", "to the right of"),
    "front": ("in front of",),
    "behind": ("behind",),
    "above": ("above",),
    "below": ("below",),
    "next": ("next to",),
}
PERSPECTIVES = {
    Perspective.SPEAKER: "considering the speaker's perspective, ",
    Perspective.OBSERVER: "considering the observer's perspective, ",
    Perspective.NEUTRAL: "considering the neutral perspective, ",
}
_FRAMES = {
    Intent.EXISTS: "is there {target} in the scene?",
    Intent.NAME: "what is the name of {target}?",
    Intent.COLOR: "what is the color of {target}?",
    Intent.SAME_COLOR: "is the color of {target} the same color as {anchor}?",
    Intent.PERSPECTIVE: "{target}. From which perspective is the object described?",
    Intent.VERIFY: "{target}, is the object referred to appropriately?",
    # The paper has no template for these.
    Intent.LOCATE: "where is {target}?",
    Intent.IS_COLOR: "is {target} {color}?",
    Intent.REPLY: "{target}.",
    Intent.UNSUPPORTED: "what time is it?",
}


def phrase(query: Query, rng: np.random.Generator) -> str:
    """One wording of the query, capitalized and punctuated."""
    text = _count(query, rng) if query.intent is Intent.COUNT else _question(query, rng)
    if query.perspective is not None:
        text = PERSPECTIVES[query.perspective] + text
    return text[0].upper() + text[1:]


def _question(query: Query, rng: np.random.Generator) -> str:
    if query.intent is Intent.EXISTS and query.target.deixis is Deixis.NONE:
        words = _description(query.target, rng)
        target = f"{'any' if rng.random() < 1 / 3 else article(words)} {words}"
    else:
        target = _definite(query.target, rng)
    anchor = query.anchor or Mention()
    return _FRAMES[query.intent].format(
        target=target + _relation(query, rng), anchor=_definite(anchor, rng), color=anchor.color
    )


def _count(query: Query, rng: np.random.Generator) -> str:
    target = query.target
    noun = plural(target.name) if target.name else "objects"
    among = "" if target.deixis is Deixis.NONE else "of those "
    things = "of them" if target == Mention(deixis=Deixis.IT) else among + _attributes(target, rng) + noun
    return f"how many {things} are{_relation(query, rng) or ' there'}?"


def _relation(query: Query, rng: np.random.Generator) -> str:
    if not query.relation or query.anchor is None:
        return ""
    return f" {pick(rng, _RELATIONS[query.relation])} {_definite(query.anchor, rng)}"


def _definite(mention: Mention, rng: np.random.Generator) -> str:
    if mention == Mention(deixis=Deixis.IT):
        return "it"
    return f"{'that' if mention.deixis is Deixis.THAT else 'the'} {_description(mention, rng)}"


def _description(mention: Mention, rng: np.random.Generator) -> str:
    noun = mention.name or pick(rng, ("object", "thing"))
    return _attributes(mention, rng) + noun


def _attributes(mention: Mention, rng: np.random.Generator) -> str:
    corner = "corner" if " " in mention.location and rng.random() < 0.5 else ""
    return "".join(f"{word} " for word in (mention.location, corner, mention.size, mention.color) if word)
