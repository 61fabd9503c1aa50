"""Train the networks that reason about places: one view's geometry, and the matching of two views."""

from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.speaker import EYES, HAND, POINTS, READING_DIM, SETTING
from eqamx_ros.inference.matching import likeliest_things
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import Percept, interpret
from eqamx_ros.model.geometry import BOXES, turn
from eqamx_ros.training.estrangement import estrange
from eqamx_ros.training.imagined import geometry_truth
from eqamx_ros.training.objects import random_trust
from eqamx_ros.training.sightings import NOTHING, SeenScene
from eqamx_ros.training.stage import StageTraining, Table, masked_mean, stack

_LAYOUT_SCALE = (1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 1.0)  # half a metre counts like half the surface


def perceive(parts: Parts, scene: SeenScene, trust: float) -> dict[str, Percept]:
    """The scene's percepts, with familiarity scaled by `trust`."""
    return {
        view: interpret(parts, view, seen.candidates, seen.reading, trust)
        for view, seen in scene.views.items()
    }


def geometry_table(parts: Parts, scenes: Sequence[SeenScene]) -> Table:
    """One row a rendered view, in the form of an imagined one."""
    rows = []
    for scene, trust in zip(scenes, random_trust(len(scenes)).tolist(), strict=True):
        world = scene.record.world
        for view, percept in perceive(parts, scene, trust).items():
            kept = percept.scores[:, :2].amax(1).topk(BOXES).indices
            shows = scene.views[view].shows[kept].numpy()
            truth = geometry_truth(world, view, world.cameras[view], shows, view == "ego")
            rows.append(
                truth
                | {"boxes": percept.boxes[kept], "scores": percept.scores[kept], "reading": percept.reading}
            )
    return stack(rows)


class GeometryTraining(StageTraining):
    """A batch is imagined views, then rendered ones."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        table = _mirror_half({key: torch.cat([part[key] for part in batch]) for key in batch[0]})
        table = estrange(table)
        layout, precision, meant = self.network.judgements(
            table["boxes"], table["scores"], table["reading"], table["view"]
        )
        error = (layout - table["layout"]) * layout.new_tensor(_LAYOUT_SCALE)
        placed = table["placed"]
        # Relations between objects need their differences, in which a shared error cancels.
        shared = (error * placed[..., None]).sum(1, keepdim=True) / (placed.sum(1)[:, None, None] + 1e-6)
        own = (error - shared).abs()[..., :6].mean(-1)
        sharpness = -(own.detach() * 10 + 0.2).log()
        return {
            "layout": masked_mean(2 * error.abs().mean(-1) + 4 * own, placed),
            "precision": 0.3 * masked_mean((precision - sharpness).square(), placed),
            "meant": -meant.masked_fill(~table["meant"], -1e4).logsumexp(2).mean(),
        }


def _mirror_half(table: Table) -> Table:
    """Flip every other picture left to right."""
    signs = torch.ones(READING_DIM, device=table["reading"].device)
    signs[POINTS][0::3] = signs[HAND.start] = signs[EYES.start] = signs[SETTING.stop - 1] = -1
    table["reading"][::2] *= signs
    table["boxes"][::2] = table["boxes"][::2][..., [2, 1, 0, 3]] * signs.new_tensor([-1, 1, -1, 1])
    table["layout"][::2] *= signs.new_tensor([-1, 1, 1, -1, 1, 1, 1])
    return table


def matching_table(parts: Parts, scenes: Sequence[SeenScene]) -> Table:
    """One row a pair of views, each with its likeliest things."""
    rows = []
    for scene, trust in zip(scenes, random_trust(len(scenes)).tolist(), strict=True):
        views = []
        for view, percept in perceive(parts, scene, trust).items():
            kept, seen = likeliest_things(percept), scene.views[view]
            layout = turn(percept.layout[kept], torch.tensor(-scene.record.world.cameras[view].side))
            views.append(
                (percept.traits()[kept].half(), layout, torch.where(seen.best, seen.shows, NOTHING)[kept])
            )
        for (a, a_layout, a_shows), (b, b_layout, b_shows) in combinations(views, 2):
            same = (a_shows[:, None] == b_shows) & (b_shows != NOTHING)
            rows.append({"a": a, "a_layout": a_layout, "b": b, "b_layout": b_layout, "same": same.float()})
    return stack(rows)


class MatchingTraining(StageTraining):
    """A batch is one table of view pairs."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        quarters = torch.randint(4, (len(table["same"]), 1), device=self.device)
        first, second = turn(table["a_layout"], quarters), turn(table["b_layout"], quarters)
        logits = self.network(table["a"], first, table["b"], second)
        return {"same": 10 * functional.binary_cross_entropy_with_logits(logits, table["same"])}
