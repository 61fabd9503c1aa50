"""A frozen backbone that pools nothing: it gives every patch of a view, and every word of a question."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from eqamx_ros.core.images import Rgb
from eqamx_ros.paper.backbones.base import Backbone


class ByWord(Backbone):
    """Each word is embedded apart from the others, so that further questions about a scene cost nothing."""

    def __init__(self, whole: Backbone) -> None:
        super().__init__()
        self.whole, self.picture_size, self.reach = whole, whole.picture_size, whole.reach
        self.visual_dim, self.verbal_dim = whole.patch_dim, whole.verbal_dim

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        return self.whole.see_patches(pictures)

    def read(self, sights: Tensor, questions: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Patches (batch, views, patches, 2 + visual_dim) and padded words (batch, words, verbal_dim)."""
        parts = [
            self.read_words(views, words_of(text)) for views, text in zip(sights, questions, strict=True)
        ]
        return torch.stack([part[0] for part in parts]), pad_sequence([part[1] for part in parts], True)

    def read_words(self, sights: Tensor, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        return self.whole.read_words(sights, words)


def words_of(question: str) -> list[str]:
    """A question's words in lower case. The list is never empty."""
    return re.findall(r"\w+", question.lower()) or ["?"]
