"""Names as vectors in the two frozen text spaces, and the names that a model carries."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.encoders.owl import TEXT_DIM
from eqamx_ros.model.encoders.siglip import LOGIT_SCALE, LOOK_DIM

# A model's names begin with these. They and the rest are fixed with the weights, so that editing the
# vocabulary changes the names that are given and never which objects are found.
ANATOMY = ("person", "hand", "arm", "face", "hair", "leg")
BODY_NAMES = (*ANATOMY, "sleeve", "robot", "robot arm", "robot hand")
OTHER_NAMES = ("wall", "floor", "trousers", "object", "toy", "container", "food", "tool", "device")
TYPICAL_BOXES = 256

_PEOPLE = ("human", "man", "woman", "child", "kid", "boy", "girl", "baby", "adult", "guy", "lady", "visitor")
_BODY_PARTS = (
    "head",
    "finger",
    "thumb",
    "fist",
    "wrist",
    "elbow",
    "shoulder",
    "knee",
    "foot",
    "body",
    "beard",
)


def is_human(name: str) -> bool:
    """Whether a name is that of a person or of a part of one, and so may be given to either."""
    return name in (*ANATOMY, *_PEOPLE, *_BODY_PARTS) or name.rpartition(" ")[2] in ("person", *_PEOPLE)


class Words(NamedTuple):
    """The text vectors of some names. In a batch, each field has a leading axis."""

    detector: Tensor  # (names, TEXT_DIM) unit vectors
    namer: Tensor  # (names, LOOK_DIM) unit vectors
    human: Tensor  # (names,) 1 if `is_human`


class Rivals(NamedTuple):
    """How well the names that a model carries fit each box or object. Each field is (...)."""

    best: Tensor  # the detector's highest logit for the name of a thing
    total: Tensor  # the log of the sum of those odds
    body: Tensor  # its highest logit for one of BODY_NAMES
    look_best: Tensor  # the namer's highest logit
    look_total: Tensor
    agreement: Tensor  # the chance that the two would draw the same name


class KnownWords(nn.Module):
    """The vectors of a model's names and of the colours, and a sample of the boxes that it was trained on.

    The sample shows how high a name scores on just anything, which differs from name to name.
    """

    detector: Tensor
    namer: Tensor
    detector_colors: Tensor
    namer_colors: Tensor
    typical_vectors: Tensor
    typical_offsets: Tensor
    typical_looks: Tensor

    def __init__(self, names: int) -> None:
        super().__init__()
        self.body_names, self.look_scale = len(BODY_NAMES), LOGIT_SCALE
        self.register_buffer("detector", torch.zeros(names, TEXT_DIM))
        self.register_buffer("namer", torch.zeros(names, LOOK_DIM))
        self.register_buffer("detector_colors", torch.zeros(len(COLORS), TEXT_DIM))
        self.register_buffer("namer_colors", torch.zeros(len(COLORS), LOOK_DIM))
        self.register_buffer("typical_vectors", torch.zeros(TYPICAL_BOXES, TEXT_DIM))
        self.register_buffer("typical_offsets", torch.zeros(TYPICAL_BOXES))
        self.register_buffer("typical_looks", torch.zeros(TYPICAL_BOXES, LOOK_DIM))

    def forward(self, vectors: Tensor, offsets: Tensor, looks: Tensor) -> Rivals:
        """How well the carried names fit each box, from those fields of `Detections` or `SceneObjects`."""
        detected = vectors @ self.detector.T + offsets[..., None]
        looked = looks @ self.namer.T * self.look_scale
        things = detected[..., self.body_names :]
        return Rivals(
            things.amax(-1),
            things.logsumexp(-1),
            detected[..., : self.body_names].amax(-1),
            looked.amax(-1),
            looked.logsumexp(-1),
            (detected.softmax(-1) * looked.softmax(-1)).sum(-1),
        )

    def levels(self, words: Words) -> tuple[Tensor, Tensor]:
        """For the detector and the namer: each name's mean logit and its ninth decile, (names, 2)."""
        detected = words.detector @ self.typical_vectors.T + self.typical_offsets
        looked = words.namer @ self.typical_looks.T * self.look_scale
        both = torch.stack([detected, looked])
        levels = torch.stack([both.mean(2), both.topk(both.shape[2] // 10).values[..., -1]], -1)
        return levels[0], levels[1]
