"""The frozen encoders of a grounded model, behind one object."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders import owl, siglip
from eqamx_ros.model.encoders.backends import choose_backend
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.encoders.glosses import caption
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.encoders.pixels import coverage, resize
from eqamx_ros.model.encoders.tower_runner import TextRunner, TowerRunner, run_on_grid
from eqamx_ros.model.encoders.towers import Towers
from eqamx_ros.model.torchscript import unprofiled

_FEWEST_CELLS = 120  # for the detector, however thin the picture


class Encoders:
    """The detector (OWL-ViT), the patch encoder (DINOv2) and the namer (SigLIP). Results are float32.

    The detector and the namer each have a text space, in which a name's product with a box says how well
    it fits. The text towers load when they are first needed.
    """

    def __init__(self, towers: Towers, device: torch.device, backend: str | None = None) -> None:
        self.device, self.backend = device, choose_backend(backend, device)
        self._towers = towers
        self.patches = PatchEncoder(towers, device, self.backend)
        self._detect: Callable[..., list[Tensor]] = TowerRunner(
            towers.tower("boxes"), device, self.backend, allow_coarse=True
        )
        self._namer: Any = towers.tower("looks")
        self._look: Callable[..., list[Tensor]] = TowerRunner(
            self._namer, device, self.backend, allow_coarse=True
        )

    def use_cache(self, cache: EncoderCache) -> None:
        """From now on, encode only the pictures that `cache` does not hold."""
        self.patches.use_cache(cache)
        self._detect, self._look = cache.around(self._detect), cache.around(self._look)

    def boxes(self, pictures: Sequence[Rgb], cells: int) -> list[Tensor]:
        """For each picture, cut into at most about `cells` patches, a row (4 + TEXT_DIM + 2) for each patch.

        A row is a box in shares of the picture's sides, a unit vector, and the shift and scale of its logits.
        The detector knows a square of 24 patches, so an oblong picture gets as many as fit into that.
        """
        fitting = [round(owl.SIDE**2 * min(rgb.shape[:2]) / max(rgb.shape[:2])) for rgb in pictures]
        counts = [max(min(cells, most), _FEWEST_CELLS) for most in fitting]
        grids: dict[int, Tensor] = {}
        for count in set(counts):
            alike = [at for at, own in enumerate(counts) if own == count]
            found = run_on_grid(self._detect, [pictures[at] for at in alike], owl.PATCH, count, owl.SIDE)
            grids.update(zip(alike, found, strict=True))
        return [grids[at].flatten(0, 1) for at in range(len(pictures))]

    def look_grids(self, pictures: Sequence[Rgb], cells: int) -> list[Tensor]:
        """The namer's patches of each picture, (rows, columns, channels), for `looks` to pool."""
        return run_on_grid(self._look, pictures, siglip.PATCH, cells)

    def looks(self, grid: Tensor, boxes: Tensor) -> Tensor:
        """Unit vectors (n, LOOK_DIM) on the device, for boxes (n, 4) in shares of the picture's sides."""
        cover = coverage(boxes.to(self.device), *grid.shape[:2])
        with torch.no_grad(), unprofiled():
            return self._namer.regions(grid[None].to(self.device), cover[None])[0]

    def crop_look(self, crops: Sequence[Rgb]) -> Tensor:
        """The mean (LOOK_DIM,) of the namer's unit vectors for crops of one object, each made square."""
        whole = torch.tensor([[0.0, 0.0, 1.0, 1.0]])
        grids = self._look([resize(crop, siglip.SIDE, siglip.SIDE) for crop in crops])
        return torch.cat([self.looks(grid, whole) for grid in grids]).mean(0)

    def detector_texts(self, names: Sequence[str]) -> Tensor:
        """Unit vectors (names, TEXT_DIM) on the CPU."""
        return self._read_names([caption(name) for name in names])

    def namer_texts(self, names: Sequence[str]) -> Tensor:
        """Unit vectors (names, LOOK_DIM) on the CPU."""
        return self._read_captions([f"{caption(name)}." for name in names])

    @cached_property
    def _read_names(self) -> TextRunner:
        return TextRunner(self._towers, "names", self.device, self.backend)

    @cached_property
    def _read_captions(self) -> TextRunner:
        return TextRunner(self._towers, "captions", self.device, self.backend)
