"""Run the mask head on boxes of a picture."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.mask import MASK_SIDE, cut_crop
from eqamx_ros.model.torchscript import unprofiled


class Segment(NamedTuple):
    """A box's crop, and what is made of it. All are on the CPU."""

    pixels: Tensor  # (MASK_SIDE, MASK_SIDE, 3) uint8
    patches: Tensor  # (PATCH_DIM, GRID, GRID)
    logits: Tensor  # (MASK_SIDE, MASK_SIDE) that a pixel is the object's


class Segmenter:
    """`head` is a `MaskHead` on `device`, eager or TorchScript."""

    def __init__(self, head: Any, patches: PatchEncoder, device: torch.device) -> None:
        self._head, self._patches, self._device = head, patches, device

    def __call__(self, rgb: Rgb, box: Sequence[float] | Floats) -> Segment:
        """`box` is in the picture's pixels. It costs a pass of the patch encoder over 64 patches."""
        crop = cut_crop(rgb, np.asarray(box))
        pixels, patches = torch.from_numpy(resize(crop, MASK_SIDE, MASK_SIDE)), self._patches.encode([crop])
        with torch.no_grad(), unprofiled():
            logits, _ = self._head(pixels[None].to(self._device), patches.to(self._device))
        return Segment(pixels, patches[0], logits[0].cpu())
