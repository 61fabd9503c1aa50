"""The frozen encoder that takes a second look at one object, SigLIP."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.backends import choose_backend
from eqamx_ros.model.pixels import resize
from eqamx_ros.model.siglip import SIDE
from eqamx_ros.model.tower_runner import TextRunner, TowerRunner
from eqamx_ros.model.towers import Towers, towers_of


class Namer:
    """Embeds crops and captions in one space. Results are unit vectors, float32, on the CPU."""

    def __init__(self, source: Path | Towers, device: torch.device, backend: str | None = None) -> None:
        self._towers, self._device = towers_of(source, "namer"), device
        self._backend = choose_backend(backend, device)
        self._run = TowerRunner(self._towers.tower("looks"), device, self._backend)

    def look(self, crop: Rgb, side: int = SIDE) -> Tensor:
        """A crop of any size, squeezed to a square of `side` pixels (a multiple of 16), as (LOOK_DIM,)."""
        return self._run([resize(crop, side, side)])[0]

    def embed(self, captions: Sequence[str]) -> Tensor:
        """(captions, LOOK_DIM). The first call loads 440 MB."""
        return self._read(captions)

    @cached_property
    def _read(self) -> TextRunner:
        return TextRunner(self._towers, "captions", self._device, self._backend)
