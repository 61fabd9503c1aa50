"""The notation of the spoken grammar.

`(a|b|)` is a choice, here of a, b or nothing. `$name` is one line of a rule in `lexicon.RULES`.
`{name}` is a slot, which is left for the caller to fill.
"""

import re

import numpy as np

from eqamx_ros.sim.phrasing.lexicon import RULES
from eqamx_ros.sim.phrasing.sentence import pick

_INNERMOST_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"\$(\w+)")


def lines(block: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in block.strip().splitlines())


_RULES = {name: lines(block) for name, block in RULES.items()}


def expand(pattern: str, rng: np.random.Generator) -> str:
    """One of the texts that `pattern` stands for."""
    while "(" in pattern:
        pattern = _INNERMOST_CHOICE.sub(lambda choice: pick(rng, choice[1].split("|")), pattern)
    return _RULE.sub(lambda rule: expand(pick(rng, _RULES[rule[1]]), rng), pattern)
