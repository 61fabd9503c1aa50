"""Masks of a picture's boxes: rough ones from the mask head, to compare things, and fine ones from SAM 2."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders import sam
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.mask import MASK_SIDE, crop_window, cut_crop, cut_window
from eqamx_ros.model.torchscript import unprofiled

_SURROUNDINGS = 1.6  # the size of SAM's crop over the box's
_GENEROSITY = 1.0  # added to SAM's logits, since on so small a crop it leaves out parts of a thing


class Outline(NamedTuple):
    """A mask as logits over a window of the picture, so that it can be pasted at any resolution."""

    logits: Floats  # (side, side) that a pixel is the object's
    window: Floats  # (2, 2) the corners of what they cover, in shares of the picture's sides


class Segment(NamedTuple):
    """A box's crop, with its features and its rough mask. All are on the CPU."""

    pixels: Tensor  # (MASK_SIDE, MASK_SIDE, 3) uint8
    patches: Tensor  # (PATCH_DIM, GRID, GRID)
    logits: Tensor  # (MASK_SIDE, MASK_SIDE) that a pixel is the object's
    look: Tensor  # (LOOK_DIM,) the namer's unit vector


class Segmenter:
    """Makes the mask of a box.

    `head` is a `MaskHead` on the encoders' device. `load_tower` is called for the first fine mask, and gives
    SAM 2's `MaskTower`, or None if that is not installed.
    """

    def __init__(self, head: Any, load_tower: Callable[[], Any], encoders: Encoders) -> None:
        self._head, self._load_tower = head, load_tower
        self._encoders, self._device = encoders, encoders.device

    def __call__(self, rgb: Rgb, box: Sequence[float] | Floats) -> Segment:
        """The crop, features and rough mask of `box`, in the pixels of `rgb` (H, W, 3).

        It costs a small pass of DINOv2 and one of SigLIP.
        """
        crop = cut_crop(rgb, np.asarray(box))
        pixels, patches = (
            torch.from_numpy(resize(crop, MASK_SIDE, MASK_SIDE)),
            self._encoders.patches.encode([crop]),
        )
        with torch.no_grad(), unprofiled():
            logits, _ = self._head(pixels[None].to(self._device), patches.to(self._device))
        return Segment(pixels, patches[0], logits[0].cpu(), self._encoders.crop_looks([crop])[0].cpu())

    def load(self) -> bool:
        """Read SAM 2 now, and say whether it is to be had."""
        return self._tower is not None

    def outline(self, rgb: Rgb, box: Floats) -> Outline:
        """SAM 2's mask of the object in `box` (4,), in the pixels of `rgb`; without SAM 2, a rough one."""
        size = rgb.shape[1::-1]
        if self._tower is None:
            return Outline(self(rgb, box).logits.numpy(), crop_window(box) / size)
        low, high = box.reshape(2, 2)
        sides = np.maximum(high - low, 1)
        spans = _SURROUNDINGS * np.sqrt(sides * sides.max())  # halfway between the box's shape and a square
        window = (low + high) / 2 + np.outer((-0.5, 0.5), spans)
        crop = torch.from_numpy(cut_window(rgb, window, sam.SIDE)).to(self._device)
        reach = torch.from_numpy(sides / spans * sam.SIDE / 2).float().to(self._device)
        with torch.no_grad(), unprofiled():
            logits = self._tower(crop[None], reach[None])[0]
        return Outline(logits.cpu().numpy() + _GENEROSITY, window / size)

    @cached_property
    def _tower(self) -> Any:
        tower = self._load_tower()
        return None if tower is None else tower.to(self._device)
