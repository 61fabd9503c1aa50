"""Whether two cameras see the same object, judged by codes, colour and layout, without calibration."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.appearance import COLOR_SEGMENTS, KIND_SEGMENTS, SEGMENT
from eqamx_ros.model.detector import TEXT_DIM
from eqamx_ros.model.layers import mlp


class Matcher(nn.Module):
    """A sighting's traits are its codes, detector embedding, familiarity, thingness and precision."""

    def __init__(self) -> None:
        super().__init__()
        self.cuts = [SEGMENT * COLOR_SEGMENTS, SEGMENT * KIND_SEGMENTS, TEXT_DIM, 3]
        self.judge = mlp(17, 48, 32, 1)

    def forward(self, first: Tensor, first_layout: Tensor, second: Tensor, second_layout: Tensor) -> Tensor:
        """Logits (batch, n, m) for traits (batch, n or m, ...) whose layouts are in one frame."""
        a, b = first.split(self.cuts, -1), second.split(self.cuts, -1)
        low = torch.minimum(a[3][:, :, None], b[3][:, None])
        high = torch.maximum(a[3][:, :, None], b[3][:, None])
        color, kind, detected = _cosine(a[0], b[0]), _cosine(a[1], b[1]) * low[..., 0], _cosine(a[2], b[2])
        leads = [detected - detected.amax(1, True), detected - detected.amax(2, True)]
        alike = torch.stack([color * 2, kind * 2, detected * 4 - 3, (leads[0] + leads[1]) * 4], -1)
        apart = (first_layout[:, :, None] - second_layout[:, None]).abs() * 3
        return self.judge(torch.cat([alike, apart, low, high], -1))[..., 0]


def _cosine(first: Tensor, second: Tensor) -> Tensor:
    return functional.normalize(first, dim=-1) @ functional.normalize(second, dim=-1).transpose(1, 2)
