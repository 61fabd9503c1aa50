"""The paper's attention fusion."""

from torch import Tensor, nn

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
