"""Put an answer into words that a robot can say."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from eqamx_ros.core.answer import GroundedObject
from eqamx_ros.core.nouns import plural
from eqamx_ros.core.places import PLACEMENTS
from eqamx_ros.core.query import Deixis, Intent
from eqamx_ros.core.request import SOMEBODY, Link, Phrase, Request
from eqamx_ros.core.terms import Perspective, Role
from eqamx_ros.engine.wording import (
    ORDINALS,
    Labels,
    clauses,
    counted,
    definite,
    indefinite,
    is_plural,
    linked,
    listed,
    noun,
    one,
    predicate,
)

REFUSALS = {
    Intent.UNSUPPORTED: "I can only answer questions, and take commands, about the things that I see.",
    Intent.UNKNOWABLE: "I cannot tell that by looking.",
}
COLORLESS = "My camera is black and white, so I cannot tell colours."
NO_TOPIC = "I do not know which one you mean."
NO_OTHER = "I do not see another one."
NOT_SEEN = "I do not see it."
NEITHER = "It is neither."
TWO_GESTURES = "I can follow only one gesture at a time. Please name one of the two things."
WHERE_TO = "Where to? Please name the place, or point at it."
TOO_LONG = "That has too many parts for me. Please ask it in smaller steps."
NO_DEPTH = "I have no depth camera, so I cannot measure that."
TOO_LITTLE_DEPTH = "My depth camera shows too little of it to measure that."
NO_VLM = (
    "I have no vision-language model, so I cannot tell a thing's state or material, or read what is on it."
)
_MOST_OFFERED = 3  # choices in a question back; more cannot be kept in mind
_PERSPECTIVES = {
    Perspective.SPEAKER: "That is described from your perspective.",
    Perspective.OBSERVER: "That is described from my perspective.",
    Perspective.NEUTRAL: "That description is the same from either side.",
}
_BOUNDS = {"more": "more {} than", "fewer": "fewer {} than", "equal": "as many {} as"}
_BOUNDS |= {"at_least": "at least as many {} as", "at_most": "at most as many {} as"}
_QUANTIFIERS = {"more": "more than ", "fewer": "fewer than ", "at_least": "at least ", "at_most": "at most "}


class Whereabouts(NamedTuple):
    """Where a thing is. Empty fields are not known."""

    relation: str = ""  # one of PLACEMENTS
    support: str = ""  # the name of what it is on, in or under
    neighbour: str = ""
    view: str = "exo"
    across: float = 0.5  # its place in that view's picture, from 0 at the left to 1

    @property
    def place(self) -> str:
        """Such as "on the floor"."""
        borne = {"": "", "held": "in somebody's hand", "worn": "being worn"}
        return borne.get(self.relation, f"{self.relation} the {self.support}")

    def __str__(self) -> str:
        parts = (self.place or self._side, self.neighbour and f"next to the {self.neighbour}")
        return ", ".join(filter(None, parts))

    @property
    def _side(self) -> str:
        side = "left" if self.across < 0.4 else "right" if self.across > 0.6 else ""
        if self.view == "top":
            return f"at the {side or 'middle'} of the view from above"
        if self.view == "ego":
            return f"on your {side}" if side else "in front of you"
        return f"on my {side}" if side else "in front of me"


def answered(
    request: Request,
    value: str,
    objects: Sequence[GroundedObject],
    labels: Labels,
    missing: Sequence[Phrase],
    where: Whereabouts,
) -> str:
    """The sentence for a question that was answered with `value`.

    `objects` has one entry an object. `missing` are the named things that are not there.
    """
    target, second = request.target, request.second or Phrase()
    referents = [item.label for item in objects if item.role is Role.REFERENT]
    anchor = next((item.label for item in objects if item.role is Role.ANCHOR), "")
    name, yes = referents[0] if referents else "", value == "yes"
    subject = _subject(target, referents, labels)
    said, negation = ("Yes", "") if yes else ("No", "not ")
    match request.intent:
        case Intent.COUNT:
            things = counted(int(value), noun(target, labels))
            if target.options:
                things = f"{value} {listed([plural(noun(each, labels)) for each in target.options])} in all"
            return f"I see {things}{clauses(replace(target, plural=value != '1'), labels, name)}."
        case Intent.EXISTS | Intent.MORE:
            return _existence(request, yes, referents, anchor, labels, missing)
        case Intent.COLOR:
            return _capital(f"{subject} {listed(value.split(', '))}.")
        case Intent.IS_COLOR:
            actual = objects[0].color
            agrees = actual and yes == (actual == second.color)
            return f"{said}, {subject} {actual if agrees else negation + second.color}."
        case Intent.SAME_COLOR if request.second is None:
            return f"{said}, they are {'' if yes != request.negated else 'not '}all the same colour."
        case Intent.SAME_COLOR:
            other = definite(second, labels, anchor)
            return f"{said}, {subject} {'' if yes != request.negated else 'not '}the same colour as {other}."
        case Intent.CHECK | Intent.ALL:
            if request.intent is Intent.ALL or target.plural or target.both:
                every = definite(replace(target, plural=not target.options), labels)
                quantifier = f"{negation}{'both' if target.both else 'all'} of"
                return f"{said}, {quantifier} {every} are {predicate(second, labels, anchor)}."
            if not yes and second == Phrase(second.name) and name != second.name and not target.name:
                return f"No, {_that_is(name)} {one(name)}."
            instead = "" if yes else _elsewhere(name, second, where)
            return f"{said}, {subject} {negation}{predicate(second, labels, anchor)}.{instead}"
        case Intent.PERSPECTIVE:
            return _PERSPECTIVES[Perspective(value)]
        case Intent.VERIFY:
            if yes or name == target.name or not target.name:
                return f"{said}, {_that_is(name)} {negation}{definite(target, labels, name)}."
            return f"No, {_that_is(name)} {one(name)}."
        case Intent.LIST:
            return f"I see {_inventory(referents)}{clauses(target, labels)}."
    if len(referents) > 1:
        return f"I see {_inventory(referents)}. The first is {where}."
    if request.intent is Intent.NAME and not target.options:
        return _capital(f"{_that_is(name)} {one(name)}.")
    if request.intent is Intent.NAME:
        return f"It is {_offer(objects[0])}."
    return _capital(f"{_is(f'the {name}')} {where}.")


def command(request: Request, objects: Sequence[GroundedObject]) -> str:
    """Repeat what is wanted, with the things as they were grounded."""
    referents = [item for item in objects if item.role is Role.REFERENT]
    things = _offer(referents[0]) if len(referents) == 1 else _inventory([item.label for item in referents])
    goal = next((item.label for item in objects if item.role is Role.DESTINATION), "")
    where = ""
    if (second := request.second) is not None:
        placed = second.links and replace(second, links=()) == Phrase()
        recipient = definite(replace(second, name="", deixis=Deixis.NONE), {}, goal)
        where = clauses(second, {}, goal) if placed else f" to {recipient}"
    verb = request.verb.removeprefix("do not ")
    act = f"leave {things} alone" if verb == "leave alone" else f"{verb} {things}"
    return f"You {'' if verb == request.verb else 'do not '}want me to {act}{where}."


def measured(request: Request, metres: float, objects: Sequence[GroundedObject]) -> str:
    """The sentence that gives a distance or a size in `metres`."""
    centimetres = max(round(metres * 100), 1)
    amount = f"{metres:.1f} metres" if metres >= 1 else f"{centimetres} centimetre{'s' * (centimetres > 1)}"
    if request.intent is Intent.SIZE:
        what = request.verb or "across"
    else:
        what = f"from the {objects[1].label}" if len(objects) > 1 else "from my camera"
    return _capital(f"{_is(f'the {objects[0].label}')} about {amount} {what}.")


def not_found(phrase: Phrase, labels: Labels, name: str = "") -> str:
    """The sentence for a thing that is not there, which says what was looked for."""
    return f"I do not see {indefinite(phrase, labels, name)}."


def too_few(phrase: Phrase, number: int) -> str:
    """The sentence for a command that needs more of a thing than there are."""
    return f"I see only {counted(number, noun(phrase, {}))}." if number else not_found(phrase, {})


def gone(phrase: Phrase, labels: Labels) -> str:
    """The sentence for a thing that was spoken of and is now out of sight."""
    return (
        f"I cannot see {definite(Phrase(among=phrase.among, plural=len(phrase.among) > 1), labels)} any more."
    )


def hidden(link: Link, labels: Labels) -> str:
    """The sentence for a place that no camera sees into."""
    return f"I cannot see what is {linked(link, labels)}."


def elsewhere(room: str) -> str:
    """The sentence for a question about a room that the cameras do not show."""
    return f"I do not seem to be looking at the {room}."


def unchecked(clause: str) -> str:
    """Name the words that no program can hold."""
    return f'I cannot check "{clause}". Please ask without it, or point at the thing.'


def unordered(rank: int) -> str:
    """The sentence for an ordinal that says from no side where to start."""
    return f'I cannot check "{ORDINALS[rank]}" unless you say from which side, as in "from the left".'


def which(candidates: Sequence[GroundedObject]) -> str:
    """Ask which of the candidates is meant."""
    offers = list(dict.fromkeys(map(_offer, candidates)))
    if len(candidates) == 1:
        return f"Do you mean {offers[0]}?"
    if len(offers) == 1:
        return f"I see {counted(len(candidates), offers[0].removeprefix('the '))}. Which one do you mean?"
    more = ["something else"] * (len(offers) > _MOST_OFFERED)
    return f"Do you mean {listed(offers[:_MOST_OFFERED] + more, 'or')}?"


def without_yes(sentence: str) -> str:
    """A sentence's statement, without the yes before it."""
    return _capital(sentence.removeprefix("Yes, "))


