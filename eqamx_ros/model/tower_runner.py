"""Run a frozen tower on pictures or texts, as fast as the device allows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.backends import ON_ONNX, PLAIN, accelerate
from eqamx_ros.model.cuda_graphs import Replayer
from eqamx_ros.model.threads import side_by_side
from eqamx_ros.model.torchscript import unprofiled
from eqamx_ros.model.towers import Towers

_GRIDS = 64  # whose positions are kept, at up to 2 MB each; never evicted, since CUDA graphs read them


class TowerRunner:
    """Takes over a tower that looks at pictures, eager or TorchScript."""

    def __init__(self, tower: Any, device: torch.device, backend: str, allow_int8: bool = False) -> None:
        self._tower, self._device = tower.to(device), device
        self._stack = accelerate(tower.stack, backend, allow_int8)
        self._positions: dict[tuple[int, int], Tensor] = {}
        self._threaded = backend in ON_ONNX
        graphed = device.type == "cuda" and backend != PLAIN
        self._run = Replayer(self.on_device, device) if graphed else self._eagerly

    def __call__(self, pictures: Sequence[Rgb]) -> list[Tensor]:
        """Each picture's result, float32 on the CPU. Those of one size share a batch."""
        if self._threaded:  # a CPU gains nothing from a batch, and more from a thread for each
            return side_by_side(
                lambda rgb: self._run(torch.tensor(np.ascontiguousarray(rgb))[None])[0], pictures
            )
        results: dict[int, Tensor] = {}
        for shape in dict.fromkeys(picture.shape for picture in pictures):
            alike = [index for index, picture in enumerate(pictures) if picture.shape == shape]
            batch = torch.from_numpy(np.stack([pictures[index] for index in alike]))
            results.update(zip(alike, self._run(batch), strict=True))
        return [results[index] for index in range(len(pictures))]

    def on_device(self, pictures: Tensor) -> Tensor:
        """The tower's `forward`, with the chosen back end for its stack."""
        rows, columns = (side // self._tower.stem.patch for side in pictures.shape[1:3])
        with torch.no_grad(), unprofiled():
            positions = self._positions.get((rows, columns))
            if positions is None:
                positions = self._tower.stem.positions(rows, columns)
                if len(self._positions) < _GRIDS:
                    self._positions[rows, columns] = positions
            return self._tower.head(self._stack(self._tower.tokens(pictures, positions)), rows)

    def _eagerly(self, pictures: Tensor) -> Tensor:
        return self.on_device(pictures.to(self._device)).cpu()


class TextRunner:
    """Takes over a tower that turns a text into one vector."""

    def __init__(self, towers: Towers, name: str, device: torch.device, backend: str) -> None:
        self._tower, self._tokenizer = towers.tower(name).to(device), towers.tokenizer(name)
        self._stack, self._device = accelerate(self._tower.stack, backend), device

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """(texts, channels), float32 on the CPU."""
        ids = torch.tensor([text.ids for text in self._tokenizer.encode_batch(texts)], device=self._device)
        with torch.no_grad(), unprofiled():
            return self._tower.head(self._stack(self._tower.tokens(ids)), ids).cpu()
