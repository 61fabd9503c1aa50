"""The frozen text encoder under the question reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import BatchEncoding, BertModel, PreTrainedTokenizerFast

FEATURES = 384
LAYERS = 3  # of six: half the cost, and the reader's own layers add the context
# A recogniser's punctuation is a guess, so none is read. Apostrophes inside words stay.
_UNREAD = re.compile(r"[^\w']|_|(?<!\w)'|'(?!\w)")


@dataclass(frozen=True)
class Tokens:
    """A batch of sentences, padded on the right."""

    features: Tensor  # (batch, tokens, FEATURES)
    mask: Tensor  # (batch, tokens), False for padding
    offsets: Tensor  # (batch, tokens, 2): start and end in the text; both 0 for padding and sentence marks


class SentenceEncoder(nn.Module):
    """The first layers of MiniLM, loaded from `folder`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._tokenizer = PreTrainedTokenizerFast(
            tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]"
        )
        self._bert = BertModel.from_pretrained(folder, local_files_only=True)
        self._bert.encoder.layer = self._bert.encoder.layer[:LAYERS]
        self._bert.pooler = None
        self.requires_grad_(False).eval()

    @property
    def words(self) -> list[str]:
        """The whole words that the encoder knows."""
        return sorted(filter(str.isalpha, self._tokenizer.get_vocab()))

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """How many tokens each text has."""
        return [len(ids) for ids in self._tokenize(texts, padding=False)["input_ids"]]

    @torch.no_grad()
    def forward(self, texts: Sequence[str]) -> Tokens:
        batch = self._tokenize(texts, padding=True)
        ids, mask = (
            torch.tensor(batch[key], device=self._bert.device) for key in ("input_ids", "attention_mask")
        )
        features = self._bert(input_ids=ids, attention_mask=mask).last_hidden_state
        return Tokens(features, mask.bool(), torch.tensor(batch["offset_mapping"]))

    def _tokenize(self, texts: Sequence[str], padding: bool) -> BatchEncoding:
        # One character for another, so that the offsets hold for the caller's text.
        plain = [_UNREAD.sub(" ", text.replace("\u2019", "'")) for text in texts]
        longest = self._bert.config.max_position_embeddings
        return self._tokenizer(
            plain, padding=padding, truncation=True, max_length=longest, return_offsets_mapping=True
        )
