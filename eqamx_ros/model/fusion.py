"""VQ-Fusion as an adapter on any set of embeddings. `paper.vq_fusion` has the paper's equations."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eqamx_ros.model.quantizer import Quantizer

MASKED = -1e4  # a logit that no softmax picks, and that half precision still holds


class AttentionFusion(nn.Module):
    """Sums embeddings, each weighted by the softmax of a learned score: the paper's size-1 convolution."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.score = nn.Linear(dim, 1, bias=False)
        self.masked = MASKED

    def forward(self, embeddings: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """(..., members, dim) and a mask (..., members) to the fused (..., dim) and the weights."""
        weights = self.score(embeddings).squeeze(-1).masked_fill(~present, self.masked).softmax(-1)
        return (weights[..., None] * embeddings).sum(-2), weights


class Fusion(NamedTuple):
    """What `VQFusion` returns."""

    fused: Tensor  # (batch, dim)
    loss: Tensor  # the VQ loss, a scalar to add to the task's; zero without codebooks
    weights: Tensor  # (batch, modalities) attention, with the verbal embedding last
    members: Tensor  # (batch, modalities, dim) what the weights sum: quantized, and zero where absent
    embeddings: Tensor  # (present, dim) before quantization
    codes: Tensor  # (present, codebooks) the code chosen for each of their segments


class VQFusion(nn.Module):
    """Quantizes embeddings with codebooks that they all share, and sums them by attention.

    `codebooks` is the paper's G and `codes` its L. With no codebooks it only attends: the paper's baseline.
    """

    def __init__(self, dim: int, codebooks: int = 8, codes: int = 64, beta: float = 0.25) -> None:
        super().__init__()
        self.quantizer = Quantizer(dim, codebooks, codes, beta) if codebooks else None
        self.attention = AttentionFusion(dim)

    def forward(
        self, embeddings: Tensor, verbal: Tensor | None = None, present: Tensor | None = None
    ) -> Fusion:
        """Fuse (batch, modalities, dim), of which the mask `present` (batch, modalities) may hide some.

        `verbal` (batch, dim) joins them as it is, for the paper takes words to be discrete already.
        """
        if present is None:
            present = torch.ones_like(embeddings[:, :, 0], dtype=torch.bool)
        seen = embeddings[present]
        discrete, loss = seen, embeddings.new_zeros(())
        codes = torch.zeros(seen.shape[0], 0, dtype=torch.long, device=seen.device)
        if self.quantizer is not None:  # noqa: SIM102 - TorchScript prunes this branch only if it stands alone
            if seen.shape[0] > 0:
                discrete, codes, losses = self.quantizer(seen)
                loss = losses.mean()
        members = torch.zeros_like(embeddings).masked_scatter(present[:, :, None], discrete)
        if verbal is not None:
            members = torch.cat([members, verbal[:, None]], 1)
            present = torch.cat([present, present.new_ones(present.shape[0], 1)], 1)
        fused, weights = self.attention(members, present)
        return Fusion(fused, loss, weights, members, seen.detach(), codes)

    def quantize(self, embeddings: Tensor) -> Tensor:
        """The first half alone, on (..., dim), for a model that matches up the views before it fuses them."""
        return embeddings if self.quantizer is None else self.quantizer(embeddings)[0]

    def revive(self, fusion: Fusion) -> None:
        """Call on each training step: it starts the codebooks from data, and replaces codes that died."""
        if self.quantizer is not None and len(fusion.codes):
            self.quantizer.revive(fusion.embeddings, fusion.codes)

    def perplexity(self) -> float:
        """How many codes of a codebook are in effect used; zero without codebooks."""
        return 0.0 if self.quantizer is None else float(self.quantizer.perplexity())
