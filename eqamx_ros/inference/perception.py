"""From one view's pixels to its candidates and its reading of the speaker."""

from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.speaker import read_speaker
from eqamx_ros.model.candidates import Candidates, choose_candidates
from eqamx_ros.model.detector import Detections
from eqamx_ros.model.patch_encoder import PatchEncoder


def glance(
    rgb: Rgb, detections: Detections, patches: Tensor, encoder: PatchEncoder, parts: Parts
) -> tuple[Candidates, Tensor]:
    """The frozen features are arguments, so that training can pass them from its cache."""
    reading, person = read_speaker(rgb, patches, encoder, parts)
    return choose_candidates(rgb, detections, patches, person, parts.probes), reading
