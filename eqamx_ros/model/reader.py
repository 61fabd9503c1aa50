"""The network that gives a sentence its intent, and each of its tokens a part to play."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eqamx_ros.core.query import Intent
from eqamx_ros.core.tags import ROLES, SCOPES
from eqamx_ros.core.terms import Perspective

PERSPECTIVES = (None, *Perspective)


class Reading(NamedTuple):
    """The reader's logits. The trained weights depend on the order of each set of values."""

    intent: Tensor  # (batch, Intent)
    perspective: Tensor  # (batch, PERSPECTIVES)
    roles: Tensor  # (batch, tokens, ROLES)
    scopes: Tensor  # (batch, tokens, SCOPES), each a yes or no of its own


class _BothWays(nn.Module):
    """A residual two-way LSTM. It reverses by index, since packed sequences pin lengths to the CPU."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, width // 2, batch_first=True)
        self.backward = nn.LSTM(width, width // 2, batch_first=True)
        self.mix = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Tensor, reverse: Tensor) -> Tensor:
        onward = self.onward(tokens)[0]
        backward = self.backward(tokens.gather(1, reverse.expand_as(tokens)))[0]
        both = torch.cat([onward, backward.gather(1, reverse.expand_as(backward))], dim=2)
        return self.norm(tokens + self.mix(both))


class QuestionReader(nn.Module):
    """Tags each token. The intent and the perspective each attend to the tokens that bear on them."""

    def __init__(self, features: int = 384, width: int = 192, layers: int = 2) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Dropout(0.15), nn.Linear(features, width), nn.LayerNorm(width))
        self.layers = nn.ModuleList(_BothWays(width) for _ in range(layers))
        self.combine = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.attend = nn.Linear(width, 3)
        self.intent, self.perspective = nn.Linear(2 * width, len(Intent)), nn.Linear(width, len(PERSPECTIVES))
        self.roles, self.scopes = nn.Linear(width, len(ROLES)), nn.Linear(width, len(SCOPES))

    def forward(self, features: Tensor, mask: Tensor) -> Reading:
        """Read `features` (batch, tokens, features). `mask` is False for the padding on the right."""
        position = torch.ones_like(mask).cumsum(1) - 1
        reverse = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position).unsqueeze(2)
        tokens = self.embed(features)
        for layer in self.layers:
            tokens = layer(tokens, reverse)
        tokens = tokens + self.combine(tokens)
        attention = self.attend(tokens).masked_fill(~mask.unsqueeze(2), -1e4).softmax(1)
        gathered = attention.transpose(1, 2) @ tokens  # (batch, 3, width)
        return Reading(
            self.intent(gathered[:, :2].flatten(1)),
            self.perspective(gathered[:, 2]),
            self.roles(tokens),
            self.scopes(tokens),
        )
