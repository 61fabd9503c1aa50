"""What happens to a sentence between the mind and the transcript: contractions, fillers and slips."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from eqamx_ros.core.tags import FRAME, Word
from eqamx_ros.sim.phrasing.names import Names, pick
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
    "colour is": "colour's",
    "one is": "one's",
    "who is": "who's",
    "he is": "he's",
    "she is": "she's",
}
_MISHEARD = {
    "right": "(write|rite|wright|ride)",
    "left": "(lift|laughed|loft)",
    "front": "(fun|frond|fronts)",
    "back": "(bac|beck)",
    "center": "(centered|sender|centre)",
    "next": "(necks|neck|nest)",
    "behind": "(be hind|behind a)",
    "red": "(read|read|rad)",
    "blue": "(blew|blew|blu)",
    "green": "(grain|greens)",
    "gray": "(great|grade|grey)",
    "white": "(wight|whit)",
    "black": "(blak|blank)",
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
    "of": "(off|have|a)",
    "in": "(and|on|than|an)",
    "on": "(in|and|own)",
    "the": "(da|teh|they|there)",
    "i": "(eye|a)",
    "am": "(and|m|i'm|em)",
    "your": "(you're|ur|you)",
    "you": "(u|ya)",
    "are": "(our|r|is)",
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
# Chances for each word of a careless sentence. Over ten words they add up to about one slip.
_MISHEAR, _DROP, _DOUBLE, _FILL, _MISTYPE, _SWAP = 0.08, 0.12, 0.015, 0.03, 0.02, 0.02
_RESTART = 0.08  # of careless sentences: "what is, what colour is that"
_CONTRACT = 0.45


def contract(words: Sequence[Word], rng: np.random.Generator) -> list[Word]:
    """The words with some pairs run together. Each keeps the tags of its first word."""
    said: list[Word] = []
    for word in words:
        pair = f"{said[-1].text} {word.text}" if said and word.role == FRAME and word is not words[-1] else ""
        if pair in _CONTRACTIONS and rng.random() < _CONTRACT:
            said[-1] = said[-1]._replace(text=expand(_CONTRACTIONS[pair], rng))
        else:
            said.append(word)
    return said


def garble(words: Sequence[Word], rng: np.random.Generator, names: Names) -> list[Word]:
    """The sentence from a careless speaker, typist or recogniser. Names and numbers stay as they are."""
    said: list[Word] = []
    if len(words) > 3 and rng.random() < _RESTART:
        said += takewhile(lambda word: word.role == FRAME, words[: int(rng.integers(1, 4))])
        said += map(Word, expand("(um|uh|i mean|sorry||)", rng).split())
    for at, word in enumerate(words):
        if word.role in ("name", "number", "rank", "verb"):
            said.append(word)
            continue
        if rng.random() < _FILL:
            said += map(Word, expand("$filler", rng).split())
        # A strange word beside a phrase would pass for part of it.
        alone = all(each.role == FRAME for each in words[max(at - 1, 0) : at + 2])
        text = names.lookalike(word.text, rng) if alone and rng.random() < _SWAP else _slip(word, rng)
        said += (word._replace(text=piece) for piece in text.split())
    return said or list(words)


def _slip(word: Word, rng: np.random.Generator) -> str:
    text, (mishear, drop, double, mistype) = word.text, rng.random(4)
    if text in _SMALL_WORDS and word.role == FRAME and drop < _DROP:
        return ""
    # A short word that is misheard as another, as "in" is for "on", would teach the wrong meaning.
    if text in _MISHEARD and mishear < _MISHEAR and (word.role == FRAME or len(text) > 2):
        return expand(_MISHEARD[text], rng)
    if double < _DOUBLE:
        return f"{text} {text}"
    if text.isalpha() and len(text) > 3 and mistype < _MISTYPE:
        at = rng.integers(1, len(text) - 1)
        middle = pick(rng, (text[at + 1] + text[at], text[at + 1], text[at] + text[at : at + 2]))
        return text[:at] + middle + text[at + 2 :]
    return text
