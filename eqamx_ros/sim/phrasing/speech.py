"""What happens to a sentence between the mind and the transcript: contractions, fillers and slips."""

import re
from itertools import takewhile

import numpy as np

from eqamx_ros.core.terms import COLORS
from eqamx_ros.sim.phrasing.lexicon import (
    COLOR_WORDS,
    LOCATION_WORDS,
    PERSPECTIVE_WORDS,
    RELATION_WORDS,
    SIZE_WORDS,
)
from eqamx_ros.sim.phrasing.names import Names
from eqamx_ros.sim.phrasing.patterns import expand
from eqamx_ros.sim.phrasing.sentence import pick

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
    "colour is": "colour's",
    "one is": "one's",
    "can you": "(can ya|can u)",
}
_CONTRACTIBLE = re.compile(rf"\b({'|'.join(_CONTRACTIONS)})(?= )")
_MISHEARD = {
    "right": "(write|rite|wright|ride)",
    "left": "(lift|laughed|loft)",
    "front": "(fun|frond|fronts)",
    "back": "(bag|bac|beck)",
    "center": "(centered|sender|centre)",
    "next": "(necks|neck|nest)",
    "behind": "(be hind|behind a)",
    "red": "(read|read|rad|bread)",
    "blue": "(blew|blew|blu)",
    "green": "(grain|greens)",
    "gray": "(great|grade|grey)",
    "white": "(wide|wight|quite)",
    "black": "(block|blank)",
    "pink": "(ping|pinked)",
    "color": "(collar|caller|colored|coler|cooler|colors|culler)",
    "colour": "(collar|caller|coloured|colur|colours)",
    "same": "(saying|sane|seam)",
    "name": "(main|named|names)",
    "there": "(their|their|they're|the|very)",
    "where": "(wear|were|ware|we're)",
    "where's": "(wears|wares|where as)",
    "what": "(wat|watt|but|wet|wht)",
    "what's": "(watch|watts|once|lots|what)",
    "which": "(witch|wish)",
    "how": "(have|who|now|oh)",
    "many": "(much|any|money|may|mini)",
    "see": "(sea|c|say)",
    "scene": "(seen|sea|scenes|seam)",
    "that": "(dat|tat|that's)",
    "this": "(these|dis|thus)",
    "thing": "(think|thin|sing|thang)",
    "things": "(thinks|thing)",
    "object": "(objects|subject|objet)",
    "to": "(too|two|2)",
    "one": "(won|1|when|want)",
    "of": "(off|have|a|or)",
    "in": "(and|on|than|an)",
    "on": "(in|and|own)",
    "the": "(a|da|teh|they|there)",
    "i": "(eye|a)",
    "am": "(and|m|i'm|em)",
    "your": "(you're|ur|you)",
    "you": "(u|ya)",
    "are": "(our|r|or|is|a)",
    "whose": "who's",
    "its": "it's",
    "at": "(it|out|add|that)",
    "as": "(is|has|of)",
    "is": "(as|his|it's|was|are|if)",
    "an": "(and|a|in)",
    "a": "(an|uh|of)",
    "any": "(a knee|an e|many)",
    "um": "(on|i'm|am)",
    "pointing": "(painting|point in|pointed|point|pointin)",
    "perspective": "(prospective|perspectives|respective)",
}
_SMALL_WORDS = frozenset(("the", "a", "an", "is", "are", "of", "to", "do", "am", "at", "in", "there"))
# Without one of these the meaning is lost, so none is swapped for a word that only starts like it.
_TELLING = frozenset(
    re.findall(
        r"[a-z]+",
        str((COLOR_WORDS, SIZE_WORDS, LOCATION_WORDS, RELATION_WORDS, PERSPECTIVE_WORDS, COLORS))
        + "color colour many where what same that this these those not other pointing looking count your",
    )
)
# Chances for each word of a careless sentence. Over ten words they add up to one or two slips.
_MISHEAR, _DROP, _DOUBLE, _FILL, _MISTYPE, _SWAP, _JOIN = 0.1, 0.1, 0.015, 0.04, 0.02, 0.07, 0.01
_RESTART = 0.08  # of careless sentences: "what is, what colour is that"
_WORD_OR_NAME = re.compile(r"[<\[].*?[>\]]\S*|\S+")


def contract(marked: str, rng: np.random.Generator) -> str:
    return _CONTRACTIBLE.sub(
        lambda words: expand(_CONTRACTIONS[words[0]], rng) if rng.random() < 0.4 else words[0], marked
    )


def garble(marked: str, rng: np.random.Generator, names: Names) -> str:
    """The sentence from a careless speaker, typist or recogniser. Names stay as they are."""
    words = _WORD_OR_NAME.findall(marked)
    text = ""
    for word, before in zip(words, ["", *words], strict=False):
        joined = word.isalpha() and before.isalpha() and rng.random() < _JOIN
        # A strange word beside a name would pass for part of it.
        swapped = word.isalpha() and word not in _TELLING and before.isalpha() and rng.random() < _SWAP
        text += " " * (not joined) + (names.lookalike(word, rng) if swapped else _slip(word, rng))
    if len(words) > 3 and rng.random() < _RESTART:
        start = takewhile(str.isalpha, words[: rng.integers(1, 4)])
        text = f"{' '.join(start)} {expand('(um|uh|i mean|sorry||)', rng)} {text}"
    return text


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
        middle = pick(rng, (word[at + 1] + word[at], word[at + 1], word[at] + word[at : at + 2]))
        return word[:at] + middle + word[at + 2 :]
    return word
