"""The frozen open-vocabulary detector, OWL-ViT."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model import owl
from eqamx_ros.model.backends import accelerate, choose_backend
from eqamx_ros.model.pixels import GRID_CELLS, fit_to_grid
from eqamx_ros.model.torchscript import unprofiled
from eqamx_ros.model.tower_runner import TowerRunner

TEXT_DIM = owl.TEXT_DIM
_PROMPT = "a photo of a {}"


class Detections(NamedTuple):
    """One box for each patch, most of them of nothing."""

    boxes: Tensor  # (n, 4) x0, y0, x1, y1 as shares of the picture's width and height
    embeddings: Tensor  # (n, TEXT_DIM + 2): a unit vector in the text space, then its shift and scale


class DetectorParts(NamedTuple):
    """The towers may be eager or TorchScript."""

    boxes: Any
    names: Any
    tokenizer: Tokenizer

    @classmethod
    def read(cls, folder: Path) -> "DetectorParts":
        """From the published files."""
        return cls(owl.load_box_tower(folder), owl.load_name_tower(folder), owl.load_name_tokenizer(folder))


def name_logits(embeddings: Tensor, names: Tensor) -> Tensor:
    """The detector's own logit for each box (..., TEXT_DIM + 2) and name (names, TEXT_DIM)."""
    return (embeddings[..., :-2] @ names.T + embeddings[..., -2:-1]) * embeddings[..., -1:]


class Detector:
    """Finds boxes before any name is known, and embeds names in the same space."""

    def __init__(
        self, source: Path | DetectorParts, device: torch.device, backend: str | None = None
    ) -> None:
        backend = choose_backend(backend, device)
        boxes, names, self._tokenizer = DetectorParts.read(source) if isinstance(source, Path) else source
        self._device, self._names = device, names.to(device)
        self._name_stack = accelerate(names.stack, backend)
        self._run = TowerRunner(boxes, device, backend, allow_int8=True)

    def detect(self, rgb: Rgb, cells: int = GRID_CELLS) -> Detections:
        """Detect in one picture of any size, cut into about `cells` patches. Float32, on the CPU."""
        return self.detect_all([rgb], cells)[0]

    def detect_all(self, pictures: Sequence[Rgb], cells: int = GRID_CELLS) -> list[Detections]:
        """The same for several pictures, in one batch if they have the same proportions."""
        grids = self._run([fit_to_grid(rgb, owl.PATCH, cells) for rgb in pictures])
        tables = (grid.flatten(0, 1) for grid in grids)
        return [Detections(table[:, :4].contiguous(), table[:, 4:].contiguous()) for table in tables]

    def embed(self, names: Sequence[str]) -> Tensor:
        """Unit vectors for object names, (names, TEXT_DIM), on the CPU."""
        prompts = self._tokenizer.encode_batch([_PROMPT.format(name) for name in names])
        ids = torch.tensor([prompt.ids for prompt in prompts], device=self._device)
        with torch.no_grad(), unprofiled():
            return self._names.head(self._name_stack(self._names.tokens(ids)), ids).cpu()
