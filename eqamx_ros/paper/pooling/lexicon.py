"""Shorten the backbone's embeddings of words, and tell which names and colours each word stands for."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.paper.pooling.spots import COLOR_CLASSES

MEANING_DIM = 40
_SHARPNESS = 30.0  # of the softmax over cosines: a known word is taken for itself


class QuestionWords(NamedTuple):
    """What each word of some questions means. Both fields are zero for padding."""

    meanings: Tensor  # (..., words, MEANING_DIM); the last two say whether it is a name, and whether a colour
    classes: Tensor  # (..., words, classes) as in `Spots`; "toy" stands for "toy car" and "toy airplane"


class WordTable(nn.Module):
    """A word stands for what the nearest of the training questions' words do."""

    mean: Tensor
    axes: Tensor
    known: Tensor
    classes: Tensor

    def __init__(self, dim: int, words: int, classes: int) -> None:
        super().__init__()
        self.sharpness, self.colors = _SHARPNESS, COLOR_CLASSES
        self.register_buffer("mean", torch.zeros(dim))
        self.register_buffer("axes", torch.zeros(dim, MEANING_DIM - 2))
        self.register_buffer("known", torch.zeros(words, dim))
        self.register_buffer("classes", torch.zeros(words, classes))

    def forward(self, embeddings: Tensor) -> QuestionWords:
        """The meanings and classes of words' embeddings (..., words, dim), which are zeros for padding."""
        said = (embeddings != 0).any(-1, keepdim=True)
        units = functional.normalize(embeddings - self.mean, dim=-1)
        nearest = (self.sharpness * units @ self.known.T).softmax(-1)
        classes = nearest @ self.classes
        kinds = torch.stack([part.amax(-1) for part in classes.tensor_split([-self.colors], -1)], -1)
        # Which name it is, is left to the spots: a model that read it would learn its scenes by heart.
        meanings = (units @ self.axes) * (1 - kinds.amax(-1, keepdim=True))
        return QuestionWords(said * torch.cat([meanings, 4 * kinds], -1), said * classes)

    def fit(self, words: Sequence[str], embeddings: Tensor, classes: Sequence[str]) -> None:
        """Learn the training questions' `words`, from the mean embedding of each, (words, dim)."""
        self.mean.copy_(embeddings.mean(0))
        self.known.copy_(functional.normalize(embeddings - self.mean, dim=-1))
        self.classes.copy_(torch.tensor([[word in name.split() for name in classes] for word in words]))
        # The other words' principal axes, whitened, so that "left" is as far from "right" as from any word.
        others = self.known[~self.classes.any(1)]
        _, spreads, axes = torch.linalg.svd(others, full_matrices=False)
        axes = (axes.T * len(others) ** 0.5 / spreads.clamp_min(0.1))[:, : self.axes.shape[1]]
        self.axes[:, : axes.shape[1]] = axes
