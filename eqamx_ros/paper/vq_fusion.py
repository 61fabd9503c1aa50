"""Section 6 of the paper: all of a model above its backbone.

    E_m = F_m(X_m)                       `visual` and `verbal`, on a backbone's embeddings
    E_m -> G segments -> nearest codes   `VQFusion`: all views share the codebooks; the words skip them
    E_fused = sum_m alpha_m E_m          `VQFusion`: alpha is the softmax of a learned score
    L = W_VQ L_VQ + W_task L_task        `Fusion.loss` is L_VQ; an MLP on E_fused answers each task

The grounded model applies the same `VQFusion` to each object.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from eqamx_ros.model.fusion import Fusion, VQFusion
from eqamx_ros.paper.pooling.attention import WordPooling

__all__ = ["Fusion", "PaperNetwork", "VQFusion"]

_LEAST_SPREAD = 0.1  # of the mean spread: a feature that barely varied in training is not blown up


class Standardizer(nn.Module):
    """Takes the common part out of frozen embeddings, which differ little between like scenes."""

    mean: Tensor
    spread: Tensor

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(dim))
        self.register_buffer("spread", torch.ones(dim))

    def forward(self, embeddings: Tensor) -> Tensor:
        return (embeddings - self.mean) / self.spread

    def fit(self, embeddings: Tensor) -> None:
        """Measure the mean and spread of (..., dim). Embeddings that do not vary, or none, change nothing."""
        rows = embeddings.flatten(0, -2).float()
        if len(rows) > 1 and (spread := rows.std(0)).any():
            self.mean.copy_(rows.mean(0))
            self.spread.copy_(spread.clamp_min(_LEAST_SPREAD * spread.mean()))


class PaperNetwork(nn.Module):
    """VQ-Fusion with a head for each task, whose possible `answers` are listed by task.

    No weight belongs to one view, so it takes any number of them.
    """

    temperatures: Tensor

    def __init__(
        self,
        visual_dim: int,
        verbal_dim: int,
        answers: Mapping[str, Sequence[str]],
        dim: int,
        codebooks: int,
        codes: int,
        beta: float,
        dropout: float,
        pooling: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        # The trained top of a frozen backbone. Whoever runs the network calls it first.
        self.pooling = WordPooling(**pooling) if pooling else None
        self.visual_standard, self.verbal_standard = Standardizer(visual_dim), Standardizer(verbal_dim)
        self.visual = nn.Sequential(nn.Linear(visual_dim, dim), nn.LayerNorm(dim))
        self.verbal = nn.Sequential(nn.Linear(verbal_dim, dim), nn.LayerNorm(dim))
        self.adapter = VQFusion(dim, codebooks, codes, beta)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(dim, dim), nn.GELU(), nn.Dropout(dropout), nn.Linear(dim, len(options)))
            for options in answers.values()
        )
        # Not in the paper, whose models are told the task and give no confidence. A robot needs both.
        self.router = nn.Linear(verbal_dim, len(answers))
        self.register_buffer("temperatures", torch.ones(len(answers)))

    def forward(self, visual: Tensor, verbal: Tensor) -> tuple[list[Tensor], Tensor, Fusion]:
        """(batch, views, visual_dim) and (batch, verbal_dim) to logits of answers, by task, and of tasks."""
        words = self.verbal_standard(verbal)
        fusion = self.adapter(self.visual(self.visual_standard(visual)), self.verbal(words))
        logits = [head(fusion.fused) / self.temperatures[task] for task, head in enumerate(self.heads)]
        return logits, self.router(words.detach()), fusion
