"""The backbones that read one picture and the words together: VisualBERT and ViLT.

Each view is paired with the question in a pass of its own. A view's embedding is the mean of its picture's
tokens, and the verbal one is the mean of the words' tokens over all the passes.

For `ByWord`, one pass through all the layers serves a scene. There a view's tokens attend only to each
other, and a word to itself and to every view.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoTokenizer, ResNetModel, ViltModel, VisualBertModel

from eqamx_ros.core.images import Rgb
from eqamx_ros.paper.backbones.base import Backbone, Folders, Scale, normalized, pretrained, token_mean
from eqamx_ros.paper.backbones.substitutes import vilt_from_vit, visualbert_from_bert

_RESNET_STRIDE, _RESNET_SIDE = 32, 224  # pixels
# Of a word's own embedding, beside the last layer's. In that alone, the pictures drown the word.
_OWN_WEIGHT = 2.0


class _Joint(Backbone):
    def __init__(self, transformer: Any, folders: Folders, scale: Scale) -> None:
        super().__init__()
        if scale.layers:
            transformer.encoder.layer = transformer.encoder.layer[: scale.layers]
        self.transformer = transformer
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folders["text"])
        self.visual_dim = self.verbal_dim = self.patch_dim = transformer.config.hidden_size

    def read(self, sights: Tensor, questions: Sequence[str]) -> tuple[Tensor, Tensor]:
        pairs, longest = sights.shape[:2], self.transformer.config.max_position_embeddings
        tokens = self._tokenizer(
            list(questions), padding=True, truncation=True, max_length=longest, return_tensors="pt"
        ).to(self.device)
        ids, mask = (tokens[key].repeat_interleave(pairs[1], 0) for key in ("input_ids", "attention_mask"))
        hidden = self.transformer(input_ids=ids, attention_mask=mask, **self._inputs(sights.flatten(0, 1)))[0]
        words, picture = hidden[:, : ids.shape[1]], hidden[:, ids.shape[1] :]
        return picture.mean(1).unflatten(0, pairs), token_mean(words, mask).unflatten(0, pairs).mean(1)

    def read_words(self, sights: Tensor, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        views, length = sights.shape[:2]
        tokens = torch.cat([sights.flatten(0, 1), self._word_tokens(self._spelt(words)[:, None])[:, 0]])
        order = torch.arange(len(tokens), device=self.device)
        pictured = order < views * length
        groups = torch.where(pictured, order // length, order)
        allowed = (groups[:, None] == groups) | (~pictured[:, None] & pictured)
        mask = tokens.new_zeros(allowed.shape).masked_fill(~allowed, -torch.inf)[None, None]
        layers = self.transformer.encoder(
            tokens[None], attention_mask=mask, output_hidden_states=True
        ).hidden_states
        patches = [layer[0, pictured].unflatten(0, (views, length))[:, 1:] for layer in layers]
        own, seen = (normalized(each[~pictured]) for each in (tokens, layers[-1][0]))
        return self._placed(patches), normalized(_OWN_WEIGHT * own + seen)

    def _spelt(self, words: Sequence[str]) -> Tensor:
        """(words, dim): the mean of each word's pieces in the table of words."""
        table, unknown = self.transformer.get_input_embeddings().weight, [self._tokenizer.unk_token_id]
        pieces = self._tokenizer(list(words), add_special_tokens=False, verbose=False)["input_ids"]
        return torch.stack([table[ids or unknown].mean(0) for ids in pieces])

    def _word_tokens(self, spelt: Tensor) -> Tensor:
        """What enters the first layer, for (words, 1, dim)."""
        raise NotImplementedError

    def _inputs(self, sights: Tensor) -> dict[str, Tensor]:
        """The transformer's arguments for (pictures, tokens, dim)."""
        raise NotImplementedError


class VisualBert(_Joint):
    """VisualBERT on the cells of a ResNet's last feature map."""

    _lowest_layer = 0.0  # the ResNet has done the seeing before the first layer

    def __init__(self, folders: Folders, scale: Scale) -> None:
        resnet = pretrained(ResNetModel, folders["vision"])
        if AutoConfig.from_pretrained(folders["joint"]).model_type == "bert":
            transformer = visualbert_from_bert(folders["joint"], resnet.config.hidden_sizes[-1])
        else:
            transformer = pretrained(VisualBertModel, folders["joint"], add_pooling_layer=False)
        super().__init__(transformer, folders, scale)
        self.resnet, self._regions = resnet, scale.regions
        self._expect_pictures(folders["vision"], scale, _RESNET_STRIDE, _RESNET_SIDE)
        if scale.regions:
            self._grid, self.reach = (
                (scale.regions, scale.regions),
                self.reach * self._grid[0] / scale.regions,
            )

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        cells = self.resnet(self._pixels(pictures)).last_hidden_state  # (pictures, channels, rows, columns)
        if self._regions:
            cells = functional.adaptive_avg_pool2d(cells, self._regions)
        return cells.flatten(2).transpose(1, 2)

    def see_patches(self, pictures: Sequence[Rgb]) -> Tensor:
        # The last stage blurs small things into their surroundings, and forgets their colours.
        maps = torch.nn.Sequential(self.resnet.embedder, *self.resnet.encoder.stages[:-1])(
            self._pixels(pictures)
        )
        cells = functional.adaptive_avg_pool2d(maps, self._grid[::-1]).flatten(2).mT
        cells = functional.adaptive_avg_pool1d(cells, self.transformer.config.visual_embedding_dim)
        first = torch.full((len(pictures), 1), self._tokenizer.cls_token_id, device=self.device)
        return self.transformer.embeddings(input_ids=first, visual_embeds=cells)

    def _word_tokens(self, spelt: Tensor) -> Tensor:
        return self.transformer.embeddings(inputs_embeds=spelt)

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

    def see_patches(self, pictures: Sequence[Rgb]) -> Tensor:
        embeddings, config = self.transformer.embeddings, self.transformer.config
        patches, side = (
            embeddings.patch_embeddings(self._pixels(pictures)),
            config.image_size // config.patch_size,
        )
        first, square = embeddings.position_embeddings.tensor_split([1], 1)
        patches = patches + functional.interpolate(
            square.mT.unflatten(2, (side, side)), patches.shape[2:], mode="bicubic"
        )
        first = (embeddings.cls_token + first).expand(len(patches), -1, -1)
        return torch.cat([first, patches.flatten(2).mT], 1) + embeddings.token_type_embeddings.weight[1]

    def _word_tokens(self, spelt: Tensor) -> Tensor:
        embeddings = self.transformer.embeddings
        return embeddings.text_embeddings(inputs_embeds=spelt) + embeddings.token_type_embeddings.weight[0]

    def _inputs(self, sights: Tensor) -> dict[str, Tensor]:
        return {"image_embeds": sights, "pixel_mask": torch.ones_like(sights[..., 0], dtype=torch.long)}
