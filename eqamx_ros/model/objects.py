"""A scene's objects, each fused over the views that see it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.layers import mlp, overlaps, soft_log
from eqamx_ros.model.surroundings import Surroundings
from eqamx_ros.model.words import Rivals


class Sightings(NamedTuple):
    """What each of VIEWS says of each object. Fields begin with (objects, views), and are 0 where unseen."""

    seen: Tensor  # 1 or 0
    boxes: Tensor  # (4,) in picture units
    thing: Tensor  # this and the next two are the logits of `BoxFacts`
    whole: Tensor
    person: Tensor
    meant: Tensor  # the probability that the gesture in that view means it
    precision: Tensor  # the log of how far to trust `layout`
    layout: Tensor  # (LAYOUT_DIM,) from the speaker's side
    picture_layout: Tensor  # (LAYOUT_DIM,) the same, read straight off the box


class Cameras(NamedTuple):
    """What each of VIEWS says of the whole scene. Fields are (views,) probabilities, 0 for an absent one."""

    present: Tensor
    gesturing: Tensor  # somebody points or looks at something
    unseen: Tensor  # and it is none of this view's boxes
    hand: Tensor  # a pointing hand shows
    eyes: Tensor
    shelf: Tensor  # the things stand on a shelf


class SceneObjects(NamedTuple):
    """What `perceive` makes of a scene. There is a row for each box of each view.

    A box that is another view's object seen again leaves its own row invalid.
    """

    members: Tensor  # (objects, views) the object's box in each of VIEWS, or -1
    valid: Tensor  # (objects,) bool
    sightings: Sightings
    cameras: Cameras
    sides: Tensor  # (views,) each camera's quarter turns anticlockwise from the speaker
    observer_side: Tensor  # () the robot's
    speaker_seen: Tensor  # () bool
    thing: Tensor  # (objects,) logit that it is one thing at hand
    person: Tensor  # (objects,) logit that it is a person or a part of one
    meant: Tensor  # (objects + 1,) the probability that the gesture means it; last, that none is meant
    codes: Tensor  # (objects, CODE_DIM) fused
    pixel_colors: Tensor  # (objects, colours + 1) logits read from the codes; the last is "no one colour"
    name_vectors: Tensor  # (objects, TEXT_DIM) read from the codes
    vectors: Tensor  # this and the next two are the fields of `Detections`, fused
    offsets: Tensor
    looks: Tensor
    rivals: Rivals
    name_total: Tensor  # (objects,) the log of the sum of all names' odds by `name_vectors`
    name_certainty: Tensor  # (objects,) the probability of the likeliest of them
    picture_looks: Tensor  # (cameras, LOOK_DIM) the namer's vector of each whole picture
    surroundings: Surroundings
    gesture: Gesture  # of the same cameras as those two


def pick_sightings(sightings: Sightings, objects: Tensor) -> Sightings:
    """The sightings of the `objects` with these indices. Indices of shape (batch, n) give a batch."""
    return Sightings(
        sightings.seen[objects],
        sightings.boxes[objects],
        sightings.thing[objects],
        sightings.whole[objects],
        sightings.person[objects],
        sightings.meant[objects],
        sightings.precision[objects],
        sightings.layout[objects],
        sightings.picture_layout[objects],
    )


def mean_over_views(values: Tensor, seen: Tensor) -> Tensor:
    """The mean of (..., views) over the views that see each object."""
    return (values * seen).sum(-1) / seen.sum(-1).clamp_min(1)


def object_overlaps(boxes: Tensor) -> tuple[Tensor, Tensor]:
    """The two tables of `overlaps` for objects' boxes (n, views, 4), each at its highest in any view."""
    iou, inside = overlaps(boxes.transpose(0, 1))
    return iou.amax(0), inside.amax(0)


class Salience(nn.Module):
    """Weighs what several views say: which objects are real, and which one the speaker means.

    A single view has nothing to be weighed against, and its own estimates stand.
    """

    def __init__(self) -> None:
        super().__init__()
        views = len(VIEWS)
        self.thing = mlp(views * 4, 32, 1)
        self.meant = mlp(views * 12 + 1, 48, 32, 1)
        self.nobody = mlp(views * 6 + 1, 32, 1)

    def forward(self, sightings: Sightings, cameras: Cameras) -> tuple[Tensor, Tensor]:
        """For a batch: logits of being a thing, and log probabilities of being meant with nobody's last."""
        seen, count = sightings.seen, sightings.seen.shape[1]
        several = (cameras.present.sum(1, True) > 1).to(seen.dtype)
        own = torch.cat([seen, (sightings.thing / 4).clamp(-2, 2), (sightings.whole / 4).clamp(-2, 2)], -1)
        lift = self.thing(torch.cat([own, cameras.present[:, None].expand(-1, count, -1)], -1))[..., 0]
        thing = mean_over_views(sightings.thing, seen) + 3 * several * lift
        context = torch.cat(list(cameras), -1)
        evidence = [own, sightings.meant, (soft_log(sightings.meant) + 2) * seen, sightings.precision]
        evidence += [context[:, None].expand(-1, count, -1), thing.detach().sigmoid()[..., None]]
        votes = sightings.meant.sum(-1)
        meant = (votes + 1e-5).log() + 2 * several * self.meant(torch.cat(evidence, -1))[..., 0]
        alone = (1 - votes.sum(1, True)).clamp_min(1e-5).log()
        nobody = torch.lerp(alone, 2 * self.nobody(torch.cat([context, votes.amax(1, True)], -1)), several)
        logits = torch.cat([meant, nobody], 1)
        gone = functional.pad(seen.sum(-1) == 0, (0, 1))
        return thing.masked_fill(gone[:, :-1], -30), logits.masked_fill(gone, -30).log_softmax(1)
