"""The frozen open-vocabulary detector, OWL-ViT."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.pixels import grid_for, normalize, resize
from eqamx_ros.model.precision import freeze

TEXT_DIM = 512
_PATCH = 32
_MEAN, _STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_PROMPT = "a photo of a {}"
_PROMPT_TOKENS = 16  # all that the text tower has positions for


class Detections(NamedTuple):
    """One box for each patch, most of them of nothing."""

    boxes: Tensor  # (n, 4) x0, y0, x1, y1 as shares of the picture's width and height
    embeddings: Tensor  # (n, TEXT_DIM + 2): a unit vector in the text space, then its shift and scale


def name_logits(embeddings: Tensor, names: Tensor) -> Tensor:
    """The detector's own logit for each box (..., TEXT_DIM + 2) and name (names, TEXT_DIM)."""
    return (embeddings[..., :-2] @ names.T + embeddings[..., -2:-1]) * embeddings[..., -1:]


class Detector:
    """Finds boxes before any name is known, and embeds names in the same space."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        from transformers import AutoTokenizer, OwlViTForObjectDetection

        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self._model: Any = OwlViTForObjectDetection.from_pretrained(folder).eval().requires_grad_(False)
        self._device = device
        self._model.to(device)
        self._vision: Any = freeze(self._model.owlvit.vision_model, device, int8=True)

    @torch.no_grad()
    def detect(self, rgb: Rgb) -> Detections:
        """Detect in one picture of any size. The result is float32, on the CPU."""
        columns, rows = grid_for(rgb)
        pixels = normalize([resize(rgb, columns * _PATCH, rows * _PATCH)], _MEAN, _STD, self._vision)
        hidden = self._vision(pixel_values=pixels, interpolate_pos_encoding=True)[0]
        tokens = self._vision.post_layernorm(hidden)[0].float()
        tokens = self._model.layer_norm(tokens[1:] * tokens[:1])
        bias = self._model.compute_box_bias(rows, columns).to(self._device)
        center, size = (self._model.box_head(tokens) + bias).sigmoid().split(2, -1)
        head = self._model.class_head
        embeddings = [
            functional.normalize(head.dense0(tokens), dim=-1),
            head.logit_shift(tokens),
            functional.elu(head.logit_scale(tokens)) + 1,
        ]
        boxes = torch.cat([center - size / 2, center + size / 2], -1).clamp(0, 1)
        return Detections(boxes.cpu(), torch.cat(embeddings, -1).cpu())

    @torch.no_grad()
    def embed(self, names: Sequence[str]) -> Tensor:
        """Unit vectors for object names, (names, TEXT_DIM), on the CPU."""
        tokens = self._tokenizer(
            [_PROMPT.format(name) for name in names],
            padding=True,
            truncation=True,
            max_length=_PROMPT_TOKENS,
            return_tensors="pt",
        ).to(self._device)
        towers = self._model.owlvit
        pooled = towers.text_model(input_ids=tokens["input_ids"], attention_mask=tokens["attention_mask"])[1]
        return functional.normalize(towers.text_projection(pooled), dim=-1).cpu()
