"""VQ-Fusion for objects: encode each box, quantize it with shared codebooks, and fuse the views."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.detector import CROP
from eqamx_ros.model.encoders.dino import PATCH_DIM
from eqamx_ros.model.encoders.owl import TEXT_DIM
from eqamx_ros.model.encoders.siglip import LOOK_DIM
from eqamx_ros.model.fusion import VQFusion
from eqamx_ros.model.layers import mlp

SEGMENT = 4  # channels; with twice as many, quantizing costs a point of accuracy
COLOR_SEGMENTS, KIND_SEGMENTS = 8, 24  # colour has codebooks of its own: it is read from pixels alone
COLOR_DIM, KIND_DIM = SEGMENT * COLOR_SEGMENTS, SEGMENT * KIND_SEGMENTS
CODE_DIM = COLOR_DIM + KIND_DIM
CODES = 256
FEATURE_DIM = TEXT_DIM + PATCH_DIM + LOOK_DIM


class Fused(NamedTuple):
    """What the codes of an object's views say together."""

    weights: Tensor  # (..., views) the attention to each view
    colors: Tensor  # (..., colours + 1) logits; the last means "no one colour"
    name_vectors: Tensor  # (..., TEXT_DIM) whose product with a name's detector vector is its logit


def frozen_features(embeddings: Tensor, patches: Tensor, looks: Tensor) -> Tensor:
    """The three frozen encoders' features of boxes, each of unit length, side by side (..., FEATURE_DIM)."""
    return torch.cat([functional.normalize(part, dim=-1) for part in [embeddings, patches, looks]], -1)


class ColorEncoder(nn.Module):
    """Pools the colours of a crop's pixels, attending to those that differ from its rim."""

    place: Tensor

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        across = torch.linspace(-1, 1, CROP)
        y, x = torch.meshgrid(across, across, indexing="ij")
        self.register_buffer("place", torch.stack([x.abs(), y, x.square() + y.square()]), persistent=False)
        self.attention = nn.Sequential(
            nn.Conv2d(5, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 1, 3, padding=1)
        )
        self.pixel = mlp(11, width, width)
        self.pooled = mlp(width + 3, 2 * width, SEGMENT * COLOR_SEGMENTS)

    def forward(self, crops: Tensor, white: Tensor) -> Tensor:
        """Encode crops (n, CROP, CROP, 3) in 0..1, seen in a light whose white is (n, 3)."""
        side = crops.shape[1]
        pixels = crops.flatten(1, 2)
        brightest = pixels.amax(-1, keepdim=True)
        hue = (pixels - pixels.mean(-1, keepdim=True)) / (brightest + 0.08)
        shade_free = torch.cat([hue * 2, brightest], -1)
        grid = shade_free.unflatten(1, (side, side))
        rim = torch.cat([grid[:, 0, ::2], grid[:, -1, ::2], grid[:, ::2, 0], grid[:, ::2, -1]], 1)
        middle = grid[:, side // 2 - 2 : side // 2 + 2, side // 2 - 2 : side // 2 + 2].flatten(1, 2)
        contrast = torch.stack(
            [torch.cdist(shade_free, rim).amin(-1), torch.cdist(shade_free, middle).mean(-1)], 1
        )
        maps = torch.cat(
            [contrast.unflatten(2, (side, side)) * 4, self.place.expand(len(crops), -1, -1, -1)], 1
        )
        weights = (self.attention(maps)[:, 0] - 2 * self.place[2]).flatten(1).softmax(1)
        lit = pixels / (white[:, None] + 0.1)
        features = torch.cat(
            [pixels * 4 - 2, hue * 4, lit * 4 - 2, brightest * 4 - 2, hue.norm(2, -1, True) * 4], -1
        )
        pooled = (weights[:, None] @ self.pixel(features).relu())[:, 0]
        return self.pooled(torch.cat([pooled, white], -1))


class ObjectFusion(nn.Module):
    """One encoder and one set of codebooks for all views. Without `quantize` it is the ablation.

    The paper pools a whole picture into one vector. Here each box has its own, so that it can be pointed at.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, quantize: bool = True) -> None:
        super().__init__()
        self.quantize, self.color_dim = quantize, COLOR_DIM
        self.register_buffer("mean", torch.zeros(FEATURE_DIM))
        self.register_buffer("spread", torch.ones(FEATURE_DIM))
        self.color_encoder = ColorEncoder()
        self.kind_encoder = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(FEATURE_DIM, 256), nn.GELU(), nn.Dropout(0.2), nn.Linear(256, KIND_DIM)
        )
        self.adapter = VQFusion(CODE_DIM, COLOR_SEGMENTS + KIND_SEGMENTS, CODES)
        self.color_head = mlp(COLOR_DIM, 64, len(COLORS) + 1)
        self.name_head = nn.Linear(KIND_DIM, TEXT_DIM, bias=False)

    def embed_color(self, crops: Tensor, white: Tensor) -> Tensor:
        """The continuous embedding (n, COLOR_DIM) of what `ColorEncoder` takes."""
        color = self.color_encoder(crops, white)
        return functional.layer_norm(color, color.shape[-1:])

    def embed_kind(self, features: Tensor) -> Tensor:
        """The continuous embedding (..., KIND_DIM) of `frozen_features`."""
        kind = self.kind_encoder((features - self.mean) / self.spread)
        return functional.layer_norm(kind, kind.shape[-1:])

    def forward(self, features: Tensor, crops: Tensor, white: Tensor) -> Tensor:
        """The codes (n, CODE_DIM) of n boxes: those of colour, then those of kind."""
        embeddings = torch.cat([self.embed_color(crops, white), self.embed_kind(features)], -1)
        return self.adapter.quantize(embeddings) if self.quantize else embeddings

    def fuse(self, codes: Tensor, seen: Tensor) -> Fused:
        """Fuse codes (..., views, CODE_DIM) over the views in which each object is `seen` (..., views)."""
        fused, weights = self.adapter.attention(codes, seen)
        color, kind = fused[..., : self.color_dim], fused[..., self.color_dim :]
        return Fused(weights, self.color_head(color), self.name_head(kind))
