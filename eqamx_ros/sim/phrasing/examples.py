"""Random sentences of every kind, with their words tagged: what the question reader learns from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eqamx_ros.core.query import Intent
from eqamx_ros.core.tags import UNTAGGED, Word
from eqamx_ros.core.terms import Perspective
from eqamx_ros.sim.phrasing import frames, lexicon, small_talk
from eqamx_ros.sim.phrasing.mentions import Describer
from eqamx_ros.sim.phrasing.names import Names, pick
from eqamx_ros.sim.phrasing.paraphrases import PARAPHRASES
from eqamx_ros.sim.phrasing.patterns import expand, lines, tagged
from eqamx_ros.sim.phrasing.speech import contract, garble
from eqamx_ros.sim.phrasing.templates import PERSPECTIVES

_FRAMES = {intent: lines(block) for intent, block in frames.SPOKEN.items()}
_FRAMES[Intent.UNSUPPORTED] = lines(small_talk.SPOKEN)
_PARAPHRASES = [(intent, line) for intent, block in PARAPHRASES.items() for line in lines(block)]
# An intent is drawn about as often as it has frames. These have more to learn for each, or less.
_EMPHASIS = {Intent.COMMAND: 2.0, Intent.CHECK: 1.3, Intent.LIST: 1.2, Intent.UNSUPPORTED: 0.55}
_INTENTS = [i for i, each in _FRAMES.items() for _ in range(round(len(each) * _EMPHASIS.get(i, 1)))]
_SLOT = re.compile(r"\{(\w+)\}")
_PAPER_SHARE, _PARAPHRASE_SHARE, _CARELESS_SHARE = 0.06, 0.3, 0.2
_DETAILS = (0.15, 0.4, 0.7, 1.0)  # most real questions are short
_PERSPECTIVES = (*(Perspective.SPEAKER, Perspective.OBSERVER) * 6, Perspective.NEUTRAL)


class TaggedSentence(NamedTuple):
    """A sentence, as `assemble` takes it."""

    intent: Intent
    words: list[Word]
    perspective: Perspective | None = None

    @property
    def text(self) -> str:
        """The sentence in lower case, with one space between words."""
        return " ".join(word.text for word in self.words)


def names_for(household: Sequence[str], dictionary: Iterable[str] = ()) -> Names:
    """A supply of names whose random words include none that means something in the grammar."""
    sources = (
        frames.SPOKEN,
        PARAPHRASES,
        *(value for value in vars(lexicon).values() if isinstance(value, dict)),
    )
    grammar = re.findall(r"[a-z]+", " ".join(str(list(source.values())) for source in sources))
    return Names(household, set(dictionary) - set(grammar))


def random_example(names: Names, rng: np.random.Generator) -> TaggedSentence:
    """In one of the paper's wordings now and then, and otherwise as people say and type it."""
    describer = Describer(rng, names, pick(rng, _DETAILS), many=rng.random() < 0.1)
    slots, paper = describer.slots(), rng.random() < _PAPER_SHARE
    intent = pick(rng, tuple(frames.PAPER) if paper else _INTENTS)
    frame = frames.PAPER[intent] if paper else pick(rng, _FRAMES[intent])
    if not paper and rng.random() < _PARAPHRASE_SHARE:
        intent, frame = pick(rng, _PARAPHRASES)
    text = _fill(frame, slots, rng)
    sided = re.search(r"(left|right|front|back|behind)\[", text)
    perspective = describer.perspective
    if not perspective and intent is not Intent.PERSPECTIVE and rng.random() < (0.2 if sided else 0.01):
        perspective = pick(rng, _PERSPECTIVES)
        clause = (
            PERSPECTIVES[perspective] if paper else pick(rng, lines(lexicon.PERSPECTIVE_WORDS[perspective]))
        )
        text = f"{clause} {text}" if paper or rng.random() < 0.55 else f"{text} {clause}"
    if not paper and intent not in (Intent.CONFIRM, Intent.DENY):
        text = f"{'$greeting' * (rng.random() < 0.16)} {text} {'$closing' * (rng.random() < 0.08)}"
    words = tagged(_fill(text, slots, rng)) or [Word("um")]
    if not paper:
        words = contract(words, rng)
        words = garble(words, rng, names) if rng.random() < _CARELESS_SHARE else words
    return TaggedSentence(intent, words, None if intent in UNTAGGED else perspective)


def _fill(pattern: str, slots: Mapping[str, Callable[[], str]], rng: np.random.Generator) -> str:
    return _SLOT.sub(lambda slot: _fill(slots[slot[1]](), slots, rng), expand(pattern, rng))
