"""What is on, in or under what, what stands on the floor, and what a person holds or wears.

No layer sees a name or an embedding. A box is known by its traits: the kind of thing that it shows, and how
large such things usually are. Its size in the picture then says how far away it is, which is how one
camera can tell a cup on a table from a cup in front of it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eqamx_ros.core.places import KINDS, PLACEMENTS, STATES
from eqamx_ros.model.encoders.owl import TEXT_DIM
from eqamx_ros.model.layers import mlp, overlaps, pick
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.surroundings import CONTACTS, DEPTH_CUES, DEPTH_PAIR_CUES, Contacts, depth_cues

NAMES = 416  # the most whose traits a model can carry
# The probability of each kind, then the logs of the usual length and height in metres.
TRAITS = len(KINDS) + 2

_BOX_CUES, _PAIR_CUES = 12, 19


class PlaceCues(NamedTuple):
    """What some pictures show of n objects. Fields begin with (pictures, n)."""

    seen: Tensor  # 1 or 0
    boxes: Tensor  # (4,) in picture units
    shares: Tensor  # (4,) the same, from -1 to 1 across the picture
    traits: Tensor  # (TRAITS,)
    contacts: Tensor  # (CONTACTS,)
    depth: Tensor  # (DEPTH_CUES,)
    depth_pairs: Tensor  # (n, DEPTH_PAIR_CUES)


class Traits(nn.Module):
    """Everyday names with their traits, by which a box or any other name gets its own."""

    texts: Tensor
    table: Tensor
    log_priors: Tensor
    sharpness: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("texts", torch.zeros(NAMES, TEXT_DIM, dtype=torch.float16))  # the detector's
        self.register_buffer("table", torch.zeros(NAMES, TRAITS))
        self.register_buffer("log_priors", torch.zeros(NAMES))  # far below 0 for an unused row
        self.register_buffer("sharpness", torch.ones(()))  # by which the detector's logits are multiplied

    def forward(self, vectors: Tensor) -> Tensor:
        """(..., TRAITS) from `Detections.vectors`."""
        logits = vectors @ self.texts.T.to(vectors.dtype) * self.sharpness + self.log_priors
        return logits.softmax(-1) @ self.table

    def as_named(self, traits: Tensor, names: Tensor, fits: Tensor) -> Tensor:
        """Traits (n, TRAITS), moved towards those of the `Words.detector` that may fit, by logits (names, n).

        "In the bowl" is only ever asked of a box in so far as it is a bowl.
        """
        likeness = names @ self.texts.T.to(names.dtype)
        known = ((likeness.amax(1, True) - 0.8) / 0.15).clamp(0, 1)
        odds = 12 * known * fits.sigmoid()
        asked = (likeness * 80).softmax(1) @ self.table
        return (traits + odds.T @ asked) / (1 + odds.sum(0)[:, None])


class Places(nn.Module):
    """Judges each pair of boxes, and then again beside the rival hosts of the one and loads of the other."""

    def __init__(self, width: int = 56) -> None:
        super().__init__()
        self.traits, self.contacts = Traits(), Contacts()
        self.own = mlp(TRAITS + CONTACTS + DEPTH_CUES + _BOX_CUES, 2 * width, width)
        self.roles, self.pair = nn.Linear(width, 2 * width), nn.Linear(_PAIR_CUES + DEPTH_PAIR_CUES, width)
        self.first = nn.Linear(width, width)
        self.context = mlp(4 * width, 2 * width, 3 * width)
        self.second = mlp(width, width, len(PLACEMENTS))
        self.state = mlp(width, width, len(STATES))
        # Logits are scaled and shifted to suit held-out examples.
        self.pair_calibration = nn.Parameter(torch.zeros(2, len(PLACEMENTS)))
        self.state_calibration = nn.Parameter(torch.zeros(2, len(STATES)))

    def forward(
        self, scene: SceneObjects, objects: Tensor, names: Tensor, fits: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For n of a scene's objects: logits of the row's PLACEMENTS by the column, and of STATES (n, ...).

        `fits` (names, n) are the logits that the question's `names`, as `Words.detector`, fit them.
        """
        around = scene.surroundings
        members = scene.members[objects][:, around.view].T  # (cameras, n)
        boxes = scene.sightings.boxes[objects][:, around.view].transpose(0, 1)
        traits = self.traits.as_named(self.traits(scene.vectors[objects]), names, fits)
        depth, depth_pairs = depth_cues(boxes, around.half_size, around.points)
        seen = (members >= 0).to(boxes.dtype)
        cues = PlaceCues(
            seen,
            boxes,
            boxes / around.half_size.repeat(1, 2)[:, None],
            traits.expand(members.shape[0], -1, -1),
            pick(around.contacts, members.clamp_min(0)),
            depth,
            depth_pairs,
        )
        pairs, states = self.judge(cues)
        pairs, states = self.calibrated(pairs, states)
        return _over_views(pairs, both_seen(seen), depth_pairs), _over_views(states, seen, depth)

    def judge(self, cues: PlaceCues) -> tuple[Tensor, Tensor]:
        """Each picture's uncalibrated logits: (pictures, n, n, PLACEMENTS) and (pictures, n, STATES)."""
        box_cues, pair_cues = _geometry(cues)
        own = self.own(torch.cat([cues.traits, cues.contacts, cues.depth, box_cues], -1)).relu()
        load, host = self.roles(own).chunk(2, -1)
        hidden = self.pair(torch.cat([pair_cues, cues.depth_pairs], -1)) + load[:, :, None] + host[:, None]
        hidden = self.first(hidden.relu())
        heard = hidden.relu() * both_seen(cues.seen)[..., None]
        scene = (own * cues.seen[..., None]).sum(1, True) / cues.seen.sum(1).clamp_min(1)[:, None, None]
        context = torch.cat([own, heard.max(2).values, heard.max(1).values, scene.expand_as(own)], -1)
        load, host, alone = self.context(context).chunk(3, -1)
        pairs = self.second((hidden + load[:, :, None] + host[:, None]).relu())
        return pairs * 3 - 5, self.state(alone.relu()) * 3 - 2

    def calibrated(self, pairs: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        """What `judge` gave, as calibrated logits."""
        return (
            pairs * self.pair_calibration[0].exp() + self.pair_calibration[1],
            states * self.state_calibration[0].exp() + self.state_calibration[1],
        )


def both_seen(seen: Tensor) -> Tensor:
    """(pictures, n, n) 1 for two different objects that a picture shows, from `PlaceCues.seen`."""
    return seen[:, :, None] * seen[:, None] * (1 - torch.eye(seen.shape[1], device=seen.device))


def _geometry(cues: PlaceCues) -> tuple[Tensor, Tensor]:
    """How each box lies in its picture (pictures, n, cues), and beside each other (pictures, n, n, cues)."""
    boxes, shares = cues.boxes, cues.shares
    sides = (boxes[..., 2:] - boxes[..., :2]).clamp_min(4e-3)
    logs = sides.log()
    # The log of the distance at which a thing of the usual size would look so wide, and so high.
    distances = cues.traits[..., -2:] - logs
    cut_off = ((shares.abs() - 0.93) / 0.05).clamp(0, 1)
    rows = torch.stack([shares[..., 1], shares[..., 3]], -1)
    own = torch.cat([logs + 2, distances, cut_off, rows, (shares[..., :1] + shares[..., 2:3]).abs() / 2], -1)
    own = torch.cat([own, logs[..., :1] - logs[..., 1:]], -1)

    first, second = boxes[:, :, None], boxes[:, None]
    in_second = (first - second[..., :2].repeat(1, 1, 1, 2)) / sides.repeat(1, 1, 2)[:, None]
    # Left and right are alike, so only how far the first is off the second's middle counts.
    aside = ((in_second[..., 0] + in_second[..., 2]) / 2 - 0.5).abs()
    half = (in_second[..., 2] - in_second[..., 0]) / 2
    lying = torch.stack([aside - half - 0.5, aside + half - 0.5, in_second[..., 1], in_second[..., 3]], -1)
    edges = torch.stack([first[..., 3] - second[..., 1], first[..., 3] - second[..., 3]], -1)
    lying = torch.cat([lying * 3, edges / sides[:, :, None, 1:] * 3], -1)
    lying = lying.sign() * lying.abs().log1p()
    iou, inside = overlaps(boxes)
    overlap = torch.stack([iou, inside, inside.transpose(1, 2)], -1) * 2
    ratios = [logs[:, :, None] - logs[:, None], distances[:, :, None] - distances[:, None]]
    pairs = torch.cat([lying, lying.transpose(1, 2), overlap, ratios[0], ratios[1]], -1)
    return own, pairs


def _over_views(logits: Tensor, seen: Tensor, depth: Tensor) -> Tensor:
    """The mean over the views that show it, in which one with depth counts most; sure not, if none does."""
    weights = (seen * (1 + 2 * depth[..., 0]))[..., None]
    return ((logits * weights).sum(0) - 30e-6) / (weights.sum(0) + 1e-6)
