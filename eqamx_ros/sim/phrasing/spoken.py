"""Queries as people really say and type them."""

import re
from collections.abc import Mapping

import numpy as np

from eqamx_ros.core.query import Intent, Query
from eqamx_ros.sim.phrasing import frames, lexicon, small_talk
from eqamx_ros.sim.phrasing.mentions import Describer
from eqamx_ros.sim.phrasing.names import Names
from eqamx_ros.sim.phrasing.patterns import lines
from eqamx_ros.sim.phrasing.sentence import pick
from eqamx_ros.sim.phrasing.slots import Slots, slots_of
from eqamx_ros.sim.phrasing.speech import contract, garble

_SLOT = re.compile(r"\{(\w+)\}")
_CARELESS_SHARE = 0.3
_DRAWS = 2000  # far more than the rarest fitting frame needs


class Grammar:
    """Says a query through one of a set of frames, as a marked sentence in lower case."""

    def __init__(self, blocks: Mapping[Intent, str]) -> None:
        self._frames = {intent: lines(block) for intent, block in blocks.items()}

    def __call__(self, query: Query, rng: np.random.Generator, names: Names) -> str:
        words = Describer(rng, query.perspective, query.intent in (Intent.COUNT, Intent.EXISTS))
        slots = slots_of(query, words) | {"word": lambda: names.word(rng), "thing": lambda: names.thing(rng)}
        text = _fill(_surround(_fill(self._frame(query.intent, slots, words), slots), words), slots)
        if query.intent is Intent.UNSUPPORTED:
            text = re.sub(r"[<>\[\]]", "", text)
        text = contract(" ".join(text.split()), rng)
        return garble(text, rng, names) if words.chance(_CARELESS_SHARE) else text

    def _frame(self, intent: Intent, slots: Slots, words: Describer) -> str:
        """Draw until a frame fits. Every intent has frames that fit any query."""
        for _ in range(_DRAWS):
            frame = words.say(pick(words.rng, self._frames[intent]))
            if slots.keys() >= set(_SLOT.findall(frame)):
                return frame
        raise ValueError(f"no {intent} frame can be filled from the slots {', '.join(slots)}")


def _fill(frame: str, slots: Slots) -> str:
    return _SLOT.sub(lambda slot: _fill(slots[slot[1]](), slots), frame)


def _surround(text: str, words: Describer) -> str:
    """Add the perspective, if no phrase has said it, and the courtesies."""
    if words.unsaid is not None:
        clause = words.say(pick(words.rng, lines(lexicon.PERSPECTIVE_WORDS[words.unsaid])))
        text = f"{clause} {text}" if words.chance(0.55) else f"{text} {clause}"
    if words.chance(0.22):
        text = f"{words.say('$greeting ($greeting|||||)')} {text}"
    return f"{text} {words.say('$closing')}" if words.chance(0.1) else text


spoken = Grammar({**frames.SPOKEN, Intent.UNSUPPORTED: small_talk.SPOKEN})
held_out = Grammar({**frames.HELD_OUT, Intent.UNSUPPORTED: small_talk.HELD_OUT})
