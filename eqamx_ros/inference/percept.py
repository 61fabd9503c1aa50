"""What the trained parts make of one view, before any question and before the views are matched."""

from typing import NamedTuple

import torch
from torch import Tensor

from eqamx_ros.core.speaker import EYE, POINTS
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.wholes import credit_wholes
from eqamx_ros.model.candidates import BODY, LEAD, PERSON, ROOM, Candidates
from eqamx_ros.model.geometry import BOXES

FAMILIAR = 0.5  # a view with more familiarity is more like the training's renders than like a photograph
# A real face shows less plainly that its look is meant, and whoever says "that" mostly looks at it.
_UNMEANT_ODDS = 0.25
_WORTH_POINTING_AT = 32  # the detector's favourites; the later candidates are there to be found by name
# Limbs, a robot's too, and furniture lie along every ray. They lose logits as far as their cues pass these.
_UNLIKE_A_BODY, _UNLIKE_FURNITURE, _UNWANTED_PENALTY = -0.7, -0.5, 2.0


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
    percept = Percept(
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
    return (
        percept
        if familiarity[0] > FAMILIAR
        else percept._replace(meant=_reconsidered(parts, view, percept, candidates.cues))
    )


def _reconsidered(parts: Parts, view: str, percept: Percept, cues: Tensor) -> Tensor:
    """`meant` for a photograph, where screening lets through far more junk and parts than in a render."""
    thing, lead = percept.scores[:, 0], percept.scores[:, 2]
    plausible = percept.scores[:, :2].amax(1).clamp(-6, 6) + 3 * lead + percept.meant[:-2].clamp_min(-7)
    kept = plausible[:_WORTH_POINTING_AT].topk(BOXES).indices
    inputs = (percept.boxes[kept][None], percept.scores[kept][None], percept.reading[None])
    again = parts.geometry(*inputs, torch.tensor([VIEWS.index(view)]))[2][0].exp()
    if percept.reading[POINTS][3 * EYE + 2] > 0:
        again[-1] *= _UNMEANT_ODDS
        again /= again.sum()
    unwanted = torch.maximum(cues[kept, BODY] - _UNLIKE_A_BODY, cues[kept, ROOM] - _UNLIKE_FURNITURE)
    odds = again[:-2] * (-_UNWANTED_PENALTY * unwanted.clamp_min(0)).exp()
    chances = torch.zeros_like(lead).index_put((kept,), odds * again[:-2].sum() / odds.sum().clamp_min(1e-12))
    merit = thing.clamp(-6, 4) / 3 + 3 * lead
    chances = credit_wholes(chances, percept.boxes, percept.embeddings[:, :-2], merit)
    return torch.cat([chances, again[-2:]]).clamp_min(1e-9).log()
