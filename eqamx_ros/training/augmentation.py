"""Vary the rows that the layout and the pointing learn from, and make up gestures in real photographs.

Photographs have real clutter but nobody who points at a known thing. An imagined speaker is therefore moved
into one, so that their gesture lands on a labelled thing.
"""

import torch
from torch import Tensor

from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.objectness import BoxFacts
from eqamx_ros.training.stage import Table

_CLOSE_SHARE = 0.55  # of pointing hands move some of the way to their target, as people do in clutter
_TOUCHING_SHARE = 0.1  # go all the way, and touch or hold it
_CALLED_EXO = 0.25  # of first-person views with a hand: a robot's only camera is called exo by default
_MOST_GAZE_LIFT = 0.4  # of a unit ray: people lower their eyes more than their heads
_HINT_SHARE = 0.5  # of views without a pointing hand get a faint hint of one
_LIMB_SHARE = 0.6  # of hands and forearms get a box of their own
_TRIES = 6  # placings of a speaker, to find one inside the frame


def mirror_half(table: Table) -> Table:
    """Flip every other row left to right, in place."""
    flips = {
        "points": [-1, 1],
        "directions": [-1, 1, 1],
        "angles": [1, -1],
        "layout": [-1, 1, 1, -1, 1, 1, 1],
    }
    for key, signs in flips.items():
        table[key][::2] *= table[key].new_tensor(signs)
    table["boxes"][::2] = table["boxes"][::2][..., [2, 1, 0, 3]] * table["boxes"].new_tensor([-1, 1, -1, 1])
    return table


def blur_facts(table: Table) -> Table:
    """The table with noise on its box facts, since objectness is less right about new boxes."""
    error = torch.randn_like(table["thing"]) * torch.rand_like(table["thing"][:, :1]) * 1.5
    return table | {"thing": table["thing"] + error, "whole": table["whole"] + error}


def aim_at_photos(imagined: Table, photos: Table) -> Table:
    """Rows like `imagined`'s: its gestures, among the boxes of `photos` and aimed at their targets."""
    table = imagined | {key: photos[key].clone() for key in ("boxes", *BoxFacts._fields)}
    rows, meant = torch.arange(len(table["view"])), imagined["meant"][:, :-2]
    there = imagined["presence"] > 0
    aimed = meant.any(1) & (there[:, KNUCKLE] | there[:, EYE])
    _move_speaker(table, imagined["boxes"][rows, meant.int().argmax(1)], photos, aimed)
    renamed = (table["view"] == VIEWS.index("ego")) & there[:, KNUCKLE] & (_chance(table) < _CALLED_EXO)
    table["view"] = torch.where(renamed, VIEWS.index("exo"), table["view"])
    _misread(table)
    _add_limbs(table)
    hits = photos["hits"] & aimed[:, None]
    hits[:, -2:] = False  # their places are the limbs'
    # A gaze that only a head-worn camera's aim shows is lost in another picture.
    nobody = imagined["meant"][:, -1] | (~aimed & ~imagined["meant"][:, -2])
    table["meant"] = torch.cat([hits, (~hits.any(1) & ~nobody)[:, None], nobody[:, None]], 1)
    # An arm that points past all of the imagined boxes may well hit one here: any outcome will do.
    table["meant"][~aimed & ~nobody, :-1] = True
    return table


def _noise(table: Table, spread: float, *shape: int) -> Tensor:
    return torch.randn(len(table["view"]), *shape, device=table["view"].device) * spread


def _chance(table: Table) -> Tensor:
    return torch.rand_like(table["shelf"])


