"""What the four backbones share: E_m = F_m(X_m), with one visual encoder for all views."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders.pixels import normalize, resize

Folders = Mapping[str, Path]  # a checkpoint for each role: vision, text, towers or joint

_REACH = 1.12  # widths of a patch; with more, things that stand close together are taken for one


@dataclass(frozen=True)
class Scale:
    """How much a backbone computes. Zero means as much as its checkpoint was made for."""

    columns: int = 0  # patches across a picture
    rows: int = 0
    regions: int = 0  # VisualBERT's feature map is averaged down to so many cells a side
    layers: int = 0  # VisualBERT and ViLT stop after so many
    spots: int = 0  # of a view, for the words to pool; with zero the backbone pools, as in the paper


class Backbone(nn.Module):
    """Embeds pictures and questions. A scene pays once for `see`, and `read` runs for each question."""

    visual_dim: int
    verbal_dim: int
    patch_dim: int
    picture_size: tuple[int, int]  # width and height in pixels
    reach: float  # in shares of the picture: patches with centres this near may show one thing
    _lowest_layer = 0.5  # of those that make a patch's features, in shares of the depth

    def see(self, pictures: Sequence[Rgb]) -> Tensor:
        """Pictures of any size as (pictures, ...)."""
        raise NotImplementedError

    def read(self, sights: Tensor, questions: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Sights (batch, views, ...) to visual (batch, views, visual_dim) and verbal (batch, verbal_dim)."""
        raise NotImplementedError

    def see_patches(self, pictures: Sequence[Rgb]) -> Tensor:
        """Pictures of any size as (pictures, ...), in the form that `read_words` takes."""
        raise NotImplementedError

    def read_words(self, sights: Tensor, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """One scene's sights (views, ...) to (views, patches, 2 + patch_dim) and (words, verbal_dim).

        A patch's first two numbers are its centre, in shares of the picture.
        """
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def _expect_pictures(self, folder: Path, scale: Scale, patch: int, side: int) -> None:
        self.picture_size = (scale.columns * patch or side, scale.rows * patch or side)
        self._grid = (self.picture_size[0] // patch, self.picture_size[1] // patch)
        self.reach = _REACH / self._grid[0]
        processor = json.loads((folder / "preprocessor_config.json").read_bytes())
        self._mean, self._std = processor["image_mean"], processor["image_std"]

    def _pixels(self, pictures: Sequence[Rgb]) -> Tensor:
        # Squeezed, not cropped as the checkpoints' processors do: the hand is often at the edge.
        return normalize([resize(rgb, *self.picture_size) for rgb in pictures], self._mean, self._std, self)

    def _placed(self, layers: Sequence[Tensor]) -> Tensor:
        """Each patch's centre, then its mean over the upper layers, from each layer's (n, patches, dim).

        The last layer alone tells less of a patch, and more of the whole picture.
        """
        upper = layers[round(self._lowest_layer * (len(layers) - 1)) :]
        features = torch.stack([normalized(layer) for layer in upper]).mean(0)
        x, y = ((torch.arange(count, device=self.device) + 0.5) / count for count in self._grid)
        return torch.cat([torch.cartesian_prod(y, x).flip(1).expand(len(features), -1, -1), features], -1)


def normalized(tokens: Tensor) -> Tensor:
    """Each of (..., dim) with a mean of zero and a spread of one."""
    return functional.layer_norm(tokens, tokens.shape[-1:])


def token_mean(tokens: Tensor, mask: Tensor) -> Tensor:
    """(batch, tokens, dim) averaged over the tokens that are not padding."""
    return (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def pretrained(model_class: Any, folder: Path, **changes: Any) -> Any:
    """A checkpoint in float32. transformers would fill the weights that it lacks with noise; we refuse."""
    model, report = model_class.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, **changes
    )
    if report["missing_keys"]:
        raise ValueError(f"it is no {model_class.__name__}, as it lacks {min(report['missing_keys'])}")
    return model
