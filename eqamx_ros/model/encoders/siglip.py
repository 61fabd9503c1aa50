"""SigLIP B/16 at 224 pixels in plain scriptable torch, and how to read its published files."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.encoders import checkpoints, owl
from eqamx_ros.model.encoders.transformer import Block, PictureTower, Stack, Stem, Table
from eqamx_ros.model.torchscript import exported

SIDE, PATCH = 224, 16  # pixels
CROP_SIDE = 112
LOOK_DIM = 768
LOGIT_SCALE, LOGIT_BIAS = 117.0, -12.9  # the published model's, from a cosine to a logit
_HEADS, _DEPTH, _EPSILON = 12, 12, 1e-6
_WORDS, _CAPTION_TOKENS = 32000, 64  # it was trained on captions padded to this length, and reads the padding
_END = "</s>"


class LookTower(PictureTower):
    """From a picture to a unit vector in the captions' space."""

    def __init__(self, depth: int = _DEPTH) -> None:
        super().__init__()
        self.stem = Stem(LOOK_DIM, PATCH, SIDE // PATCH, [0.5] * 3, [0.5] * 3, summaries=0)
        self.stack = Stack(LOOK_DIM, _HEADS, depth, _EPSILON, "tanh")
        self.pool = Block(LOOK_DIM, _HEADS, _EPSILON, "tanh")  # its first norm is the stack's last
        self.probe = nn.Parameter(torch.zeros(1, 1, LOOK_DIM))

    def forward(self, pictures: Tensor) -> Tensor:
        """From uint8 (batch, height, width, 3) to (batch, LOOK_DIM)."""
        rows, columns = pictures.shape[1] // self.stem.patch, pictures.shape[2] // self.stem.patch
        patches = self.head(self.stack(self.tokens(pictures, self.stem.positions(rows, columns))), rows)
        return self.regions(patches, torch.ones_like(patches[..., 0]).flatten(1)[:, None])[:, 0]

    @exported
    def head(self, tokens: Tensor, rows: int) -> Tensor:
        """For each patch of the grid and each head of the learned query: its attention logit and value."""
        both = torch.cat([self.probe.expand(tokens.shape[0], 1, -1), self.pool.norm1(tokens)], 1)
        qkv = self.pool.qkv(both).unflatten(2, (3, self.pool.heads, -1))
        appeal = (qkv[:, :1, 0] * qkv[:, 1:, 1]).sum(-1, True) / qkv.shape[-1] ** 0.5
        return torch.cat([appeal, qkv[:, 1:, 2]], -1).flatten(2).unflatten(1, (rows, -1))

    @exported
    def regions(self, patches: Tensor, cover: Tensor) -> Tensor:
        """(batch, n, LOOK_DIM). The query attends only to what each region covers, (batch, n, patches)."""
        table = patches.flatten(1, 2).unflatten(2, (self.pool.heads, -1)).transpose(1, 2)
        weights = (table[:, :, None, :, 0] + cover[:, None].clamp_min(1e-30).log()).softmax(-1)
        pooled = self.pool.out((weights @ table[..., 1:]).transpose(1, 2).flatten(2))
        return functional.normalize(pooled + self.pool.think(self.pool.norm2(pooled)), dim=-1)


class CropTower:
    """A `LookTower`, eager or TorchScript, as a tower from a crop of CROP_SIDE pixels to its unit vector.

    Four of the learned positions, in the last column, are registers: the tower gathers the whole picture
    there. Stretching the positions to a small grid loses them. So the crop takes the square's corner, and
    two of its patches are repeated at the registers.
    """

    _REGISTER_ROWS, _REPEATED = (2, 3, 10, 11), (13, 13, 41, 41)

    def __init__(self, looks: Any) -> None:
        self._looks = looks

    def tokens(self, pictures: Tensor) -> Tensor:
        """From uint8 (batch, CROP_SIDE, CROP_SIDE, 3) to what the `LookTower`'s stack takes."""
        stem, side = self._looks.stem, CROP_SIDE // PATCH
        square = stem.learned_positions.view(stem.side, stem.side, -1)
        patches = stem(pictures, square.new_zeros(1))
        pairs = zip(self._REPEATED, self._REGISTER_ROWS, strict=True)
        registers = torch.stack([patches[:, patch] + square[row, -1] for patch, row in pairs], 1)
        return torch.cat([patches + square[:side, :side].flatten(0, 1), registers], 1)

    def head(self, tokens: Tensor) -> Tensor:
        """Unit vectors (batch, LOOK_DIM), from the stack's output for `tokens`."""
        return self._looks.regions(self._looks.head(tokens, 1), torch.ones_like(tokens[:, None, :, 0]))[:, 0]


class CaptionTower(nn.Module):
    """From a caption's tokens to a unit vector."""

    def __init__(self, depth: int = _DEPTH) -> None:
        super().__init__()
        self.words, self.places = Table(_WORDS, LOOK_DIM), Table(_CAPTION_TOKENS, LOOK_DIM)
        self.stack = Stack(LOOK_DIM, _HEADS, depth, _EPSILON, "tanh")
        self.norm, self.projection = nn.LayerNorm(LOOK_DIM, _EPSILON), nn.Linear(LOOK_DIM, LOOK_DIM)

    def forward(self, ids: Tensor) -> Tensor:
        """(captions, tokens) to (captions, LOOK_DIM)."""
        return self.head(self.stack(self.tokens(ids)), ids)

    @exported
    def tokens(self, ids: Tensor) -> Tensor:
        """The stack's input (captions, tokens, width), from the captions' `ids` (captions, tokens)."""
        return self.words(ids) + self.places.weight

    @exported
    def head(self, tokens: Tensor, ids: Tensor) -> Tensor:
        """Unit vectors (captions, LOOK_DIM), from the stack's output."""
        return functional.normalize(self.projection(self.norm(tokens[:, -1])), dim=-1)


def load_look_tower(folder: Path, depth: int = _DEPTH) -> LookTower:
    """SigLIP's picture tower, with the published weights in `folder` and the first `depth` blocks."""

    def translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
        head, embeddings = "vision_model.head", "vision_model.embeddings"
        layers = {"pool.norm1": "vision_model.post_layernorm", "pool.norm2": f"{head}.layernorm"}
        layers |= {"pool.out": f"{head}.attention.out_proj"}
        layers |= {"pool.up": f"{head}.mlp.fc1", "pool.down": f"{head}.mlp.fc2"}
        pool = {
            f"pool.qkv.{kind}": weights[f"{head}.attention.in_proj_{kind}"] for kind in ("weight", "bias")
        }
        kernel, bias, positions = (
            weights[f"{embeddings}.{name}"]
            for name in ("patch_embedding.weight", "patch_embedding.bias", "position_embedding.weight")
        )
        return (
            checkpoints.renamed(weights, layers)
            | checkpoints.stem("stem", kernel, bias, torch.zeros(0), positions)
            | checkpoints.blocks(weights, "stack.blocks", "vision_model.encoder.layers", owl.BLOCK, depth)
            | {**pool, "probe": weights[f"{head}.probe"]}
        )

    return checkpoints.load_published(partial(LookTower, depth), folder, translate)


def load_caption_tower(folder: Path, depth: int = _DEPTH) -> CaptionTower:
    """SigLIP's text tower, with the published weights in `folder` and the first `depth` blocks."""

    def translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
        layers = {"norm": "text_model.final_layer_norm", "projection": "text_model.head"}
        layers |= {"words": "text_model.embeddings.token_embedding"}
        layers |= {"places": "text_model.embeddings.position_embedding"}
        stack = checkpoints.blocks(weights, "stack.blocks", "text_model.encoder.layers", owl.BLOCK, depth)
        return checkpoints.renamed(weights, layers) | stack

    return checkpoints.load_published(partial(CaptionTower, depth), folder, translate)


def load_caption_tokenizer(folder: Path) -> Tokenizer:
    """SigLIP's tokenizer, which pads every caption to one length."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(_CAPTION_TOKENS)
    tokenizer.enable_padding(pad_id=tokenizer.token_to_id(_END), pad_token=_END, length=_CAPTION_TOKENS)
    return tokenizer