def _move_speaker(table: Table, old_target: Tensor, photos: Table, aimed: Tensor) -> None:
    """Scale, mirror and shift each speaker, so that the gesture's target becomes the photograph's."""
    (old_center, old_half), (center, half) = _center_and_half(old_target), _center_and_half(photos["target"])
    pointing = table["presence"][:, KNUCKLE] > 0
    offsets = table["points"] - old_center[:, None]
    ratio = (half.norm(dim=1) / old_half.norm(dim=1).clamp_min(1e-3)).clamp(0.3, 3)
    points, scales, signs = table["points"], torch.ones_like(ratio), torch.ones_like(center)
    waiting = aimed.clone()
    for attempt in range(_TRIES):
        scale = ratio**0.3 * _noise(table, 0.3).exp() * 0.9**attempt
        sign = torch.stack([_noise(table, 1).sign(), torch.ones_like(scale)], 1)
        # People aim at some part of a thing, not at its centre, and from outside it.
        moved = offsets * (scale[:, None] * sign)[:, None] + (center + half * _noise(table, 0.3, 2))[:, None]
        tip = center - moved[:, FINGERTIP]
        gap = tip - tip.clamp(-half, half)
        closer = _chance(table).sqrt() * (pointing & (_chance(table) < _CLOSE_SHARE))
        back = -(tip / (tip.norm(dim=1, keepdim=True) + 1e-6)) * half * (gap == 0).all(1, True) * 0.7
        touching = pointing & (_chance(table) < _TOUCHING_SHARE)
        step = torch.where(
            touching[:, None], tip + half * _noise(table, 0.4, 2), gap * closer[:, None] + back
        )
        moved = moved + step[:, None]
        points = torch.where(waiting[:, None, None], moved, points)
        scales, signs = torch.where(waiting, scale, scales), torch.where(waiting[:, None], sign, signs)
        origin = torch.where(pointing[:, None], points[:, KNUCKLE], points[:, EYE])
        waiting &= (origin.abs() > photos["frame"]).any(1)
    # A keypoint outside the frame is not seen, but for those that the gesture itself hangs on.
    outside = (points.abs() > photos["frame"][:, None]).any(2)
    outside[:, WRIST:] = False
    outside[:, EYE] &= pointing
    table["presence"] = torch.where(outside, -table["presence"].abs(), table["presence"])
    table["points"], table["spans"] = points, table["spans"] + scales.log()[:, None]
    table["directions"] = table["directions"] * torch.cat([signs, torch.ones_like(signs[:, :1])], 1)[:, None]


def _misread(table: Table) -> None:
    """Add errors to a table's gestures, since the readers err more on real people than on rendered."""
    table["directions"] = table["directions"] + torch.cat(
        [_noise(table, 0.07, 2, 2), _noise(table, 0.4, 2, 1)], 2
    )
    table["spans"] = table["spans"] + _noise(table, 0.35, 2)
    table["shelf"] = table["shelf"] + _noise(table, 3)
    level, eyes = _chance(table), torch.tensor([0, 1], device=table["view"].device)
    table["directions"][:, 1, 1] -= level * _MOST_GAZE_LIFT
    table["aimed"] = table["aimed"] + eyes * (
        _noise(table, 1.2, 1) - 0.6 * table["aimed"] + 0.7 - level[:, None]
    )
    # The reader half believes in idle hands that it has not seen the like of, and half doubts real pointing.
    idle, arm = table["presence"][:, KNUCKLE, None] < 0, table["presence"][:, SHOULDER:]
    faint = _noise(table, 1.2, 1) + _noise(table, 0.8, arm.shape[1])
    arm = torch.where(idle & (_chance(table)[:, None] < _HINT_SHARE), faint - 1, arm)
    arm = torch.where(~idle & (_chance(table)[:, None] < 0.2), torch.minimum(faint + 0.5, arm), arm)
    table["presence"] = torch.cat([table["presence"][:, :SHOULDER], arm], 1)


def _add_limbs(table: Table) -> None:
    """Turn the two least likely boxes into the speaker's hand and forearm, which lie on every ray."""
    points, span = table["points"], table["spans"][:, :1].exp()
    for slot, keypoint, size in ((-1, KNUCKLE, 0.22), (-2, WRIST, 0.45)):
        shown = (table["presence"][:, KNUCKLE] > 0) & (_chance(table) < _LIMB_SHARE)
        half = span * size * _noise(table, 0.3, 2).exp()
        center = points[:, keypoint] + half * _noise(table, 0.25, 2)
        table["boxes"][shown, slot] = torch.cat([center - half, center + half], 1)[shown]
        doubt = _noise(table, 1.5) - 2.5
        facts = BoxFacts(doubt, doubt + 0.5, _noise(table, 2.5) + 1, _noise(table, 0.5) - 0.4)
        for key, values in facts._asdict().items():
            table[key][shown, slot] = values[shown]


def _center_and_half(boxes: Tensor) -> tuple[Tensor, Tensor]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
