"""A ray that hits a laptop's keyboard, or a loose box round a can, means the laptop or the can."""

import torch
from torch import Tensor

from eqamx_ros.model.layers import overlaps

_INSIDE = 0.75  # the share of a box that lies within another, for it to be a part of that one
_LARGEST_WHOLE = 6  # times a part's area; anything larger is what the thing stands on
# A box that looks this like what it holds is a row of such things, and none of them is its part.
_ALIKE_COSINE = 0.75


def credit_wholes(chances: Tensor, boxes: Tensor, looks: Tensor, merit: Tensor) -> Tensor:
    """Share out each box's chance among itself and those nested with it, by their `merit`, a logit.

    `boxes` is (n, 4), `looks` holds a unit vector for each, and the chances (n,) keep their sum.
    """
    iou, inside = (table[0] for table in overlaps(boxes[None]))
    comparable = iou > 1 / _LARGEST_WHOLE
    holds_it = (inside > _INSIDE) & comparable & (looks @ looks.T < _ALIKE_COSINE)
    within_it = (inside.T > _INSIDE) & comparable
    heirs = holds_it | within_it | torch.eye(len(boxes), dtype=torch.bool)
    return chances @ merit.expand_as(heirs).masked_fill(~heirs, -torch.inf).softmax(1)
