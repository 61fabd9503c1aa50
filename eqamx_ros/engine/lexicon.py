"""Object names as `Words`: the vocabulary that answers are named from, and any name in a question."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.model.encoders.cuda_graphs import upload
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.words import Words, is_human

_BATCH = 64
_REMEMBERED = 1024  # names from questions; bounded, because the node runs for months


class Lexicon:
    """Gives any name's text vectors.

    `known` is a network's `KnownWords`, whose rows are `names`. Other names go through the encoders.
    """

    def __init__(self, names: Sequence[str], known: Any, encoders: Encoders) -> None:
        self._encoders, self._device = encoders, known.detector.device
        self._known = dict(zip(names, zip(known.detector, known.namer, strict=True), strict=True))
        self._embed_new = lru_cache(_REMEMBERED)(lambda name: self._encode([name])[0])
        # One attribute, so that a question never sees the names of one list with the vectors of another.
        self.vocabulary: tuple[tuple[str, ...], Words] = (tuple(names), self.words(names))

    def use(self, names: Sequence[str]) -> None:
        """Name answers from this list from now on."""
        self.learn(names)
        self.vocabulary = (tuple(names), self.words(names))

    def learn(self, names: Sequence[str]) -> None:
        """Embed these names now, in batches, and keep them."""
        new = [name for name in names if name not in self._known]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            self._known.update(zip(batch, self._encode(batch), strict=True))

    def words(self, names: Sequence[str]) -> Words:
        """The text vectors of `names`, on the device of `known`. An empty name gives vectors of zeros."""
        blank = tuple(map(torch.zeros_like, next(iter(self._known.values()))))
        pairs = [(self._known.get(name) or self._embed_new(name)) if name else blank for name in names]
        detector, namer = map(torch.stack, zip(*pairs, strict=True))
        human = torch.tensor([is_human(name) for name in names], dtype=detector.dtype)
        return Words(detector, namer, upload(human, self._device))

    def _encode(self, names: Sequence[str]) -> list[tuple[Tensor, Tensor]]:
        tables = self._encoders.texts(names)
        return list(zip(*(table.to(self._device) for table in tables), strict=True))
