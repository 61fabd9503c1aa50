"""What the namer sees of the user's objects. It tells like things apart far better than the detector does."""

from collections.abc import Sequence

import torch
from torch import Tensor

from eqamx_ros.core.terms import COLORS
from eqamx_ros.evaluation.workings import Workings
from eqamx_ros.training.finetuning.examples import Example
from eqamx_ros.training.finetuning.object_tables import object_tables
from eqamx_ros.training.stage import Table

_REHEARSED_LOOKS = 100  # in all; each costs a quarter of a second


def second_look_tables(workings: Workings, examples: Sequence[Example], fact: str) -> tuple[Table, Table]:
    """For a `WordTraining` of the captions of each "name" or "color". The first look is the offset."""
    names, vectors = workings.lexicon.vocabulary

    def columns(example: Example, numbers: Tensor) -> Table:
        inventory = example.scene.inventory
        looks = [workings.second_look(example.scene, number, fact) for number in numbers.tolist()]
        if fact == "name":
            first = inventory.name_vectors[numbers] @ vectors.T
        else:
            first = inventory.colors[numbers, : len(COLORS)].clamp_min(1e-30).log()
        return {"vectors": torch.stack(looks), "offset": first}

    others = max(1, _REHEARSED_LOOKS // len(examples))
    return object_tables(examples, fact, names if fact == "name" else COLORS, columns, others)
