"""Put a `Query` into words."""

from collections.abc import Callable

import numpy as np

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.query import Query
from eqamx_ros.sim.phrasing.names import Names
from eqamx_ros.sim.phrasing.sentence import Sentence, unmark
from eqamx_ros.sim.phrasing.spoken import held_out, spoken
from eqamx_ros.sim.phrasing.templates import template

__all__ = ["STYLES", "Sentence", "phrase", "phrase_with_spans"]

_GRAMMARS: dict[str, Callable[[Query, np.random.Generator, Names], str]] = {
    "template": lambda query, rng, _: template(query, rng),  # the paper's wordings
    "spoken": spoken,  # everyday speech and typing, with slips
    "held_out": held_out,  # the same in frames that training never uses
}
STYLES = tuple(_GRAMMARS)


def phrase(query: Query, rng: np.random.Generator, style: str = "template") -> str:
    """One wording of `query`, in one of `STYLES`."""
    return phrase_with_spans(query, rng, style).text


def phrase_with_spans(
    query: Query, rng: np.random.Generator, style: str, names: Names | None = None
) -> Sentence:
    """As `phrase`, with the places of the target's and the anchor's names. Stray words come from `names`."""
    if style not in _GRAMMARS:
        raise InputError(f"There is no phrasing style {style!r}; choose from {', '.join(STYLES)}.")
    return unmark(_GRAMMARS[style](query, rng, names or Names()))
