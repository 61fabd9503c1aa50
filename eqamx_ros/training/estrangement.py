"""Break the simulator's regularities in views that stand for photographs.

In renders, a thing's size beside the hand's tells its distance, and nobody points from a finger's width
away. A network that is never shown otherwise takes a small thing right under the finger for a far one.
"""

import torch
from torch import Tensor

from eqamx_ros.core.speaker import EYES, FINGERTIP, HAND, KNUCKLE, POINTS
from eqamx_ros.inference.percept import Percept
from eqamx_ros.training.stage import Table

_TOUCHING_SHARE = 0.55  # of pointing hands move most of the way to their target
_BULKY_SHARE, _MOST_BULK, _BULK_DOUBT = 0.2, 1.4, 7.0  # of targets; the log of their growth; logits
_FURNISHED_SHARE, _FURNITURE = 0.6, (0.1, 0.5)  # of spare boxes; the range of their half sides
_GROUP_REACH = 1.6  # of their sizes: things whose centres are nearer than this may be boxed as one
_MOST_NAME_GAIN = 4.0  # logits by which the detector may know a real thing's name better than a mesh's
_MOST_GAZE_LIFT = 0.4  # of a unit ray
_HINT_SHARE = 0.55  # of views without a pointing hand get a faint hint of one


def estrange(table: Table) -> Table:
    """Change a batch of geometry rows in place, each as far as it is unfamiliar."""
    strange = 1 - table["scores"][:, :1, 3]  # (batch, 1)
    boxes, reading = table["boxes"], table["reading"]

    def noise(spread: float, columns: int = 1) -> Tensor:
        return torch.randn(len(strange), columns, device=strange.device) * spread * strange

    growth = noise(0.45) + noise(0.2, boxes.shape[1]) - 0.15 * strange
    centers, halves = (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]) / 2
    # A coat or a shower is far larger than anything on our tables, and screening doubts it for that.
    bulk = (
        table["meant"][:, :-2]
        * (torch.rand_like(strange) < _BULKY_SHARE)
        * torch.rand_like(strange)
        * strange
    )
    growth = growth + bulk * _MOST_BULK
    table["scores"][..., :2] -= bulk[..., None] * _BULK_DOUBT
    halves = halves * growth.exp()[..., None]
    table["boxes"] = torch.cat([centers - halves, centers + halves], -1)
    table["layout"][..., 6] += growth
    table["scores"][..., :2] += noise(1.8, boxes.shape[1])[..., None]
    for spare in (-1, -2):
        _group(table, spare, strange[:, 0] > 0.5)
        _furnish(table, spare - 2, strange[:, 0] > 0.5)
    for ray in (HAND, EYES):
        reading[:, ray.start : ray.start + 2] += noise(0.1, 2)
        reading[:, ray.start + 2 : ray.start + 4] += noise(0.4, 2)  # foreshortening and span

    # Real people lower their eyes more than their heads, and the readers see only some of that.
    level = torch.rand_like(strange) * strange
    reading[:, EYES.start + 1 : EYES.start + 2] -= level * _MOST_GAZE_LIFT
    aimed = reading[:, EYES.stop - 1 : EYES.stop]
    aimed += (noise(1.2) - 0.6 * aimed * strange) - level + 0.7 * strange

    points = reading[:, POINTS].view(len(reading), -1, 3)
    meant = table["meant"][:, :-2].float()
    rows, target = torch.arange(len(meant), device=meant.device), meant.argmax(1)
    offset = centers[rows, target] - points[:, FINGERTIP, :2]
    gap = offset - offset.clamp(-halves[rows, target], halves[rows, target])
    # People aim at some part of a thing, not at its centre.
    points[..., :2] += (halves[rows, target] * noise(0.35, 2))[:, None]
    pointing = (points[:, KNUCKLE, 2:] > 0) & (meant.amax(1, keepdim=True) > 0)
    chance, stride = torch.rand(2, len(meant), 1, device=meant.device)
    points[..., :2] += (gap * stride.sqrt() * strange * (pointing & (chance < _TOUCHING_SHARE)))[:, None]

    # The reader half believes in idle hands that it has not seen the like of.
    hinted = (points[:, KNUCKLE, 2:] < 0) & (chance < _HINT_SHARE) & (strange > 0.5)
    points[:, 1:, 2] = torch.where(hinted, noise(1.2) + noise(0.8, 5) - 0.4, points[:, 1:, 2])
    return table


