"""English plurals, singulars and articles of object names in lower case.

`inflect` supplies the grammar. It must be told whether a word is singular, and users' names come in either
number, so this module decides that first.
"""

from collections.abc import Container

import inflect

_SINGULAR_IN_S = ("lens", "thermos", "canvas", "atlas")
# One such thing is named in the plural.
_PLURAL_ONLY = (
    *("scissors", "pliers", "tongs", "tweezers", "shears", "binoculars", "glasses", "goggles", "headphones"),
    *("earphones", "pants", "jeans", "shorts", "trousers", "clothes", "stairs"),
)
_DRINKING_GLASSES = ("wine glasses", "drinking glasses", "shot glasses", "water glasses")
# Any other plural that does not end in s, such as "dice" or "ramen", is more likely the name of one thing.
_IRREGULAR = ("mice", "cacti", "people", "children", "women", " men", "teeth", "feet")
# Where inflect's own rules go wrong on things that a robot is shown.
_EXCEPTIONS = {"cactus": "cacti", "thermos": "thermoses", "lego": "legos", "meatloaf": "meatloaves"}
_EXCEPTIONS |= {word: f"{word}s" for word in ("beanie", "hoodie", "plushie", "smoothie")}

_ENGLISH = inflect.engine()
_ENGLISH.defa("usb.*")
for _one, _many in _EXCEPTIONS.items():
    _ENGLISH.defnoun(_one, _many)


def article(words: str) -> str:
    """The indefinite article, by sound: "an hourglass", "a usb stick"."""
    return "an" if _ENGLISH.a(words).startswith("an ") else "a"


def has_plural_form(name: str) -> bool:
    """Whether a name already has the plural's s, as "scissors" and "cans of soda" do."""
    head = name.partition(" of ")[0]
    return head.endswith("s") and not head.endswith(("ss", "us", *_SINGULAR_IN_S))


def plural(name: str) -> str:
    """The name of several: "can of soda" gives "cans of soda", and "scissors" stays as it is."""
    before, word, after = _split(name)
    return name if has_plural_form(name) or not word else before + _ENGLISH.plural_noun(word).lower() + after


def singular(name: str, known: Container[str] = (), *, counting: bool = False) -> str:
    """The name of one: "knives" gives "knife".

    A singular among the `known` names is preferred. A name that is itself known stays, unless it is being
    counted and its singular is known too: "glasses" are worn, but "how many glasses" are drunk from.
    """
    before, word, after = _split(name)
    stems = [before + stem + after for stem in _stems(word)]
    known_stem = next((stem for stem in stems if stem in known), None)
    if name in known and not (counting and known_stem):
        return name
    if known_stem:
        return known_stem
    # Only the vocabulary can tell "kiwis" from "iris", or "tutus" from "asparagus".
    stays = word.endswith((*_PLURAL_ONLY, *_SINGULAR_IN_S, "us", "is"))
    return stems[0] if stems and (not stays or (before + word).endswith(_DRINKING_GLASSES)) else name


def _split(name: str) -> tuple[str, str, str]:
    """The word that takes the plural, between what precedes and follows it: "tin ", "can", " of soup"."""
    head, of, rest = name.partition(" of ")
    before, space, word = head.rpartition(" ")
    return before + space, word, of + rest


def _stems(word: str) -> list[str]:
    """What `word` may be the plural of, the likeliest first."""
    regular = len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "'s"))
    if not (regular or f" {word}".endswith(_IRREGULAR)):
        return []
    likeliest = str(_ENGLISH.singular_noun(word) or word)
    return [likeliest, word[:-1], word.removesuffix("es")] if regular else [likeliest]
