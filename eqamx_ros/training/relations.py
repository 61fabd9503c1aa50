"""Train what is judged of fused objects: which are things, which is meant, and where each stands."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.query import LOCATIONS
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.geometry import turn
from eqamx_ros.model.objects import Cameras, Sightings, mean_over_views, pick_sightings
from eqamx_ros.model.relations import BEARINGS
from eqamx_ros.sim.questions.facts import TrueFacts, members
from eqamx_ros.sim.world import relations
from eqamx_ros.training.box_labels import UNKNOWN
from eqamx_ros.training.examples import NOTHING
from eqamx_ros.training.perceived import Perceived
from eqamx_ros.training.stage import StageTraining, Table, binary_loss, fields_of, masked_mean, stack

_OBJECTS = 18  # of a scene, the likeliest things
_HESITATION = 0.02  # picture units within which a photograph does not say which is left or in front
_HALF_TO_THIRD = 0.33  # of the way from a picture's centre to its rim
_NEXT_GAP = (0.4, 1.0)  # free space in a photograph, in the things' mean size: "next to" it, and not


def relation_table(scenes: Sequence[Perceived]) -> Table:
    """One row a render or a lone photograph. Labels are 1, 0 or UNKNOWN."""
    rows = []
    for scene in (scene for scene in scenes if scene.example.record or len(scene.example.views) == 1):
        objects = scene.objects
        thing = mean_over_views(objects.sightings.thing, objects.sightings.seen).sigmoid() * objects.valid
        votes = objects.sightings.meant.sum(1)
        chosen = (thing * objects.sightings.seen.sum(1) + votes - 9 * ~objects.valid).topk(_OBJECTS).indices
        sightings = pick_sightings(objects.sightings, chosen)
        row = sightings._asdict() | objects.cameras._asdict()
        row["mean_codes"] = functional.normalize(thing, p=1, dim=0) @ objects.codes
        if scene.example.record:
            row |= _rendered(scene, chosen) | {"quarters": torch.tensor([0, int(objects.observer_side)])}
        else:
            row |= _photographed(sightings, int(objects.observer_side))
        rows.append(row)
    return stack(rows)


def _rendered(scene: Perceived, chosen: Tensor) -> Table:
    """The simulator's truth, which is unknown from a side that was misjudged."""
    world, sightings = scene.rendered
    things, prime = (
        torch.where(column < len(world.things), column, NOTHING)[chosen] for column in scene.things
    )
    objects, sides = scene.objects, (0, world.cameras["exo"].side)
    known = all(world.cameras[view].side == objects.sides[VIEWS.index(view)] for view in sightings)
    trusted = torch.tensor([known, known and sides[1] == objects.observer_side])
    layouts = [relations.layout(world, side) for side in sides]
    places = np.stack([relations.all_locations(layout).T for layout in layouts])
    pairs = np.stack([_with_sizes(relations.all_relations(world, layout), layout) for layout in layouts])
    real = (things != NOTHING) & trusted[:, None]
    distinct = real[:, :, None] & real[:, None] & (things[:, None] != things)
    gestured = TrueFacts(world, sightings).gestured
    meant = torch.isin(things, torch.tensor(members(gestured), dtype=things.dtype))
    return {
        "places": _labels(torch.from_numpy(places)[:, things] * real[..., None]),
        "pairs": _labels(torch.from_numpy(pairs)[:, things][:, :, things] * distinct[..., None]),
        "is_thing": (prime != NOTHING).to(torch.int8),
        "is_meant": torch.cat([meant, ~meant.any(0, True)]),
    }


def _with_sizes(verdicts: np.ndarray, layout: np.ndarray) -> np.ndarray:
    lead = layout[:, None, relations.LOG_SIZE] - layout[:, relations.LOG_SIZE]
    larger = np.sign(lead) * (abs(lead) > relations.LOG_SIZE_MARGIN / 2)
    return np.concatenate([verdicts, larger[None].astype(verdicts.dtype)]).transpose(1, 2, 0)


def _photographed(sightings: Sightings, own_side: int) -> Table:
    """Labels by rule, from where the boxes lie in the picture, for the camera's side and a random one."""
    quarters = torch.stack([torch.randint(4, ()), torch.tensor(own_side)])
    layouts = turn(sightings.picture_layout.sum(1), quarters[:, None])
    # In a room, all that is left of the middle is "on the left". Moved outwards, it is in the left third.
    outwards = layouts + layouts.sign() * _HALF_TO_THIRD
    places = np.stack([relations.all_locations(layout.numpy()).T for layout in outwards])
    x, y, z, size = (layouts[:, :, None, 3:] - layouts[:, None, :, 3:]).unbind(-1)
    boxes = sightings.boxes.sum(1)
    free = torch.maximum(boxes[:, None, :2] - boxes[:, 2:], boxes[:, :2] - boxes[:, None, 2:]).clamp_min(0)
    sides = layouts[0, :, -1].exp()
    gap = free.norm(dim=-1) / ((sides[:, None] + sides) / 2)
    # A thing that is higher in the picture and off to one side may be behind, and not above.
    above = torch.where(z > _HESITATION, (free[..., 0] == 0).float(), -1)
    verdicts = {"right": _sign(x, _HESITATION), "behind": _sign(y, _HESITATION), "above": above}
    verdicts |= {"left": -verdicts["right"], "front": -verdicts["behind"], "below": above.transpose(1, 2)}
    verdicts["next"] = ((gap < _NEXT_GAP[0]).float() - (gap > _NEXT_GAP[1]).float()).expand_as(x)
    verdicts["large"] = _sign(size, relations.LOG_SIZE_MARGIN / 2)
    pairs = torch.stack([verdicts[name] for name in BEARINGS], -1) * (1 - torch.eye(len(boxes)))[..., None]
    # The middle of a picture is its centre, however far away that is.
    places[..., LOCATIONS.index("center")] = -np.sign(layouts[..., [0, 2]].abs().amax(-1).numpy() - 0.4)
    return {
        "places": _labels(torch.from_numpy(places)),
        "pairs": _labels(pairs),
        "is_thing": torch.full((len(boxes),), UNKNOWN, dtype=torch.int8),
        "is_meant": torch.zeros(len(boxes) + 1, dtype=torch.bool),
        "quarters": quarters,
    }


def _sign(values: Tensor, margin: float) -> Tensor:
    return values.sign() * (values.abs() > margin)


def _labels(verdicts: Tensor) -> Tensor:
    """From yes, unclear and no as 1, 0 and -1."""
    return torch.where(verdicts == 0, UNKNOWN, (verdicts > 0).long()).to(torch.int8)


class RelationTraining(StageTraining):
    """A batch is one table. The network holds `salience` and `relations`."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        sightings, cameras = fields_of(Sightings, table), fields_of(Cameras, table)
        thing, meant = self.network.salience(sightings, cameras)
        shelf = mean_over_views(cameras.shelf, cameras.present)
        places, pairs = self.network.relations(sightings, table["mean_codes"], shelf, table["quarters"])
        surprise = -((meant.exp() * table["is_meant"]).sum(1) + 1e-4).log()
        return {
            "thing": 2 * binary_loss(thing, table["is_thing"]),
            "meant": masked_mean(surprise, table["is_meant"].any(1)),
            "places": 2 * binary_loss(places, table["places"]),
            "pairs": 4 * binary_loss(pairs, table["pairs"]),
        }
