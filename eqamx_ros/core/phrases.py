"""Build a `Phrase`, the description of a thing, from the tagged words that belong to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter

from eqamx_ros.core.query import LOCATIONS, SIZES, Deixis
from eqamx_ros.core.request import LINKS, SOMEBODY, SUPPORTS, Link, Phrase
from eqamx_ros.core.tags import ANYBODY, NOUN_ROLES, PLACE_ROLES, Word
from eqamx_ros.core.terms import COLORS

# From a name as it was said to its singular, and whether it was plural.
Namer = Callable[[str], tuple[str, bool]]

_ORDINALS = ("first|1st|former", "second|2nd|latter", "third|3rd", "fourth|4th", "fifth|5th")
_RANK = {word: at + 1 for at, words in enumerate(_ORDINALS) for word in words.split("|")}
_SUPERLATIVE = re.compile(
    r"\w*(est|most)|(bigg|larg|small|tall|short|clos|near|f[au]rth|high)er|far|very|way|last"
)
_PLURAL_WORDS = ("things", "objects", "items", "ones", "these", "those", "they", "them", "everything")


class UnplacedError(Exception):
    """Raised for words that have no place in any phrase."""

    def __init__(self, words: Sequence[Word]) -> None:
        super().__init__(" ".join(word.text for word in words))


@dataclass
class _Draft:
    """The words of one of a phrase's options. Each clause is a link's words."""

    own: list[Word] = field(default_factory=list)
    clauses: list[list[Word]] = field(default_factory=list)
    denied: list[list[Word]] = field(default_factory=list)
    leading: int = 0  # how many of the clauses came before any word of its own


@dataclass(frozen=True)
class PhraseBuilder:
    """Makes the phrases of one sentence."""

    namer: Namer
    mine: bool  # the sentence says "my"

    def phrase(self, words: Sequence[Word]) -> Phrase:
        """What the words describe. Raises UnplacedError if one of them has no part in it."""
        drafts, joins = _split(_relations_first(words))
        options = [self._option(draft) for draft in drafts]
        phrase = options[0] if len(options) == 1 else _joined(options, drafts, joins)
        if _UNSAID in phrase.walk():
            raise UnplacedError([word for word in words if word.role in LINKS])
        return phrase

    def _option(self, draft: _Draft) -> Phrase:
        own, roles = draft.own, {word.role for word in draft.own}
        if stray := [word for word in own if word.role in (*LINKS, "not")]:
            raise UnplacedError(stray)
        name, plural = self._name(own)
        ordered = [word for word in own if word.role in (*SIZES, *PLACE_ROLES)]
        ranks = [_RANK.get(word.text, 0) for word in own if word.role == "rank"]
        if ranks and not max(ranks):
            raise UnplacedError([word for word in own if word.role == "rank"])
        return Phrase(
            name,
            _only(own, COLORS),
            _only(own, SIZES),
            _location(own),
            Deixis.THAT if "that" in roles else Deixis.IT if "it" in roles else Deixis.NONE,
            self._links(draft.clauses),
            tuple(self.phrase(words) for words in draft.denied),
            rank=max(ranks, default=int(any(_SUPERLATIVE.fullmatch(word.text) for word in ordered))),
            other="other" in roles,
            plural=plural or any(word.text in _PLURAL_WORDS for word in own),
            indefinite="any" in roles or any(word.text in ANYBODY for word in own),
            bare=not roles & {*NOUN_ROLES, "that"},
            mine=self.mine,
        )

    def _name(self, own: Sequence[Word]) -> tuple[str, bool]:
        runs = [
            " ".join(word.text for word in run)
            for role, run in groupby(own, attrgetter("role"))
            if role == "name"
        ]
        if len(set(runs)) > 1:
            raise UnplacedError([word for word in own if word.role == "name"])
        if runs:
            return self.namer(runs[0])
        return SOMEBODY * any(word.role == "somebody" for word in own), False

    def _links(self, clauses: Sequence[list[Word]]) -> tuple[Link, ...]:
        """In "next to the bowl on the table" the bowl is on the table. After "on the table", or after "and",
        a clause is about the main thing again."""
        links: list[Link] = []
        nests = False
        for clause in clauses:
            owned = any(word.text.endswith("'s") or word.text in ("his", "her") for word in clause)
            implied = "of" if owned else "with"  # "without a hat"
            relation = next((word.role for word in clause if word.role in LINKS), implied)
            rest = [w._replace(anchor=False) for w in clause if w.denied or w.role not in (*LINKS, "also")]
            unsaid = Phrase(SOMEBODY) if relation in ("held", "worn") else _UNSAID
            link = Link(relation, self.phrase(rest) if rest else unsaid)
            if links and clause[0].role != "also" and (nests or relation in ("with", "holding", "wearing")):
                outer = links.pop()
                link = Link(outer.relation, replace(outer.anchor, links=(*outer.anchor.links, link)))
            links.append(link)
            nests = link.relation not in SUPPORTS and link.anchor is not _UNSAID
        return tuple(links)


_UNSAID = Phrase(rank=-1)  # the anchor of "left" in "left or right of the bowl"


def _relations_first(words: Sequence[Word]) -> list[Word]:
    """From "the man in red is holding" to the order of "held by the man in red"."""
    ordered: list[Word] = []
    for anchored, group in groupby(words, lambda word: word.anchor):
        run = list(group)
        if anchored and run[0].role not in (*LINKS, "also"):
            last = max((at for at, word in enumerate(run) if word.role not in LINKS), default=0)
            run = run[last + 1 :] + run[: last + 1]
        ordered += run
    return ordered


def _split(words: Sequence[Word]) -> tuple[list[_Draft], list[Word]]:
    """A phrase's options, and the words that join them."""
    drafts = [_Draft()]
    joins: list[Word] = []
    clause: list[Word] | None = None
    at = 0
    while at < len(words):
        word, draft = words[at], drafts[-1]
        at += 1
        if word.role == "not" and not word.anchor:
            start = at
            while at < len(words) and words[at].denied and words[at].role != "not":
                at += 1
            if start < at:
                draft.denied.append([each._replace(denied=False) for each in words[start:at]])
            elif at == len(words) or words[at].role != "not":
                raise UnplacedError([word])
            clause = None
        elif word.denied and not word.anchor:
            raise UnplacedError([word])
        elif word.anchor:
            if clause is None or _ends(clause, word):
                draft.clauses.append(clause := [])
                draft.leading += not draft.own
            clause.append(word)
        elif word.role in ("or", "and"):
            if draft != _Draft() or not joins:  # "as well as" is one joint
                drafts.append(_Draft())
            joins.append(word)
            clause = None
        elif word.role != "also":
            draft.own.append(word)
            clause = None
    return drafts, joins


