"""Run a frozen tower on pictures or texts, as fast as the device allows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders.backends import ON_ONNX, PLAIN, accelerate
from eqamx_ros.model.encoders.cuda_graphs import Replayer
from eqamx_ros.model.encoders.pixels import fit_to_grid, grid_for, shrink
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.encoders.towers import Towers
from eqamx_ros.model.torchscript import unprofiled

Size = tuple[int, int]  # width and height in pixels

_GRIDS = 64  # whose positions are kept, at up to 2 MB each; never evicted, since CUDA graphs read them


class TowerRunner:
    """Takes over a tower that looks at pictures, eager or TorchScript."""

    def __init__(self, tower: Any, device: torch.device, backend: str, allow_coarse: bool = False) -> None:
        self._tower, self._device = tower.to(device), device
        self._stack = accelerate(tower.stack, backend, allow_coarse)
        self._positions: dict[tuple[int, int], Tensor] = {}
        self._threaded = backend in ON_ONNX
        self.graphed = _wants_graphs(device, backend)
        self._run = Replayer(self.on_device, device) if self.graphed else self._eagerly

    def __call__(self, pictures: Sequence[Rgb], size: Size | None = None) -> list[Tensor]:
        """Each picture's result, float32 on the CPU. With a `size`, the device first shrinks them to it."""
        if self._threaded:  # a CPU gains nothing from a batch, and more from a thread for each
            return side_by_side(
                lambda rgb: self._run(torch.tensor(np.ascontiguousarray(rgb))[None], size)[0], pictures
            )
        results: dict[int, Tensor] = {}
        for shape in dict.fromkeys(picture.shape for picture in pictures):
            alike = [index for index, picture in enumerate(pictures) if picture.shape == shape]
            batch = torch.from_numpy(np.stack([pictures[index] for index in alike]))
            results.update(zip(alike, self._run(batch, size), strict=True))
        return [results[index] for index in range(len(pictures))]

    def on_device(self, pictures: Tensor, size: Size | None) -> Tensor:
        """The tower's `forward`, with the chosen back end for its stack."""
        pictures = shrink(pictures, *size) if size else pictures
        rows, columns = (side // self._tower.stem.patch for side in pictures.shape[1:3])
        with torch.no_grad(), unprofiled():
            positions = self._positions.get((rows, columns))
            if positions is None:
                positions = self._tower.stem.positions(rows, columns)
                if len(self._positions) < _GRIDS:
                    self._positions[rows, columns] = positions
            return self._tower.head(self._stack(self._tower.tokens(pictures, positions)), rows)

    def _eagerly(self, pictures: Tensor, size: Size | None) -> Tensor:
        return self.on_device(pictures.to(self._device), size).cpu()


def run_on_grid(
    run: Callable[..., list[Tensor]],
    pictures: Sequence[Rgb],
    patch: int,
    cells: int,
    longest: int | None = None,
) -> list[Tensor]:
    """Run a `TowerRunner`, or a cache round one, on whole views cut into about `cells` patches."""
    if getattr(run, "graphed", False) and len({rgb.shape for rgb in pictures}) == 1:
        # Resizing on the host would take longer than a GPU takes over the whole tower.
        width, height = (count * patch for count in grid_for(pictures[0], cells, longest))
        if width < pictures[0].shape[1] and height <= pictures[0].shape[0]:
            return run(pictures, (width, height))
    return run([fit_to_grid(rgb, patch, cells, longest) for rgb in pictures])


def _wants_graphs(device: torch.device, backend: str) -> bool:
    return device.type == "cuda" and backend != PLAIN


class TextRunner:
    """Takes over a tower that turns a text into one vector."""

    def __init__(self, towers: Towers, name: str, device: torch.device, backend: str) -> None:
        self._tower, self._tokenizer = towers.tower(name).to(device), towers.tokenizer(name)
        self._stack, self._device = accelerate(self._tower.stack, backend, allow_coarse=True), device

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """(texts, channels), float32 on the CPU."""
        ids = torch.tensor([text.ids for text in self._tokenizer.encode_batch(texts)], device=self._device)
        with torch.no_grad(), unprofiled():
            return self._tower.head(self._stack(self._tower.tokens(ids)), ids).cpu()
