"""The frozen open-vocabulary detector, OWL-ViT."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model import owl
from eqamx_ros.model.backends import choose_backend
from eqamx_ros.model.glosses import caption
from eqamx_ros.model.tower_runner import TextRunner, TowerRunner, run_on_grid
from eqamx_ros.model.towers import Towers, towers_of

TEXT_DIM = owl.TEXT_DIM
CELLS = 192  # patches a view, 16 x 12 at 4:3; twice as many find hardly more


class Detections(NamedTuple):
    """One box for each patch, most of them of nothing."""

    boxes: Tensor  # (n, 4) x0, y0, x1, y1 as shares of the picture's width and height
    embeddings: Tensor  # (n, TEXT_DIM + 2): a unit vector in the text space, then its shift and scale


def name_logits(embeddings: Tensor, names: Tensor) -> Tensor:
    """The detector's own logit for each box (..., TEXT_DIM + 2) and name (names, TEXT_DIM)."""
    return (embeddings[..., :-2] @ names.T + embeddings[..., -2:-1]) * embeddings[..., -1:]


class Detector:
    """Finds boxes before any name is known, and embeds names in the same space."""

    def __init__(self, source: Path | Towers, device: torch.device, backend: str | None = None) -> None:
        towers, backend = towers_of(source, "detector"), choose_backend(backend, device)
        self._run = TowerRunner(towers.tower("boxes"), device, backend, allow_coarse=True)
        self._read = TextRunner(towers, "names", device, backend)

    def detect(self, rgb: Rgb, cells: int = CELLS) -> Detections:
        """Detect in one picture of any size, cut into about `cells` patches. Float32, on the CPU."""
        return self.detect_all([rgb], cells)[0]

    def detect_all(self, pictures: Sequence[Rgb], cells: int = CELLS) -> list[Detections]:
        """The same for several pictures, in one batch if they have the same proportions."""
        grids = run_on_grid(self._run, pictures, owl.PATCH, cells, owl.SIDE)
        tables = (grid.flatten(0, 1) for grid in grids)
        return [Detections(table[:, :4].contiguous(), table[:, 4:].contiguous()) for table in tables]

    def embed(self, names: Sequence[str]) -> Tensor:
        """Unit vectors for object names, (names, TEXT_DIM), on the CPU."""
        return self._read([caption(name) for name in names])
