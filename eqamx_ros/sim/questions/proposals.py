"""Fill a question's form with words from a scene, aiming at an answer that `truth.deduce` then checks."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from eqamx_ros.core.query import RELATIONS, SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective, Status
from eqamx_ros.data.world import Thing
from eqamx_ros.sim.questions.facts import TrueFacts, members
from eqamx_ros.sim.questions.forms import Form
from eqamx_ros.sim.world.catalogue import CATEGORIES
from eqamx_ros.sim.world.relations import LOG_SIZE

T = TypeVar("T")

OWN_PERSPECTIVE = 0.6  # people who name no perspective mostly use their own
STILL_GESTURED = 0.5  # how often "the mug" is the thing that the speaker happens to point at
LOOKALIKE = 0.5  # how often a contrastive sample describes something of the gestured thing's kind or colour
NONE_OF_THEM = 0.2  # the share of counts by name or colour that are about something absent
_EXTREMES = ("left", "right", "front", "back", "top", "bottom")
_KINDS = tuple(CATEGORIES)


class NothingToDescribe(Exception):
    """The scene has nothing that the form could describe."""


class Proposer:
    """Draws queries about one scene."""

    def __init__(self, facts: TrueFacts, random: Random) -> None:
        self.facts, self.random = facts, random
        self.things: tuple[Thing, ...] = facts.world.things
        self.plain = members(facts.plain)

    def propose(self, form: Form, want: str) -> Query:
        """A query of this `form` that is likely to have `want` as its value or status.

        Raises NothingToDescribe if the scene has no fitting things.
        """
        perspective, side = self._viewpoint(form, want)
        stated = perspective if form.stated else None
        if form.intent is Intent.COUNT:
            query = self._count(form, want, side, stated)
        elif form.intent is Intent.SAME_COLOR:
            query = self._comparison(form, want, side)
        else:
            query = self._description(form, want, side, stated)
        absent = want == Status.NOT_FOUND or (want == "no" and form.intent is Intent.EXISTS)
        return self._falsify(query) if absent else query

    def _pick(self, options: Sequence[T]) -> T:
        if not options:
            raise NothingToDescribe
        return options[int(self.random.random() * len(options))]

    def _viewpoint(self, form: Form, want: str) -> tuple[Perspective, int]:
        if form.stated or form.intent is Intent.PERSPECTIVE:
            sides = list(self.facts.sides.items())
            return self._pick([viewpoint for viewpoint in sides if viewpoint[0] == want] or sides)
        own = form.intent in (Intent.COUNT, Intent.EXISTS) or self.random.random() < OWN_PERSPECTIVE
        return self.facts.viewpoints[0 if own else -1]

    def _subject(self, words: str, want: str) -> int:
        """The thing that a definite mention with these words will be about."""
        gestured = self.facts.gestured
        wordless = not words.strip()
        if gestured and ("that" in words or wordless):
            return self._pick(members(gestured))
        if want == Status.AMBIGUOUS:
            return self._pick(members(self.facts.plain & ~gestured))
        if gestured and self.random.random() < STILL_GESTURED:
            return self._pick(members(gestured))
        return self._pick(self.plain)

    def _described(self, form: Form, want: str) -> int:
        gestured = self.facts.gestured
        if form.intent is Intent.EXISTS or (form.anchor is not None and not form.target.strip()):
            return self._pick(self.plain)
        if not gestured or form.intent not in (Intent.VERIFY, Intent.PERSPECTIVE):
            return self._subject(form.target, want)
        (index,) = members(gestured)
        if want != "no":
            return index
        others = self.facts.plain & ~gestured
        thing = self.things[index]
        alike = others & self.facts.named[thing.category] or others & self.facts.colored[thing.color]
        return self._pick(members(alike if alike and self.random.random() < LOOKALIKE else others))

    def _description(self, form: Form, want: str, side: int, stated: Perspective | None) -> Query:
        if form.anchor is None:
            subject = self._described(form, want)
            color = self._asked_color(subject, want) if form.intent is Intent.IS_COLOR else None
            return Query(form.intent, self._mention(subject, form.target, side), "", color, stated)
        tables = self.facts.geometry(side).relations
        if "that" in form.anchor:
            anchor = self._subject(form.anchor, want)
            relation = self._pick([name for name in RELATIONS if tables[name][anchor][0] & self.facts.plain])
            subject = self._pick(members(tables[relation][anchor][0] & self.facts.plain))
        else:
            subject = self._described(form, want)
            partners = {
                name: [i for i in self.plain if tables[name][i][0] >> subject & 1] for name in RELATIONS
            }
            relation = self._pick([name for name in RELATIONS if partners[name]])
            anchor = self._pick(partners[relation])
        target = self._mention(subject, form.target, side)
        return Query(form.intent, target, relation, self._mention(anchor, form.anchor, side), stated)

    def _asked_color(self, subject: int, want: str) -> Mention:
        own = self.things[subject].color
        return Mention(color=own if want == "yes" else self._other_color(own))

    def _comparison(self, form: Form, want: str, side: int) -> Query:
        anchor_words = form.anchor or ""
        swapped = "that" in anchor_words
        first = self._subject(anchor_words if swapped else form.target, want)
        alike = self.facts.colored[self.things[first].color]
        others = self.facts.plain & ~self.facts.named[self.things[first].category]
        second = self._pick(members(others & {"yes": alike, "no": ~alike}.get(want, others)))
        subject, anchor = (second, first) if swapped else (first, second)
        target = self._mention(subject, form.target, side)
        return Query(form.intent, target, "", self._mention(anchor, anchor_words, side))

    def _count(self, form: Form, want: str, side: int, stated: Perspective | None) -> Query:
        target = self._mention(self._pick(self.plain), form.target, side)
        if form.anchor is None:
            query = Query(form.intent, target)
            return self._falsify(query) if form.target and self.random.random() < NONE_OF_THEM else query
        sure, maybe = self.facts.fit(target, side)
        tables = self.facts.geometry(side).relations
        upright = ("front", "behind") if self.facts.world.surface.kind == "shelf" else ("above", "below")
        options, weights = [], []
        for anchor in sorted({self._subject(form.anchor, want) for _ in range(3)}):
            for relation in RELATIONS:
                found, possible = tables[relation][anchor]
                if relation not in upright and found & sure == possible & maybe:
                    options.append((relation, anchor))
                    weights.append(1.7 ** len(members(found & sure)))  # scenes offer few large counts
        if not options:
            raise NothingToDescribe
        relation, anchor = self.random.choices(options, weights)[0]
        return Query(form.intent, target, relation, self._mention(anchor, form.anchor, side), stated)

    def _mention(self, index: int, words: str, side: int) -> Mention:
        thing = self.things[index]
        name = thing.category if "name" in words else ""
        color = thing.color if "color" in words else ""
        if "color" in words and not color:
            raise NothingToDescribe
        location = self._location(index, name, color, side) if "location" in words else ""
        size = self._size(index, Mention(name, color, "", location), side) if "size" in words else ""
        return Mention(name, color, size, location, Deixis.THAT if "that" in words else Deixis.NONE)

    def _location(self, index: int, name: str, color: str, side: int) -> str:
        places = [place for place, fit in self.facts.geometry(side).locations.items() if fit[0] >> index & 1]
        if name and len(members(self.facts.named[name])) > 1:
            fit = self.facts.fit
            places = [place for place in places if place not in _EXTREMES]
            places += [end for end in _EXTREMES if fit(Mention(name, color, "", end), side)[0] >> index & 1]
        return self._pick(places)

    def _size(self, index: int, rest: Mention, side: int) -> str:
        if self.facts.fit(rest, side)[1] == 1 << index:  # either word would fit, so go by the whole scene
            sizes = self.facts.geometry(side).columns[LOG_SIZE]
            return "large" if sizes[index] > sum(sizes) / len(sizes) else "small"
        sized = (Mention(rest.name, rest.color, size, rest.location) for size in SIZES)
        return self._pick(
            [mention.size for mention in sized if self.facts.fit(mention, side)[0] >> index & 1]
        )

    def _other_color(self, color: str) -> str:
        """A wrong colour, if possible one that the scene has elsewhere."""
        present = [other for other in self.facts.colored if other and other != color]
        return self._pick(present or [other for other in COLORS if other != color])

    def _falsify(self, query: Query) -> Query:
        """Change one word, so that the query just misses."""
        about_anchor = query.anchor is not None and query.intent is Intent.COUNT
        mention = query.anchor if query.anchor and about_anchor else query.target
        words = {
            "name": mention.name,
            "color": mention.color,
            "relation": not about_anchor and query.relation,
        }
        changed = self._pick([word for word, said in words.items() if said])
        if changed == "relation":
            tables = self.facts.geometry(0).relations
            apt = [
                name for name in RELATIONS if name != query.relation and any(fit[1] for fit in tables[name])
            ]
            return replace(query, relation=self._pick(apt))
        if changed == "name":
            mention = replace(mention, name=self._pick(_KINDS))
        else:
            color = self._other_color(mention.color) if mention.name else self._pick(COLORS)
            mention = replace(mention, color=color)
        return replace(query, anchor=mention) if about_anchor else replace(query, target=mention)
