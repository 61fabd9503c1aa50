"""The transformer layers that all the frozen encoders are made of, in plain scriptable torch."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.torchscript import exported


class Block(nn.Module):
    """Attention, then a perceptron. Only the matrix products follow their weights into a lower precision."""

    def __init__(self, width: int, heads: int, epsilon: float, gelu: str = "none") -> None:
        """`gelu` names its approximation: "none", "tanh", or "quick", which is CLIP's."""
        super().__init__()
        self.heads, self.gelu = heads, gelu
        self.norm1, self.norm2 = nn.LayerNorm(width, epsilon), nn.LayerNorm(width, epsilon)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, tokens: Tensor, causal: bool) -> Tensor:
        tokens = tokens + self.attend(self.norm1(tokens), None, causal)
        return tokens + self.think(self.norm2(tokens))

    def attend(self, tokens: Tensor, mask: Tensor | None, causal: bool) -> Tensor:
        """`tokens` is (batch, tokens, width), and `mask` (batch, 1, 1, tokens) is False for padding."""
        qkv = self.qkv(tokens.to(self.qkv.weight.dtype)).unflatten(2, (3, self.heads, -1))
        query, key, value = qkv.permute(2, 0, 3, 1, 4).unbind(0)
        mixed = functional.scaled_dot_product_attention(query, key, value, mask, is_causal=causal)
        return self.out(mixed.transpose(1, 2).flatten(2))

    def think(self, tokens: Tensor) -> Tensor:
        """The block's perceptron, on (batch, tokens, width)."""
        hidden = self.up(tokens.to(self.up.weight.dtype))
        if self.gelu == "quick":
            return self.down(hidden * torch.sigmoid(1.702 * hidden))
        return self.down(functional.gelu(hidden, approximate=self.gelu))


class Stack(nn.Module):
    """Blocks that normalize their inputs. Nearly all of an encoder's time is spent here."""

    def __init__(
        self, width: int, heads: int, depth: int, epsilon: float, gelu: str = "none", causal: bool = False
    ) -> None:
        super().__init__()
        self.epsilon, self.causal = epsilon, causal
        self.blocks = nn.ModuleList(Block(width, heads, epsilon, gelu) for _ in range(depth))

    def forward(self, tokens: Tensor) -> Tensor:
        for block in self.blocks:
            tokens = block(tokens, self.causal)
        return tokens


class Stem(nn.Module):
    """From uint8 pictures to tokens: any for the whole picture, then one for each patch, row by row."""

    def __init__(
        self, width: int, patch: int, side: int, mean: list[float], std: list[float], summaries: int = 1
    ) -> None:
        super().__init__()
        self.patch, self.side = patch, side
        self.projection = nn.Linear(patch * patch * 3, width)
        self.summary = nn.Parameter(torch.zeros(summaries, width))
        self.learned_positions = nn.Parameter(torch.zeros(summaries + side * side, width))
        _draw(self.learned_positions)
        self.mean: Tensor
        self.std: Tensor
        self.register_buffer("mean", torch.tensor(mean, device="cpu") * 255, persistent=False)
        self.register_buffer("std", torch.tensor(std, device="cpu") * 255, persistent=False)

    @exported
    def positions(self, rows: int, columns: int) -> Tensor:
        """The learned square of positions, stretched to a grid: (summaries + rows * columns, width)."""
        first = self.summary.shape[0]
        square = self.learned_positions[first:].view(1, self.side, self.side, -1).permute(0, 3, 1, 2)
        grid = functional.interpolate(square, size=[rows, columns], mode="bicubic")
        return torch.cat([self.learned_positions[:first], grid[0].flatten(1).t()])

    def forward(self, pictures: Tensor, positions: Tensor) -> Tensor:
        """`pictures` is (batch, height, width, 3), and each side is a multiple of the patch."""
        cut = pictures.unflatten(2, (-1, self.patch)).unflatten(1, (-1, self.patch)).transpose(2, 3)
        pixels = (cut.contiguous().float() - self.mean) / self.std
        patches = self.projection(pixels.flatten(3).flatten(1, 2))
        return torch.cat([self.summary.expand(pictures.shape[0], -1, -1), patches], 1) + positions


class PictureTower(nn.Module):
    """A stem, a stack and a `head(tokens, rows)`. They are apart so that a back end can run the stack."""

    if TYPE_CHECKING:  # TorchScript would take these for attributes
        stem: Stem
        stack: Stack

    def forward(self, pictures: Tensor) -> Tensor:
        """What `head` makes of uint8 pictures (batch, height, width, 3)."""
        rows, columns = pictures.shape[1] // self.stem.patch, pictures.shape[2] // self.stem.patch
        return self.head(self.stack(self.tokens(pictures, self.stem.positions(rows, columns))), rows)

    @exported
    def tokens(self, pictures: Tensor, positions: Tensor) -> Tensor:
        """The stack's input (batch, tokens, width), from uint8 pictures (batch, height, width, 3)."""
        return self.stem(pictures, positions)

    def head(self, tokens: Tensor, rows: int) -> Tensor:
        """The tower's result, from the stack's output (batch, tokens, width) for a grid of `rows`."""
        raise NotImplementedError


class Table(nn.Module):
    """One vector for each word or position. `nn.Embedding` takes a second to build on the meta device."""

    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, width))
        _draw(self.weight)

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight)


def _draw(weight: Tensor) -> None:
    if not weight.is_meta:
        nn.init.normal_(weight, std=0.02)
