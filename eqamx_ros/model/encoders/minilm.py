"""The first layers of MiniLM in plain scriptable torch, and how to read its published weights."""

from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from eqamx_ros.model.encoders import checkpoints
from eqamx_ros.model.encoders.transformer import Block, Table

FEATURES = 384
LAYERS = 3  # of six: half the cost, and the reader's own layers add the context
_LONGEST = 512  # tokens that it has positions for
_WORDS, _EPSILON = 30522, 1e-12
_BLOCK = checkpoints.BlockNames(
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
    *("attention.output.LayerNorm", "output.LayerNorm"),
)


class SentenceTower(nn.Module):
    """BERT, whose blocks normalize their outputs."""

    def __init__(self, depth: int = LAYERS) -> None:
        super().__init__()
        self.words, self.places = Table(_WORDS, FEATURES), Table(_LONGEST, FEATURES)
        self.norm = nn.LayerNorm(FEATURES, _EPSILON)
        self.blocks: Any = nn.ModuleList(Block(FEATURES, 12, _EPSILON) for _ in range(depth))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Features (batch, tokens, FEATURES) of `ids` (batch, tokens). `mask` is False for padding."""
        tokens = self.norm(self.words(ids) + self.places(torch.arange(ids.shape[1], device=ids.device)))
        for block in self.blocks:
            tokens = block.norm1(tokens + block.attend(tokens, mask[:, None, None], False))
            tokens = block.norm2(tokens + block.think(tokens))
        return tokens


def load_sentence_tower(folder: Path) -> SentenceTower:
    """MiniLM, with the published weights in `folder`."""
    return checkpoints.load_published(SentenceTower, folder, _translate)


def load_sentence_tokenizer(folder: Path) -> Tokenizer:
    """MiniLM's tokenizer, which pads to the longest text of a batch."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(_LONGEST)
    tokenizer.enable_padding()
    return tokenizer


def _translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
    layers = {"words": "embeddings.word_embeddings", "norm": "embeddings.LayerNorm"}
    # Every token is of BERT's first segment, so that segment's vector folds into the positions.
    places, segments = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("position", "token_type")
    )
    blocks = checkpoints.blocks(weights, "blocks", "encoder.layer", _BLOCK, LAYERS)
    return checkpoints.renamed(weights, layers) | blocks | {"places.weight": places + segments[0]}
