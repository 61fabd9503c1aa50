"""Turn pictures into an encoder's input."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.images import Rgb

GRID_CELLS = 300  # patches a view, 20 x 15 at 4:3; the cost of perception is proportional to it
_MIN_CELLS = 5  # along either side, however thin the picture


def grid_for(rgb: Rgb, cells: int = GRID_CELLS, longest: int | None = None) -> tuple[int, int]:
    """Columns and rows of patches that keep the picture's proportions, unless a side would pass `longest`."""
    height, width = rgb.shape[:2]
    longest = longest or cells // _MIN_CELLS
    columns = int(np.clip(round((cells * width / height) ** 0.5), _MIN_CELLS, longest))
    return columns, min(round(cells / columns), longest)


def fit_to_grid(rgb: Rgb, patch: int, cells: int, longest: int | None = None) -> Rgb:
    """The picture resized to about `cells` whole patches of `patch` pixels."""
    columns, rows = grid_for(rgb, cells, longest)
    return resize(rgb, columns * patch, rows * patch)


def resize(rgb: Rgb, width: int, height: int) -> Rgb:
    """Resize without aliasing."""
    shrinking = width < rgb.shape[1]
    return np.asarray(
        cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    )


def shrink(pictures: Tensor, width: int, height: int) -> Tensor:
    """What `resize` makes of larger pictures, for (batch, height, width, 3) on any device, as floats."""
    planes = pictures.permute(0, 3, 1, 2).float()
    down, across = (
        _areas(old, new, planes) for old, new in zip(planes.shape[2:], (height, width), strict=True)
    )
    return (down @ planes @ across.T).round().permute(0, 2, 3, 1)


def _areas(old: int, new: int, like: Tensor) -> Tensor:
    """(new, old): the share of each new pixel that each old one covers."""
    edges = torch.arange(new + 1, device=like.device)[:, None] * (old / new)
    return (edges - torch.arange(old, device=like.device)).clamp(0, 1).diff(dim=0) * (new / old)


def coverage(boxes: Tensor, rows: int, columns: int) -> Tensor:
    """How each box, in shares of the picture's sides, is spread over the patches, (n, rows * columns)."""

    def along(axis: int, cells: int) -> Tensor:
        edges = torch.linspace(0, 1, cells + 1, device=boxes.device)
        low, high = boxes[:, axis, None], boxes[:, axis + 2, None]
        return (torch.minimum(high, edges[1:]) - torch.maximum(low, edges[:-1])).clamp_min(0)

    return functional.normalize((along(1, rows)[:, :, None] * along(0, columns)[:, None]).flatten(1), p=1)


def normalize(
    pictures: Sequence[Rgb], mean: Sequence[float], std: Sequence[float], encoder: nn.Module
) -> Tensor:
    """Pictures of one size as (batch, 3, height, width), on the encoder's device and in its precision."""
    like = next(encoder.parameters())
    pixels = torch.from_numpy(np.stack(pictures)).to(like.device).to(like.dtype)
    return ((pixels / 255 - like.new_tensor(mean)) / like.new_tensor(std)).permute(0, 3, 1, 2)
