"""Ordinary things, against which the likeness of a taught object is judged."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from eqamx_ros.model.encoders.dino import PATCH_DIM
from eqamx_ros.model.encoders.siglip import LOOK_DIM

COHORT = 448  # things
COLOR_BINS = (4, 11, 11)  # of brightness, redness and blueness


class Cohort(nn.Module):
    """A row of each table describes one thing, as `engine.recognition.describe` does. Nothing is learnt."""

    features: Tensor
    look: Tensor
    colors: Tensor

    def __init__(self) -> None:
        super().__init__()
        widths = {"features": PATCH_DIM, "look": LOOK_DIM, "colors": torch.Size(COLOR_BINS).numel()}
        for name, width in widths.items():
            self.register_buffer(name, torch.zeros(COHORT, width, dtype=torch.float16))

    def fill(self, things: Sequence[Sequence[Tensor]]) -> None:
        """Store each thing's three vectors. Rows that are left over stay zero, and resemble nothing."""
        for table, column in zip(self.buffers(), zip(*things, strict=True), strict=True):
            table[: len(things)] = torch.stack(column)
