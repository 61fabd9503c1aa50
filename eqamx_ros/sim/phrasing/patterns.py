"""The notation of the grammar.

`(a|b|)` is a choice, here of a, b or nothing. `$name` is one line of a rule in `lexicon.RULES`.
`{name}` is a slot, which is left for the caller to fill. `role[words]` gives words one of `ROLES`, or puts
them in one of `SCOPES`. The innermost role counts, except inside `unchecked[...]` and `-[...]`.
"""

import re

import numpy as np

from eqamx_ros.core.tags import FRAME, SCOPES, WORD, Word
from eqamx_ros.sim.phrasing.lexicon import RULES
from eqamx_ros.sim.phrasing.names import pick

_INNERMOST_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"\$(\w+)")
_PIECE = re.compile(rf"([@\w-]+)\[|(\])|({WORD.pattern})")


def lines(block: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in block.strip().splitlines())


_RULES = {name: lines(block) for name, block in RULES.items()}


def expand(pattern: str, rng: np.random.Generator) -> str:
    """One of the texts that `pattern` stands for."""
    while "(" in pattern:
        pattern = _INNERMOST_CHOICE.sub(lambda choice: pick(rng, choice[1].split("|")), pattern)
    return _RULE.sub(lambda rule: expand(pick(rng, _RULES[rule[1]]), rng), pattern)


def tagged(text: str) -> list[Word]:
    """The words of an expanded text, with the tags that its brackets give them."""
    words, within = [], []
    for opened, closed, word in _PIECE.findall(text):
        if opened:
            within.append(opened)
        elif closed:
            within.pop()
        else:
            roles = [role for role in within if role not in SCOPES] or [FRAME]
            role = next((role for role in roles if role in (FRAME, "unchecked")), roles[-1])
            words.append(Word(word, role, *(scope in within for scope in SCOPES)))
    return words
