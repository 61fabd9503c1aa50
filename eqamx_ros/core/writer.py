"""Write a `Request` as a `Program`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, TypeVar

from eqamx_ros.core.program import MANY, PAIR_WORDS, PLACE_WORDS, Ask, Op, Presumes, Program, Step
from eqamx_ros.core.query import RELATIONS, Deixis, Intent
from eqamx_ros.core.request import COUNTING, SOMEBODY, SUPPORTS, Link, Phrase, Request
from eqamx_ros.core.surfaces import is_floor, is_shallow, is_table
from eqamx_ros.core.terms import COLORS

T = TypeVar("T")

# "The left mug" is the one that is left of the other mugs.
_EXTREMES = {"left": "left", "right": "right", "front": "front", "back": "behind"}
_EXTREMES |= {"top": "above", "bottom": "below"}
_SIDED = {"left", "right", "front", "back", "behind"}
# The links that are not one of PAIR_WORDS by their own name: the word, and whether it is read backwards.
_PAIRS = {"bearing": ("on", True), "containing": ("in", True), "holding": ("held", True)}
_PAIRS |= {"wearing": ("worn", True), "with": ("borne", True), "of": ("carried", False)}
_PAIRS |= {"larger": ("large", False), "smaller": ("large", True)}
_ASKS = {
    Intent.NAME: Ask.NAME,
    Intent.COLOR: Ask.COLOR,
    Intent.LIST: Ask.LIST,
    Intent.VERIFY: Ask.VERIFY,
    Intent.PERSPECTIVE: Ask.PERSPECTIVE,
}
_BOUNDS = {"more": (1, MANY), "fewer": (-MANY, -1), "at_least": (0, MANY), "at_most": (-MANY, 0)}


def write_program(request: Request, taught: Mapping[str, bool] | None = None) -> Program:
    """The program that finds what a request is about. Any intent with no ask of its own locates its target.

    `taught` has each taught name, and whether it is also the ordinary name of a kind of thing.
    """
    writer, target, second = _Writer(taught or {}), request.target, request.second
    several = target.plural or target.both
    if request.intent in COUNTING:
        asked = writer.count(request)
    elif request.intent is Intent.SAME_COLOR and second is None:
        asked = writer.all_alike(target)
    elif second is None or request.intent in (Intent.COMMAND, Intent.DISTANCE):
        asked = writer.single_out(request)
    elif request.intent is Intent.ALL or (several and request.intent is not Intent.SAME_COLOR):
        asked = writer.check_all(target, second)
    else:
        asked = writer.check(request.intent, target, second)
    words = {word for phrase in request.phrases() for word in phrase.location.split()}
    words |= {link.relation for phrase in request.phrases() for link in phrase.links}
    asked.setdefault("anchor", writer.anchor)
    asked.setdefault("anchor_phrase", writer.anchor_link and writer.anchor_link.anchor)
    return Program(
        **asked,
        steps=tuple(writer.steps),
        names=tuple(writer.names),
        given=tuple(writer.given),
        sided=bool(_SIDED & words),
        perspective=request.perspective,
        found=tuple(writer.found),
    )


@dataclass(frozen=True)
class _Use:
    """How a phrase is used."""

    definite: bool = True  # only then can it be a superlative, or mean the gesture
    presumed: bool = True  # the speaker takes it to be there, so the priors apply
    name_prior: str = "name"
    chooses_anchor: bool = False  # the gesture picks out its first anchor
    outermost: bool = False  # its first anchor is the program's

    def prior(self, name: str) -> str:
        return name if self.presumed else ""


_TESTED = _Use(definite=False, presumed=False)


@dataclass
class _Writer:
    """Collects steps. The public methods give fields of a `Program`, and the others a step's number."""

    taught: Mapping[str, bool]
    steps: list[Step] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    given: list[tuple[int, ...] | str] = field(default_factory=list)
    found: list[tuple[int, Phrase]] = field(default_factory=list)
    may_lack_box: bool = False  # its anchor is a table, which may fill the picture
    anchor: int | None = None
    anchor_fitting: int | None = None  # before the gesture has narrowed it
    anchor_link: Link | None = None

    def count(self, request: Request) -> dict[str, Any]:
        """The steps that ask whether, how many, or how many more. What is found is no evidence for a side."""
        target, exists = request.target, request.intent is Intent.EXISTS
        use = _Use(definite=False, presumed=not target.options, chooses_anchor=True, outermost=True)
        fitting = self._describe(target, use)
        if exists and target.both and not request.number:
            fitting = reduce(self._if, (self._describe(each, use) for each in target.each()), fitting)
        asked: dict[str, Any] = {"fitting": fitting, "target": fitting, "evidence": self.anchor_fitting}
        if request.second is None and request.number is None:
            presumes = Presumes.NOTHING if exists else self._anchor_presumed()
            return asked | {"ask": Ask.EXIST if exists else Ask.COUNT, "presumes_anchor": presumes}
        if (second := request.second) is not None:
            name = second.name or target.name  # "more red cups than blue ones"
            second = replace(second, name=name, links=second.links or target.links * (not second.location))
            asked["rival"] = self._describe(second, replace(use, outermost=False))
        least, most = (edge + (request.number or 0) for edge in _BOUNDS.get(request.bound, (0, 0)))
        return asked | {"ask": Ask.COMPARE, "least": least, "most": most}

    def single_out(self, request: Request) -> dict[str, Any]:
        """Which object is meant, or which objects."""
        target, ask = request.target, _ASKS.get(request.intent, Ask.LOCATE)
        if (
            (target.plural or target.both)
            and ask in (Ask.LOCATE, Ask.NAME)
            and target.deixis is not Deixis.THAT
        ):
            ask = Ask.GATHER if target.name or ask is Ask.LOCATE else Ask.LIST
        if (
            ask is Ask.LOCATE
            and not (target.name or target.options or target.among)
            and request.intent is Intent.LOCATE
        ):
            ask = Ask.NAME
        if ask is Ask.NAME and target.options:  # "which is bigger, the cup or the bowl" needs no name of ours
            ask = Ask.LOCATE
        several = ask in (Ask.GATHER, Ask.LIST)
        # There is one gesture. It picks out the anchor in "left of that", and otherwise the target.
        pointed = [
            phrase for phrase in target.walk() if phrase.deixis is not Deixis.NONE and not phrase.among
        ]
        picks_anchor = bool(target.links) and (several or bool(pointed)) and target.deixis is Deixis.NONE
        use = _Use(definite=not several or target.rank > 0, chooses_anchor=picks_anchor, outermost=True)
        fitting = self._describe(target, use)
        loosely = several or target.indefinite or (ask is Ask.COLOR and target.plural)
        presumes_anchor = picks_anchor and bool(pointed)
        return {
            "ask": ask,
            "fitting": fitting,
            "target": fitting if picks_anchor or several else self._choose(fitting, target),
            "presumes_target": Presumes.SOME if loosely else Presumes.ONE,
            "presumes_anchor": self._anchor_presumed() if presumes_anchor else Presumes.NOTHING,
            "evidence": self.anchor_fitting if picks_anchor else fitting,
        }

    def check(self, intent: Intent, subject: Phrase, second: Phrase) -> dict[str, Any]:
        """Whether one object is so, or has the colour of another."""
        pointed = any(phrase.deixis is not Deixis.NONE and not phrase.among for phrase in second.walk())
        picks_second = pointed and (subject.deixis is Deixis.NONE or bool(subject.among))
        picks_anchor = subject.deixis is Deixis.NONE and any(
            link.anchor.deixis is not Deixis.NONE for link in subject.links
        )
        fitting = self._describe(subject, _Use(chooses_anchor=picks_anchor))
        target = fitting if picks_second or picks_anchor else self._choose(fitting, subject)
        asked = {"fitting": fitting, "target": target, "evidence": fitting, "presumes_target": Presumes.ONE}
        if intent is Intent.IS_COLOR:
            return asked | {"ask": Ask.IS_COLOR, "color": COLORS.index(second.color)}
        if intent is Intent.SAME_COLOR:
            other = self._describe(second, _Use(name_prior="anchor"))
            if picks_second:
                asked["evidence"], other = other, self._choose(other, second)
            return asked | {
                "ask": Ask.SAME_COLOR,
                "anchor": other,
                "anchor_phrase": second,
                "presumes_anchor": Presumes.ONE,
            }
        fitting = self._test(target, second, picks_second)
        return asked | {"ask": Ask.CHECK, "fitting": fitting, "presumes_anchor": self._landmark_presumed()}

    def check_all(self, subject: Phrase, second: Phrase) -> dict[str, Any]:
        """Whether every one is so."""
        use = _Use(definite=False, chooses_anchor=True)
        target = self._describe(subject, use)
        if subject.both:
            target = reduce(self._if, (self._describe(each, use) for each in subject.each()), target)
        return self._all(target, self._test(target, second, True)) | {
            "presumes_anchor": self._landmark_presumed()
        }

    def all_alike(self, subject: Phrase) -> dict[str, Any]:
        """Whether all have the colour of one of them, if there are several."""
        every = self._describe(subject, _Use(definite=False))
        first = self._add(Step(Op.MOST, every, every, PAIR_WORDS.index("large")))
        rest = self._add(Step(Op.EXCEPT, every, first))
        return self._all(rest, self._add(Step(Op.RELATE, rest, first, PAIR_WORDS.index("alike"))))

    def _all(self, every: int, fitting: int) -> dict[str, Any]:
        asked = {"ask": Ask.COMPARE, "fitting": fitting, "target": every, "rival": every}
        return asked | {"presumes_target": Presumes.SOME}

    def _anchor_presumed(self) -> Presumes:
        if self.anchor_link is None or self.may_lack_box:
            return Presumes.NOTHING
        relation, anchor = self.anchor_link
        # Nobody asks "which table?" about "on the table", but "left of the cup" needs one cup.
        one = relation in (*RELATIONS, "nearest", "farthest") and not (anchor.plural or anchor.options)
        return Presumes.ONE if one or anchor.deixis is Deixis.THAT else Presumes.SOME

    def _landmark_presumed(self) -> Presumes:
        """A bowl in sight is in no dishwasher that is out of sight, but it may be left of one."""
        relation = self.anchor_link.relation if self.anchor_link else "on"
        return Presumes.NOTHING if relation in SUPPORTS else Presumes.SOME

    def _add(self, step: Step) -> int:
        return _number_of(step, self.steps)

    def _if(self, source: int, condition: int) -> int:
        return self._add(Step(Op.IF, source, condition))

    def _or(self, first: int, second: int) -> int:
        return self._add(Step(Op.OR, first, second))

    def _given(self, rows: tuple[int, ...] | str, prior: str = "") -> int:
        return self._add(Step(Op.GIVEN, word=_number_of(rows, self.given), prior=prior))

    def _place(self, source: int, word: str, prior: str = "") -> int:
        return self._add(Step(Op.PLACE, source, word=PLACE_WORDS.index(word), prior=prior))

    def _choose(self, among: int, phrase: Phrase) -> int:
        if len(phrase.among) == 1 or (phrase.among and phrase.deixis is Deixis.IT):
            return among
        prior = {Deixis.NONE: "gesture", Deixis.THAT: "that", Deixis.IT: ""}[phrase.deixis]
        if phrase.blank and phrase.deixis is not Deixis.NONE:
            prior = "bare"
        return self._add(Step(Op.CHOOSE, among, prior=prior))

    def _test(self, subject: int, predicate: Phrase, chooses_anchor: bool) -> int:
        """The step that keeps the members of the set `subject` which `predicate` fits."""
        use = replace(_TESTED, chooses_anchor=chooses_anchor, outermost=True)
        if predicate.size or predicate.rank:  # "the biggest thing" is so among all, and not among the subject
            return self._add(Step(Op.AND, subject, self._describe(predicate, replace(use, definite=True))))
        return self._describe(predicate, use, subject)

    def _describe(self, phrase: Phrase, use: _Use, within: int | None = None) -> int:
        """All that a phrase fits, of the set `within` if there is one."""
        last = self._kind(phrase, use, within)
        # "Is there a red thing" is as likely as not; "is there a red mug" seldom gets the colour by chance.
        specific = replace(use, presumed=use.presumed and (use.definite or bool(phrase.name)))
        if phrase.color:
            last = self._add(
                Step(Op.COLOR, last, word=COLORS.index(phrase.color), prior=specific.prior("color"))
            )
        if phrase.ruled_out:
            last = self._add(Step(Op.EXCEPT, last, self._given(phrase.ruled_out)))
        for excluded in phrase.excluded:
            denied = replace(_TESTED, chooses_anchor=excluded.deixis is Deixis.NONE)
            alone = excluded.size or excluded.rank or excluded.deixis is not Deixis.NONE
            barred = self._describe(excluded, replace(denied, definite=bool(alone)), None if alone else last)
            last = self._add(Step(Op.EXCEPT, last, self._choose(barred, excluded) if alone else barred))
        # "The left mug behind the bowl" is left of all mugs, and "the left mug on the tray" of those on it.
        last_links = [link for link in phrase.links if link.relation in ("nearest", "farthest")]
        late = [link for link in phrase.links if link.relation in RELATIONS and not phrase.rank]
        for link in (link for link in phrase.links if link not in late + last_links):
            last = self._link(last, link, use)
        last = self._ordered(last, phrase, specific)
        for link in late + last_links:
            last = self._link(last, link, use)
        return last

    def _kind(self, phrase: Phrase, use: _Use, within: int | None) -> int:
        sets = [] if within is None else [within]
        if phrase.among:
            sets.append(self._given(phrase.among))
        if phrase.options:
            inner = sets.pop() if sets else None
            sets.append(reduce(self._or, [self._option(option, use, inner) for option in phrase.options]))
        elif phrase.name:
            sets.append(self._named(phrase, use.prior(use.name_prior)))
        if sets:
            prior = use.prior("anchor")
            return reduce(lambda first, second: self._add(Step(Op.AND, first, second, prior=prior)), sets)
        if any(link.relation in ("bearing", "containing") for link in phrase.links):
            return self._add(Step(Op.WHOLE))
        return self._add(Step(Op.THINGS, pointed=use.definite))

    def _option(self, option: Phrase, use: _Use, within: int | None) -> int:
        fitting = self._describe(option, use, within)
        return self._choose(fitting, option) if option.deixis is not Deixis.NONE else fitting

    def _named(self, phrase: Phrase, prior: str) -> int:
        name = "person" if phrase.name == SOMEBODY else phrase.name
        sets = [self._given(name)] if name in self.taught else []
        if not sets or (self.taught[name] and not phrase.mine):
            sets.append(self._add(Step(Op.FIND, word=_number_of(name, self.names), prior=prior)))
        found = reduce(self._or, sets)
        self.found.append((found, phrase))
        return found

    def _ordered(self, peers: int, phrase: Phrase, use: _Use) -> int:
        """By location and then by size. A rank above 1 first takes away those that come before."""
        pointed, extreme = phrase.deixis is not Deixis.NONE, _EXTREMES.get(phrase.location)
        large = Step(Op.MOST, word=PAIR_WORDS.index("large"), inverse=phrase.size == "small", pointed=pointed)
        order = Step(Op.MOST, word=PAIR_WORDS.index(extreme), pointed=pointed) if extreme else large
        for _ in range(phrase.rank - 1):
            peers = self._add(Step(Op.EXCEPT, peers, self._add(replace(order, source=peers, other=peers))))
        among_kind = use.definite and bool(phrase.name or phrase.among or phrase.options)
        if extreme and (among_kind or (phrase.rank and not phrase.size)):
            alone = peers if phrase.rank else self._place(peers, phrase.location)
            peers = self._add(replace(order, source=peers, other=alone, prior=use.prior("place")))
        elif phrase.location == "center" and among_kind:
            between = self._add(Step(Op.BETWEEN, peers, peers))
            central = self._add(Step(Op.IF, self._place(peers, "center"), between, inverse=True))
            peers = self._add(Step(Op.OR, between, central, prior=use.prior("place")))
        elif phrase.location:
            peers = self._place(peers, phrase.location, use.prior("place"))
        if phrase.size and phrase.plural and not phrase.rank:  # "the big cups" are smaller than no other cup
            outdone = replace(large, op=Op.RELATE, source=peers, other=peers, inverse=not large.inverse)
            return self._add(Step(Op.EXCEPT, peers, self._add(outdone)))
        return self._add(replace(large, source=peers, other=peers)) if phrase.size else peers

    def _link(self, source: int, link: Link, use: _Use) -> int:
        relation, anchor = link
        if anchor.options and relation != "between":
            links = [Link(relation, option) for option in anchor.each()]
            if anchor.both and relation not in SUPPORTS:
                return reduce(lambda last, each: self._link(last, each, use), links, source)
            return reduce(
                self._or, [self._link(source, each, replace(use, presumed=False)) for each in links]
            )
        prior = use.prior("relation")
        # Few things are on or in any one other, so even to ask whether one is makes it likelier.
        if relation in SUPPORTS and (use.presumed or use.outermost):
            prior = "support" if use.presumed and use.definite else "relation"
        if relation in ("on", "in") and is_floor(anchor.name):
            return self._place(source, "floor", prior)
        if relation == "on" and anchor.name == "wall":
            return self._place(source, "hanging", prior)
        if (
            relation in ("held", "worn")
            and replace(anchor, name="") == Phrase()
            and anchor.name in (SOMEBODY, "hand")
        ):
            return self._place(source, relation, prior)
        other = self._anchor(link, use)
        if relation in ("between", "nearest", "farthest"):
            op = Op.BETWEEN if relation == "between" else Op.NEAREST
            return self._add(
                Step(op, source, other, PAIR_WORDS.index("next"), relation == "farthest", prior=prior)
            )
        word, inverse = _PAIRS.get(relation, (relation, False))
        if relation in ("on", "in") and is_shallow(anchor.name):
            word = "on or in"
        related = self._add(Step(Op.RELATE, source, other, PAIR_WORDS.index(word), inverse, prior=prior))
        if (
            relation != "on"
            or not is_table(anchor.name)
            or replace(anchor, name="", deixis=Deixis.NONE) != Phrase()
        ):
            return related
        self.may_lack_box = True
        unseen = self._add(Step(Op.IF, self._place(source, "on unseen table"), other, inverse=True))
        return self._or(related, unseen)

    def _anchor(self, link: Link, use: _Use) -> int:
        anchor, first = link.anchor, use.outermost and self.anchor is None
        # The hat of "is he wearing a hat" is asked about, and the table of "is it on the table" is not.
        presumed = link.relation not in ("with", "holding", "wearing") or use.definite
        pointed = anchor.deixis is not Deixis.NONE
        fitting = chosen = self._describe(
            anchor, _Use(presumed=presumed, name_prior="anchor", definite=presumed)
        )
        if use.chooses_anchor and link.relation != "between" and (pointed or (first and presumed)):
            chosen = self._choose(fitting, anchor)
        if first:
            self.anchor, self.anchor_fitting, self.anchor_link = chosen, fitting, link
        return chosen


def _number_of(item: T, items: list[T]) -> int:
    """The index of `item` in `items`, to which it is appended if it is new."""
    if item not in items:
        items.append(item)
    return items.index(item)
