"""The backbones that encode pictures and words apart: the Dual Encoder and CLIP."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer, BertModel, CLIPModel, OwlViTModel, ViTModel

from eqamx_ros.core.images import Rgb
from eqamx_ros.paper.backbones.base import Backbone, Folders, Scale, pretrained, token_mean

_REMEMBERED_WORDS = 4096


class DualTowers(Backbone):
    """A backbone with one encoder for pictures and another for text, which never meet."""

    def __init__(self) -> None:
        super().__init__()
        self._words: dict[str, Tensor] = {}

    def embed(self, questions: Sequence[str]) -> Tensor:
        """The questions' embeddings, (questions, verbal_dim)."""
        raise NotImplementedError

    def read(self, sights: Tensor, questions: Sequence[str]) -> tuple[Tensor, Tensor]:
        return sights, self.embed(questions)

    def read_words(self, sights: Tensor, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        if len(self._words) > _REMEMBERED_WORDS:
            self._words.clear()
        if new := sorted(set(words) - self._words.keys()):
            self._words.update(zip(new, self.embed(new), strict=True))
        return sights, torch.stack([self._words[word] for word in words])

    def _tower_patches(self, tower: Any, pictures: Sequence[Rgb]) -> Tensor:
        seen = tower(
            pixel_values=self._pixels(pictures), interpolate_pos_encoding=True, output_hidden_states=True
        )
        return self._placed([layer[:, 1:] for layer in seen.hidden_states])


class DualEncoder(DualTowers):
    """ViT and BERT."""

    def __init__(self, folders: Folders, scale: Scale) -> None:
        super().__init__()
        self.vision = pretrained(ViTModel, folders["vision"], add_pooling_layer=False)
        self.text = pretrained(BertModel, folders["text"], add_pooling_layer=False)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folders["text"])
        vision = self.vision.config
        self.visual_dim, self.verbal_dim = vision.hidden_size, self.text.config.hidden_size
        self.patch_dim = vision.hidden_size
        self._expect_pictures(folders["vision"], scale, vision.patch_size, vision.image_size)

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        return self.vision(pixel_values=self._pixels(pictures), interpolate_pos_encoding=True)[0][:, 0]

    def see_patches(self, pictures: Sequence[Rgb]) -> Tensor:
        return self._tower_patches(self.vision, pictures)

    def embed(self, questions: Sequence[str]) -> Tensor:
        longest = self.text.config.max_position_embeddings
        tokens = self._tokenizer(
            list(questions), padding=True, truncation=True, max_length=longest, return_tensors="pt"
        ).to(self.device)
        # The mean, as BERT's first token says little until BERT is tuned.
        return token_mean(self.text(**tokens)[0], tokens["attention_mask"])


class Clip(DualTowers):
    """CLIP's two towers, or OWL-ViT's, which began as CLIP's."""

    def __init__(self, folders: Folders, scale: Scale) -> None:
        super().__init__()
        folder = folders["towers"]
        config = AutoConfig.from_pretrained(folder)
        self._detector = config.model_type == "owlvit"
        self.towers = self._load(folder)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        vision = config.vision_config
        self.verbal_dim = config.projection_dim
        self.visual_dim = vision.hidden_size if self._detector else config.projection_dim
        self.patch_dim = vision.hidden_size
        self._expect_pictures(folder, scale, vision.patch_size, vision.image_size)

    def see_patches(self, pictures: Sequence[Rgb]) -> Tensor:
        return self._tower_patches(self.towers.vision_model, pictures)

    def _load(self, folder: Path) -> Any:
        return pretrained(OwlViTModel if self._detector else CLIPModel, folder)

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        tower = self.towers.vision_model
        seen = tower(pixel_values=self._pixels(pictures), interpolate_pos_encoding=True)
        if self._detector:  # training for detection moved what it sees from the class token to the patches
            return tower.post_layernorm(seen.last_hidden_state[:, 1:]).mean(1)
        return self.towers.visual_projection(seen.pooler_output)

    def embed(self, questions: Sequence[str]) -> Tensor:
        # OWL-ViT reads 16 tokens, fewer than many a question has: those are read in pieces and averaged.
        tokenizer, room = self._tokenizer, self.towers.config.text_config.max_position_embeddings - 2
        whole = tokenizer(list(questions), add_special_tokens=False, verbose=False)["input_ids"]
        pieces = [
            (owner, [tokenizer.bos_token_id, *ids[start : start + room], tokenizer.eos_token_id])
            for owner, ids in enumerate(whole)
            for start in range(0, max(len(ids), 1), room)
        ]
        tokens = tokenizer.pad({"input_ids": [ids for _, ids in pieces]}, return_tensors="pt").to(self.device)
        embeddings = self.towers.text_projection(self.towers.text_model(**tokens).pooler_output)
        owners = torch.tensor([owner for owner, _ in pieces], device=self.device)
        shares = (torch.arange(len(questions), device=self.device)[:, None] == owners).to(embeddings.dtype)
        return shares @ embeddings / shares.sum(1, keepdim=True)
