"""The frozen encoder that takes a second look at objects, SigLIP."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.backends import choose_backend
from eqamx_ros.model.glosses import caption
from eqamx_ros.model.pixels import GRID_CELLS, coverage, fit_to_grid, resize
from eqamx_ros.model.siglip import PATCH, SIDE
from eqamx_ros.model.torchscript import unprofiled
from eqamx_ros.model.tower_runner import TextRunner, TowerRunner
from eqamx_ros.model.towers import Towers, towers_of

LOGIT_SCALE, LOGIT_BIAS = 117.0, -12.9  # the published model's, from a cosine to a logit


class Namer:
    """Embeds crops and names in one space. Results are unit vectors, float32, on the CPU."""

    def __init__(self, source: Path | Towers, device: torch.device, backend: str | None = None) -> None:
        self._towers, self._device = towers_of(source, "namer"), device
        self._backend = choose_backend(backend, device)

    def look(self, crop: Rgb) -> Tensor:
        """A crop of any size, squeezed to a square, as (LOOK_DIM,)."""
        return self._pool(self._run([resize(crop, SIDE, SIDE)])[0], torch.tensor([[0.0, 0.0, 1.0, 1.0]]))[0]

    def survey(self, pictures: Sequence[Rgb], boxes: Sequence[Tensor]) -> list[Tensor]:
        """(n, LOOK_DIM) for each picture's boxes, given as shares of its sides, from one pass over it."""
        grids = self._run([fit_to_grid(rgb, PATCH, GRID_CELLS) for rgb in pictures])
        return [self._pool(grid, shares) for grid, shares in zip(grids, boxes, strict=True)]

    def embed(self, names: Sequence[str]) -> Tensor:
        """(names, LOOK_DIM). The first call loads the text tower."""
        return self._read([f"{caption(name)}." for name in names])

    def _pool(self, grid: Tensor, boxes: Tensor) -> Tensor:
        cover = coverage(boxes, *grid.shape[:2])
        with torch.no_grad(), unprofiled():
            return self._tower.regions(grid[None].to(self._device), cover[None].to(self._device))[0].cpu()

    @cached_property
    def _tower(self) -> Any:
        return self._towers.tower("looks")

    @cached_property
    def _run(self) -> TowerRunner:
        return TowerRunner(self._tower, self._device, self._backend)

    @cached_property
    def _read(self) -> TextRunner:
        return TextRunner(self._towers, "captions", self._device, self._backend, compact=True)
