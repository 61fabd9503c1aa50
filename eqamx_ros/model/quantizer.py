"""Vector quantization with codebooks that all views share (section 6 of the paper)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_USAGE_DECAY = 0.98  # usage is remembered for about fifty steps
_DEAD_SHARE = 0.02  # of an even share: a code used less than this is moved onto a live segment


class Quantizer(nn.Module):
    """Cuts an embedding into `groups` segments and replaces each by its codebook's nearest code.

    Two departures from the printed equations: the code is the nearest one (the paper writes arg max),
    and the loss has the codebook term of VQ-VAE beside the commitment term, or no code would learn.
    """

    usage: Tensor

    def __init__(self, dim: int, groups: int, codes: int, beta: float = 0.25) -> None:
        super().__init__()
        if groups < 1 or dim % groups:
            raise ValueError(f"{groups} codebooks do not divide an embedding of {dim}")
        self.beta = beta
        self.codebooks = nn.Parameter(torch.randn(groups, codes, dim // groups))
        # Zero usage marks every code dead, so the first `revive` starts the codebooks from data.
        self.register_buffer("usage", torch.zeros(groups, codes))

    def forward(self, embeddings: Tensor, first: int = 0) -> tuple[Tensor, Tensor, Tensor]:
        """(..., dim) to the quantized (..., dim), the code numbers (..., groups) and the loss (...).

        A part of an embedding takes the codebooks from `first` on.
        """
        width = self.codebooks.shape[2]
        groups = embeddings.shape[-1] // width
        codebooks = self.codebooks[first : first + groups]
        segments = embeddings.reshape(-1, groups, width).transpose(0, 1)  # (groups, n, width)
        books = codebooks.detach().transpose(1, 2)
        indices = torch.baddbmm(books.square().sum(1, True), segments.detach(), books, alpha=-2).min(-1)[1]
        codes = codebooks.gather(1, indices[..., None].expand(-1, -1, width))
        pull = (codes - segments.detach()).square().sum(-1)
        commitment = (segments - codes.detach()).square().sum(-1)
        loss = (pull + self.beta * commitment).mean(0)
        quantized = segments + (codes - segments).detach()  # straight through
        batch = list(embeddings.shape[:-1])
        return (
            quantized.transpose(0, 1).reshape(embeddings.shape),
            indices.T.reshape(batch + [groups]),  # noqa: RUF005 - TorchScript cannot unpack a list
            loss.reshape(batch),
        )

    @torch.no_grad()
    def revive(self, embeddings: Tensor, indices: Tensor, first: int = 0) -> None:
        """Count a training batch's codes, and move each dead code onto one of the batch's segments."""
        own = slice(first, first + indices.shape[-1])
        codebooks, usage = self.codebooks.data[own], self.usage[own]
        groups, codes, width = codebooks.shape
        share = functional.one_hot(indices.reshape(-1, groups), codes).float().mean(0)
        segments = embeddings.reshape(-1, groups, width)
        picks = segments[torch.randint(len(segments), (codes,))].transpose(0, 1).contiguous()
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            # Every process must end with the same codebooks.
            torch.distributed.broadcast(share, 0)
            torch.distributed.broadcast(picks, 0)
        dead = usage < _DEAD_SHARE / codes
        usage.lerp_(share, 1 - _USAGE_DECAY)
        codebooks[dead] = picks[dead].to(codebooks.dtype)
        usage[dead] = 1 / codes

    def perplexity(self) -> Tensor:
        """How many codes of a codebook are in effect used, averaged over the codebooks."""
        share = self.usage / self.usage.sum(-1, keepdim=True).clamp_min(1e-9)
        return (-(share * share.clamp_min(1e-9).log()).sum(-1)).exp().mean()
