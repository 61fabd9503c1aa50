"""Correct a misheard or mistyped name, where the vocabulary leaves little doubt about what was meant.

Any name at all may be asked about, so a word that could be another thing ("rug" for "mug") is left alone.
"""

import re
from collections.abc import Container
from difflib import get_close_matches
from functools import lru_cache

# A recogniser prefers these to the things that they sound like, but no robot is shown one.
_MISHEARD = """
    pair>pear pare>pear plumb>plum carat>carrot karat>carrot bred>bread serial>cereal meet>meat leak>leek
    beat>beet bury>berry pale>pail role>roll bored>board chord>cord wring>ring shoo>shoe thai>tie quay>key
    bole>bowl boll>bowl cain>cane sync>sink draw>drawer
"""
_HOMOPHONES = dict(re.findall(r"(\w+)>(\w+)", _MISHEARD))
# Applied in order, these spell alike what sounds alike.
_SOUNDS = {
    "^kn": "n",
    "^wr": "r",
    "ph": "f",
    "s?c(?=[eiy])|z": "s",
    "ck|c(?!h)|q": "k",
    "x": "ks",
    "(?<=[^aeiou])le$": "el",
    "(?<=[^aeiou])e+$": "",
    r"(.)\1": r"\1",
    "(?<=[aeiouy][^aeiouy])([^aeiouy]*)[aeiouy]+": r"\1a",  # vowels after the first are seldom stressed
    "ea|ie|ei": "e",
}
_LONG_WORD = 8  # letters; a shorter word is often one letter from another thing, as "trowel" is from "towel"
_ALIKE = 0.88  # allows a long word one wrong letter


def respell(name: str, vocabulary: frozenset[str], proper: Container[str]) -> str:
    """The singular `name` as `vocabulary` spells it, or unchanged if it is near no name there.

    Words in `proper` are in a dictionary, so they are corrected only if they are listed homophones.
    """
    joined, words = _index(vocabulary)
    if name in vocabulary or not name:
        return name
    if _letters(name) in joined:
        return joined[_letters(name)]  # "tooth brush"
    return " ".join(_respell_word(word, words, word in proper) for word in name.split())


def _respell_word(word: str, words: dict[str, str], proper: bool) -> str:
    if word in words or word.removesuffix("s") in words or not word.isalpha():
        return word
    if _HOMOPHONES.get(word) in words:
        return _HOMOPHONES[word]
    if proper or len(word) < 3:
        return word
    sound = _sound(word)
    swapped = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    meant = [
        known for known, its_sound in words.items() if its_sound in (sound, sound + "s") or known in swapped
    ]
    if not meant and len(word) >= _LONG_WORD:
        meant = get_close_matches(word, [known for known in words if known[0] == word[0]], 1, _ALIKE)
    return meant[0] if len(meant) == 1 else word


@lru_cache(maxsize=2)
def _index(vocabulary: frozenset[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The names keyed by their bare letters, and a phonetic spelling of each word in them."""
    names = sorted(vocabulary)
    return {_letters(name): name for name in names}, {word: _sound(word) for word in " ".join(names).split()}


def _letters(name: str) -> str:
    return re.sub(r"[ '-]", "", name)


def _sound(word: str) -> str:
    for letters, sound in _SOUNDS.items():
        word = re.sub(letters, sound, word)
    return word