def as_photographed(percept: Percept, names: Tensor, typical_name: Tensor, strange: float) -> Percept:
    """A rendered view as if it were a photograph, given each candidate's true name (n, TEXT_DIM) or zeros.

    The detector hardly knows our meshes, while screening knows them well. With real things it is the other
    way round, and a reasoner that has not met that ignores the names.
    """
    count = len(names)
    embeddings, scores = percept.embeddings.clone(), percept.scores.clone()
    towards = (names - typical_name) * names.any(1, keepdim=True)
    logit_step = embeddings[:, -1:] * (towards * names).sum(1, keepdim=True).clamp_min(1e-3)
    embeddings[:, :-2] += towards * torch.rand(count, 1) * _MOST_NAME_GAIN * strange / logit_step
    embeddings[:, -2] += (torch.randn(()) * 0.5 - 1) * strange / embeddings[:, -1]
    scores[:, :2] = scores[:, :2] * (1 - 0.4 * strange) + torch.randn(count, 1) * 1.8 * strange
    return percept._replace(embeddings=embeddings, scores=scores)


def _group(table: Table, spare: int, allowed: Tensor) -> None:
    """Turn a junk box into one round a thing and its close neighbours, which then look like its parts."""
    boxes, scores, real = table["boxes"], table["scores"], table["placed"] > 0
    centers, sides = (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]).mean(-1)
    close = torch.cdist(centers, centers) < _GROUP_REACH * (sides[:, :, None] + sides[:, None]) / 2
    close &= real[:, :, None] & real[:, None]
    seed = (torch.rand_like(sides) * (close.sum(2) > 1)).argmax(1)
    members = close[torch.arange(len(seed), device=seed.device), seed]
    grouped = allowed & (members.sum(1) > 1) & ~real[:, spare] & ~table["meant"][:, spare - 2]
    members &= grouped[:, None]
    low = boxes[..., :2].masked_fill(~members[..., None], 9).amin(1)
    high = boxes[..., 2:].masked_fill(~members[..., None], -9).amax(1)
    scores[grouped, spare, 4] = 0
    boxes[grouped, spare] = torch.cat([low, high], 1)[grouped]
    scores[grouped, spare, :3] = scores[..., :3].masked_fill(~members[..., None], -9).amax(1)[grouped]
    scores[..., :3] -= (members * torch.rand_like(sides))[..., None] * scores.new_tensor([5, 5, 0.7])


def _furnish(table: Table, spare: int, allowed: Tensor) -> None:
    """Turn a junk box into the table, shelf or cabinet that some other box is on or beside."""
    boxes, scores = table["boxes"], table["scores"]
    rows = torch.arange(len(boxes), device=boxes.device)
    chance, doubt, lead = torch.rand(3, len(boxes), device=boxes.device)
    near = boxes[rows, (table["meant"][:, :-2] * 0.6 + torch.rand_like(boxes[..., 0])).argmax(1)]
    halves = _FURNITURE[0] * (_FURNITURE[1] / _FURNITURE[0]) ** torch.rand_like(near[:, :2]).mean(1, True)
    halves = halves * (0.25 * torch.randn_like(near[:, :2])).exp()
    centers = (near[:, :2] + near[:, 2:]) / 2 + 0.6 * halves * torch.randn_like(halves)
    chosen = allowed & (chance < _FURNISHED_SHARE) & (table["placed"][:, spare] == 0)
    chosen &= ~table["meant"][:, spare - 2]
    boxes[chosen, spare] = torch.cat([centers - halves, centers + halves], 1)[chosen]
    scores[chosen, spare, :3] = torch.stack([-1 - 6 * doubt, -1 - 6 * doubt, 0.1 - lead], 1)[chosen]
