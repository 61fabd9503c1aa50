"""VQ-Fusion for objects: encode each sighting, quantize it, fuse the views, and read name and colour."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.candidates import CROP
from eqamx_ros.model.detector import TEXT_DIM
from eqamx_ros.model.fusion import AttentionFusion
from eqamx_ros.model.layers import mlp
from eqamx_ros.model.quantizer import Quantizer
from eqamx_ros.model.screening import LOOK_DIM
from eqamx_ros.model.torchscript import exported

SEGMENT = 4  # channels; with twice as many, quantizing costs a point of accuracy
COLOR_SEGMENTS, KIND_SEGMENTS = 8, 24  # colour has codebooks of its own: it is read from pixels alone
CODE_DIM = SEGMENT * (COLOR_SEGMENTS + KIND_SEGMENTS)
CODES = 256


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


class Appearance(nn.Module):
    """One encoder and one set of codebooks for all views. Without `quantize` it is the ablation."""

    def __init__(self, quantize: bool = True) -> None:
        super().__init__()
        self.quantize = quantize
        self.color_dim = SEGMENT * COLOR_SEGMENTS
        kind_dim = SEGMENT * KIND_SEGMENTS
        self.color_encoder = ColorEncoder()
        self.kind_encoder = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(LOOK_DIM, 384), nn.GELU(), nn.Dropout(0.2), nn.Linear(384, kind_dim)
        )
        self.quantizer = Quantizer(CODE_DIM, COLOR_SEGMENTS + KIND_SEGMENTS, CODES)
        self.fusion = AttentionFusion(CODE_DIM)
        self.color_head = mlp(self.color_dim, 64, len(COLORS) + 1)  # the last means "no one colour"
        self.color_hint = nn.Linear(kind_dim, len(COLORS) + 1)
        self.name_head = nn.Linear(kind_dim, TEXT_DIM, bias=False)
        self.detector_trust = nn.Parameter(torch.ones(2))  # where nothing is familiar, and where all is

    @exported
    def embed(self, looks: Tensor, crops: Tensor, white: Tensor) -> Tensor:
        """The continuous embedding (n, CODE_DIM) of n sightings."""
        color, kind = self.color_encoder(crops, white), self.kind_encoder(looks)
        return torch.cat([functional.layer_norm(part, part.shape[-1:]) for part in (color, kind)], -1)

    def forward(self, looks: Tensor, crops: Tensor, white: Tensor) -> Tensor:
        """The codes (n, CODE_DIM) of n sightings: all of their appearance that goes any further."""
        embedding = self.embed(looks, crops, white)
        return self.quantizer(embedding)[0] if self.quantize else embedding

    @exported
    def fuse(
        self, codes: Tensor, present: Tensor, familiarity: Tensor, embeddings: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Fuse (objects, views, ...) into colour logits and a name vector (objects, TEXT_DIM).

        A name's logit is its text embedding's product with that vector, so any name can be scored.
        """
        fused, weights = self.fusion(codes, present)
        gate = (weights * familiarity).sum(-1, keepdim=True)
        color, kind = fused[..., : self.color_dim], fused[..., self.color_dim :] * gate
        detected = (weights[..., None] * embeddings[..., :-2] * embeddings[..., -1:]).sum(-2)
        trust = torch.lerp(self.detector_trust[0], self.detector_trust[1], gate)
        return self.color_head(color) + self.color_hint(kind), trust * detected + self.name_head(kind)
