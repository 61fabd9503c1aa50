"""Object names in an encoder's text space."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import torch
from torch import Tensor

_BATCH = 64
_REMEMBERED = 1024  # names from questions; bounded, because the node runs for months


class Lexicon:
    """The vocabulary that answers are named from, and an embedding for any name at all."""

    def __init__(
        self, probes: Sequence[str], embeddings: Tensor, encode: Callable[[Sequence[str]], Tensor]
    ) -> None:
        self._known = dict(zip(probes, embeddings, strict=True))
        self.carried = embeddings  # the model's own, whatever the vocabulary
        self._encode = encode
        self._embed_new = lru_cache(_REMEMBERED)(lambda name: encode([name])[0])
        # One attribute, so that a question never sees the names of one list with the vectors of another.
        self.vocabulary: tuple[tuple[str, ...], Tensor] = (tuple(probes), embeddings)

    def use(self, names: Sequence[str]) -> None:
        """Name answers from this list from now on."""
        new = [name for name in names if name not in self._known]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            self._known.update(zip(batch, self._encode(batch), strict=True))
        self.vocabulary = (tuple(names), torch.stack([self._known[name] for name in names]))

    def embed(self, name: str) -> Tensor:
        """A unit vector."""
        return self._known[name] if name in self._known else self._embed_new(name)
