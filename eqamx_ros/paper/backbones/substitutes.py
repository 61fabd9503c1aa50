"""VisualBERT and ViLT as they were before their own pretraining, for when their checkpoints cannot be had.

Nothing here is random, so the same checkpoints always give the same backbone.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import BertModel, ViltConfig, ViltModel, VisualBertConfig, VisualBertModel, ViTModel

from eqamx_ros.paper.backbones.base import pretrained

_LAYERS = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "hidden_act")
_WORDS = ("vocab_size", "type_vocab_size", "max_position_embeddings")
# Later releases of transformers name ViT's weights anew, and ViLT's as before.
_VILT_NAMES = {
    "layers.": "encoder.layer.",
    "attention.q_proj": "attention.attention.query",
    "attention.k_proj": "attention.attention.key",
    "attention.v_proj": "attention.attention.value",
    "attention.o_proj": "attention.output.dense",
    "mlp.fc1": "intermediate.dense",
    "mlp.fc2": "output.dense",
}


def visualbert_from_bert(folder: Path, channels: int) -> Any:
    """A VisualBERT with BERT's weights. A region's `channels` are averaged in runs down to BERT's width."""
    bert = pretrained(BertModel, folder, add_pooling_layer=False)
    config = VisualBertConfig(**_settings(bert, *_LAYERS, *_WORDS), visual_embedding_dim=channels)
    weights, width = bert.state_dict(), config.hidden_size
    for table in ("token_type_embeddings", "position_embeddings"):
        weights[f"embeddings.visual_{table}.weight"] = weights[f"embeddings.{table}.weight"]
    averaging = functional.adaptive_avg_pool1d(torch.eye(channels), width).T
    weights["embeddings.visual_projection.weight"] = averaging
    weights["embeddings.visual_projection.bias"] = torch.zeros(width)
    return _filled(VisualBertModel(config, add_pooling_layer=False), weights)


def vilt_from_vit(vision: Path, text: Path) -> Any:
    """A ViLT with ViT's weights and BERT's table of words."""
    vit = pretrained(ViTModel, vision, add_pooling_layer=False)
    bert = pretrained(BertModel, text, add_pooling_layer=False)
    config = ViltConfig(**_settings(vit, *_LAYERS, "image_size", "patch_size"), **_settings(bert, *_WORDS))
    weights = {_vilt_name(name): weight for name, weight in vit.state_dict().items()}
    weights |= bert.embeddings.state_dict(prefix="embeddings.text_embeddings.")
    weights["embeddings.token_type_embeddings.weight"] = torch.zeros(2, config.hidden_size)
    return _filled(ViltModel(config, add_pooling_layer=False), weights)


def _vilt_name(name: str) -> str:
    for new, old in _VILT_NAMES.items():
        name = name.replace(new, old)
    return name


def _settings(model: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(model.config, name) for name in names}


def _filled(model: Any, weights: dict[str, Tensor]) -> Any:
    model.load_state_dict(weights)  # strict: no weight is left as it was drawn
    return model
