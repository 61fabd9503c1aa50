"""Turn the weights of a format 1 grounded model into today's, keeping what its user taught it.

The result is the shipped model with the old one's text vectors, and with its colour and pointing parts if
those are not as released. Format 1's reasoner and question reader have no counterpart.

Format 1 named a thing from the detector and a crop alone. Today's naming also reads the codebooks, which
would outvote a taught name with the thing's ordinary one. So a model with taught names has their vectors
strengthened, and weighs its sources as format 1 did.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.model.config import ModelConfig
from eqamx_ros.model.encoders.glosses import COLOR_NAMES
from eqamx_ros.model.vq_fusion import COLOR_SEGMENTS

_READERS = ("gesture_reader", "hand_reader", "face_reader")
FORMAT_1_PARTS = (*_READERS, "appearance", "geometry")  # those that are read, beside the text vectors
_COLOR_HEAD, _JUDGES = "appearance.color_head.", "geometry.aims."
# The `digest` of some parts in the last release of format 1. Any other has been taught something.
RELEASED = {_COLOR_HEAD: "a1963a3e0d36cfcf", _JUDGES: "c97e5ad9ad664c72"}
RELEASED |= {"gesture_reader.": "364ae1d63bbe0094", "hand_reader.": "d985296367ad9945"}
RELEASED |= {"face_reader.": "a068be045495be6b"}
_FAMILIARITY = 65  # the input of a format 1 judge that today's lacks. It was 0 on photographs.
_UNTAUGHT = 0.01  # the distance within which a name's vector is the encoder's own
_STRENGTH = 1.0  # how much of its lesson a taught name gets once more; with more, it is found where it is not
# What `Naming` trusts, as format 1 did on photographs: the detector, the codes, the namer and the crop.
_TRUST = (1.0, 1e-6, 1e-6, 1.4)


class Saved(NamedTuple):
    """A model's config and weights, as they are stored."""

    config: ModelConfig
    weights: dict[str, Tensor]  # on the CPU


def migrate(old: Saved, shipped: Saved) -> Saved:
    """The format 1 model `old` in the format of `shipped`, which supplies what it lacks."""
    names, words = _words(old, shipped)
    options = shipped.config.options | {"names": names}
    weights = shipped.weights | words
    detector = _strengthened(words["words.detector"], shipped.weights)
    if not torch.equal(detector, words["words.detector"]):
        weights |= {"words.detector": detector} | _naming(shipped.weights)
    taught = {part for part, released in RELEASED.items() if digest(old.weights, part) != released}
    if taught - {_COLOR_HEAD}:  # taught judges know these readers' habits
        for reader in _READERS:
            weights |= _part(old.weights, f"{reader}.", f"{reader}.")
    if _COLOR_HEAD in taught:
        weights |= _colors(old.weights, shipped.weights)
        options["quantize"] = old.config.options.get("quantize", True)
    if _JUDGES in taught:
        weights |= _judges(old.weights)
    config = replace(shipped.config, encoders=old.config.encoders, options=options, checksums={})
    # A bundle also holds buffers that are no weights.
    return Saved(config, {key: weights[key] for key in shipped.weights})


def digest(weights: Mapping[str, Tensor], prefix: str) -> str:
    """A short SHA-256 of the tensors whose keys begin with `prefix`."""
    tensors = (weights[key].detach().numpy().tobytes() for key in sorted(weights) if key.startswith(prefix))
    return hashlib.sha256(b"".join(tensors)).hexdigest()[:16]


def _part(weights: Mapping[str, Tensor], prefix: str, renamed: str) -> dict[str, Tensor]:
    """The tensors whose keys begin with `prefix`, under `renamed` instead. KeyError if there are none."""
    part = {renamed + key.removeprefix(prefix): weights[key] for key in weights if key.startswith(prefix)}
    if not part:
        raise KeyError(prefix)
    return part


def _words(old: Saved, shipped: Saved) -> tuple[list[str], dict[str, Tensor]]:
    """The shipped names and then the user's own, and `KnownWords`' tables for them."""
    known = shipped.config.options["names"]
    # Of a name that stands twice among the probes, the last counts.
    probes = dict(zip(old.config.options["probes"], old.weights["probes"], strict=True))
    captions = dict(zip(old.config.options["captions"], old.weights["captions"].float(), strict=True))
    names = list(dict.fromkeys([*known, *(name for name in probes if name in captions)]))
    detector = dict(zip(known, shipped.weights["words.detector"], strict=True)) | probes
    namer = dict(zip(known, shipped.weights["words.namer"], strict=True)) | captions
    return names, {
        "words.detector": torch.stack([detector[name] for name in names]),
        "words.namer": torch.stack([namer[name] for name in names]),
        "words.detector_colors": old.weights["color_probes"],
        "words.namer_colors": torch.stack([captions[name] for name in COLOR_NAMES]),
    }


def _strengthened(vectors: Tensor, shipped: Mapping[str, Tensor]) -> Tensor:
    """The detector's name vectors (names, TEXT_DIM), each moved further in the way that teaching moved it."""
    known = shipped["words.detector"]
    # A new name's own vector is not stored, and the mean of all names stands in for it.
    lessons = vectors - torch.cat([known, known.mean(0).expand(len(vectors) - len(known), -1)])
    lessons = lessons * (lessons.norm(2, 1, True) > _UNTAUGHT)
    # The name must score no higher than before on a typical box.
    typical = functional.normalize(shipped["words.typical_vectors"].mean(0), dim=0)
    return vectors + _STRENGTH * (lessons - (lessons @ typical)[:, None] * typical)


def _naming(shipped: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The last layer of `Naming.trust`, made to give _TRUST after its softplus for every object."""
    return {
        "naming.trust.2.weight": torch.zeros_like(shipped["naming.trust.2.weight"]),
        "naming.trust.2.bias": torch.tensor(_TRUST).expm1().log(),
    }


def _colors(weights: Mapping[str, Tensor], shipped: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The old colour head under today's keys, with the encoder and the codebooks that it reads."""
    quantizer = _part(weights, "appearance.quantizer.", "vq_fusion.adapter.quantizer.")
    return (
        _part(weights, "appearance.color_encoder.", "vq_fusion.color_encoder.")
        | {
            key: torch.cat([old[:COLOR_SEGMENTS], shipped[key][COLOR_SEGMENTS:]])
            for key, old in quantizer.items()
        }
        | _part(weights, _COLOR_HEAD, "vq_fusion.color_head.")
    )


def _judges(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The old pointing networks under today's keys, without the input that today's lack."""
    judges = _part(weights, _JUDGES, "pointing.judges.")
    for key in (key for key in list(judges) if key.endswith(".entry.0.weight")):
        judges[key] = torch.cat([judges[key][:, :_FAMILIARITY], judges[key][:, _FAMILIARITY + 1 :]], 1)
    return judges
