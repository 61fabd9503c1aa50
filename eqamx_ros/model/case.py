"""The reasoner's input: one question, and the objects that bear on it."""

from typing import NamedTuple

from torch import Tensor

from eqamx_ros.core.query import LOCATIONS, RELATIONS, SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective

OBJECTS = 18  # that the reasoner weighs for one question, and so the most that it can count
EVIDENCE_DIM, NAME_DIM, CONTEXT_DIM = 6, 13, 20

_MENTION_VALUES = ((False, True), ("", *COLORS), ("", *SIZES), ("", *LOCATIONS), tuple(Deixis))
SLOT_VALUES: tuple[tuple[object, ...], ...] = (
    tuple(Intent),
    (None, *Perspective),
    ("", *RELATIONS),
    (False, True),
    *_MENTION_VALUES,
    *_MENTION_VALUES,
)


class Case(NamedTuple):
    """Every field has a leading batch axis. Pairs of mentions are the target's, then the anchor's."""

    slots: Tensor  # (slots,) indices into SLOT_VALUES
    names: Tensor  # (2, objects, NAME_DIM) how well each mention's name fits
    evidence: Tensor  # (objects, views, EVIDENCE_DIM): seen, thing, whole, meant, its log, precision
    layout: Tensor  # (objects, views, LAYOUT_DIM) from the speaker's side
    colors: Tensor  # (objects, colours + 1) probabilities, read from the fused codes
    focus: Tensor  # (objects,) 1 for the object that the talk is already about, which replaces the gesture
    context: Tensor  # (CONTEXT_DIM,): five numbers a view; shelf, familiarity, speaker seen, sides, quarters


def encode_slots(query: Query) -> list[int]:
    """A query as indices into SLOT_VALUES."""
    values: list[object] = [query.intent, query.perspective, query.relation, query.anchor is not None]
    for mention in (query.target, query.anchor or Mention()):
        values += [bool(mention.name), mention.color, mention.size, mention.location, mention.deixis]
    return [choices.index(value) for choices, value in zip(SLOT_VALUES, values, strict=True)]
