"""Find which candidates of different views are one object, and which side each camera is on."""

from collections.abc import Mapping
from itertools import combinations, product

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from eqamx_ros.core.speaker import SETTING
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import Percept
from eqamx_ros.model.geometry import turn

MATCHED = 14  # candidates a view that are tried: the likeliest things
_LEAST_LOGIT = -2.0  # a pair that is each other's best choice is likelier than its logit alone says
_LAYOUT_WEIGHT = (
    0.5  # of the matches against the gesture reader's view of the sides: they are not independent
)
_STIFFNESS = 0.4  # ridge on the affine map between two layouts, so that three matches cannot fold it


def likeliest_things(percept: Percept) -> Tensor:
    """The indices of the candidates that take part in matching."""
    return torch.maximum(percept.scores[:, 0].sigmoid(), percept.meant[:-2].exp()).topk(MATCHED).indices


def match_views(parts: Parts, percepts: Mapping[str, Percept]) -> tuple[Tensor, dict[str, int]]:
    """Each object's candidate in each of VIEWS, or -1, (objects, views); and each view's side."""
    # Ego comes last: its layout, seen from a turning head, is the least sure.
    views = [view for view in reversed(VIEWS) if view in percepts]
    tried = {view: likeliest_things(percepts[view]) for view in views}
    traits = {view: percepts[view].traits()[tried[view]][None] for view in views}
    layouts = {view: percepts[view].layout[tried[view]] for view in views}

    def logits(a: str, b: str, layouts_of_b: Tensor) -> np.ndarray:
        count = len(layouts_of_b)
        first, second = (traits[view].expand(count, -1, -1) for view in (a, b))
        return np.asarray(parts.match(first, layouts[a].expand(count, -1, -1), second, layouts_of_b))

    turned = {(a, b): turn(layouts[b], torch.arange(4)[:, None]) for a, b in combinations(views, 2)}
    by_turn = {(a, b): logits(a, b, layout) for (a, b), layout in turned.items()}
    sides = _choose_sides(percepts, by_turn)
    affinity = {}
    for a, b in turned:
        quarters = (sides[a] - sides[b]) % 4
        aligned = _align(turned[a, b][quarters], layouts[a], by_turn[a, b][quarters])
        affinity[a, b] = logits(a, b, aligned[None])[0]
    return _members(_cluster(views, affinity), tried, percepts), sides


def _assign(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = linear_sum_assignment(np.maximum(logits, _LEAST_LOGIT), maximize=True)
    good = logits[rows, columns] > _LEAST_LOGIT
    return rows[good], columns[good]


def _choose_sides(
    percepts: Mapping[str, Percept], by_turn: Mapping[tuple[str, str], np.ndarray]
) -> dict[str, int]:
    support = {
        pair: [(table[_assign(table)] - _LEAST_LOGIT).sum() for table in by_turn[pair]] for pair in by_turn
    }
    priors = {
        view: percept.reading[SETTING][:4].log_softmax(0).tolist() for view, percept in percepts.items()
    }

    def score(sides: dict[str, int]) -> float:
        matches = sum(support[a, b][(sides[a] - sides[b]) % 4] for a, b in support)
        return float(_LAYOUT_WEIGHT * matches + sum(priors[view][side] for view, side in sides.items()))

    options = product(*((0,) if view == "ego" else range(4) for view in percepts))
    return max((dict(zip(percepts, option, strict=True)) for option in options), key=score)


def _align(layout: Tensor, onto: Tensor, logits: np.ndarray) -> Tensor:
    """Bend a layout towards another's by the affine map that their first matches suggest."""
    rows, columns = _assign(logits)
    weights = torch.from_numpy(logits[rows, columns]).sigmoid()[:, None]
    basis = torch.cat([layout[:, :3], torch.ones(len(layout), 1)], 1)
    used = basis[columns]
    normal = used.T @ (weights * used) + _STIFFNESS * torch.eye(4)
    return layout + basis @ torch.linalg.solve(normal, used.T @ (weights * (onto[rows] - layout[columns])))


def _cluster(views: list[str], affinity: Mapping[tuple[str, str], np.ndarray]) -> list[dict[str, int]]:
    objects = [{views[0]: index} for index in range(MATCHED)]
    for view in views[1:]:
        logits = np.array(
            [np.mean([affinity[seen, view][at] for seen, at in item.items()], 0) for item in objects]
        )
        rows, columns = _assign(logits)
        for row, column in zip(rows, columns, strict=True):
            objects[row][view] = column
        objects += [{view: index} for index in range(MATCHED) if index not in columns]
    return objects


def _members(
    objects: list[dict[str, int]], tried: Mapping[str, Tensor], percepts: Mapping[str, Percept]
) -> Tensor:
    chosen = {view: indices.tolist() for view, indices in tried.items()}
    rows = [[chosen[view][item[view]] if view in item else -1 for view in VIEWS] for item in objects]
    for view, percept in percepts.items():
        rest = (index for index in range(len(percept.boxes)) if index not in chosen[view])
        rows += [[index if other == view else -1 for other in VIEWS] for index in rest]
    return torch.tensor(rows)
