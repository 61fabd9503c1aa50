"""The frozen encoder that takes a second look at one object, SigLIP."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.backends import choose_backend
from eqamx_ros.model.glosses import caption
from eqamx_ros.model.pixels import resize
from eqamx_ros.model.siglip import SIDE
from eqamx_ros.model.tower_runner import TextRunner, TowerRunner
from eqamx_ros.model.towers import Towers, towers_of

LOGIT_SCALE = 117.0  # the published model's, from a cosine to a logit


class Namer:
    """Embeds crops and names in one space. Results are unit vectors, float32, on the CPU."""

    def __init__(self, source: Path | Towers, device: torch.device, backend: str | None = None) -> None:
        self._towers, self._device = towers_of(source, "namer"), device
        self._backend = choose_backend(backend, device)

    def look(self, crop: Rgb, side: int = SIDE) -> Tensor:
        """A crop of any size, squeezed to a square of `side` pixels (a multiple of 16), as (LOOK_DIM,)."""
        return self._run([resize(crop, side, side)])[0]

    def embed(self, names: Sequence[str]) -> Tensor:
        """(names, LOOK_DIM). The first call loads 440 MB."""
        return self._read([f"{caption(name)}." for name in names])

    @cached_property
    def _run(self) -> TowerRunner:
        return TowerRunner(self._towers.tower("looks"), self._device, self._backend)

    @cached_property
    def _read(self) -> TextRunner:
        return TextRunner(self._towers, "captions", self._device, self._backend)
