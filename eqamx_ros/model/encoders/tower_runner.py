"""Run a frozen tower on pictures or texts, as fast as the device allows."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.model.encoders import cuda_graphs
from eqamx_ros.model.encoders.backends import INT8, ON_ONNX, accelerate
from eqamx_ros.model.encoders.captions import REFERENCE, ShortCaptions
from eqamx_ros.model.encoders.pixels import Picture, as_batch, by_shape
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.encoders.towers import Published, Towers
from eqamx_ros.model.torchscript import unprofiled

_GRIDS = 64  # whose positions are kept, at up to 2 MB each; never evicted, since CUDA graphs read them


def coarse_tower(towers: Towers, name: str, device: torch.device, backend: str) -> tuple[Any, Any]:
    """A tower that bears the back end's lowest precision, and the function that stands for its stack."""
    if backend != INT8 or not isinstance(towers, Published):
        tower = towers.tower(name).to(device)
        return tower, accelerate(tower.stack, backend, allow_coarse=True)
    from eqamx_ros.model.encoders.int8_cache import cached_graphs
    from eqamx_ros.model.encoders.onnx_graph import graphs_of
    from eqamx_ros.model.encoders.onnx_stack import OnnxStack

    tower = towers.without_blocks(name)
    graphs = cached_graphs(
        name, towers.weights_file(name), lambda: graphs_of(towers.tower(name).stack, int8=True)
    )
    return tower, OnnxStack(graphs, tower.stack.causal)


class PictureRunner:
    """Runs `forward`, which takes a uint8 batch (n, height, width, 3) on the device, on any pictures."""

    def __init__(self, forward: Callable[[Tensor], Tensor], device: torch.device, backend: str) -> None:
        self._forward, self._threaded = forward, backend in ON_ONNX
        self._from_host = (
            cuda_graphs.Replayer(forward, device, backend) if cuda_graphs.is_gpu(device) else forward
        )

    def __call__(self, pictures: Sequence[Picture]) -> list[Tensor]:
        """Each picture's result in float32: on the CPU for an array, and on the device for a tensor."""

        def run(alike: Sequence[Picture]) -> list[Tensor]:
            call = self._forward if isinstance(alike[0], Tensor) else self._from_host
            with torch.no_grad(), unprofiled():
                return list(call(as_batch(alike)))

        if self._threaded:  # a CPU gains nothing from a batch, and more from a thread for each
            return side_by_side(lambda picture: run([picture])[0], pictures)
        return by_shape(run, pictures)


class TowerRunner(PictureRunner):
    """Takes over a tower that looks at pictures, eager or TorchScript."""

    def __init__(
        self, tower: Any, device: torch.device, backend: str, stack: Callable[..., Tensor] | None = None
    ) -> None:
        """`stack` is that of `coarse_tower`. Without it, the tower keeps the back end's highest precision."""
        super().__init__(self._on_device, device, backend)
        self._tower = tower.to(device)
        self._stack = stack or accelerate(tower.stack, backend)
        self._positions: dict[tuple[int, int], Tensor] = {}

    def _on_device(self, pictures: Tensor) -> Tensor:
        rows, columns = (side // self._tower.stem.patch for side in pictures.shape[1:3])
        positions = self._positions.get((rows, columns))
        if positions is None:
            positions = self._tower.stem.positions(rows, columns)
            if len(self._positions) < _GRIDS:
                positions = self._positions.setdefault((rows, columns), positions)
        return self._tower.head(self._stack(self._tower.tokens(pictures, positions)), rows)


class TextRunner:
    """Takes over a tower that turns a text into one vector."""

    def __init__(self, towers: Towers, name: str, device: torch.device, backend: str) -> None:
        self._tower, stack = coarse_tower(towers, name, device, backend)
        self._tokenizer, self._device = towers.tokenizer(name), device
        self._stack: Callable[[Tensor, Tensor], Tensor] = lambda tokens, _: stack(tokens)
        if backend == INT8 and name == "captions":
            self._stack = ShortCaptions(self._tower, stack, self._ids([REFERENCE]))
        elif backend in ON_ONNX and name == "captions":  # its head reads only the last token
            self._stack = lambda tokens, _: stack.last_token(tokens)
        self._replayer = cuda_graphs.Replayer(self._on_device, device, backend, to_host=False)

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """The vectors of `texts`, (texts, channels), float32 on the device."""
        ids = self._ids(texts)
        if len(texts) > 1 or not cuda_graphs.is_gpu(self._device):
            return self._on_device(ids.to(self._device))
        # One graph serves a question's names, whatever their length: a causal tower ignores the padding.
        return self._replayer(functional.pad(ids, (0, len(self._tower.places.weight) - ids.shape[1])))

    def _ids(self, texts: Sequence[str]) -> Tensor:
        return torch.tensor([text.ids for text in self._tokenizer.encode_batch(texts)])

    def _on_device(self, ids: Tensor) -> Tensor:
        with torch.no_grad(), unprofiled():
            return self._tower.head(self._stack(self._tower.tokens(ids), ids), ids)
