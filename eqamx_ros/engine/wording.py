"""Put a `Phrase` back into words."""

from collections.abc import Mapping, Sequence

from eqamx_ros.core.nouns import article, has_plural_form, plural, singular
from eqamx_ros.core.query import Deixis
from eqamx_ros.core.request import SOMEBODY, Link, Phrase
from eqamx_ros.core.surfaces import is_floor

Labels = Mapping[int, str]  # what each of the scene's objects has been called

ORDINALS = ("", "first", "second", "third", "fourth", "fifth")
_LINKS = {"left": "to the left of", "right": "to the right of", "front": "in front of", "next": "next to"}
_LINKS |= {
    "held": "held by",
    "worn": "worn by",
    "bearing": "under",
    "of": "on",
    "alike": "of the same colour as",
}
_LINKS |= {
    "nearest": "nearest to",
    "farthest": "farthest from",
    "larger": "larger than",
    "smaller": "smaller than",
}
_UNCOUNTED = (
    *("water", "milk", "juice", "coffee", "tea", "bread", "rice", "sugar", "salt", "flour", "soap", "food"),
    *("fruit", "money", "tape", "toothpaste", "furniture", "cutlery", "broccoli", "butter", "paper"),
)


def is_plural(noun: str) -> bool:
    """Whether even one of them is "they", as scissors are."""
    return has_plural_form(noun) or singular(noun) != noun


def one(noun: str) -> str:
    """A noun with its indefinite article, if it takes one: "an apple", "scissors", "milk"."""
    if is_floor(noun):
        return f"the {noun}"
    return noun if is_plural(noun) or noun.rpartition(" ")[2] in _UNCOUNTED else f"{article(noun)} {noun}"


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "no cups", "1 cup" and "2 pairs of scissors"."""
    if number and has_plural_form(noun):
        return f"{number} {'pair' if number == 1 else 'pairs'} of {noun}"
    return f"{number or 'no'} {noun if number == 1 else plural(noun)}"


def listed(words: Sequence[str], joint: str = "and") -> str:
    """Words as a list, such as "a, b and c"."""
    return f" {joint} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def noun(phrase: Phrase, labels: Labels, name: str = "") -> str:
    """The singular with its adjectives. `name` stands in if the phrase has none."""
    names = {labels.get(number, "") for number in phrase.among}
    name = phrase.name or name or (names.pop() if len(names) == 1 else "") or "thing"
    size = phrase.size and phrase.size + ("est" if phrase.size == "small" else "st") * bool(
        phrase.rank and not phrase.location
    )
    rank = ORDINALS[phrase.rank] if phrase.rank > 1 else ""
    return " ".join(filter(None, (rank, size, phrase.color, "person" if name == SOMEBODY else name)))


def clauses(phrase: Phrase, labels: Labels, anchor: str = "") -> str:
    """What follows the noun, after a space. `anchor` names the first link's anchor if it has no name."""
    place = phrase.location.replace("center", "centre")
    where = (
        "from"
        if phrase.rank > 1
        else "on"
        if place in ("left", "right")
        else "in"
        if place == "centre"
        else "at"
    )
    links = [linked(link, labels, anchor * (not at)) for at, link in enumerate(phrase.links)]
    excluded = [
        f"other than {definite(each, labels)}"
        if each.name
        else f"that {'are' if phrase.plural else 'is'} not {predicate(each, labels)}"
        for each in phrase.excluded
    ]
    return "".join(
        f" {words}" for words in (place and f"{where} the {place}", " and ".join(links), *excluded) if words
    )


def linked(link: Link, labels: Labels, anchor: str = "") -> str:
    """A link in words, such as "to the left of the bowl"."""
    worn = link.relation in ("with", "holding", "wearing", "containing")
    words = indefinite(link.anchor, labels) if worn else definite(link.anchor, labels, anchor)
    return f"{_LINKS.get(link.relation, link.relation)} {words}"


def definite(phrase: Phrase, labels: Labels, name: str = "") -> str:
    """A phrase in words with "the", such as "the red cups on the table"."""
    if phrase.name == SOMEBODY and not phrase.links:
        return "somebody"
    if phrase.options:
        words = listed([definite(each, labels) for each in phrase.options], "and" if phrase.both else "or")
    else:
        head = noun(phrase, labels, name)
        pointed = phrase.deixis is Deixis.THAT and not phrase.plural and not is_plural(head)
        words = f"{'that' if pointed else 'the'} {plural(head) if phrase.plural else head}"
    return words + clauses(phrase, labels)


def indefinite(phrase: Phrase, labels: Labels, name: str = "", anchor: str = "") -> str:
    """A phrase in words without "the", such as "a red cup on the table", "any cups" or "anything red"."""
    head = noun(phrase, labels, name)
    if phrase.options:
        words = listed([indefinite(each, labels) for each in phrase.options], "and" if phrase.both else "or")
    elif head.rpartition(" ")[2] == "thing" and not phrase.rank:
        words = f"anything {head.removesuffix('thing')}".strip()
    else:
        words = f"any {plural(head)}" if phrase.plural else f"another {head}" if phrase.other else one(head)
    return words + " else" * (words == "anything" and phrase.other) + clauses(phrase, labels, anchor)


def predicate(phrase: Phrase, labels: Labels, anchor: str = "") -> str:
    """What follows "it is": "red", "on the table", "a cup"."""
    if phrase.options:
        words = listed([predicate(each, labels) for each in phrase.options], "and" if phrase.both else "or")
    elif phrase.rank and not phrase.location:
        words = f"the {noun(phrase, labels)}"
    elif phrase.name:
        words = plural(noun(phrase, labels)) if phrase.plural else one(noun(phrase, labels))
    else:
        words = " ".join(filter(None, (phrase.size, phrase.color)))
    return (words + clauses(phrase, labels, anchor)).strip().removeprefix("that is ")
