"""A second, closer look at the hand or the head."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders.patch_encoder import PATCH
from eqamx_ros.model.encoders.pixels import filled, resize, shares_covered

CLOSE_UP_PATCHES = 8
DETAIL_PATCHES, DETAIL_METRES = 10, 0.27  # of a detail, in which a finger is three patches long
BORDER = (124, 116, 104)  # the colour of what lies outside the picture: the encoder's mean
_LEAST_SHARE = 1 / 12  # of the picture's shorter side, for a close-up's side
_RIM = 4  # pixels round a close-up that cubic sampling can reach


def close_up(
    rgb: Rgb, center: Floats, side: float, turn: Floats | None = None, patches: int = CLOSE_UP_PATCHES
) -> tuple[Rgb, Floats]:
    """Cut out a square of `side` pixels, turned or mirrored by the 2x2 `turn`.

    Also returns the 2x3 affine map from the picture's pixels to the close-up's patches.
    """
    side, pixels = (
        float(np.clip(side, min(rgb.shape[:2]) * _LEAST_SHARE, min(rgb.shape[:2]))),
        patches * PATCH,
    )
    linear = (np.eye(2) if turn is None else turn) * patches / side
    to_patches = np.column_stack([linear, patches / 2 - linear @ center])
    # Warping samples without averaging, so shrink the picture to the close-up's own scale first.
    shrink = min(1.0, pixels / side)
    small = resize(rgb, max(1, round(rgb.shape[1] * shrink)), max(1, round(rgb.shape[0] * shrink)))
    warp = to_patches * PATCH * (rgb.shape[1] / small.shape[1], rgb.shape[0] / small.shape[0], 1)
    warp[:, 2] += warp[:, :2].sum(1) / 2 - 0.5  # OpenCV puts pixel centres at whole numbers
    picture = cv2.warpAffine(small, warp, (pixels, pixels), flags=cv2.INTER_CUBIC, borderValue=BORDER)
    return np.asarray(picture), to_patches


def close_ups(
    pictures: Tensor, centers: Tensor, sides: Tensor, mirrored: Sequence[bool], patches: int
) -> tuple[Tensor, Tensor, Tensor]:
    """What `close_up` cuts from each of uint8 (n, height, width, 3), in one batch on their device.

    `centers` is (n, 2) and `sides` (n,). Also returns the affine maps' diagonals and offsets, each (n, 2).
    """
    (height, width), pixels = pictures.shape[1:3], patches * PATCH
    sides = sides.clamp(min(height, width) * _LEAST_SHARE, min(height, width))[:, None]
    signs = filled([-1 if each else 1 for each in mirrored], sides)
    scales = torch.stack([signs, torch.ones_like(signs)], 1) * patches / sides
    # The shrunk picture's size depends on the side, so only a window of it is made, whose size does not.
    size, window = filled([width, height], sides), pixels + 2 * _RIM
    cells = size / (size * (pixels / sides).clamp_max(1)).round()  # (n, 2) of the shrunk picture, in pixels
    corners = (centers / cells - window / 2).floor()
    edges = (corners[..., None] + torch.arange(window + 1, device=sides.device)) * cells[..., None]
    across, down = (
        shares_covered(edges[:, axis, None], count) / cells[:, axis, None, None, None]
        for axis, count in enumerate((width, height))
    )
    border = filled(BORDER, sides)
    windows = (down @ (pictures - border).permute(0, 3, 1, 2) @ across.mT).round()  # 0 outside the picture
    steps = (torch.arange(pixels, device=sides.device) + 0.5 - pixels / 2) / PATCH
    spots = (centers[..., None] + steps / scales[..., None]) / cells[..., None] - corners[..., None]
    grid = torch.stack(torch.broadcast_tensors(spots[:, 0, None], spots[:, 1, :, None]), -1) * 2 / window - 1
    cuts = functional.grid_sample(windows, grid, mode="bicubic", align_corners=False).permute(0, 2, 3, 1)
    return (cuts + border).round().clamp(0, 255).to(torch.uint8), scales, patches / 2 - scales * centers
