"""The objects of the user's scenes as rows: those whose colour is taught, and all the others."""

from collections.abc import Sequence
from operator import attrgetter

import torch
from torch import Tensor

from eqamx_ros.core.terms import COLORS
from eqamx_ros.training.finetuning.examples import TaughtScene, lookalikes
from eqamx_ros.training.stage import Table, joined

_FIELDS = ("vectors", "looks", "codes")  # of `SceneObjects`
_RETAINED = 32  # objects of a scene, the likeliest things
_LEAST_WEIGHT = 0.1  # of a stray box against a real thing
_CROPS_A_SCENE, _CROPS = 3, 40  # of retained objects; each costs a pass of the namer
_CROP_WEIGHT = 4.0  # so that those few are heard among the objects with no crop


def object_tables(examples: Sequence[TaughtScene]) -> tuple[Table, Table]:
    """The taught and the retained rows. A "label" indexes COLORS.

    The engine crops an object only when it is asked about. So an object has a row without "crops", and
    some have a second with them.
    """
    taught, retained = [], []
    alike = lookalikes(examples, attrgetter("color"))
    for at, (example, spared) in enumerate(zip(examples, alike, strict=True)):
        things = example.objects.thing.sigmoid()
        for lesson in example.lessons:
            if lesson.color:
                numbers = _likeliest(things, lesson.referent)
                for rows in (_rows(example, numbers), _rows(example, numbers[:1], crop=True)):
                    count = len(rows["crops"])
                    label = torch.full((count,), COLORS.index(lesson.color))
                    taught.append(rows | {"label": label, "weight": torch.full((count,), 1 / count)})
        others = _likeliest(things, example.objects.valid & ~spared)[:_RETAINED]
        weights = things[others].clamp_min(_LEAST_WEIGHT)
        retained.append(_rows(example, others) | {"weight": weights})
        share = _CROPS * (at + 1) // len(examples) - _CROPS * at // len(examples)
        if len(cropped := others[: min(share, _CROPS_A_SCENE)]):
            retained.append(
                _rows(example, cropped, crop=True) | {"weight": weights[: len(cropped)] * _CROP_WEIGHT}
            )
    return joined(taught), joined(retained)


def _likeliest(things: Tensor, among: Tensor) -> Tensor:
    ranked = things.argsort(descending=True)
    return ranked[among[ranked]]


def _rows(example: TaughtScene, numbers: Tensor, crop: bool = False) -> Table:
    rows = {field: getattr(example.objects, field)[numbers] for field in _FIELDS}
    crops = (
        example.crop_looks(dict.fromkeys(numbers.tolist(), 1)) if crop else torch.zeros_like(rows["looks"])
    )
    return rows | {"crops": crops}