def _existence(
    request: Request, yes: bool, found: Sequence[str], anchor: str, labels: Labels, missing: Sequence[Phrase]
) -> str:
    target, start = request.target, "Yes, I see" if yes else "No, I do not see"
    if request.second is not None:
        first, second = (
            plural(noun(each, labels, target.name)) + clauses(each, labels)
            for each in (target, request.second)
        )
        return f"{start} {_BOUNDS[request.bound].format(first)} {second}."
    if request.number is not None:
        quantifier = _QUANTIFIERS.get(request.bound, "exactly " * (not yes))
        return (
            f"{start} {quantifier}{counted(request.number, noun(target, labels))}{clauses(target, labels)}."
        )
    if yes and target.among and replace(target, among=()).blank:
        return f"Yes, {_is(f'the {found[0]}')} still there."
    if yes:
        seen = target if target.both else replace(target, options=(), plural=False, name="")
        return f"{start} {indefinite(seen, labels, found[0], anchor)}."
    lacking = (each for each in missing if each != target and (target.both or each not in target.options))
    return f"{start} {indefinite(next(lacking, target), labels)}."


def _elsewhere(name: str, asked: Phrase, where: Whereabouts) -> str:
    """Where a thing is, after a space, if it is not in the place that was asked about."""
    places = {link.relation: link.anchor.name for link in asked.links if link.relation in PLACEMENTS}
    if not (places and where.place) or places.get(where.relation) in (where.support, SOMEBODY):
        return ""
    return f" {'They are' if is_plural(name) else 'It is'} {where.place}."


def _subject(target: Phrase, referents: Sequence[str], labels: Labels) -> str:
    """The start of a sentence about the referents, such as "that cup is"."""
    if len(referents) > 1:
        nouns = (name if number == 1 else plural(name) for name, number in Counter(referents).items())
        return listed([f"the {each}" for each in nouns]) + " are"
    return _is(definite(Phrase(deixis=target.deixis), labels, referents[0] if referents else ""))


def _inventory(names: Sequence[str]) -> str:
    return listed(
        [one(name) if number == 1 else counted(number, name) for name, number in Counter(names).items()]
    )


def _offer(item: GroundedObject) -> str:
    """A person's colour is that of their clothes, and an orange needs none."""
    plain = item.label in ("person", item.color) or not item.color
    return f"the {item.label}" if plain else f"the {item.color} {item.label}"


def _is(subject: str) -> str:
    return f"{subject} {'are' if is_plural(subject) else 'is'}"


def _that_is(name: str) -> str:
    return "those are" if is_plural(name) else "that is"


def _capital(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
