"""Choose the boxes of a view that are worth reasoning about, and describe each."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats, iou
from eqamx_ros.core.images import Rgb
from eqamx_ros.model.detector import Detections, name_logits
from eqamx_ros.model.pixels import coverage, resize

CANDIDATES = 80  # a view; in cluttered rooms the thing meant is often far down the detector's list
CROP = 16  # pixels along a side of the crop that colour is read from
CUES = 8
# The cues of a box's score (beside the best, as a body, as a room), of how much is a person, and of shape.
LEAD, BODY, ROOM, PERSON, SIZE, CUT_OFF = 1, 2, 3, 4, 5, 7
# What the detector is asked besides the default vocabulary. These are fixed with the weights, so that
# editing the vocabulary changes the names that are given and never which objects are found.
BODY_PROBES = (
    "person",
    "hand",
    "arm",
    "face",
    "hair",
    "leg",
    "shirt",
    "sleeve",
    "trousers",
    "robot",
    "robot arm",
    "robot hand",
)
ROOM_PROBES = ("table", "desk", "shelf", "wall", "floor", "cabinet", "sofa", "chair", "door", "window")
GENERIC_PROBES = ("object", "toy", "container", "food", "tool", "device")

_SAME_BOX_IOU = 0.55  # boxes that overlap more are one proposal
_VOTING_IOU = 0.65  # and these refine its corners
_CROP_MARGIN = 1.3  # the rim shows the background, which the colour reader learns to discount
_WHITE_PERCENTILE = 97  # of each channel: about what white looks like in this light


class Candidates(NamedTuple):
    """CANDIDATES boxes of one view, the detector's favourites first."""

    boxes: Tensor  # (n, 4) in picture units (see `core.speaker`)
    embeddings: Tensor  # (n, TEXT_DIM + 2) the detector's
    patches: Tensor  # (n, PATCH_DIM) the dense encoder's, averaged over the box
    crops: Tensor  # (n, CROP, CROP, 3) uint8
    white: Tensor  # (n, 3) the view's brightest colour in 0..1, the same for all
    cues: Tensor  # (n, CUES) scores and shape, which mean the same in a render and a photograph


def choose_candidates(
    rgb: Rgb, detections: Detections, patches: Tensor, person: Tensor, probes: Tensor
) -> Candidates:
    """`probes` embeds BODY_PROBES, ROOM_PROBES and then names of things; `person` is a patch map."""
    logits = name_logits(detections.embeddings, probes)
    groups = [len(BODY_PROBES), len(ROOM_PROBES), len(probes) - len(BODY_PROBES) - len(ROOM_PROBES)]
    body, room, best = (group.amax(1) for group in logits.split(groups, 1))
    kept, shares = _suppress(detections.boxes.numpy(), best.numpy())
    boxes = torch.from_numpy(shares)
    cover = coverage(boxes, *person.shape)
    size = torch.tensor(rgb.shape[1::-1]).repeat(2)
    centered = (boxes - 0.5) * size / size[:2].prod().sqrt()
    sides = (centered[:, 2:] - centered[:, :2]).clamp_min(1e-3).log()
    score = best[kept]
    cues = [
        (score + 2) / 2,
        (score - score[:5].mean()) / 2,
        (body[kept] - score).clamp(-6, 4) / 3,
        (room[kept] - score).clamp(-6, 4) / 3,
        cover @ person.flatten(),
        sides.mean(1) + 2,
        (sides[:, 0] - sides[:, 1]).abs(),
        ((boxes < 0.01) | (boxes > 0.99)).sum(1) / 2,
    ]
    crops, white = _crops(rgb, shares)
    pooled = cover @ patches.cpu().flatten(1).T
    return Candidates(
        centered, detections.embeddings[kept], pooled, crops, white.expand(len(kept), 3), torch.stack(cues, 1)
    )


def _suppress(boxes: Floats, scores: Floats) -> tuple[list[int], Floats]:
    """Greedy suppression. Suppressed boxes fill what is left, so that there are always CANDIDATES."""
    overlap = iou(boxes, boxes)
    standing = scores.copy()
    kept: list[int] = []
    for _ in range(CANDIDATES):
        kept.append(int(standing.argmax()))
        standing[overlap[kept[-1]] > _SAME_BOX_IOU] -= 100
        standing[kept[-1]] = -np.inf
    votes = (overlap[kept] > _VOTING_IOU) * np.exp(scores - scores.max())
    votes[np.arange(CANDIDATES), kept] += 1e-12  # a box of no area overlaps nothing, not even itself
    return kept, (votes @ boxes / votes.sum(1, keepdims=True)).astype(np.float32)


def _crops(rgb: Rgb, boxes: Floats) -> tuple[Tensor, Tensor]:
    small = rgb if rgb.shape[1] <= 640 else resize(rgb, 640, max(1, rgb.shape[0] * 640 // rgb.shape[1]))
    size = np.array(small.shape[1::-1])
    centers, sides = (boxes[:, :2] + boxes[:, 2:]) / 2 * size, (boxes[:, 2:] - boxes[:, :2]) * size
    crops = [
        resize(np.asarray(cv2.getRectSubPix(small, side, center)), CROP, CROP)
        for center, side in zip(
            (centers - 0.5).clip(0, size - 1).tolist(),
            (sides * _CROP_MARGIN).clip(2).round().astype(int).tolist(),
            strict=True,
        )
    ]
    white = np.percentile(small[::8, ::8].reshape(-1, 3), _WHITE_PERCENTILE, axis=0) / 255
    return torch.from_numpy(np.stack(crops)), torch.from_numpy(white).float()
