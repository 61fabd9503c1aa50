"""Crops of boxes, and the head that finds a rough mask in one from its pixels and their DINOv2 features."""

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.boxes import Floats
from eqamx_ros.model.encoders.dino import PATCH, PATCH_DIM

GRID = 8  # patches along a side of the crop
CROP_SIDE = GRID * PATCH  # pixels that the patch encoder sees
MASK_SIDE = 64  # pixels that the head sees and labels
MARGIN = 1.25  # the crop's size over the box's, so the box is always at the same place in it


def crop_window(box: ArrayLike) -> Floats:
    """The corners (2, 2) of a box's crop, in the box's own pixels. They may lie outside the picture."""
    low, high = np.reshape(box, (2, 2)).astype(float)
    return np.asarray((low + high) / 2 + np.outer((-0.5, 0.5), np.maximum(high - low, 1) * MARGIN))


def cut_crop(pixels: NDArray[np.uint8], box: ArrayLike, side: int = CROP_SIDE) -> NDArray[np.uint8]:
    """A box with its margin, stretched to (side, side, ...)."""
    return cut_window(pixels, crop_window(box), side)


def cut_window(pixels: NDArray[np.uint8], window: Floats, side: int) -> NDArray[np.uint8]:
    """What lies between two corners (2, 2), stretched likewise. Beyond the picture, its edge is repeated."""
    low, high = window
    samples = side * np.ceil((high - low) / side).astype(int)  # a whole multiple, to average without aliasing
    step = (high - low) / samples
    to_picture = np.column_stack([np.diag(step), low + step / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(pixels, to_picture, samples.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA))


def paste_mask(logits: Floats, window: Floats, size: tuple[int, int]) -> NDArray[np.bool_]:
    """The square logits of a `window` (2, 2) as a mask (height, width) of a picture of `size`."""
    low, high = window
    step = (high - low) / len(logits)
    to_picture = np.column_stack([np.diag(step), low + step / 2 - 0.5])
    return np.asarray(cv2.warpAffine(logits, to_picture, size, borderValue=-10) > 0)


def _block(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0, mode="bilinear", align_corners=False)


def _likeness(features: Tensor, weights: Tensor) -> Tensor:
    """(batch, 1, h, w): each cell's cosine with the weighted mean of `features` (batch, channels, h, w)."""
    mean = (features * weights).sum((2, 3), True)
    return (functional.normalize(features) * functional.normalize(mean)).sum(1, True)


def _color_odds(pixels: Tensor, inside: Tensor) -> Tensor:
    """(batch, 1, h, w): the log of how much commoner each pixel's colour is `inside` than outside."""
    spread = pixels.flatten(2).std(2)[..., None, None] + 0.02
    levels = ((pixels - pixels.mean((2, 3), True)) / spread * 2 + 4).clamp(0, 7).long()
    bins = (levels[:, 0] * 64 + levels[:, 1] * 8 + levels[:, 2]).flatten(1)
    empty = pixels.new_zeros([pixels.shape[0], 512])
    weights = inside.flatten(1)
    odds = (empty.scatter_add(1, bins, weights) + 1) / (empty.scatter_add(1, bins, 1 - weights) + 1)
    return odds.log().gather(1, bins).view_as(inside) / 3


class MaskHead(nn.Module):
    """A small U-Net. The patches say roughly where the object is, and the pixels where its outline runs."""

    places: Tensor

    def __init__(self) -> None:
        super().__init__()
        steps = (torch.arange(GRID) + 0.5) / GRID * 2 - 1
        self.register_buffer("places", torch.stack(torch.meshgrid(steps, steps, indexing="xy")).abs()[None])
        self.project = nn.Sequential(nn.Dropout(0.15), nn.Conv2d(PATCH_DIM, 32, 1))
        self.first_guess = nn.Sequential(_block(32 + 4, 48), _block(48, 48, dilation=2))
        self.rough = nn.Conv2d(48, 1, 1)
        self.second_guess = _block(48 + 2, 32)
        self.down = nn.ModuleList([_block(4, 8), _block(8, 16, 2), _block(16, 24, 2)])
        self.up = nn.ModuleList(
            [nn.Sequential(_block(32 + 24, 32), _block(32, 16)), _block(16 + 16, 8), _block(8 + 8, 8)]
        )
        self.fine = nn.Conv2d(8, 1, 1)

    def forward(self, pixels: Tensor, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (batch, MASK_SIDE, MASK_SIDE), and the rough ones (batch, GRID, GRID) that they refine.

        `pixels` is uint8 (batch, MASK_SIDE, MASK_SIDE, 3), and `patches` (batch, PATCH_DIM, GRID, GRID).
        """
        rim = self.places.amax(1, True)
        centred = patches - patches.mean((2, 3), True)
        cues = [_likeness(centred, (rim < 0.5).float()), _likeness(centred, (rim > 0.8).float())]
        places = self.places.expand(patches.shape[0], -1, -1, -1)
        hidden = self.first_guess(torch.cat([self.project(patches), cues[0], cues[1], places], 1))
        rough = self.rough(hidden)
        inside = rough.detach().sigmoid()
        hidden = self.second_guess(torch.cat([hidden, _likeness(centred, inside.square()), inside], 1))

        colors = pixels.permute(0, 3, 1, 2) / 255
        odds = _color_odds(colors, _doubled(_doubled(_doubled(rough.detach()))).sigmoid())
        planes = torch.cat([(colors - colors.mean((2, 3), True)) * 5, odds], 1)
        skips = []
        for block in self.down:
            planes = block(planes)
            skips.append(planes)
        for block in self.up:
            hidden = block(torch.cat([_doubled(hidden), skips.pop()], 1))
        return 3 * self.fine(hidden)[:, 0], rough[:, 0]
