"""What happens to a sentence between the mind and the transcript: contractions, fillers and slips."""

import re

import numpy as np

from eqamx_ros.sim.phrasing.patterns import expand

_CONTRACTIONS = {
    "what is": "(what's|what's|whats)",
    "where is": "(where's|where's|wheres)",
    "that is": "(that's|that's|thats)",
    "there is": "there's",
    "it is": "it's",
    "i am": "(i'm|i'm|im)",
    "you are": "you're",
    "what are": "what're",
    "color is": "color's",
}
_CONTRACTIBLE = re.compile(rf"\b({'|'.join(_CONTRACTIONS)})(?= )")
_MISHEARD = {
    "right": "(write|rite|wright)",
    "red": "read",
    "blue": "blew",
    "color": "(collar|caller|colored|coler)",
    "colour": "(collar|caller|coloured)",
    "there": "(their|they're)",
    "where": "(wear|were|ware)",
    "which": "witch",
    "see": "(sea|c)",
    "to": "(too|two|2)",
    "one": "(won|1)",
    "of": "(off|have)",
    "i": "eye",
    "your": "(you're|ur)",
    "you": "u",
    "are": "(our|r)",
    "whose": "who's",
    "its": "it's",
    "white": "wide",
    "many": "(much|any|money)",
    "at": "(it|out|add)",
    "as": "(is|has)",
    "is": "(as|his|it's)",
    "an": "(and|a)",
    "a": "(an|uh)",
    "what": "(wat|watt)",
    "pointing": "(painting|point in|pointed|point)",
}
_SMALL_WORDS = frozenset(("the", "a", "an", "is", "are", "of", "to", "do", "am", "at", "in"))
# Chances for each word of a careless sentence. Over ten words they add up to about one slip.
_MISHEAR, _DROP, _DOUBLE, _FILL, _MISTYPE = 0.12, 0.12, 0.02, 0.04, 0.015
_WORD_OR_NAME = re.compile(r"[<\[].*?[>\]]\S*|\S+")


def contract(marked: str, rng: np.random.Generator) -> str:
    return _CONTRACTIBLE.sub(
        lambda words: expand(_CONTRACTIONS[words[0]], rng) if rng.random() < 0.4 else words[0], marked
    )


def garble(marked: str, rng: np.random.Generator) -> str:
    """The sentence from a careless speaker, typist or recogniser. Names stay as they are."""
    return " ".join(_slip(word, rng) for word in _WORD_OR_NAME.findall(marked))


def _slip(word: str, rng: np.random.Generator) -> str:
    mishear, drop, double, fill, mistype = rng.random(5)
    if word in _SMALL_WORDS and drop < _DROP:
        return ""
    if word in _MISHEARD and mishear < _MISHEAR:
        return expand(_MISHEARD[word], rng)
    if fill < _FILL:
        return f"{expand('$filler', rng)} {word}"
    if word.isalpha() and double < _DOUBLE:
        return f"{word} {word}"
    if word.isalpha() and len(word) > 3 and mistype < _MISTYPE:
        at = rng.integers(1, len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return word
