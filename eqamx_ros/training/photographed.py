"""A rendered scene's objects, as unsure as those of a photograph.

The detector hardly knows our meshes by name, while the trained parts know their colours and places well.
With real things it is the other way round, and a reasoner that has not met that trusts the wrong cues.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.core.terms import Status
from eqamx_ros.inference.inventory import Inventory
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import Percept
from eqamx_ros.sim.facts import Facts
from eqamx_ros.sim.questions import Question
from eqamx_ros.sim.truth import deduce

# The mean and spread of a name's best score in a photograph: if the thing is there, and if it is not.
_PRESENT, _ABSENT = (-1.8, 0.9), (-5.1, 1.3)
_RARE_SHARE, _RARE_DROP = 0.12, 2.0  # of names are words that the detector scarcely knows
_SIBLING_SPREAD = 0.9  # between things of one name
_RUNNER_UP_GAP = 0.45  # between the wrong boxes, on average
_COLOR_NOISE, _LAYOUT_NOISE = 1.0, 0.45  # logits; and shares of the surface, at worst
# The simulator balances its answers, but people seldom ask about what is not there, or count a single thing.
_KEPT_SHARES = {Status.NOT_FOUND: 0.4, "0": 0.2, "1": 0.5}
_GROUP_REPEATS = 3


class PhotographedInventory(Inventory):
    """Its name scores are drawn, not detected. Fill `kinds` with each object's true name, or nothing."""

    def __init__(self, parts: Parts, percepts: Mapping[str, Percept], rng: np.random.Generator) -> None:
        super().__init__(parts, percepts)
        self.kinds: list[str] = []
        self._rng = rng
        noise = torch.from_numpy(rng.normal(0, _COLOR_NOISE * rng.random() ** 0.5, self.colors.shape)).float()
        self.colors = (self.colors.log() * 0.7 + noise).softmax(1)
        # A room is no table top, so the layout of its things can be far out.
        error = rng.normal(0, _LAYOUT_NOISE * rng.random() ** 2, self._layout.shape)
        self._layout += torch.from_numpy(error * (1, 1, 1, 0.5, 0.5, 0.5, 0.5)).float()

    def _name_scores(self, name: str, detected: Tensor) -> Tensor:
        rng, count = self._rng, len(self.kinds)
        rarity = _RARE_DROP * (rng.random() < _RARE_SHARE)
        order = (np.log(self.wholeness.numpy() + 0.05) + rng.gumbel(size=count)).argsort()[::-1]
        gaps = np.append(0, rng.exponential(_RUNNER_UP_GAP, count - 1) / np.sqrt(np.arange(1, count)))
        scores = np.empty(count)
        scores[order] = rng.normal(*_ABSENT) - rarity / 3 - gaps.cumsum()
        real = np.array(self.kinds) == name
        below = np.abs(rng.normal(0, _SIBLING_SPREAD, real.sum()))
        scores[real] = rng.normal(*_PRESENT) - rarity - below + below.min(initial=9)
        return torch.from_numpy(scores).float()


def as_people_ask(questions: list[Question], facts: Facts, rng: np.random.Generator) -> list[Question]:
    """Fewer questions about what is absent, and more counts of things of which there are several."""
    kept = [
        (query, truth)
        for query, truth in questions
        if rng.random() < _KEPT_SHARES.get(truth.status, _KEPT_SHARES.get(truth.value, 1))
    ]
    kinds = Counter(thing.category for thing in facts.world.things)
    for query in (Query(Intent.COUNT, Mention(kind)) for kind, count in kinds.items() if count > 1):
        if not (truth := deduce(facts, query)).unclear:
            kept += [(query, truth)] * _GROUP_REPEATS
    return kept
