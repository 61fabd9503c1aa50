"""A sentence that remembers where its names are.

While a sentence is being put together, the target's name stands in <angle brackets> and the anchor's in
[square brackets], so that the places survive every later edit of the text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Span = tuple[int, int]  # start and end, in characters
TARGET = "<>"
ANCHOR = "[]"


@dataclass(frozen=True)
class Sentence:
    """A query in words. A span is None when that mention has no name."""

    text: str
    target: Span | None = None
    anchor: Span | None = None


def mark(name: str, brackets: str) -> str:
    return brackets[0] + name + brackets[1]


def unmark(marked: str) -> Sentence:
    """Take the brackets out and note where they were."""
    text = ""
    at: dict[str, int] = {}
    for piece in re.split(r"([<>\[\]])", " ".join(marked.split())):
        if len(piece) == 1 and piece in TARGET + ANCHOR:
            at[piece] = len(text)
        else:
            text += piece
    target, anchor = ((at[b[0]], at[b[1]]) if b[0] in at else None for b in (TARGET, ANCHOR))
    return Sentence(text, target, anchor)


def pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]
