"""Read a published encoder's weights into our own modules, which start faster than transformers does."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from safetensors import safe_open
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)
Tensors = Mapping[str, Tensor]
WEIGHTS = "model.safetensors"


class Weights:
    """The tensors of a safetensors file, mapped into memory.

    What has been read stays resident until no tensor points into the mapping, so each block gets its own.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, safe_open(path, "pt")
        self.names = frozenset(self._file.keys())

    def __getitem__(self, name: str) -> Tensor:
        return self._file.get_tensor(name)


class BlockNames(NamedTuple):
    """What a checkpoint calls the parts of a `Block`."""

    qkv: tuple[str, str, str]
    out: str
    up: str
    down: str
    norm1: str
    norm2: str


def load_published(
    build: Callable[[], Network], folder: Path, translate: Callable[[Weights], Tensors]
) -> Network:
    """The network with the weights in `folder`, which `translate` gives our names.

    They stay in the file, and so take no memory until they are used.
    """
    with torch.device("meta"):  # random weights would take a second to draw, only to be replaced
        network = build()
    network.load_state_dict(translate(Weights(folder / WEIGHTS)), assign=True)
    return network.eval().requires_grad_(False)


def renamed(weights: Weights, names: Mapping[str, str]) -> dict[str, Tensor]:
    """The weight and any bias of each layer in `names`, which maps ours to theirs."""
    return {
        f"{ours}.{kind}": weights[f"{theirs}.{kind}"]
        for ours, theirs in names.items()
        for kind in ("weight", "bias")
        if f"{theirs}.{kind}" in weights.names
    }


def blocks(weights: Weights, ours: str, theirs: str, names: BlockNames, depth: int) -> dict[str, Tensor]:
    """The first `depth` blocks, each with its query, key and value joined into one product."""
    found: dict[str, Tensor] = {}
    for index in range(depth):
        target, source = f"{ours}.{index}", f"{theirs}.{index}"
        single = {f"{target}.{part}": f"{source}.{getattr(names, part)}" for part in names._fields[1:]}
        found |= renamed(Weights(weights.path), single)
        copied = Weights(weights.path)  # which is let go of once they are joined
        for kind in ("weight", "bias"):
            found[f"{target}.qkv.{kind}"] = torch.cat([copied[f"{source}.{x}.{kind}"] for x in names.qkv])
    return found


def stem(ours: str, kernel: Tensor, bias: Tensor, summary: Tensor, positions: Tensor) -> dict[str, Tensor]:
    """A `Stem` from a convolution's (width, 3, patch, patch) kernel."""
    return {
        f"{ours}.projection.weight": kernel.permute(0, 2, 3, 1).flatten(1),
        f"{ours}.projection.bias": bias,
        f"{ours}.summary": summary.view(-1, len(kernel)),
        f"{ours}.learned_positions": positions.flatten(0, -2),
    }
