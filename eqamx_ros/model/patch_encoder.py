"""The frozen dense encoder, DINOv2. Its features carry over from renders to photographs."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.pixels import grid_for, normalize, resize
from eqamx_ros.model.precision import freeze

PATCH = 14
PATCH_DIM = 384
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class PatchEncoder:
    """One feature vector for each patch of a picture."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        from transformers import AutoModel

        # int8 would save a sixth of the time, but turns some patches by 40 degrees.
        self._model = freeze(AutoModel.from_pretrained(folder), device, int8=False)

    def encode_view(self, rgb: Rgb) -> Tensor:
        """A whole view of any size as (PATCH_DIM, rows, columns)."""
        columns, rows = grid_for(rgb)
        return self.encode([resize(rgb, columns * PATCH, rows * PATCH)])[0]

    @torch.no_grad()
    def encode(self, pictures: Sequence[Rgb]) -> Tensor:
        """Pictures of one size, a multiple of PATCH, as (batch, PATCH_DIM, rows, columns) on the device."""
        rows, columns = (side // PATCH for side in pictures[0].shape[:2])
        tokens = self._model(pixel_values=normalize(pictures, _MEAN, _STD, self._model))[0][:, 1:]
        return tokens.float().transpose(1, 2).reshape(-1, PATCH_DIM, rows, columns)
