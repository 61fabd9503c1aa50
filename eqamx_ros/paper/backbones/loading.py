"""Choose the weights that a paper's backbone starts from, and load those same weights again."""

import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig

from eqamx_ros.core.errors import ModelError
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.paper.backbones.base import Backbone, Scale
from eqamx_ros.paper.backbones.by_word import ByWord
from eqamx_ros.paper.backbones.detector import Detector
from eqamx_ros.paper.backbones.joint import Vilt, VisualBert
from eqamx_ros.paper.backbones.towers import Clip, DualEncoder

_BERT, _VIT, _VILT = "google-bert/bert-base-uncased", "google/vit-base-patch16-224", "dandelin/vilt-b32-mlm"
# For each role the published checkpoint, and then what stands in for it.
CHECKPOINTS: dict[str, dict[str, tuple[str, ...]]] = {
    "dual_encoder": {"vision": (_VIT,), "text": (_BERT,)},
    "clip": {"towers": ("openai/clip-vit-base-patch32", "google/owlvit-base-patch32")},
    "visualbert": {
        "joint": ("uclanlp/visualbert-vqa-coco-pre", _BERT),
        "vision": ("microsoft/resnet-101", "microsoft/resnet-50"),
        "text": (_BERT,),
    },
    "vilt": {"joint": (_VILT, _VIT), "text": (_VILT, _BERT)},
}
_CLASSES = {"dual_encoder": DualEncoder, "clip": Clip, "visualbert": VisualBert, "vilt": Vilt}
_FINGERPRINT = 16  # numbers from each embedding


def choose_weights(kind: str, wanted: Mapping[str, str], encoders: Path | None) -> dict[str, str]:
    """For each role the checkpoint that is `wanted`, or else the first that can be had, with a notice."""
    chosen = {}
    for role, (published, *substitutes) in CHECKPOINTS[kind].items():
        name = wanted.get(role) or published
        if wanted.get(role) and Path(name).expanduser().is_dir():
            name = str(Path(name).expanduser().resolve())
        try:
            find_encoder(name, encoders)
        except ModelError:
            if wanted.get(role) or not substitutes:
                raise
            name = substitutes[0]
            find_encoder(name, encoders)
            print(f"Notice: {published} cannot be had, so {kind} starts from {name}.", file=sys.stderr)
        chosen[role] = name
    return chosen


def load_backbone(
    kind: str, weights: Mapping[str, str], scale: Scale, encoders: Path | None = None
) -> Backbone:
    """The backbone from exactly these checkpoints: frozen, in float32 and on the CPU."""
    folders = {role: find_encoder(name, encoders) for role, name in weights.items()}
    with loading_encoder(next(iter(folders.values()))):
        detects = (
            scale.spots
            and kind == "clip"
            and AutoConfig.from_pretrained(folders["towers"]).model_type == "owlvit"
        )
        backbone = (Detector if detects else _CLASSES[kind])(folders, scale)
        return (ByWord(backbone) if scale.spots else backbone).eval().requires_grad_(False)


@torch.no_grad()
def fingerprint(backbone: Backbone) -> list[float]:
    """How it embeds one fixed picture and question. Other weights under the same name give another."""
    ramps = (np.indices((96, 128, 3)).sum(0) * (1, 2, 3) % 256).astype(np.uint8)
    visual, verbal = backbone.read(backbone.see([ramps])[None], ["what is that"])
    if isinstance(backbone, ByWord):
        visual, verbal = visual[..., 2:].mean(2), verbal.mean(1)
    parts = (torch.nn.functional.normalize(part[:_FINGERPRINT], dim=0) for part in (visual[0, 0], verbal[0]))
    return [round(number, 4) for part in parts for number in part.tolist()]
