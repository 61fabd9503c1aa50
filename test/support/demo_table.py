"""The demo's table as the shipped network sees it, for tests of the network's parts.

From the speaker's left stand a black pitcher, a gray one with an orange before it, and the blue one that
they point at. The robot faces them. The boxes are model-labelled.
"""

import functools

import torch
from support.shipped import first_scene

from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.resources import resource
from eqamx_ros.engine.loading import load_eager
from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.model.network import VIEW_ORDER

BOXES = {
    "black": {"ego": (24, 283, 149, 394), "exo": (407, 294, 490, 387), "top": (80, 173, 198, 251)},
    "gray": {"ego": (144, 204, 244, 308), "exo": (282, 311, 397, 438), "top": (195, 46, 339, 168)},
    "orange": {"ego": (241, 323, 280, 363), "exo": (321, 294, 350, 314), "top": (283, 256, 323, 298)},
    "blue": {"ego": (282, 186, 356, 295), "exo": (153, 250, 281, 381), "top": (371, 93, 532, 230)},
}
THINGS = list(BOXES)


@functools.cache
def network():
    """The shipped weights in eager torch, so that a test runs the code as it is now."""
    return load_eager(resource("models"), ModelConfig.read(resource("models"))).requires_grad_(False)


def views(cameras=VIEW_ORDER):
    return as_views({view: first_scene().poses[view][0] for view in cameras})


@functools.cache
def objects():
    return network().perceive(views())


def overlaps(view, box):
    """(detections,) the IoU of each with a box in pixels."""
    found = first_scene().frames[view].to_pixels(first_scene().detections[view].boxes.numpy())
    return torch.from_numpy(iou(found, box)[:, 0])


def detections(view):
    """(THINGS,) the index of each one's best box in a view."""
    best, indices = torch.stack([overlaps(view, BOXES[thing][view]) for thing in THINGS]).max(1)
    assert best.min() > MATCH_IOU
    return indices


def rows():
    """(THINGS,) the row in `objects()` of each: the likeliest thing among the boxes on it from above."""
    on_it = torch.stack([overlaps("top", BOXES[thing]["top"]) > MATCH_IOU for thing in THINGS])
    top = objects().members[:, -1]
    return objects().thing.where(on_it[:, top] & (top >= 0), -torch.inf).argmax(1)
