"""Teach which object this speaker's gestures mean, and which poses mean nothing."""

from collections.abc import Sequence

import torch
from torch import Tensor

from eqamx_ros.core.terms import VIEWS
from eqamx_ros.training.finetuning.examples import Example
from eqamx_ros.training.finetuning.lesson_training import (
    LessonTraining,
    drift,
    input_columns,
    inputs_of,
    surprise,
)
from eqamx_ros.training.stage import Table, stack

_JITTER = 0.02  # on every input, so that a few dozen views are not learnt by heart
_REHEARSAL = 0.1  # weight against the lessons: light, for this speaker's habits are meant to win
_NOBODY = -1  # the place in `meant` of there being no gesture


class AimTraining(LessonTraining):
    """Trains what `Geometry` has for `meant`. Its layout has weights of its own, which get no gradient."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        taught, rehearsed = batch
        shaken = [
            x + _JITTER * torch.randn_like(x) if x.is_floating_point() else x for x in inputs_of(taught)
        ]
        kept = drift(self.network(*inputs_of(rehearsed)).meant.exp(), rehearsed["earlier"])
        return {
            "meant": surprise(self.network(*shaken).meant.exp(), taught["wanted"]).mean(),
            "drift": _REHEARSAL * kept.mean(),
        }


def gesture_tables(examples: Sequence[Example]) -> tuple[Table, Table]:
    """The taught and the rehearsed views. Either is empty if there are none."""
    taught: list[Table] = []
    rehearsed: list[Table] = []
    for example in examples:
        for view, inputs in example.geometry_inputs.items():
            earlier, wanted = example.scene.inventory.percepts[view].meant.exp(), _wanted(example, view)
            row = input_columns(batch[0] for batch in inputs) | {"earlier": earlier, "wanted": wanted}
            (taught if wanted.any() else rehearsed).append(row)
    return stack(taught) if taught else {}, stack(rehearsed) if rehearsed else {}


def _wanted(example: Example, view: str) -> Tensor:
    inventory = example.scene.inventory
    meant, members = inventory.percepts[view].meant, inventory.members[:, VIEWS.index(view)]
    wanted = torch.zeros_like(meant, dtype=torch.bool)
    for lesson in example.lessons:
        # Of several views, one that shows no gesture must not be taught to guess.
        if lesson.is_gestured and (len(inventory.percepts) == 1 or meant[_NOBODY].exp() < 0.5):
            wanted[members[lesson.referent & (members >= 0)]] = True
        wanted[_NOBODY] |= lesson.denies_gesture
    return wanted
