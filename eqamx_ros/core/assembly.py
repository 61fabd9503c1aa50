"""Build a `Request` from tagged words. A word that finds no place in it becomes its unchecked clause."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from eqamx_ros.core.query import LOCATIONS, SIZES, Deixis, Intent
from eqamx_ros.core.request import BOUNDS, LINKS, SOMEBODY, SUPPORTS, Link, Phrase, Request
from eqamx_ros.core.tags import ANYBODY, FRAME, NOUN_ROLES, PLACE_ROLES, TWO_PARTS, UNTAGGED, Word
from eqamx_ros.core.terms import COLORS, Perspective

# From a name as it was said to its singular, and whether it was plural.
Namer = Callable[[str], tuple[str, bool]]

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = {word: at for at, word in enumerate(_NUMBERS)} | {
    "eleven": 11,
    "twelve": 12,
    "both": 2,
    "single": 1,
}
_ORDINALS = ("first|1st|former", "second|2nd|latter", "third|3rd", "fourth|4th", "fifth|5th")
_RANK = {word: at + 1 for at, words in enumerate(_ORDINALS) for word in words.split("|")}
_SUPERLATIVE = re.compile(
    r"\w*(est|most)|(bigg|larg|small|tall|short|clos|near|f[au]rth|high)er|far|very|way"
)
_PLURAL_WORDS = ("things", "objects", "items", "ones", "these", "those", "they", "them", "everything")
_EXTENTS = {"tall": "tall", "high": "tall", "height": "tall", "wide": "wide", "width": "wide"}
_EXTENTS |= {"long": "long", "length": "long"}
_NEGATION = re.compile(r"not|never|stop|(do|must|should)n'?t")
# "Would you mind passing" and "stop touching".
_STEMS = {f"{verb}ing": verb for verb in ("bring", "pass", "hand", "fetch", "pick", "hold", "open", "touch")}
_STEMS |= {"getting": "get", "grabbing": "grab", "putting": "put", "moving": "move", "giving": "give"}
_STEMS |= {"taking": "take", "placing": "place", "closing": "close", "gimme": "give"}
# "I want it moved".
_STEMS |= {"moved": "move", "placed": "place"}
_IDIOMS = {"go": "put", "off": "touch", "let be": "leave alone"}  # "it should go on the tray", "hands off"
# These need a destination, so a place after their object is one.
_PLACING = ("put", "place", "set", "lay", "pop", "stick", "slide", "throw", "toss", "chuck", "insert", "stow")
_OTHER_TIMES = ("yesterday", "earlier", "ago", "previously", "originally", "tomorrow", "tonight")
_PRESENT = ("there", "here", "visible", "present", "left", "remaining", "around", "shown", "pictured", "seen")
_DENIALS = ("nothing", "nobody", "except", "excluding")
# A pen that is "lying on the floor" is merely there, but a person who is must not just stand on it.
_POSTURES = ("lying", "laying", "kneeling", "crouching", "sleeping")
_PEOPLE = (*ANYBODY, "person", "people", "man", "men", "woman", "women", "child", "children", "baby")
_SENTENCE_ROLES = ("verb", "want", "number", *BOUNDS)


class _UnplacedError(Exception):
    """These words make no phrase."""

    def __init__(self, words: Sequence[Word]) -> None:
        super().__init__(" ".join(word.text for word in words))


def assemble(intent: Intent, words: Sequence[Word], perspective: Perspective | None, namer: Namer) -> Request:
    """The request, in the one form that `_simplest` gives to all that mean the same."""
    if intent in UNTAGGED:
        return Request(intent)
    if clause := next((list(run) for role, run in groupby(words, _role) if role == "unchecked"), None):
        return Request(intent, unchecked=" ".join(word.text for word in clause))
    words = [word._replace(second=word.second and intent in TWO_PARTS) for word in words]
    said = _with_ones_named([word for word in words if word.role != FRAME])
    # A "not" with nothing under it belongs to the sentence: "don't touch", "a different colour".
    negates = [
        intent in (Intent.COMMAND, Intent.SAME_COLOR) and word.role == "not" and not _denies(said[at:])
        for at, word in enumerate(said)
    ]
    kept = [
        word for word, its in zip(said, negates, strict=True) if not its and word.role not in _SENTENCE_ROLES
    ]
    target, second = ([word for word in kept if word.second is part] for part in (False, True))
    if intent is Intent.COMMAND and not target:
        return Request(Intent.UNSUPPORTED)
    builder = _Builder(namer, any(word.text == "my" for word in words))
    try:
        _check_idle(words)
        request = _sentence(intent, words, perspective, any(negates))
        request = replace(
            request, target=builder.phrase(target), second=builder.phrase(second) if second else None
        )
    except _UnplacedError as error:
        return Request(intent, unchecked=str(error))
    return _simplest(request)


def _check_idle(words: Sequence[Word]) -> None:
    """A word cannot be mere framing if it speaks of another time or of a person's posture, denies, ends
    "how many chairs are ...", or stands between two names."""
    person = False
    for word in words:
        if word.role in NOUN_ROLES:
            person = word.role == "somebody" or word.text in _PEOPLE
        elif person and word.role == FRAME and word.text in _POSTURES:
            raise _UnplacedError([word])
    if timed := [word for word in words if word.text in _OTHER_TIMES and word.role == FRAME]:
        raise _UnplacedError(timed)
    if denials := [word for word in words if word.text in _DENIALS and word.role not in ("not", "name")]:
        raise _UnplacedError(denials)
    if (
        len(words) > 3
        and words[0].text == "how"
        and words[-2].text == "are"
        and words[-1].role == FRAME
        and words[-1].text not in _PRESENT
    ):
        raise _UnplacedError(words[-1:])
    placed = [(at, word) for at, word in enumerate(words) if word.role != FRAME]
    for (start, first), (end, second) in pairwise(placed):
        if end > start + 1 and first.role == "name" and first[1:] == second[1:]:
            raise _UnplacedError(words[start : end + 1])


def _with_ones_named(said: Sequence[Word]) -> list[Word]:
    """In "is the left cube bigger than the right one", that one is a cube."""
    words, name = list(said), ""
    for at, word in enumerate(said):
        apart = word.anchor or word.second
        if word.role == "name" and not apart:
            name = f"{name} {word.text}" if at and said[at - 1].role == "name" else word.text
        elif word.text == "one" and word.role == "thing" and apart and name and said[at - 1].role != "that":
            words[at] = word._replace(text=name, role="name")
    return words


def _denies(words: Sequence[Word]) -> bool:
    return next((word.denied for word in words if word.role != "not"), False)


def _role(word: Word) -> str:
    return word.role


def _sentence(
    intent: Intent, words: Sequence[Word], perspective: Perspective | None, negated: bool
) -> Request:
    """All that belongs to no phrase."""
    said = {role: [word for word in words if word.role == role] for role in _SENTENCE_ROLES}
    verb = " ".join(dict.fromkeys(_STEMS.get(word.text, word.text) for word in said["verb"]))
    verb = _IDIOMS.get(verb, verb) or "bring" * bool(said["want"])
    if intent is Intent.COMMAND and (missed := _missed_negation(words)):
        raise _UnplacedError(missed)
    if intent is Intent.SIZE:
        verb = next((_EXTENTS[word.text] for word in words if word.text in _EXTENTS), "")
    elif verb and intent is not Intent.COMMAND:
        raise _UnplacedError(said["verb"] or said["want"])
    numbers = [int(w.text) if w.text.isdecimal() else _NUMBER.get(w.text) for w in said["number"]]
    if None in numbers or len(numbers) > (intent in (Intent.EXISTS, Intent.COMMAND)):
        raise _UnplacedError(said["number"])
    bounds = [bound for bound in BOUNDS if said[bound]]
    if bounds and not (intent is Intent.MORE or (intent is Intent.EXISTS and numbers)):
        raise _UnplacedError(said[bounds[0]])
    return Request(
        intent,
        perspective=perspective,
        verb=f"do not {verb}" if verb and negated else verb,
        number=numbers[0] if numbers else None,
        bound=bounds[0] if bounds else "more" * (intent is Intent.MORE),
        negated=negated and intent is Intent.SAME_COLOR,
        rejects=intent is Intent.REPLY and words[0].text in ("no", "nope", "nah", "wrong"),
    )


def _missed_negation(words: Sequence[Word]) -> list[Word]:
    """To do what was forbidden is the worst misreading, so no "don't" before a verb may pass for courtesy."""
    verb = next((at for at, word in enumerate(words) if word.role in ("verb", "want")), 0)
    before = words[max(verb - 4, 0) : verb]
    suggests = any(word.text == "why" for word in before)
    return [word for word in before if word.role == FRAME and _NEGATION.fullmatch(word.text) and not suggests]


def _simplest(request: Request) -> Request:
    intent, target, second = request.intent, request.target, request.second
    verb = request.verb.removeprefix("do not ")
    if intent is Intent.COMMAND and verb in _PLACING and second is None and target.links:
        target, second = replace(target, links=target.links[:-1]), Phrase(links=target.links[-1:])
        return replace(request, target=target, second=second)
    if intent is Intent.CHECK and second is not None and target == Phrase() and target.bare:  # no subject
        return (
            Request(Intent.UNSUPPORTED)
            if second.name
            else Request(Intent.REPLY, second, None, request.perspective)
        )
    lacking = {
        Intent.COMMAND: not verb or (request.verb in _PLACING[:2] and second is None),
        Intent.REPLY: target == Phrase(),
        Intent.TEACH: not target.name,
        Intent.FORGET: not target.name,
        Intent.SAME_COLOR: second is None and not (target.plural or len(target.options) == 2),
        Intent.MORE: second is None or (target == Phrase() and target.bare),
        **dict.fromkeys(
            (Intent.CHECK, Intent.ALL), second is None or replace(second, plural=False) == Phrase()
        ),
    }
    if lacking.get(intent):
        return Request(Intent.UNSUPPORTED)
    if intent is Intent.CHECK and second is not None:
        if target.indefinite and second == Phrase(links=second.links):  # "is anyone holding a cup"
            return replace(
                request,
                intent=Intent.EXISTS,
                target=replace(target, links=target.links + second.links),
                second=None,
            )
        if second.color and second == Phrase(color=second.color) and not (target.options or target.plural):
            return replace(request, intent=Intent.IS_COLOR)
        if target == Phrase(deixis=Deixis.THAT) and not second.excluded and (second.name or second.options):
            return replace(request, intent=Intent.VERIFY, target=second, second=None)
    if intent is Intent.SAME_COLOR and second is None and target.options:
        return replace(request, target=target.options[0], second=target.options[1])
    if intent is Intent.LIST and not target.plural and target != Phrase():
        listed = any(link.relation in ("on", "in", "under", "held", "worn") for link in target.links)
        return request if listed else replace(request, intent=Intent.NAME)
    if intent in (Intent.NAME, Intent.COLOR, Intent.LOCATE, Intent.COUNT) and target == Phrase():
        # "What colour?" and "how many?" are about what was last spoken of.
        return request if intent is Intent.COUNT else replace(request, target=Phrase(deixis=Deixis.IT))
    return request


@dataclass
class _Draft:
    """The words of one of a phrase's options. Each clause is a link's words."""

    own: list[Word] = field(default_factory=list)
    clauses: list[list[Word]] = field(default_factory=list)
    denied: list[list[Word]] = field(default_factory=list)
    leading: int = 0  # how many of the clauses came before any word of its own


@dataclass(frozen=True)
class _Builder:
    namer: Namer
    mine: bool

    def phrase(self, words: Sequence[Word]) -> Phrase:
        drafts, joins = _split(_relations_first(words))
        options = [self._option(draft) for draft in drafts]
        phrase = options[0] if len(options) == 1 else _joined(options, drafts, joins)
        if _UNSAID in phrase.walk():
            raise _UnplacedError([word for word in words if word.role in LINKS])
        return phrase

    def _option(self, draft: _Draft) -> Phrase:
        own, roles = draft.own, {word.role for word in draft.own}
        if stray := [word for word in own if word.role in (*LINKS, "not")]:
            raise _UnplacedError(stray)
        name, plural = self._name(own)
        ordered = [word for word in own if word.role in (*SIZES, *PLACE_ROLES)]
        ranks = [_RANK.get(word.text, 0) for word in own if word.role == "rank"]
        if ranks and not max(ranks):
            raise _UnplacedError([word for word in own if word.role == "rank"])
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
        runs = [" ".join(word.text for word in run) for role, run in groupby(own, _role) if role == "name"]
        if len(set(runs)) > 1:
            raise _UnplacedError([word for word in own if word.role == "name"])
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
                raise _UnplacedError([word])
            clause = None
        elif word.denied and not word.anchor:
            raise _UnplacedError([word])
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
    """Options share what only one of them says: a name, an anchor, and what stands before or after all."""
    if len({word.role for word in joins}) > 1 or any(draft == _Draft() for draft in drafts):
        raise _UnplacedError(joins)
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
        raise _UnplacedError(said)
    return said[0].role if said else ""


def _location(words: Sequence[Word]) -> str:
    said = [word for word in words if word.role in PLACE_ROLES]
    parts = {word.role.lstrip("@") for word in said}
    location = next((location for location in LOCATIONS if set(location.split()) == parts), "")
    if said and not location:
        raise _UnplacedError(said)
    return location
