"""Put an answer into words that a robot can say."""

from collections.abc import Sequence

from eqamx_ros.core.answer import GroundedObject
from eqamx_ros.core.nouns import article, plural, singular
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Perspective, Role

UNSUPPORTED = "I can only answer questions about the things that I see."
COLORLESS = "My camera is black and white, so I cannot tell colours."
_MOST_OFFERED = 3  # choices in a question back; more cannot be kept in mind
_RELATIONS = {
    "left": "to the left of",
    "right": "to the right of",
    "front": "in front of",
    "behind": "behind",
    "above": "above",
    "below": "below",
    "next": "next to",
}
_PERSPECTIVES = {
    Perspective.SPEAKER: "That is described from your perspective.",
    Perspective.OBSERVER: "That is described from my perspective.",
    Perspective.NEUTRAL: "That description is the same from either side.",
}


def answered(query: Query, value: str, objects: Sequence[GroundedObject], across: float) -> str:
    """`objects` has one entry an object. `across` is the referent's place in its picture, 0 to 1."""
    name = query.target.name or (objects[0].label if objects else "thing")
    that = f"{'The' if query.target.name and query.target.deixis is Deixis.NONE else 'That'} {name}"
    said = "Yes" if value == "yes" else "No"
    negation, do_not = ("", "") if value == "yes" else ("not ", "do not ")
    match query.intent:
        case Intent.COUNT:
            things = _noun(query.target) if value == "1" else plural(_noun(query.target))
            return f"I see {'no' if value == '0' else value} {things}{_place(query, objects)}."
        case Intent.EXISTS:
            return f"{said}, I {do_not}see {_a(_noun(query.target))}{_place(query, objects)}."
        case Intent.COLOR:
            return f"{that} is {value}."
        case Intent.IS_COLOR:
            return f"{said}, {that.lower()} is {negation}{(query.anchor or Mention()).color}."
        case Intent.SAME_COLOR:
            return f"{said}, {that.lower()} is {negation}the same colour as the {_anchor(query, objects)}."
        case Intent.PERSPECTIVE:
            return _PERSPECTIVES[Perspective(value)]
        case Intent.VERIFY:
            return f"{said}, your words and your gesture {do_not}mean the same thing."
        case Intent.LOCATE:
            return f"The {name} is {_where(across, objects[0].view)}."
    return f"That is {_a(value)}."


def not_found(query: Query) -> str:
    """Say what was looked for."""
    if query.anchor is None or query.intent is Intent.IS_COLOR:
        return f"I do not see {_a(_noun(query.target))}{_location(query.target)}."
    if query.intent is Intent.COUNT:
        return f"I do not see {_a(_noun(query.anchor))}."
    if not query.relation:
        return f"I do not see both {_a(_noun(query.target))} and {_a(_noun(query.anchor))}."
    return f"I do not see {_a(_noun(query.target))} {_RELATIONS[query.relation]} {_a(_noun(query.anchor))}."


def which(candidates: Sequence[GroundedObject]) -> str:
    """Ask which of the candidates is meant."""
    offers = list(dict.fromkeys(f"the {item.color} {item.label}".replace("  ", " ") for item in candidates))
    if len(candidates) == 1:
        return f"Do you mean {offers[0]}?"
    if len(offers) == 1:
        return f"I see {len(candidates)} {plural(offers[0].removeprefix('the '))}. Which one do you mean?"
    listed, last = offers[:_MOST_OFFERED][:-1], offers[:_MOST_OFFERED][-1]
    if len(offers) > _MOST_OFFERED:
        listed, last = offers[:_MOST_OFFERED], "something else"
    return f"Do you mean {', '.join(listed)} or {last}?"


def _noun(mention: Mention) -> str:
    return " ".join(filter(None, (mention.size, mention.color, mention.name or "thing")))


def _location(mention: Mention) -> str:
    return f" at the {mention.location.replace('center', 'centre')}" if mention.location else ""


def _a(noun: str) -> str:
    if plural(noun) == noun or singular(noun) != noun:
        return noun  # "scissors", "keys"
    return f"{article(noun)} {noun}"


def _anchor(query: Query, objects: Sequence[GroundedObject]) -> str:
    role = Role.REFERENT if query.intent is Intent.COUNT else Role.ANCHOR
    seen = next((item.label for item in objects if item.role is role), "")
    anchor = query.anchor or Mention()
    return _noun(anchor) if anchor.name or not seen else seen


def _place(query: Query, objects: Sequence[GroundedObject]) -> str:
    relation = f" {_RELATIONS[query.relation]} the {_anchor(query, objects)}" if query.relation else ""
    return _location(query.target) + relation


def _where(across: float, view: str) -> str:
    side = "left" if across < 0.4 else "right" if across > 0.6 else ""
    if view == "top":
        return f"at the {side or 'middle'} of the view from above"
    if view == "ego":
        return f"on your {side}" if side else "in front of you"
    return f"on my {side}" if side else "in front of me"
