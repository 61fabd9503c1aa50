"""What each detected box truly is, as far as its picture's labels tell. UNKNOWN costs nothing in a loss."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from eqamx_ros.core.boxes import area, intersection, iou
from eqamx_ros.model.words import ANATOMY, KnownWords
from eqamx_ros.sim.render.renderer import BACKGROUND, BYSTANDER, SPEAKER, SURFACE
from eqamx_ros.training.examples import NOTHING, PERSON, Example, LabelledView
from eqamx_ros.training.stage import Table

UNKNOWN = -1
_POOR_IOU = 0.25  # a box that overlaps a labelled thing this much, and is not its best, is a part or a group
_NEAR_SYNONYM = 0.5  # logits: "mug" beats the labelled "cup" by about so much


def render_labels(example: Example, name: str) -> Table:
    """The targets of `BoxFacts`, each (boxes,). The room's own furniture is in no label, so it is unknown."""
    view, person_box = example.views[name], _shows_person(example, example.views[name])
    assert example.record is not None
    labels = np.array(Image.open(example.record.labels_path(name)))
    size = np.tile(labels.shape[::-1], 2)
    boxes = (view.stored.boxes.numpy() * np.sqrt(size[:2].prod()) + size / 2).clip(0).astype(int)
    counts = np.array(
        [np.bincount(labels[y0 : y1 + 1, x0 : x1 + 1].ravel(), minlength=256) for x0, y0, x1, y1 in boxes]
    )
    pixels = counts.sum(1).clip(1)
    # A small box on the bare surface is a shadow or a pattern, and known to be no object.
    room = (counts[:, BACKGROUND] + counts[:, SURFACE] * (pixels > labels.size / 10)) / pixels
    body = torch.from_numpy((counts[:, SPEAKER] + counts[:, BYSTANDER]) / pixels)
    other_thing = (view.shows != NOTHING) & ~person_box
    return {
        "thing": (view.best & ~person_box).long(),
        "whole": _label(view.best, ~(torch.from_numpy(room > 0.7) & (view.shows == NOTHING))),
        "person": _label(person_box | ((body > 0.45) & ~other_thing), other_thing | (body < 0.1)),
    }


def photo_labels(example: Example, name: str, words: KnownWords, classes: Tensor) -> Table:
    """The targets of `BoxFacts` for a photograph, whose labelled `classes` have these detector vectors.

    Only those classes are labelled, so a box on something else is no background. A box is known to be no
    whole thing only where the labels speak: it overlaps a labelled thing poorly, it is a limb, or the
    detector takes it for a labelled class and no label bears that out.
    """
    view = example.views[name]
    found, person_box = view.detections, _shows_person(example, view)
    logits = found.vectors @ words.detector.T
    anatomy, things = logits[:, : len(ANATOMY)].amax(1), logits[:, words.body_names :].amax(1)
    labelled_class = (found.vectors @ classes.T).amax(1) > things - _NEAR_SYNONYM
    overlap = torch.from_numpy(iou(found.boxes, view.truth).max(1, initial=0))
    people = view.truth[[kind == PERSON for kind in example.names]]
    in_person = torch.from_numpy(
        intersection(found.boxes, people).max(1, initial=0) / (area(found.boxes) + 1e-9)
    )
    other_thing = (view.shows != NOTHING) & ~person_box
    limb = (in_person > 0.8) & (anatomy > things) & ~other_thing
    spoken_for = (overlap > _POOR_IOU) | limb | (labelled_class & (not example.crowds))
    apart = (in_person < 0.3) & (PERSON not in example.crowds)
    return {
        "thing": _label(view.best & ~person_box, spoken_for),
        "whole": _label(view.best, spoken_for),
        "person": _label(person_box | limb, other_thing | apart),
    }


def _shows_person(example: Example, view: LabelledView) -> Tensor:
    return torch.tensor([*(name == PERSON for name in example.names), False])[view.shows]


def _label(yes: Tensor, known: Tensor) -> Tensor:
    return torch.where(yes, 1, torch.where(known, 0, UNKNOWN))
