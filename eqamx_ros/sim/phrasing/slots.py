"""The slots of the sentence frames: which of them a query can fill, and with what."""

from collections.abc import Callable
from dataclasses import replace

from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS
from eqamx_ros.sim.phrasing.mentions import Describer
from eqamx_ros.sim.phrasing.sentence import ANCHOR, TARGET, pick

Slots = dict[str, Callable[[], str]]

# Cyrillic, Greek, Arabic, Devanagari, Hiragana, Chinese and Korean letters.
_SCRIPTS = (0x430, 0x3B1, 0x627, 0x915, 0x3042, 0x4E00, 0xAC00)


def slots_of(query: Query, words: Describer) -> Slots:
    """Only the slots that lose nothing of `query`. Those that give no words are conditions on a frame."""
    if query.rules_out:
        return _ruling_out(query, words)
    slots = _whole(query, words) | _split(query, words)
    if query.intent is Intent.UNSUPPORTED:
        slots |= _small_talk(query, words)
    return slots


def _relation(query: Query, words: Describer) -> str:
    return (
        words.relation(query.target, query.relation, query.anchor) if query.relation and query.anchor else ""
    )


def _ruling_out(query: Query, words: Describer) -> Slots:
    anchor = query.anchor or Mention()
    if anchor.deixis is not Deixis.IT:
        return {"ruled_out": lambda: words.definite(anchor, ANCHOR)}
    slots: Slots = {"another": lambda: words.kind(query.target, TARGET, ones=0.9)}
    return slots | {"not_it": str} if query.target == Mention() else slots


def _whole(query: Query, words: Describer) -> Slots:
    """Slots that hold the target with its location and its relation."""
    target, anchor = query.target, query.anchor or Mention()
    many = words.chance(0.12 if target.name else 0.04)
    bare = not query.relation and replace(target, deixis=Deixis.NONE) == Mention()

    def related(noun_phrase: str) -> str:
        link = words.say("$lying") if query.relation and words.chance(0.15) else ""
        return f"{noun_phrase} {link} {_relation(query, words)}"

    slots: Slots = {
        "the": lambda: related(words.definite(target, TARGET, many)),
        "is": lambda: "are" if many else "is",
        "other": lambda: words.definite(anchor, ANCHOR),
        "asked_color": lambda: words.color(anchor.color),
        "some_color": lambda: words.color(pick(words.rng, COLORS)),
    }
    if target.deixis is Deixis.NONE:
        slots["a"] = lambda: related(words.indefinite(target, TARGET))
        slots["some"] = lambda: related(words.described(target, TARGET, many=True))
        slots["the_plain"] = slots["the"]
    slots["the_named" if target.name else "the_one"] = slots["the"]
    if target.name and not query.relation and not target.location:
        determiner = "that" if target.deixis is Deixis.THAT else "the"
        slots["owners"] = lambda: f"{determiner} {words.kind(target, TARGET)}'s"
    if target.deixis is Deixis.NONE and not bare and not query.relation:
        slots["fragment"] = lambda: _fragment(target, words)
    if target.name and target.deixis is Deixis.NONE:
        slots["my"] = lambda: related(words.described(target, TARGET, many))
    if target == Mention("person") and not query.relation:
        slots["anybody"] = lambda: words.anybody(TARGET)
    if anchor == Mention(deixis=Deixis.IT):
        slots["as_it"] = str
    if query.relation:
        slots["related"] = str
    if bare:
        slots[{Deixis.NONE: "blank", Deixis.THAT: "gesture", Deixis.IT: "it"}[target.deixis]] = str
    return slots


def _split(query: Query, words: Describer) -> Slots:
    """Slots for frames that part the kind of thing from its place or colour: "which mug is on the left"."""
    target = query.target
    kind = replace(target, location="")
    placed = bool(target.location or query.relation)
    among = {Deixis.NONE: "", Deixis.THAT: "of (those|these) ", Deixis.IT: "of them"}[target.deixis]
    slots: Slots = {
        "kind": lambda: words.kind(kind, TARGET, ones=0.25),
        "kinds": lambda: (
            words.say(among) + words.kind(kind, TARGET, many=True) * (kind.deixis is not Deixis.IT)
        ),
        "where": lambda: f"{words.location_after(target.location)} {_relation(query, words)}",
    }
    if not placed:
        slots["nowhere"] = str
    if target.deixis is Deixis.THAT and not placed:
        slots["pointed"] = str
    if target.deixis is not Deixis.NONE:
        return slots
    if placed:
        slots["placed"] = slots["where"]
        slots["a_kind"] = lambda: words.indefinite(kind, TARGET)
        slots["the_kind"] = lambda: words.definite(kind, TARGET)
    if kind == Mention():
        slots["anything"] = str
    if kind in (Mention(color=kind.color), Mention(size=kind.size)):
        slots["unnamed"] = str
    if target.color and not placed:
        slots["color"] = lambda: words.color(target.color)
        slots["kind_uncolored"] = lambda: words.kind(replace(kind, color=""), TARGET, ones=0.4)
        slots["kinds_uncolored"] = lambda: words.kind(replace(kind, color=""), TARGET, many=True)
    if target.size and not placed:
        slots["size"] = lambda: words.size(target.size)
        slots["kind_unsized"] = lambda: words.kind(replace(kind, size=""), TARGET, ones=0.4)
    return slots


def _fragment(target: Mention, words: Describer) -> str:
    """A reply without an article, or even a noun: "red mug", "left"."""
    if target.name or words.chance(0.4):
        return words.described(target, TARGET, ones=0.9)
    return f"{words.location_before(target.location)} {words.size(target.size)} {words.color(target.color)}"


def _small_talk(query: Query, words: Describer) -> Slots:
    rng = words.rng
    script = pick(rng, _SCRIPTS)
    plain = replace(query.target, deixis=Deixis.NONE)
    return {
        "a": lambda: words.indefinite(plain, TARGET),
        "some": lambda: words.described(plain, TARGET, many=True),
        "placed": lambda: words.say("(on the (left|right)|(next to|behind|left of) {other}|in the middle)"),
        "name": lambda: query.target.name or "stuff",
        "foreign": lambda: "".join(
            chr(script + letter) for letter in rng.integers(20, size=rng.integers(1, 7))
        ),
    }
