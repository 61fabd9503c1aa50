"""The network that turns a question's tokens into the parts of a `Query`."""

from typing import Any

import torch
from torch import Tensor, nn

from eqamx_ros.core.query import LOCATIONS, RELATIONS, SIZES, Deixis, Intent
from eqamx_ros.core.terms import COLORS, Perspective

_MENTION = {
    "color": ("", *COLORS),
    "size": ("", *SIZES),
    "location": ("", *LOCATIONS),
    "deixis": tuple(Deixis),
}
# Each slot's values, in the order of its logits. The trained weights depend on both orders.
SLOTS: dict[str, tuple[Any, ...]] = {
    "intent": tuple(Intent),
    "perspective": (None, *Perspective),
    "relation": ("", *RELATIONS),
    "anchored": (False, True),
    **{f"{role}_{field}": values for role in ("target", "anchor") for field, values in _MENTION.items()},
}
TAGS = ("other", "target", "anchor")  # whose name a token is part of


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
    """Each slot attends to the words that bear on it; each token is tagged as a name or not."""

    def __init__(self, features: int = 384, width: int = 160, layers: int = 2) -> None:
        super().__init__()
        self.names = list(SLOTS)
        self.embed = nn.Sequential(nn.Dropout(0.1), nn.Linear(features, width), nn.LayerNorm(width))
        self.layers = nn.ModuleList(_BothWays(width) for _ in range(layers))
        self.combine = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.attend = nn.Linear(width, len(SLOTS))
        self.heads = nn.ModuleList(nn.Linear(width, len(values)) for values in SLOTS.values())
        self.tag = nn.Linear(width, len(TAGS))

    def forward(self, features: Tensor, mask: Tensor) -> dict[str, Tensor]:
        """Logits for each of `SLOTS`, (batch, values), and "tags", (batch, tokens, TAGS).

        `features` is (batch, tokens, features). `mask` is (batch, tokens), False for padding on the right.
        """
        position = torch.ones_like(mask).cumsum(1) - 1
        reverse = torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position).unsqueeze(2)
        tokens = self.embed(features)
        for layer in self.layers:
            tokens = layer(tokens, reverse)
        tokens = tokens + self.combine(tokens)
        attention = self.attend(tokens).masked_fill(~mask.unsqueeze(2), -1e4).softmax(1)
        gathered = attention.transpose(1, 2) @ tokens  # (batch, slots, width)
        logits = {"tags": self.tag(tokens)}
        for slot, head in enumerate(self.heads):
            logits[self.names[slot]] = head(gathered[:, slot])
        return logits
