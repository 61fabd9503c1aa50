"""The objects of the user's scenes as rows: those whose name or colour is taught, and all the others."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from eqamx_ros.training.finetuning.examples import Example
from eqamx_ros.training.stage import Table

_LEAST_WEIGHT = 0.1  # of a stray box against a real thing


def object_tables(
    examples: Sequence[Example],
    fact: str,
    values: Sequence[str],
    columns: Callable[[Example, Tensor], Table],
    others: int | None = None,
) -> tuple[Table, Table]:
    """The taught and the rehearsed rows. A "label" indexes `values`, and `fact` is a `Lesson`'s property.

    `columns` describes the objects whose numbers it is given. `others` limits each scene's rehearsed
    objects to the likeliest things.
    """
    tables = []
    for example in examples:
        things = example.scene.inventory.thingness
        labels = torch.full((len(things),), -1)
        for lesson in example.lessons:
            if (value := getattr(lesson, fact)) in values:
                labels[lesson.referent] = values.index(value)
        ranked = things.argsort(descending=True)
        numbers = torch.cat([ranked[labels[ranked] >= 0], ranked[labels[ranked] < 0][:others]])
        weights = things[numbers].clamp_min(_LEAST_WEIGHT)
        tables.append(columns(example, numbers) | {"label": labels[numbers], "weight": weights})
    whole = {key: torch.cat([table[key] for table in tables]) for key in tables[0]}
    taught = whole["label"] >= 0
    return {key: rows[taught] for key, rows in whole.items()}, {
        key: rows[~taught] for key, rows in whole.items()
    }
