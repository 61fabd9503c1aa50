"""Train the matcher on pairs of views: those of one rendered scene, and photographs that share nothing."""

from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.model.geometry import turn
from eqamx_ros.model.matcher import MATCHED, MatchCues
from eqamx_ros.model.network import VIEW_ORDER, Network
from eqamx_ros.training.examples import NOTHING, Example
from eqamx_ros.training.stage import StageTraining, Table, stack


@torch.no_grad()
def matching_table(network: Network, examples: Sequence[Example]) -> Table:
    """One row a pair of views. Each field of `MatchCues` has the two side by side, (2, MATCHED, ...)."""
    rows = []
    for example in (example for example in examples if len(example.views) > 1):
        views = as_views(example.views)
        codes, facts = network.judge_boxes(views.detections)
        layout, precision = network.geometry(views.detections.boxes, facts, views.gesture, views.view)
        names = [name for name in VIEW_ORDER if name in example.views]
        sides = torch.tensor(
            [example.record.world.cameras[name].side if example.record else 0 for name in names]
        )
        turned = turn(layout, -sides[:, None])
        traits = MatchCues(codes, views.detections.vectors, facts.thing.sigmoid(), precision, turned)
        shows = torch.stack(
            [torch.where(example.views[n].best, example.views[n].shows, NOTHING) for n in names]
        )
        kept = facts.thing.topk(MATCHED).indices
        for pair in map(torch.tensor, combinations(range(len(names)), 2)):
            first, second = shows[pair[:, None], kept[pair]]
            row = {key: values[pair[:, None], kept[pair]].half() for key, values in traits._asdict().items()}
            rows.append(row | {"same": ((first[:, None] == second) & (second != NOTHING)).float()})
    return stack(rows)


class MatchingTraining(StageTraining):
    """Trains `Matcher`. A batch is one table of view pairs."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        table["layout"] = turn(
            table["layout"], torch.randint(4, (len(table["same"]), 1, 1), device=self.device)
        )
        first, second = (MatchCues(*(table[name][:, at] for name in MatchCues._fields)) for at in (0, 1))
        logits = self.network.logits(first, second, second.layout)
        return {"same": 10 * functional.binary_cross_entropy_with_logits(logits, table["same"])}
