"""The part that each word plays in a sentence. The reader predicts these, and `assembly` builds on them."""

import re
from typing import NamedTuple

from eqamx_ros.core.query import LOCATIONS, SIZES, Intent
from eqamx_ros.core.request import BOUNDS, LINKS
from eqamx_ros.core.terms import COLORS

FRAME = "-"  # the role of words that only ask, or are polite: the intent accounts for them
PLACE_ROLES = tuple(f"@{location}" for location in LOCATIONS if " " not in location)
ANYBODY = ("anybody", "anyone", "somebody", "someone")
NOUN_ROLES = ("name", "thing", "somebody", "it")
# The trained weights depend on the order.
ROLES = (
    FRAME,
    "unchecked",  # words that narrow or change the question in a way that no program can
    *(*NOUN_ROLES, "that", "any", "other", "rank", "number", *BOUNDS),
    *(*COLORS, *SIZES, *PLACE_ROLES, *LINKS),
    *("not", "or", "and", "also"),  # "and" joins things, and "also" two clauses about one thing
    *("verb", "want"),  # "I need" and "can I have" stand for a verb
)
SCOPES = ("second", "anchor", "denied")
# The intents whose sentences have a second part. In the others, that scope is neither taught nor read.
TWO_PARTS = (Intent.CHECK, Intent.ALL, Intent.MORE, Intent.SAME_COLOR, Intent.DISTANCE, Intent.COMMAND)
UNTAGGED = (Intent.UNSUPPORTED, Intent.UNKNOWABLE, Intent.DENY)  # their words are not read one by one
WORD = re.compile(r"[^\W_]+(?:['\u2019&-][^\W_]+)*")


class Word(NamedTuple):
    """A word in lower case, with its role and the SCOPES that it is in."""

    text: str
    role: str = FRAME
    second: bool = False  # part of `Request.second`
    anchor: bool = False  # part of a link, and not about the main thing itself
    denied: bool = False  # under a "not"
