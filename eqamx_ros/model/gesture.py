"""Reads the speaker from frozen patch features, of a whole view or of a close-up alike."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, KEYPOINTS, KNUCKLE
from eqamx_ros.model.encoders.patch_encoder import PATCH_DIM

# A ray is a unit vector: its image-right and image-down parts, and its part along the line of sight.
# A span is the log of how many patches CLOSE_UP_METRES cover at that point's distance.
CLOSE_UP_METRES = 0.42  # a hand with half a forearm, or a head with its shoulders
RAY_DIM = 5  # ray, span, and the logit that the ray is aimed at a thing
SETTING_DIM = 7  # logits of the camera's four sides and of a shelf, then the camera's pitch and yaw


class Gesture(NamedTuple):
    """What one view shows of the speaker. In a batch, each field has a leading axis.

    Lengths are in picture units: the origin is the picture's centre, and the unit is the root of its area.
    Pairs of rays are the hand's, then the eyes'.
    """

    points: Tensor  # (keypoints, 2) x and y of each of KEYPOINTS
    presence: Tensor  # (keypoints,) logits; an arm is present only while it points
    directions: Tensor  # (2, 3) rays, which shrink where the reader is unsure
    spans: Tensor  # (2,) the log of the length that CLOSE_UP_METRES cover at each ray's origin
    aimed: Tensor  # (2,) logits that each ray is aimed at a thing
    sides: Tensor  # (4,) logits of the camera's quarter turns anticlockwise from the speaker
    shelf: Tensor  # () logit that the things stand on a shelf
    angles: Tensor  # (2,) the camera's pitch, and its yaw from that side, in radians


class SpeakerMaps(NamedTuple):
    """The reader's dense output."""

    heatmaps: Tensor  # (batch, keypoints, 2 rows, 2 columns) logits
    absent: Tensor  # (batch, keypoints) one more logit beside each heatmap's
    rays: Tensor  # (batch, 2, RAY_DIM, rows, columns) the hand's, then the eyes'
    person: Tensor  # (batch, rows, columns) logits
    setting: Tensor  # (batch, SETTING_DIM)


class GestureReader(nn.Module):
    """A small dilated convolutional head. It marks the arm only when the arm points."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.ray_dim = RAY_DIM
        self.entry = nn.Sequential(nn.Dropout2d(0.15), nn.Conv2d(PATCH_DIM, width, 1), nn.GELU())
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 3, padding=gap, dilation=gap), nn.GELU())
            for gap in (1, 2, 4, 1)
        )
        self.heatmaps = nn.Conv2d(width, len(KEYPOINTS) * 4, 1)
        self.rays = nn.Conv2d(width, 2 * RAY_DIM, 1)
        self.person = nn.Conv2d(width, 1, 1)
        self.absent = nn.Linear(width, len(KEYPOINTS))
        self.setting = nn.Sequential(nn.Linear(6 * width, width), nn.GELU(), nn.Linear(width, SETTING_DIM))

    def forward(self, patches: Tensor) -> SpeakerMaps:
        """The speaker's maps, from patch features (batch, PATCH_DIM, rows, columns)."""
        hidden = self.entry(patches)
        person = self.person(hidden)[:, 0]  # from each patch alone, so that it hugs the outline
        for block in self.blocks:
            hidden = hidden + block(hidden)
        peak = hidden.amax((2, 3))
        quarters = functional.adaptive_avg_pool2d(hidden, (2, 2)).flatten(1)
        return SpeakerMaps(
            functional.pixel_shuffle(self.heatmaps(hidden), 2),
            self.absent(peak),
            self.rays(hidden).unflatten(1, (2, self.ray_dim)),
            person,
            self.setting(torch.cat([peak, hidden.mean((2, 3)), quarters], 1)),
        )


def cell_centers(heatmaps: Tensor) -> Tensor:
    """The centre of each heatmap cell in patches, (rows * columns, 2) as x, y."""
    rows, columns = heatmaps.shape[2:]
    y, x = torch.meshgrid(
        [torch.arange(count, device=heatmaps.device) for count in (rows, columns)], indexing="ij"
    )
    return ((torch.stack([x, y], -1).flatten(0, 1) + 0.5) / 2).to(heatmaps)


def rays_under(maps: SpeakerMaps, weights: Tensor) -> Tensor:
    """The rays (batch, 2, RAY_DIM) under normalized keypoint weights (batch, keypoints, cells)."""
    anchors = torch.stack([weights[:, KNUCKLE], weights[:, EYE]], 1).unflatten(2, maps.heatmaps.shape[2:])
    return (maps.rays * 4 * functional.avg_pool2d(anchors, 2)[:, :, None]).sum((3, 4))


def decode(maps: SpeakerMaps) -> tuple[Tensor, Tensor]:
    """Keypoints (batch, keypoints, 3) as x and y in patches and the logit of presence, and their rays."""
    logits = maps.heatmaps.flatten(2)
    centers = cell_centers(maps.heatmaps)
    # Averaging only round the peak keeps a second hand from dragging the point between the two.
    near = (centers - centers[logits.argmax(2)][:, :, None]).abs().amax(-1) <= 1
    weights = logits.masked_fill(~near, -torch.inf).softmax(2)
    presence = logits.logsumexp(2) - maps.absent
    return torch.cat([weights @ centers, presence[..., None]], -1), rays_under(maps, weights)
