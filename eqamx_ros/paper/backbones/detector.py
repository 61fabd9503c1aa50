"""OWL-ViT, CLIP's stand-in, with the heads of the detector that it is. It serves `ByWord` alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, OwlViTForObjectDetection

from eqamx_ros.core.images import Rgb
from eqamx_ros.paper.backbones.base import Folders, Scale, pretrained
from eqamx_ros.paper.backbones.towers import Clip

_REACH = 0.05  # the centres of the boxes round one thing lie closer together than their patches


class Detector(Clip):
    """A patch has its box's centre, then its class embedding, shift and scale, then its box's size."""

    def __init__(self, folders: Folders, scale: Scale) -> None:
        vision = AutoConfig.from_pretrained(folders["towers"]).vision_config
        side = vision.image_size // vision.patch_size  # it has no more positions
        super().__init__(
            folders, replace(scale, columns=min(scale.columns, side), rows=min(scale.rows, side))
        )
        self._side, self.reach, self.patch_dim = side, _REACH, self.model.class_head.dense0.out_features + 4

    def _load(self, folder: Path) -> Any:
        self.model = pretrained(OwlViTForObjectDetection, folder)
        return self.model.owlvit

    def see_patches(self, pictures: Sequence[Rgb]) -> Tensor:
        model, tower, head = self.model, self.towers.vision_model, self.model.class_head
        patches = tower.embeddings.patch_embedding(self._pixels(pictures)).flatten(2).mT
        positions = tower.embeddings.position_embedding.weight
        summary = (tower.embeddings.class_embedding + positions[0]).expand(len(patches), 1, -1)
        tokens = tower.pre_layernorm(torch.cat([summary, patches + self._corner(positions[1:])], 1))
        tokens = tower.post_layernorm(tower.encoder(inputs_embeds=tokens)[0])
        tokens = model.layer_norm(tokens[:, 1:] * tokens[:, :1])
        bias = self._corner(model.compute_box_bias(self._side, self._side).to(tokens))
        center, size = ((model.box_head(tokens) + bias).sigmoid() * self._side).chunk(2, -1)
        low, high = (
            ((center + sign * size / 2) / tokens.new_tensor(self._grid)).clamp(0, 1) for sign in (-1, 1)
        )
        classes = [functional.normalize(head.dense0(tokens), dim=-1), head.logit_shift(tokens)]
        classes.append(functional.elu(head.logit_scale(tokens)) + 1)
        return torch.cat([(low + high) / 2, *classes, (high - low).sqrt()], -1)

    def _corner(self, square: Tensor) -> Tensor:
        """The picture takes a corner of the square that OWL-ViT knows. Stretched positions lose objects."""
        return square.unflatten(0, (self._side, self._side))[: self._grid[1], : self._grid[0]].flatten(0, 1)