def _ends(clause: Sequence[Word], word: Word) -> bool:
    """Whether `word` begins another clause."""
    if word.role in ("held", "worn") and clause[0].role == word.role:
        return False  # "in the man's hand"
    another = word.role in LINKS and not word.denied and clause[-1].role not in (word.role, "also")
    return another or word.role == "also"


def _joined(options: list[Phrase], drafts: Sequence[_Draft], joins: Sequence[Word]) -> Phrase:
    """One phrase from the `options` that "and" or "or" joins.

    They share what only one of them says: a name, an anchor, and what stands before or after all.
    """
    if len({word.role for word in joins}) > 1 or any(draft == _Draft() for draft in drafts):
        raise UnplacedError(joins)
    named = next((option for option in reversed(options) if option.name), Phrase())
    anchor = next((option.links[-1].anchor for option in reversed(options) if option.links), Phrase())
    for at, (option, draft) in enumerate(zip(options, drafts, strict=True)):
        if not any(
            word.role in (*NOUN_ROLES, "that") and word.text not in ("one", "ones") for word in draft.own
        ):
            option = replace(option, name=named.name, plural=option.plural or named.plural)
        links = (link._replace(anchor=anchor) if link.anchor is _UNSAID else link for link in option.links)
        options[at] = replace(option, links=tuple(links))
    whole = Phrase(both=joins[0].role == "and")
    first, last, nouns = drafts[0], drafts[-1], [_noun_at(draft) for draft in drafts]
    if nouns[0] is not None and not any(option.links for option in options[1:]) and first.leading:
        whole, options[0] = replace(whole, links=options[0].links), replace(options[0], links=())
    if nouns[0] is not None and options[0].rank and not any(option.rank for option in options[1:]):
        whole = replace(whole, size=options[0].size, location=options[0].location, rank=options[0].rank)
        options[0] = replace(
            options[0], size="", location="", rank=0
        )  # "which is bigger, the cup or the bowl"
    if nouns[-1] is not None:
        after = {word.role for word in last.own[nouns[-1] :]}
        trailing = {"links": not last.leading, "excluded": True, "color": after & set(COLORS)}
        for part, trails in (trailing | {"location": after & set(PLACE_ROLES)}).items():
            if trails and not any(getattr(option, part) for option in (*options[:-1], whole)):
                whole = replace(whole, **{part: getattr(options[-1], part)})
                options[-1] = replace(options[-1], **{part: getattr(Phrase(), part)})
    return replace(whole, options=tuple(options))


def _noun_at(draft: _Draft) -> int | None:
    return next((at for at, word in enumerate(draft.own) if word.role in (*NOUN_ROLES, "that")), None)


def _only(words: Sequence[Word], roles: Sequence[str]) -> str:
    """The one of these roles that the words have, if any."""
    said = [word for word in words if word.role in roles]
    if len({word.role for word in said}) > 1:
        raise UnplacedError(said)
    return said[0].role if said else ""


def _location(words: Sequence[Word]) -> str:
    said = [word for word in words if word.role in PLACE_ROLES]
    parts = {word.role.lstrip("@") for word in said}
    location = next((location for location in LOCATIONS if set(location.split()) == parts), "")
    if said and not location:
        raise UnplacedError(said)
    return location
