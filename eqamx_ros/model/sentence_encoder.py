"""The frozen text encoder under the question reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Encoding
from torch import Tensor, nn

from eqamx_ros.model.encoders import minilm
from eqamx_ros.model.encoders.towers import Towers, towers_of
from eqamx_ros.model.torchscript import unprofiled

FEATURES = minilm.FEATURES
# A recogniser's punctuation is a guess, so none is read. Apostrophes inside words stay.
_UNREAD = re.compile(r"[^\w']|_|(?<!\w)'|'(?!\w)")


@dataclass(frozen=True)
class Tokens:
    """A batch of sentences, padded on the right."""

    features: Tensor  # (batch, tokens, FEATURES)
    mask: Tensor  # (batch, tokens), False for padding
    offsets: Tensor  # (batch, tokens, 2): start and end in the text; both 0 for padding and sentence marks


class SentenceEncoder(nn.Module):
    """The first layers of MiniLM."""

    def __init__(self, source: Path | Towers) -> None:
        super().__init__()
        towers = towers_of(source, "sentences")
        self._tower, self._tokenizer = towers.tower("sentences"), towers.tokenizer("sentences")

    @property
    def words(self) -> list[str]:
        """The whole words that the encoder knows."""
        return sorted(filter(str.isalpha, self._tokenizer.get_vocab()))

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """How many tokens each text has."""
        return [len(self._tokenize([text])[0]) for text in texts]

    def forward(self, texts: Sequence[str]) -> Tokens:
        batch = self._tokenize(texts)
        rows = [[text.ids for text in batch], [text.attention_mask for text in batch]]
        ids, mask = torch.tensor(rows, device=self._tower.norm.weight.device)
        with torch.no_grad(), unprofiled():
            features = self._tower(ids, mask.bool())
        return Tokens(features, mask.bool(), torch.tensor([text.offsets for text in batch]))

    def _tokenize(self, texts: Sequence[str]) -> list[Encoding]:
        # One character for another, so that the offsets hold for the caller's text.
        return self._tokenizer.encode_batch([_UNREAD.sub(" ", text.replace("\u2019", "'")) for text in texts])
