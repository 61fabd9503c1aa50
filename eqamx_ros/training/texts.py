"""The names that a model carries, and their vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor

from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.engine.loading import load_eager
from eqamx_ros.model.config import VOCABULARY, ModelConfig
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.glosses import COLOR_NAMES
from eqamx_ros.model.words import BODY_NAMES, OTHER_NAMES, KnownWords
from eqamx_ros.sim.world.catalogue import CATEGORIES


def default_vocabulary() -> tuple[str, ...]:
    """The names that answers are given from."""
    return read_vocabulary(resource("config") / VOCABULARY)


def carried_names() -> list[str]:
    """The names that a new model carries.

    The classes of its photographs are not added, or they would be known best.
    """
    return list(dict.fromkeys((*BODY_NAMES, *default_vocabulary(), *CATEGORIES, *OTHER_NAMES)))


def text_tables(encoders: Encoders, names: Sequence[str]) -> dict[str, Tensor]:
    """Four of `KnownWords`' buffers. The text towers are frozen, so the shipped vectors are reused."""
    config = ModelConfig.read(resource("models"))
    known = load_eager(resource("models"), config).words
    lexicon = Lexicon(config.options["names"], known, encoders)
    lexicon.learn([*names, *COLOR_NAMES])
    words, colors = lexicon.words(names), lexicon.words(COLOR_NAMES)
    tables = {"detector": words.detector, "namer": words.namer}
    return tables | {"detector_colors": colors.detector, "namer_colors": colors.namer}


def detector_texts(
    encoders: Encoders, carried: Sequence[str], known: KnownWords, names: Sequence[str]
) -> Tensor:
    """The detector's vectors of `names`. Only those that `known` has not `carried` are encoded."""
    vectors = dict(zip(carried, known.detector, strict=True))
    if new := [name for name in names if name not in vectors]:
        vectors.update(zip(new, encoders.detector_texts(new).cpu(), strict=True))
    return torch.stack([vectors[name] for name in names])
