"""What the trained parts make of one view, before any question and before the views are matched."""

from typing import NamedTuple

import torch
from torch import Tensor

from eqamx_ros.core.terms import VIEWS
from eqamx_ros.inference.parts import Parts
from eqamx_ros.model.candidates import LEAD, PERSON, Candidates


class Percept(NamedTuple):
    """One row for each candidate, but for `meant` and `reading`."""

    boxes: Tensor  # (n, 4) in picture units
    embeddings: Tensor  # (n, TEXT_DIM + 2) the detector's
    codes: Tensor  # (n, CODE_DIM)
    familiarity: Tensor  # (n,)
    scores: Tensor  # (n, 5) see `Geometry`
    layout: Tensor  # (n, LAYOUT_DIM) from the view's own side
    precision: Tensor  # (n,)
    meant: Tensor  # (n + 2,) see `ViewGeometry`
    reading: Tensor  # (READING_DIM,)

    def traits(self) -> Tensor:
        """What the `Matcher` compares."""
        standing = torch.stack([self.familiarity, self.scores[:, 0].sigmoid(), self.precision], 1)
        return torch.cat([self.codes, self.embeddings[:, :-2], standing], 1)


def interpret(
    parts: Parts, view: str, candidates: Candidates, reading: Tensor, trust: float = 1.0
) -> Percept:
    """`trust` scales the familiarity: training lowers it to rehearse photographs."""
    looks, familiarity = parts.looks(candidates.embeddings, candidates.patches)
    familiarity = familiarity * trust
    boxes = candidates.boxes[None]
    scores = parts.screen(boxes, candidates.cues[None], looks[None], familiarity[None])
    cues = torch.stack([candidates.cues[:, LEAD], familiarity, candidates.cues[:, PERSON]], 1)
    scores = torch.cat([scores, cues[None]], -1)
    codes = parts.encode(looks, candidates.crops / 255, candidates.white)
    layout, precision, meant = parts.geometry(boxes, scores, reading[None], torch.tensor([VIEWS.index(view)]))
    return Percept(
        boxes[0],
        candidates.embeddings,
        codes,
        familiarity,
        scores[0],
        layout[0],
        precision[0],
        meant[0],
        reading,
    )
