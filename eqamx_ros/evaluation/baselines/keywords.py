"""The baseline's parser: keywords and word order, with nothing learnt."""

import re
from collections.abc import Container

from eqamx_ros.core.nouns import singular
from eqamx_ros.core.query import LOCATIONS, SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective

_SPELLINGS = {"colour": "color", "grey": "gray", "centre": "center", "middle": "center"}
_SPELLINGS |= {"big": "large", "little": "small", "what's": "what is", "where's": "where is"}
_PERSPECTIVES = {
    r"^(considering|from) (the speaker's|my) (perspective|side)": Perspective.SPEAKER,
    r"^(considering|from) (the observer's|your) (perspective|side)": Perspective.OBSERVER,
    r"^(considering|from) the neutral perspective": Perspective.NEUTRAL,
}
_FRAMES = {  # the first that fits decides; its groups are the noun phrases
    r"(.*?) (?:from )?(?:which|whose) perspective": Intent.PERSPECTIVE,
    r"(.*) is the object referred to": Intent.VERIFY,
    r"^am i (?:pointing|looking) at (.*)": Intent.VERIFY,
    r"^(?:is|are|does) (?:the color of )?(.*?) (?:have )?the same color as (.*)": Intent.SAME_COLOR,
    r"how many (.*)": Intent.COUNT,
    r"(?:is there|are there|do you see|can you see) (.*)": Intent.EXISTS,
    r"(?:color of|what color (?:is|are)) (.*)": Intent.COLOR,
    r"(?:where is|where are|find|show me) (.*)": Intent.LOCATE,
    rf"^is (.*) ({'|'.join(COLORS)})$": Intent.IS_COLOR,
    r"what (?:is|are) (?:the name of )?(.*)": Intent.NAME,
    r"^what am i (?:pointing|looking) at()": Intent.NAME,
}
_RELATIONS = {
    r"(?:to the |on the )?left of": "left",
    r"(?:to the |on the )?right of": "right",
    r"in front of": "front",
    r"behind": "behind",
    r"above": "above",
    r"(?:below|under)": "below",
    r"(?:next to|beside|near)": "next",
}
_FILLER = re.compile(
    r"\b(?:in the scene|on the (?:table|shelf)|corner|there|here|are|is|the|an?|any|please)\b"
)
_DEICTIC = re.compile(r"\b(?:that|this|those|these|it)\b")
_GENERIC = ("thing", "object", "item", "one")


def parse(question: str, known: Container[str] = ()) -> Query:
    """The `Query` that a question's keywords make. The `known` names settle whether a word is a plural."""
    text = " ".join(_SPELLINGS.get(word, word) for word in re.findall(r"[\w'-]+", question.lower()))
    perspective = next((whose for words, whose in _PERSPECTIVES.items() if re.search(words, text)), None)
    text = re.sub("|".join(_PERSPECTIVES), "", text).strip()
    for frame, intent in _FRAMES.items():
        if found := re.search(frame, text):
            phrase, relation, other = (found[1], "", found[2]) if found.lastindex == 2 else _split(found[1])
            anchor = None if other is None else _mention(other, known)
            if intent is Intent.IS_COLOR:
                anchor = Mention(color=found[2])
            return Query(
                intent, _mention(phrase, known, intent is Intent.COUNT), relation, anchor, perspective
            )
    return Query(Intent.UNSUPPORTED)


def _split(phrase: str) -> tuple[str, str, str | None]:
    """The target's words, the relation, and the anchor's words."""
    for words, relation in _RELATIONS.items():
        if found := re.fullmatch(rf"(.*?)\b{words} (.*)", phrase):
            return found[1], relation, found[2]
    return phrase, "", None


def _mention(phrase: str, known: Container[str], counting: bool = False) -> Mention:
    rest = " ".join(_DEICTIC.sub("", _FILLER.sub("", phrase)).split())
    said = []
    for words in (sorted(LOCATIONS, key=len, reverse=True), SIZES, COLORS):
        # A word only describes when another follows it: "the orange" is a fruit.
        said.append(next((word for word in words if rest.startswith(f"{word} ") and rest not in known), ""))
        rest = rest.removeprefix(said[-1]).strip()
    location, size, color = said
    name = singular(rest, known, counting=counting)
    deixis = Deixis.THAT if _DEICTIC.search(phrase) else Deixis.NONE
    return Mention("" if name in _GENERIC else name, color, size, location, deixis)
