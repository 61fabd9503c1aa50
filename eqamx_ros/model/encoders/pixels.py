"""Turn pictures into an encoder's input."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.images import Rgb

# uint8 (height, width, 3): an array on the host, or a tensor on the device, where its results then stay.
Picture = TypeVar("Picture", Rgb, Tensor)
Result = TypeVar("Result")

GRID_CELLS = 300  # patches a view, 20 x 15 at 4:3; the cost of perception is proportional to it
_MIN_CELLS = 5  # along either side, however thin the picture


def grid_for(rgb: Picture, cells: int = GRID_CELLS, longest: int | None = None) -> tuple[int, int]:
    """Columns and rows of patches that keep the picture's proportions, unless a side would pass `longest`."""
    height, width = rgb.shape[:2]
    longest = longest or cells // _MIN_CELLS
    columns = int(np.clip(round((cells * width / height) ** 0.5), _MIN_CELLS, longest))
    return columns, min(round(cells / columns), longest)


def fit_to_grid(rgb: Picture, patch: int, cells: int) -> Picture:
    """The picture resized to about `cells` whole patches of `patch` pixels."""
    columns, rows = grid_for(rgb, cells)
    return resize(rgb, columns * patch, rows * patch)


def resize(rgb: Picture, width: int, height: int) -> Picture:
    """Resize without aliasing. A tensor gets what an array does, to within two levels."""
    shrinking = width < rgb.shape[1] or height < rgb.shape[0]
    if shrinking and (width > rgb.shape[1] or height > rgb.shape[0]):  # one way at a time
        return resize(resize(rgb, min(width, rgb.shape[1]), min(height, rgb.shape[0])), width, height)
    if not isinstance(rgb, Tensor):
        how = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(rgb, (width, height), interpolation=how))
    if rgb.shape[:2] == (height, width):
        return rgb
    planes = rgb.permute(2, 0, 1).float()
    if shrinking:
        down, across = (
            shares_covered(torch.arange(new + 1, device=rgb.device) * (old / new), old) * (new / old)
            for old, new in zip(rgb.shape[:2], (height, width), strict=True)
        )
        planes = down @ planes @ across.T
    else:
        planes = functional.interpolate(planes[None], (height, width), mode="bicubic")[0]
    return planes.round().clamp(0, 255).permute(1, 2, 0).to(torch.uint8)


def shares_covered(edges: Tensor, pixels: int) -> Tensor:
    """(..., cells, pixels): how much of each of a line's pixels lies between each two of the `edges`."""
    return (edges[..., None] - torch.arange(pixels, device=edges.device)).clamp(0, 1).diff(dim=-2)


def as_batch(pictures: Sequence[Picture]) -> Tensor:
    """Pictures of one size as one tensor, where they are."""
    alike: Any = list(pictures)
    return torch.stack(alike) if isinstance(alike[0], Tensor) else torch.from_numpy(np.stack(alike))


def by_shape(work: Callable[[list[Picture]], Sequence[Result]], pictures: Sequence[Picture]) -> list[Result]:
    """Each picture's result, from one call of `work` for all the pictures of each size."""
    results: dict[int, Result] = {}
    for shape in dict.fromkeys(picture.shape for picture in pictures):
        alike = [at for at, picture in enumerate(pictures) if picture.shape == shape]
        results.update(zip(alike, work([pictures[at] for at in alike]), strict=True))
    return [results[at] for at in range(len(pictures))]


def filled(numbers: Sequence[float], like: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """A few numbers on the device of `like`. A CUDA graph may not copy them there, as `torch.tensor` does."""
    return torch.stack([like.new_full((), number, dtype=dtype) for number in numbers])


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
