"""The frozen dense encoder, DINOv2. Its features carry over from renders to photographs."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders import dino
from eqamx_ros.model.encoders.backends import choose_backend
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.encoders.pixels import GRID_CELLS, Picture, fit_to_grid
from eqamx_ros.model.encoders.tower_runner import TowerRunner
from eqamx_ros.model.encoders.towers import Towers, towers_of

PATCH, PATCH_DIM = dino.PATCH, dino.PATCH_DIM


class PatchEncoder:
    """One feature vector for each patch of a picture, as float32: on the CPU, or where a tensor is."""

    def __init__(self, source: Path | Towers, device: torch.device, backend: str | None = None) -> None:
        backend = choose_backend(backend, device)
        tower = towers_of(source, "patches").tower("patches")
        # Never int8: it gains little at this width, and turns some patches by 20 degrees.
        self._run: Callable[..., list[Tensor]] = TowerRunner(tower, device, backend)

    def use_cache(self, cache: EncoderCache) -> None:
        """From now on, encode only the pictures that `cache` does not hold."""
        self._run = cache.around(self._run)

    def encode_view(self, rgb: Rgb, cells: int = GRID_CELLS) -> Tensor:
        """A whole view of any size, cut into about `cells` patches, as (PATCH_DIM, rows, columns)."""
        return self.encode_views([rgb], cells)[0]

    def encode_views(self, pictures: Sequence[Picture], cells: int = GRID_CELLS) -> list[Tensor]:
        """`encode_view` of several views, in one batch if they have the same proportions."""
        grids = self._run([fit_to_grid(rgb, PATCH, cells) for rgb in pictures])
        return [grid.permute(2, 0, 1) for grid in grids]

    def encode(self, pictures: Sequence[Picture]) -> Tensor:
        """Pictures of one size, a multiple of PATCH, as (batch, PATCH_DIM, rows, columns)."""
        return torch.stack(self._run(pictures)).permute(0, 3, 1, 2)
