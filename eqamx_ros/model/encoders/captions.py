"""Run SigLIP's text stack on only those tokens of a short caption that depend on its name.

The stack reads its padding, so a caption always has 64 tokens. Many of them come out nearly the same for any
name. Their keys and values are taken from one reference caption.
"""

from functools import cached_property
from math import isclose
from typing import Any

import numpy as np
import torch
from torch import Tensor

REFERENCE = "a photo of a object."
# The positions whose freezing moves the result most, by its gradient over ten names. The rest are frozen.
_LIVE = [
    *range(2, 12),
    15,
    19,
    26,
    28,
    *range(31, 39),
    40,
    42,
    44,
    45,
    46,
    47,
    50,
    51,
    53,
    54,
    56,
    59,
    62,
    63,
]
_NAME_ENDS_BY = 11  # a longer caption stirs more of the padding
_POSITIONS_NORM = 31.0483  # tells the checkpoint for which that holds


class ShortCaptions:
    """Stands for the `OnnxStack` of a `CaptionTower`, given the ids (1, tokens) of REFERENCE."""

    def __init__(self, tower: Any, stack: Any, reference: Tensor) -> None:
        self._tower, self._stack, self._reference = tower, stack, reference
        self._suits = isclose(float(tower.places.weight.norm()), _POSITIONS_NORM, abs_tol=1e-3)

    def __call__(self, tokens: Tensor, ids: Tensor) -> Tensor:
        """The last token's result, (batch, 1, width)."""
        return torch.cat([self._one(*each) for each in zip(tokens.split(1), ids, strict=True)])

    def _one(self, tokens: Tensor, ids: Tensor) -> Tensor:
        if self._suits and all(
            at in _LIVE and at < _NAME_ENDS_BY for at in (ids != self._reference[0]).nonzero()[:, 0].tolist()
        ):
            return self._stack.last_token(tokens[:, _LIVE], self._frozen)
        return self._stack.last_token(tokens)

    @cached_property
    def _frozen(self) -> list[list[np.ndarray]]:
        blocks = self._stack.keys_and_values(self._tower.tokens(self._reference))
        return [[np.delete(part, _LIVE, 1) for part in block] for block in blocks]
