"""A rendered scene's objects, as unsure as those of a photograph.

The detector hardly knows our meshes by name, while the trained parts know their colours and places well.
With real things it is the other way round, and a reasoner that has not met that trusts the wrong cues.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Status
from eqamx_ros.inference.inventory import Inventory, Search
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import Percept
from eqamx_ros.sim.facts import Facts
from eqamx_ros.sim.questions import Question
from eqamx_ros.sim.truth import deduce

# The mean and spread of a name's best score in a photograph: if the thing is there, and if it is not.
_PRESENT, _ABSENT = (-0.7, 1.3), (-5.6, 1.8)
_RARE_SHARE, _RARE_DROP = 0.12, 2.0  # of names are words that the detector scarcely knows
_SIBLING_SPREAD = 1.05  # between things of one name
_RUNNER_UP_GAP = 0.6  # between the wrong boxes, on average
# The share of things with a look-alike that fits their name nearly as well, and by how much less it does.
_LOOK_ALIKE_SHARE, _LOOK_ALIKE_GAP = 0.8, (0.3, 1.6, 4.0)
_COLOR_NOISE = 2.2  # logits, at worst
_LAYOUT_NOISE = (0.35, 0.8, 0.5, 0.18, 0.4, 0.25, 0.25)  # at worst; one camera judges depth least well
# The simulator balances its answers, but people seldom ask about what is not there, or count a single thing.
_KEPT_SHARES = {Status.NOT_FOUND: 0.35, "0": 0.12, "1": 0.35}
_GROUP_REPEATS, _THAT_REPEATS = 3, 2


class PhotographedInventory(Inventory):
    """Its name scores are drawn, not detected. Fill `kinds` with each object's true name, or nothing."""

    def __init__(self, parts: Parts, percepts: Mapping[str, Percept], rng: np.random.Generator) -> None:
        super().__init__(parts, percepts)
        self.kinds: list[str] = []
        self._rng = rng
        noise = torch.from_numpy(rng.normal(0, _COLOR_NOISE * rng.random() ** 0.5, self.colors.shape)).float()
        self.colors = (self.colors.log() * 0.7 + noise).softmax(1)
        # A room is no table top, so the layout of its things can be far out.
        error = rng.normal(0, rng.random() ** 2, self._layout.shape)
        self._layout += torch.from_numpy(error * _LAYOUT_NOISE).float()

    def _name_scores(self, name: str, detected: Tensor, search: Search | None) -> Tensor:
        rng, count = self._rng, len(self.kinds)
        rarity = _RARE_DROP * (rng.random() < _RARE_SHARE)
        order = (np.log(self.wholeness.numpy() + 0.05) + rng.gumbel(size=count)).argsort()[::-1]
        gaps = np.append(0, rng.exponential(_RUNNER_UP_GAP, count - 1) / np.sqrt(np.arange(1, count)))
        scores = np.empty(count)
        real = np.array(self.kinds) == name
        below = np.abs(rng.normal(0, _SIBLING_SPREAD, real.sum()))
        best, best_wrong = rng.normal(*_PRESENT) - rarity, rng.normal(*_ABSENT) - rarity / 3
        if real.any() and rng.random() < _LOOK_ALIKE_SHARE:
            best_wrong = max(best_wrong, best - rng.triangular(*_LOOK_ALIKE_GAP))
        order = np.append(order[~real[order]], np.flatnonzero(real))
        scores[order] = best_wrong - gaps.cumsum()
        scores[real] = best - below * (below > below.min(initial=9))
        return torch.from_numpy(scores).float()


def as_people_ask(questions: list[Question], facts: Facts, rng: np.random.Generator) -> list[Question]:
    """Fewer questions about what is absent, and more about a bare "that" or a group of like things."""
    kept = [
        (query, truth)
        for query, truth in questions
        if rng.random() < _KEPT_SHARES.get(truth.status, _KEPT_SHARES.get(truth.value, 1))
    ]
    for intent in (Intent.NAME, Intent.COLOR):
        if not (truth := deduce(facts, query := Query(intent, Mention(deixis=Deixis.THAT)))).unclear:
            kept += [(query, truth)] * _THAT_REPEATS
    kinds = Counter(thing.category for thing in facts.world.things)
    for query in (Query(Intent.COUNT, Mention(kind)) for kind, count in kinds.items() if count > 1):
        if not (truth := deduce(facts, query)).unclear:
            kept += [(query, truth)] * _GROUP_REPEATS
    return kept
