"""Masks for the boxes of photographs, from Segment Anything (Kirillov et al., ICCV 2023)."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.images import Rgb
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.model.encoders.pixels import normalize, resize

TEACHER = "facebook/sam-vit-base"
_PATCH = 16
_GRID = (28, 42)  # patches: six whole attention windows, at a sixth of the cost of SAM's own 64 x 64
_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class MaskTeacher:
    """SAM on pictures of about COCO's size. It comes from the folder `encoders` if that holds it."""

    def __init__(self, encoders: Path | None, device: torch.device) -> None:
        from transformers import SamModel

        try:
            source = find_encoder(TEACHER, encoders)
        except ModelError:  # `eqamx download` leaves it out, since a robot has no use for it
            source = find_encoder(TEACHER)
        with loading_encoder(source) as folder:
            self._sam: Any = SamModel.from_pretrained(folder).eval()
        self._sam.to(device)
        self._positions = self._sam.vision_encoder.pos_embed.detach().permute(0, 3, 1, 2)
        # The decoder takes only squares, so it is given the features stretched to one.
        cells, prompts = max(_GRID), self._sam.prompt_encoder
        self._sam.config.prompt_encoder_config.image_embedding_size = cells
        prompts.image_embedding_size, prompts.input_image_size = (cells, cells), cells * _PATCH

    @torch.no_grad()
    def __call__(self, rgb: Rgb, boxes: Floats) -> Tensor:
        """Logits (n, rows, columns) over the whole picture, for boxes (n, 4) in shares of its sides."""
        rows, columns = _GRID if rgb.shape[0] <= rgb.shape[1] else _GRID[::-1]
        vision, cells = self._sam.vision_encoder, max(_GRID)
        positions = functional.interpolate(self._positions, (rows, columns), mode="bicubic")
        vision.pos_embed = nn.Parameter(positions.permute(0, 2, 3, 1))
        vision.patch_embed.image_size = (rows * _PATCH, columns * _PATCH)
        pixels = normalize([resize(rgb, columns * _PATCH, rows * _PATCH)], _MEAN, _STD, self._sam)
        features = functional.interpolate(self._sam.get_image_embeddings(pixels), cells, mode="bilinear")
        prompts = torch.from_numpy(boxes * cells * _PATCH).to(pixels)[None]
        masks = self._sam(image_embeddings=features, input_boxes=prompts, multimask_output=False).pred_masks
        return masks[0, :, 0].cpu()
