"""The text embeddings that a model carries."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor

from eqamx_ros.core.resources import resource
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.model.config import WEIGHTS, ModelConfig
from eqamx_ros.model.glosses import COLOR_NAMES
from eqamx_ros.model.siglip import LOOK_DIM
from eqamx_ros.training.features import FeatureCache


def text_tables(cache: FeatureCache, probes: Sequence[str], captions: Sequence[str]) -> dict[str, Tensor]:
    """`GroundedNetwork`'s buffers. The namer is slow and frozen, so the shipped captions are reused."""
    shipped = resource("models")
    known = ModelConfig.read(shipped).options.get("captions", [])
    vectors = load_file(shipped / WEIGHTS)["captions"].float() if known else torch.zeros(0, LOOK_DIM)
    lexicon = Lexicon(known, vectors, lambda names: cache.namer.embed(names))
    lexicon.use(captions)
    return {
        "probes": cache.detector.embed(probes),
        "color_probes": cache.detector.embed(COLOR_NAMES),
        "captions": lexicon.vocabulary[1].half(),
    }
