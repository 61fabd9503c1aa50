"""Random queries of every shape, with their wordings: the question reader's lessons and exams."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from eqamx_ros.core.query import LOCATIONS, RELATIONS, SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective
from eqamx_ros.sim.phrasing import Sentence, frames, lexicon, phrase_with_spans
from eqamx_ros.sim.phrasing.sentence import pick

# How often each intent is drawn. Small talk is the most varied, so it needs the most examples.
_INTENTS = (
    *(Intent.UNSUPPORTED,) * 9,
    *(Intent.NAME,) * 7,
    *(Intent.EXISTS, Intent.COLOR, Intent.COUNT, Intent.VERIFY) * 4,
    *(Intent.LOCATE, Intent.SAME_COLOR, Intent.REPLY) * 3,
    *(Intent.IS_COLOR,) * 2,
    Intent.PERSPECTIVE,
)
_COMMON_LOCATIONS = ("left", "right", "left", "right", "front", "back", "center", "top", "bottom")
_MODIFIERS = (
    *("wooden", "plastic", "metal", "glass", "paper", "ceramic", "leather", "steel"),
    *("cardboard", "rubber", "empty", "open", "closed", "old", "new", "round"),
    *("square", "striped", "shiny", "dirty", "folded", "electric", "toy", "kitchen"),
    *("coffee", "tea", "water", "wine", "baby", "dog", "travel", "sports"),
    *("transparent", "clear", "long", "flat", "fluffy", "stuffed", "cooking", "cutting"),
    *("measuring", "wireless", "usb", "light", "dark", "half", "full"),
)
_HOLDERS = (
    *("can", "bottle", "box", "bag", "cup", "glass", "jar", "bowl"),
    *("piece", "slice", "roll", "pack", "stack", "bunch", "tube", "carton"),
)
# Names that look like attributes or function words.
_AWKWARD = (
    "orange",
    "orange",
    "orange juice",
    "orange juice",
    "can",
    "light",
    "tin can",
    "back scratcher",
    "tank top",
    "watch",
)
_SYLLABLES = [onset + vowel for onset in (*"bdfgklmnprstvz", "sh", "pl", "gr", "sn") for vowel in "aeiou"]


class Names:
    """An open supply of names, so that a reader has to find a name by its place in the sentence."""

    def __init__(self, household: Sequence[str], dictionary: Iterable[str] = ()) -> None:
        sources = (frames.SPOKEN, *(value for value in vars(lexicon).values() if isinstance(value, dict)))
        grammar = set(re.findall(r"[a-z]+", " ".join(str(list(source.values())) for source in sources)))
        nounlike = re.compile(r"[a-z]{4,}(?<!s)(?<!ly)(?<!ed)(?<!ing)(?<!est)")
        self._household = household
        self._words = sorted(set(filter(nounlike.fullmatch, dictionary)) - grammar) or household

    def draw(self, rng: np.random.Generator) -> str:
        name, word = pick(rng, self._household), pick(rng, self._words)
        forms = (
            *(name,) * 10,
            *(word,) * 3,
            *(f"{pick(rng, _MODIFIERS)} {name}",) * 2,
            pick(
                rng,
                (f"{word} {name}", f"{name.split()[-1]} {word}", f"{pick(rng, _MODIFIERS)} {word} {name}"),
            ),
            f"{pick(rng, self._household).split()[0]} {name}",
            f"{pick(rng, _HOLDERS)} of {pick(rng, (name, name, word))}",
            "".join(pick(rng, _SYLLABLES) for _ in range(rng.integers(2, 4)))
            + pick(rng, ("le", "n", "r", "t", "ma")),
            pick(rng, (pick(rng, _AWKWARD), name.split()[-1])),
        )
        return pick(rng, forms)

    def topic(self, rng: np.random.Generator) -> str:
        return pick(rng, self._words)


def random_example(names: Names, rng: np.random.Generator, style: str) -> tuple[Query, Sentence]:
    """A query and one wording of it."""
    intent = pick(rng, _INTENTS)
    if intent is not Intent.UNSUPPORTED:
        query = _query(intent, names, rng)
        return query, phrase_with_spans(query, rng, style)
    # Small talk needs something to be about, though its reading holds nothing.
    topic = Mention(" ".join(names.topic(rng) for _ in range(rng.integers(1, 3))))
    about = Query(
        intent, _mention(names, rng, 0.8, 0.35), anchor=pick(rng, (topic, _mention(names, rng, 1, 0)))
    )
    return Query(intent), phrase_with_spans(about, rng, style)


def _query(intent: Intent, names: Names, rng: np.random.Generator) -> Query:
    target = _target(intent, names, rng)
    relation, anchor = "", None
    if intent is Intent.IS_COLOR:
        anchor = Mention(color=pick(rng, COLORS))
    elif intent is Intent.SAME_COLOR:
        anchor = _mention(names, rng, named=0.8, pointed=0.2)
    elif target.deixis is not Deixis.IT and rng.random() < _relation_chance(intent, target):
        relation, anchor = pick(rng, RELATIONS), _mention(names, rng, named=0.75, pointed=0.25)
    spatial = relation or target.location or (anchor and anchor.location)
    stated = intent is not Intent.PERSPECTIVE and rng.random() < (0.3 if spatial else 0.04)
    perspectives = (*(Perspective.SPEAKER, Perspective.OBSERVER) * 6, Perspective.NEUTRAL)
    return Query(intent, target, relation, anchor, pick(rng, perspectives) if stated else None)


def _relation_chance(intent: Intent, target: Mention) -> float:
    if target == Mention():
        return 0.6 if intent is Intent.COUNT else 0.9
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
