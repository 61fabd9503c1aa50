"""From the frozen encoders' patches of a view to a fixed number of boxes, each with its features."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.pixels import Picture, coverage, filled, resize
from eqamx_ros.model.layers import overlaps
from eqamx_ros.model.settings import Settings, Thresholds
from eqamx_ros.model.words import BODY_NAMES

BOXES = 96  # a view; in cluttered rooms the thing meant is often far down the detector's list
CROP = 16  # pixels along a side of the crop that colour is read from

_SUPPRESSION_ROUNDS = 6  # each settles one more link of a chain of overlapping boxes
_CROP_MARGIN = 1.3  # the rim shows the background, which the colour encoder learns to discount
_CROP_SOURCE = 640  # pixels along the longer side of the picture that crops are cut from
_STRIP_REACH, _STRIP_HEIGHT = 0.03, 0.07  # shares of the picture's sides
_WHITE_QUANTILE = 0.97  # of each channel: about what white looks like in this light


class Detections(NamedTuple):
    """BOXES boxes of one view, the detector's favourites first. In a batch, each field has a leading axis.

    Lengths are in picture units: the origin is the picture's centre, and the unit is the root of its area.
    """

    boxes: Tensor  # (n, 4) x0, y0, x1, y1
    vectors: Tensor  # (n, TEXT_DIM) the detector's logit of a name is its product with this
    offsets: Tensor  # (n,) plus this
    patches: Tensor  # (n, PATCH_DIM) the patch encoder's features, averaged over the box
    beneath: Tensor  # (n, PATCH_DIM) the same over a strip under the box, which shows what it stands on
    looks: Tensor  # (n, LOOK_DIM) the namer's unit vector of the box
    crops: Tensor  # (n, CROP, CROP, 3) uint8
    person_cover: Tensor  # (n,) the share of the box that the gesture reader takes for a person
    picture_look: Tensor  # (LOOK_DIM,) the namer's unit vector of the whole picture
    white: Tensor  # (3,) the picture's brightest colour, in 0..1
    half_size: Tensor  # (2,) of the picture


def detect(
    encoders: Encoders,
    pictures: Sequence[Picture],
    patches: Sequence[Tensor],
    people: Sequence[Tensor],
    names: Tensor,
    settings: Settings,
    cameras: int,
) -> list[Detections]:
    """The detections of some of a scene's `cameras` views, on the encoders' device.

    Each picture comes with its patch features (PATCH_DIM, rows, columns), and with each patch's probability
    of showing a person. `names` is `KnownWords.detector`.
    """
    budget = settings.budget
    sharers = max(1, -(-cameras // budget.gpu_factor)) if encoders.device.type != "cpu" else cameras
    tables = encoders.boxes(pictures, budget.detector // sharers)
    grids = encoders.look_grids(pictures, budget.namer // sharers)
    return [
        _describe(encoders, rgb, table, grid, features, person, names, settings.thresholds)
        for rgb, table, grid, features, person in zip(pictures, tables, grids, patches, people, strict=True)
    ]


def stack_views(views: Sequence[Any]) -> Any:
    """Named tuples of tensors as one, whose fields have a new leading axis."""
    return type(views[0])(*map(torch.stack, zip(*views, strict=True)))


def _describe(
    encoders: Encoders,
    rgb: Picture,
    table: Tensor,
    look_grid: Tensor,
    patches: Tensor,
    person: Tensor,
    names: Tensor,
    thresholds: Thresholds,
) -> Detections:
    table, patches, person = (tensor.to(encoders.device) for tensor in (table, patches, person))
    boxes, embeddings, shifts, scales = table.split([4, names.shape[1], 1, 1], 1)
    vectors, offsets = embeddings * scales, (shifts * scales)[:, 0]
    logits = vectors @ names.T + offsets[:, None]
    # A whole person competes with the things for a place. A hand or a face gets one only by another name.
    scores = torch.maximum(logits[:, len(BODY_NAMES) :].amax(1), logits[:, BODY_NAMES.index("person")])
    kept, shares = suppress(boxes, scores, thresholds)
    cover = coverage(shares, *person.shape)
    looks = encoders.looks(look_grid, torch.cat([shares, filled([0, 0, 1, 1], shares)[None]]))
    size = filled([rgb.shape[1], rgb.shape[0]], shares)
    half_size = size / size.prod().sqrt() / 2
    crops, white = _crops(rgb, shares)
    return Detections(
        boxes=(shares * 2 - 1) * half_size.repeat(2),
        vectors=vectors[kept],
        offsets=offsets[kept],
        patches=cover @ patches.flatten(1).T,
        beneath=coverage(strips_under(shares), *person.shape) @ patches.flatten(1).T,
        looks=looks[:-1],
        crops=crops,
        person_cover=cover @ person.flatten(),
        picture_look=looks[-1],
        white=white,
        half_size=half_size,
    )


def suppress(boxes: Tensor, scores: Tensor, thresholds: Thresholds) -> tuple[Tensor, Tensor]:
    """The indices of the BOXES best boxes that no better one overlaps, and their refined corners.

    Suppressed boxes fill what is left, so that the shapes are fixed.
    """
    overlap = overlaps(boxes[None])[0][0]
    beats = (overlap > thresholds.same_box) & (scores[:, None] > scores)
    standing = torch.ones_like(scores, dtype=torch.bool)
    for _ in range(_SUPPRESSION_ROUNDS):
        standing = ~(beats & standing[:, None]).any(0)
    kept = (scores - 100 * ~standing).topk(BOXES).indices
    # A box of no area overlaps nothing, not even itself.
    voters = (overlap[kept] > thresholds.voting) | (
        kept[:, None] == torch.arange(len(boxes), device=kept.device)
    )
    return kept, scores.expand_as(voters).masked_fill(~voters, -torch.inf).softmax(1) @ boxes


def strips_under(boxes: Tensor) -> Tensor:
    """The strips that `Detections.beneath` is pooled over. Both are in shares of the picture's sides."""
    x0, _, x1, y1 = boxes.unbind(1)
    return torch.stack([x0 - _STRIP_REACH, y1.clamp_max(0.99), x1 + _STRIP_REACH, y1 + _STRIP_HEIGHT], 1)


def _crops(rgb: Picture, boxes: Tensor) -> tuple[Tensor, Tensor]:
    scale = min(1.0, _CROP_SOURCE / max(rgb.shape[:2]))
    small = resize(rgb, *(max(1, round(side * scale)) for side in rgb.shape[1::-1]))
    planes = torch.as_tensor(small, device=boxes.device).permute(2, 0, 1).float()
    steps = (torch.arange(2 * CROP, device=boxes.device) + 0.5) / CROP - 1  # two samples for each pixel
    square = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
    centers, halves = boxes[:, :2] + boxes[:, 2:] - 1, (boxes[:, 2:] - boxes[:, :2]) * _CROP_MARGIN
    grid = (centers[:, None, None] + square * halves[:, None, None]).flatten(0, 1)
    samples = functional.grid_sample(planes[None], grid[None], padding_mode="border", align_corners=False)
    crops = functional.avg_pool2d(samples, 2)[0].unflatten(1, (len(boxes), CROP)).permute(1, 2, 3, 0)
    white = planes[:, ::8, ::8].flatten(1).quantile(_WHITE_QUANTILE, dim=1) / 255
    return crops.round().to(torch.uint8).contiguous(), white
