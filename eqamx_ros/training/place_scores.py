"""How well `Places` does on a held-out table, for each placement and state."""

import torch
from torch import Tensor

from eqamx_ros.core.places import PLACEMENTS, STATES
from eqamx_ros.model.places import PlaceCues, Places, both_seen
from eqamx_ros.training.stage import Table, fields_of

_CHUNK = 64  # views
_SURE = 0.8


@torch.no_grad()
def place_scores(places: Places, table: Table) -> dict[str, float]:
    """Counts such as "on/found" and "floor_state/false", over the labels that are a plain yes or no."""
    chunks = zip(*(column.split(_CHUNK) for column in fields_of(PlaceCues, table)), strict=True)
    logits = [places.calibrated(*places.judge(PlaceCues(*chunk))) for chunk in chunks]
    pairs, states = (torch.cat(parts).sigmoid() for parts in zip(*logits, strict=True))
    together, seen = both_seen(table["seen"]) > 0, table["seen"] > 0
    words = (*PLACEMENTS, *(f"{state}_state" for state in STATES))
    chances = (*pairs[together].T, *states[seen].T)
    labels = (*table["pairs"][together].T, *table["states"][seen].T)
    return {
        f"{word}/{name}": float(cases.sum())
        for word, chance, label in zip(words, chances, labels, strict=True)
        for name, cases in _cases(chance, label).items()
    }


def _cases(chance: Tensor, label: Tensor) -> dict[str, Tensor]:
    yes, no = label == 1, label == 0
    return {
        "true": yes,
        "found": yes & (chance > 0.5),
        "false": no & (chance > 0.5),
        "sure_found": yes & (chance >= _SURE),
        "sure_false": no & (chance >= _SURE),
    }
