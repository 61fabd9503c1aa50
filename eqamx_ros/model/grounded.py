"""All the trained parts of grounded VQ-Fusion, as one module."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from eqamx_ros.core.query import Intent
from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.appearance import Appearance
from eqamx_ros.model.detector import TEXT_DIM
from eqamx_ros.model.geometry import Geometry
from eqamx_ros.model.gesture_reader import GestureReader
from eqamx_ros.model.matcher import Matcher
from eqamx_ros.model.question_reader import QuestionReader
from eqamx_ros.model.reasoner import Reasoner
from eqamx_ros.model.screening import Screening
from eqamx_ros.model.siglip import LOOK_DIM


class Calibration(nn.Module):
    """Platt scaling for each intent, fitted on scenes that no other part trains on."""

    def __init__(self) -> None:
        super().__init__()
        self.shift = nn.Parameter(torch.zeros(len(Intent), 5))

    def forward(self, intent: Tensor, chances: Tensor) -> Tensor:
        """The logit that an answer is right, from the chances (batch, 3) of its value, status and referent
        and, last, the scene's familiarity."""
        logits = chances[:, :3].clamp(1e-3, 1 - 1e-3).logit()
        cues = torch.cat([logits / 2, chances[:, 3:], torch.ones_like(chances[:, 3:])], 1)
        return logits[:, 0] + (cues * self.shift[intent]).sum(1)


class GroundedNetwork(nn.Module):
    """The model carries text embeddings, so that they need not be computed.

    `probes` names those in the detector's space, and `captions` those in the namer's.
    """

    probes: Tensor
    color_probes: Tensor
    captions: Tensor

    def __init__(self, probes: Sequence[str], captions: Sequence[str] = (), quantize: bool = True) -> None:
        super().__init__()
        self.register_buffer("probes", torch.zeros(len(probes), TEXT_DIM))
        self.register_buffer("color_probes", torch.zeros(len(COLORS), TEXT_DIM))
        self.register_buffer("captions", torch.zeros(len(captions), LOOK_DIM, dtype=torch.float16))
        self.question_reader = QuestionReader()
        self.gesture_reader = GestureReader()
        self.hand_reader, self.face_reader = GestureReader(), GestureReader()
        self.screening = Screening()
        self.appearance = Appearance(quantize)
        self.geometry = Geometry()
        self.matcher = Matcher()
        self.reasoner = Reasoner()
        self.calibration = Calibration()
