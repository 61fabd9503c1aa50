"""English plurals of object names, both ways, and their articles."""

import re
from collections.abc import Container

_IRREGULAR = {
    "knife": "knives",
    "leaf": "leaves",
    "loaf": "loaves",
    "shelf": "shelves",
    "scarf": "scarves",
    "mouse": "mice",
    "tomato": "tomatoes",
    "potato": "potatoes",
    "mango": "mangoes",
    "cactus": "cacti",
    "person": "people",
    "child": "children",
    "woman": "women",
    "tooth": "teeth",
    "foot": "feet",
}
_IRREGULAR_ALONE = {"man": "men"}  # but "ottomans" and "ramen"
# One such thing already ends in s.
_SINGULAR_IN_S = ("lens", "thermos", "canvas", "atlas")
_ALWAYS_PLURAL = (
    *("scissors", "pliers", "tongs", "tweezers", "shears", "binoculars", "glasses", "goggles", "headphones"),
    *("earphones", "pants", "jeans", "shorts", "trousers", "clothes", "stairs", *_SINGULAR_IN_S),
)
_SELDOM_PLURAL = ("us", "is")  # "asparagus", "iris"; only the vocabulary can tell "kiwis" from these
# Their plurals look like those of words in -y.
_ENDING_IN_IE = ("cookie", "brownie", "smoothie", "hoodie", "beanie", "movie", "veggie", "plushie", "necktie")
_VOWEL_SOUND = re.compile(r"(?!us[be]|uk|ut|uni|eu|ewe|one\b)[aeiou]|hour")


def article(words: str) -> str:
    """The indefinite article, by sound: "an hourglass", "a usb stick"."""
    return "an" if _VOWEL_SOUND.match(words) else "a"


def plural(name: str) -> str:
    """The name of several: "cans of soda". A name that is plural already ("scissors") stays."""
    head, of, rest = name.partition(" of ")
    before, space, word = head.rpartition(" ")
    if word in _IRREGULAR_ALONE:
        return before + space + _IRREGULAR_ALONE[word] + of + rest
    for one, many in _IRREGULAR.items():
        if head.endswith(one):
            return head.removesuffix(one) + many + of + rest
    if head.endswith(("ss", "us", "x", "z", "ch", "sh", *_SINGULAR_IN_S)):
        head += "es"
    elif head.endswith("y") and not head.endswith(("ay", "ey", "oy", "uy")):
        head = head[:-1] + "ies"
    elif not head.endswith("s"):
        head += "s"
    return head + of + rest


def singular(name: str, known: Container[str] = (), *, counting: bool = False) -> str:
    """The name of one. A `known` name stays, unless we are `counting` and its singular is known too."""
    head, of, rest = name.partition(" of ")
    stems = [stem + of + rest for stem in _stems(head)]
    known_stem = next((stem for stem in stems if stem in known), None)
    if name in known and not (counting and known_stem):
        return name
    if known_stem:
        return known_stem
    if head.endswith(("wine glasses", "drinking glasses", "shot glasses", "water glasses")):
        return stems[0]
    return stems[0] if stems and not head.endswith(_ALWAYS_PLURAL + _SELDOM_PLURAL) else name


def _stems(words: str) -> list[str]:
    """What the last word may be the plural of, the likeliest first."""
    before, space, word = words.rpartition(" ")
    for one, many in (_IRREGULAR | _IRREGULAR_ALONE).items():
        if word.endswith(many) if one in _IRREGULAR else word == many:
            return [words.removesuffix(many) + one]
    if len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "'s")):
        stems = []
    elif word.endswith("ies") and len(word) > 4 and not word[:-1].endswith(_ENDING_IN_IE):
        stems = [word[:-3] + "y", word[:-1]]
    elif (
        word.endswith(("sses", "xes", "zes", "ches", "shes", "buses", *map(plural, _SINGULAR_IN_S)))
        and word != "axes"
    ):
        stems = [word[:-2], word[:-1]]
    else:
        stems = [word[:-1], word.removesuffix("es")] if word.endswith("es") else [word[:-1]]
    return [before + space + stem for stem in stems]
