"""The backbones that read one picture and the words together: VisualBERT and ViLT.

Each view is paired with the question in a pass of its own. A view's embedding is the mean of its picture's
tokens, and the verbal one is the mean of the words' tokens over all the passes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoTokenizer, ResNetModel, ViltModel, VisualBertModel

from eqamx_ros.core.images import Rgb
from eqamx_ros.paper.backbones.base import Backbone, Folders, Scale, pretrained, token_mean
from eqamx_ros.paper.backbones.substitutes import vilt_from_vit, visualbert_from_bert

_RESNET_STRIDE, _RESNET_SIDE = 32, 224  # pixels


class _Joint(Backbone):
    def __init__(self, transformer: Any, folders: Folders, scale: Scale) -> None:
        super().__init__()
        if scale.layers:
            transformer.encoder.layer = transformer.encoder.layer[: scale.layers]
        self.transformer = transformer
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folders["text"])
        self.visual_dim = self.verbal_dim = transformer.config.hidden_size

    def read(self, sights: Tensor, questions: Sequence[str]) -> tuple[Tensor, Tensor]:
        pairs, longest = sights.shape[:2], self.transformer.config.max_position_embeddings
        tokens = self._tokenizer(
            list(questions), padding=True, truncation=True, max_length=longest, return_tensors="pt"
        ).to(self.device)
        ids, mask = (tokens[key].repeat_interleave(pairs[1], 0) for key in ("input_ids", "attention_mask"))
        hidden = self.transformer(input_ids=ids, attention_mask=mask, **self._inputs(sights.flatten(0, 1)))[0]
        words, picture = hidden[:, : ids.shape[1]], hidden[:, ids.shape[1] :]
        return picture.mean(1).unflatten(0, pairs), token_mean(words, mask).unflatten(0, pairs).mean(1)

    def _inputs(self, sights: Tensor) -> dict[str, Tensor]:
        """The transformer's arguments for (pictures, tokens, dim)."""
        raise NotImplementedError


class VisualBert(_Joint):
    """VisualBERT on the cells of a ResNet's last feature map."""

    def __init__(self, folders: Folders, scale: Scale) -> None:
        resnet = pretrained(ResNetModel, folders["vision"])
        if AutoConfig.from_pretrained(folders["joint"]).model_type == "bert":
            transformer = visualbert_from_bert(folders["joint"], resnet.config.hidden_sizes[-1])
        else:
            transformer = pretrained(VisualBertModel, folders["joint"], add_pooling_layer=False)
        super().__init__(transformer, folders, scale)
        self.resnet, self._regions = resnet, scale.regions
        self._expect_pictures(folders["vision"], scale, _RESNET_STRIDE, _RESNET_SIDE)

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        cells = self.resnet(self._pixels(pictures)).last_hidden_state  # (pictures, channels, rows, columns)
        if self._regions:
            cells = functional.adaptive_avg_pool2d(cells, self._regions)
        return cells.flatten(2).transpose(1, 2)

    def _inputs(self, sights: Tensor) -> dict[str, Tensor]:
        return {"visual_embeds": sights}


class Vilt(_Joint):
    """ViLT on its own patches. The paper feeds it ResNet features, which no ViLT checkpoint can take."""

    def __init__(self, folders: Folders, scale: Scale) -> None:
        if AutoConfig.from_pretrained(folders["joint"]).model_type == "vit":
            transformer = vilt_from_vit(folders["joint"], folders["text"])
        else:
            transformer = pretrained(ViltModel, folders["joint"], add_pooling_layer=False)
        super().__init__(transformer, folders, scale)
        self._expect_pictures(
            folders["joint"], scale, transformer.config.patch_size, transformer.config.image_size
        )

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        pixels = self._pixels(pictures)
        # The patches come back shuffled, each with its position added, so their order does not matter.
        return self.transformer.embeddings.visual_embed(pixels, torch.ones_like(pixels[:, 0]), -1)[0]

    def _inputs(self, sights: Tensor) -> dict[str, Tensor]:
        return {"image_embeds": sights, "pixel_mask": torch.ones_like(sights[..., 0], dtype=torch.long)}
