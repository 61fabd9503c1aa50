"""SAM 2.1 tiny (Ravi et al., 2024) on one small crop, in plain scriptable torch, and how to read its weights.

The published model sees 1024 pixels. Here the crop gets the positions of the middle of such a picture, so the
object looks like a small one in it. With the positions stretched over the crop, the masks fall to pieces.
"""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.model.encoders import checkpoints

REPOSITORY = "facebook/sam2.1-hiera-tiny"
SIDE = 160  # pixels of the crop; a multiple of 32
_CANVAS = 1024
_WIDTH, _HEADS = 256, 8  # of the decoder
_STAGES = (
    (96, 1),
    (192, 2),
    (384, 7),
    (768, 2),
)  # width and blocks; each halves the resolution
_WINDOWS = (8, 8, 4, 4)  # of the first blocks; those of the rest are larger than the crop
_HEAD_WIDTH = 96
_MASK_TOKEN = 2  # of the single mask, after those of the two scores


def _mixed(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    """Attention over (batch, tokens, width)."""
    split = [part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (query, key, value)]
    return functional.scaled_dot_product_attention(split[0], split[1], split[2]).transpose(1, 2).flatten(2)


def _halved(grid: Tensor) -> Tensor:
    return functional.max_pool2d(grid.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)


class _Block(nn.Module):
    """A block of Hiera, on square grids (batch, side, side, width). One that widens halves the resolution."""

    def __init__(self, inputs: int, width: int, window: int) -> None:
        super().__init__()
        self.window, self.heads, self.pools = window, width // _HEAD_WIDTH, inputs != width
        self.layer_norm1, self.layer_norm2 = nn.LayerNorm(inputs, 1e-6), nn.LayerNorm(width, 1e-6)
        self.proj = nn.Linear(inputs, width) if self.pools else nn.Identity()
        self.qkv, self.out = nn.Linear(inputs, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, grid: Tensor) -> Tensor:
        normal, window = self.layer_norm1(grid), min(self.window, grid.shape[1])
        count = grid.shape[1] // window
        tiles = normal.unflatten(2, (count, window)).unflatten(1, (count, window)).transpose(2, 3)
        query, key, value = self.qkv(tiles.flatten(0, 2)).chunk(3, -1)
        if self.pools:
            grid, query, window = _halved(self.proj(normal)), _halved(query), window // 2
        mixed = self.out(_mixed(query.flatten(1, 2), key.flatten(1, 2), value.flatten(1, 2), self.heads))
        grid = grid + mixed.view(grid.shape[0], count, count, window, -1).transpose(2, 3).reshape_as(grid)
        return grid + self.down(functional.gelu(self.up(self.layer_norm2(grid))))


class _Attention(nn.Module):
    def __init__(self, inner: int = _WIDTH // 2) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj = (nn.Linear(_WIDTH, inner) for _ in range(3))
        self.o_proj, self.heads = nn.Linear(inner, _WIDTH), _HEADS

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return self.o_proj(_mixed(self.q_proj(query), self.k_proj(key), self.v_proj(value), self.heads))


class _Exchange(nn.Module):
    """A layer of the decoder, in which the prompt's tokens and the picture's cells attend to each other."""

    def __init__(self, first: bool) -> None:
        super().__init__()
        self.first, self.self_attn = first, _Attention(_WIDTH)
        self.cross_attn_token_to_image, self.cross_attn_image_to_token = _Attention(), _Attention()
        self.up, self.down = nn.Linear(_WIDTH, 8 * _WIDTH), nn.Linear(8 * _WIDTH, _WIDTH)
        self.layer_norm1, self.layer_norm2 = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)
        self.layer_norm3, self.layer_norm4 = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)

    def forward(self, tokens: Tensor, cells: Tensor, prompt: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        if self.first:
            tokens = self.self_attn(tokens, tokens, tokens)
        else:
            tokens = tokens + self.self_attn(tokens + prompt, tokens + prompt, tokens)
        tokens, placed = self.layer_norm1(tokens), cells + places
        tokens = self.layer_norm2(tokens + self.cross_attn_token_to_image(tokens + prompt, placed, cells))
        tokens = self.layer_norm3(tokens + self.down(self.up(tokens).relu()))
        cells = cells + self.cross_attn_image_to_token(placed, tokens + prompt, tokens)
        return tokens, self.layer_norm4(cells)


class MaskTower(nn.Module):
    """From crops with a box in their middle to the masks of what is in those boxes."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas, self.mask_token = _CANVAS, _MASK_TOKEN
        widths = [width for width, blocks in _STAGES for _ in range(blocks)]
        windows = (*_WINDOWS, *[SIDE] * (len(widths) - len(_WINDOWS)))
        self.stem = nn.Conv2d(3, widths[0], 7, 4, 3)
        self.blocks = nn.ModuleList(map(_Block, (widths[0], *widths), widths, windows))
        # From each stage to the width at which the decoder takes it.
        self.finest, self.fine = nn.Linear(96, _WIDTH // 8), nn.Linear(192, _WIDTH // 4)
        self.coarse, self.coarsest = nn.Linear(384, _WIDTH), nn.Linear(768, _WIDTH)
        self.layers = nn.ModuleList([_Exchange(True), _Exchange(False)])
        self.final_attn_token_to_image, self.layer_norm_final_attn = _Attention(), nn.LayerNorm(_WIDTH)
        self.upscale_conv1 = nn.ConvTranspose2d(_WIDTH, _WIDTH // 4, 2, 2)
        self.upscale_layer_norm = nn.LayerNorm(_WIDTH // 4, 1e-6)
        self.upscale_conv2 = nn.ConvTranspose2d(_WIDTH // 4, _WIDTH // 8, 2, 2)
        hidden = (layer for _ in range(2) for layer in (nn.Linear(_WIDTH, _WIDTH), nn.ReLU()))
        self.classifier = nn.Sequential(*hidden, nn.Linear(_WIDTH, _WIDTH // 8))
        self.positions = nn.Parameter(torch.zeros(SIDE // 4, SIDE // 4, widths[0]))
        self.frequencies = nn.Parameter(torch.zeros(2, _WIDTH // 2))
        self.tokens = nn.Parameter(torch.zeros(9, _WIDTH))  # six outputs, two corners and one of padding

    def forward(self, crops: Tensor, reach: Tensor) -> Tensor:
        """Logits (batch, SIDE / 4, SIDE / 4) for uint8 `crops` (batch, SIDE, SIDE, 3).

        `reach` (batch, 2) is half of each box's width and height, in its crop's pixels.
        """
        mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=crops.device).unbind()
        grid = (
            self.stem(((crops / 255 - mean) / std).permute(0, 3, 1, 2)).permute(0, 2, 3, 1) + self.positions
        )
        stages = []
        for block in self.blocks:
            if block.pools:
                stages.append(grid)
            grid = block(grid)
        picture = self.coarse(stages[2]) + self.coarsest(grid).repeat_interleave(2, 1).repeat_interleave(2, 2)

        side = picture.shape[1]
        steps = (torch.arange(side, device=crops.device) - (side - 1) / 2) * 16
        places = self._encoded(torch.cartesian_prod(steps, steps).flip(1))
        corners = self._encoded(torch.stack([-reach, reach], 1))
        prompt = self.tokens + functional.pad(corners, [0, 0, 6, 1])
        tokens, cells = prompt, picture.flatten(1, 2)
        for layer in self.layers:
            tokens, cells = layer(tokens, cells, prompt, places)
        tokens = tokens + self.final_attn_token_to_image(tokens + prompt, cells + places, cells)
        weights = self.classifier(self.layer_norm_final_attn(tokens[:, self.mask_token]))

        grid = self.upscale_conv1(cells.transpose(1, 2).unflatten(2, (side, side))).permute(0, 2, 3, 1)
        grid = functional.gelu(self.upscale_layer_norm(grid + self.fine(stages[1])))
        grid = self.upscale_conv2(grid.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return (functional.gelu(grid + self.finest(stages[0])) * weights[:, None, None]).sum(-1)

    def _encoded(self, offsets: Tensor) -> Tensor:
        """Fourier features of places (..., 2), in pixels from the middle."""
        angles = 2 * math.pi * (offsets * 2 / self.canvas) @ self.frequencies
        return torch.cat([angles.sin(), angles.cos()], -1)


def load_mask_tower(folder: Path) -> MaskTower:
    """SAM 2, with the published weights in `folder`. Those for video are left out."""
    return checkpoints.load_published(MaskTower, folder, _translate)


def _translate(weights: checkpoints.Weights) -> checkpoints.Tensors:
    backbone, decoder = "vision_encoder.backbone", "mask_decoder"
    found = {}
    for key in weights.names:
        if key.startswith((f"{backbone}.blocks.", f"{decoder}.transformer.", f"{decoder}.upscale_")):
            name = key.removeprefix(f"{backbone}.").removeprefix(f"{decoder}.").removeprefix("transformer.")
            name = name.replace(".attn.proj.", ".out.").replace(".attn.qkv.", ".qkv.")
            found[name.replace(".mlp.proj_in.", ".up.").replace(".mlp.proj_out.", ".down.")] = weights[key]
    layers = {"stem": f"{backbone}.patch_embed.projection"}
    for at, theirs in enumerate(("proj_in", "layers.0", "proj_out")):
        layers[f"classifier.{2 * at}"] = f"{decoder}.output_hypernetworks_mlps.0.{theirs}"

    def linear(layer: str) -> tuple[Tensor, Tensor]:
        return weights[f"{layer}.weight"].flatten(1), weights[f"{layer}.bias"]

    # Two 1x1 convolutions in a row are one, and what is added to every cell is a bias.
    for at, name in enumerate(("coarsest", "coarse", "fine", "finest")):
        weight, bias = linear(f"vision_encoder.neck.convs.{at}")
        if name == "coarse":
            bias = (
                bias
                + weights["no_memory_embedding"][0, 0]
                + weights["prompt_encoder.no_mask_embed.weight"][0]
            )
        elif name != "coarsest":
            second, second_bias = linear(f"{decoder}.conv_s{3 - at}")
            weight, bias = second @ weight, second @ bias + second_bias
        found |= {f"{name}.weight": weight, f"{name}.bias": bias}

    cells, window = SIDE // 4, weights[f"{backbone}.pos_embed_window"][0]
    learned = weights[f"{backbone}.pos_embed"][0]
    # Stretching is linear, so only the middle of the canvas need be made.
    stretch = functional.interpolate(
        torch.eye(learned.shape[1])[None, None], (_CANVAS // 4, learned.shape[1]), mode="bicubic"
    )[0, 0, (_CANVAS - SIDE) // 8 : (_CANVAS + SIDE) // 8]
    found["positions"] = (stretch @ learned @ stretch.T + window.tile(cells // 8, cells // 8)).permute(
        1, 2, 0
    )
    found["frequencies"] = weights["shared_image_embedding.positional_embedding"]
    outputs = [
        weights[f"{decoder}.{name}.weight"] for name in ("obj_score_token", "iou_token", "mask_tokens")
    ]
    points = [weights[f"prompt_encoder.{name}_embed.weight"] for name in ("point", "not_a_point")]
    found["tokens"] = torch.cat([*outputs, points[0][2:], points[1]])
    return found | checkpoints.renamed(weights, layers)
