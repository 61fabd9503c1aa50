"""Train the two networks that see only boxes and rays: the layout of a view, and what its gesture means."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from eqamx_ros.model.detector import stack_views
from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.network import Network
from eqamx_ros.model.objectness import BoxFacts
from eqamx_ros.model.pointing import CHOICES, likeliest_wholes
from eqamx_ros.training.augmentation import aim_at_photos, blur_facts, mirror_half
from eqamx_ros.training.examples import PERSON, Example
from eqamx_ros.training.imagined import geometry_truth
from eqamx_ros.training.stage import StageTraining, Table, draw, fields_of, joined, masked_mean, stack

_LAYOUT_SCALE = (1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 1.0)  # half a metre counts like half the surface
_LAYOUT_BOXES = 20  # of a row's boxes: the rest are junk, which the layout barely hears
_TARGET_AREA = (0.001, 0.25)  # of a photograph: what people point at, and neither specks nor the table
_SALIENCE = (
    0.4  # the power of its area by which a thing is likelier to be pointed at than the many small ones
)


class BoxTables(NamedTuple):
    """The views of the examples, each cut down to its CHOICES likeliest boxes and their `BoxFacts`."""

    rendered: Table  # one row a view, in the form of an imagined one
    targets: Table  # rows for each labelled thing in a photograph; empty without photographs


@torch.no_grad()
def box_tables(network: Network, examples: Sequence[Example]) -> BoxTables:
    """The examples' boxes with their facts.

    Dropout stays on, so that the network is about as unsure of these views as it will be of new ones.
    """
    rendered, targets = [], []
    for part in (network.vq_fusion, network.objectness):
        part.train()
    for example in examples:
        for name, view in example.views.items():
            facts = network.judge_boxes(stack_views([view.detections]))[1]
            kept = likeliest_wholes(facts, CHOICES)[0]
            row = {key: values[0, kept] for key, values in facts._asdict().items()}
            row["boxes"], shows = view.stored.boxes[kept], view.shows[kept]
            if example.record:
                world = example.record.world
                things = torch.where(shows < len(world.things), shows, -1).numpy()
                truth = geometry_truth(world, name, world.cameras[name], things, name == "ego")
                rendered.append(
                    row | truth | view.gesture._asdict() | {"real": view.best[kept] & (shows >= 0)}
                )
                continue
            for thing, box in enumerate(torch.from_numpy(view.truth)):
                size = float((box[2:] - box[:2]).prod())
                if example.names[thing] != PERSON and _TARGET_AREA[0] < size < _TARGET_AREA[1]:
                    aimed = row | {"target": box, "hits": shows == thing, "frame": view.stored.half_size}
                    targets += [aimed] * round((size / _TARGET_AREA[0]) ** _SALIENCE)
    network.eval()
    return BoxTables(stack(rendered), stack(targets) if targets else {})


def with_facts(imagined: Table, rendered: Table) -> Table:
    """Give imagined boxes the facts of rendered ones: a thing those of a thing, and junk those of junk."""
    facts = {name: rendered[name].flatten() for name in BoxFacts._fields}
    real, shape = rendered["real"].flatten(), imagined["real"].shape
    drawn = []
    for wanted in (real, ~real):
        pool = {name: values[wanted if wanted.any() else ...] for name, values in facts.items()}
        drawn.append(draw(pool, shape.numel()))
    return imagined | {
        name: torch.where(imagined["real"], drawn[0][name].view(shape), drawn[1][name].view(shape))
        for name in facts
    }


def _inputs(table: Table) -> tuple[Tensor, BoxFacts, Gesture, Tensor]:
    return table["boxes"], fields_of(BoxFacts, table), fields_of(Gesture, table), table["view"]


class GeometryTraining(StageTraining):
    """Trains `Geometry`. A batch is imagined views, then rendered ones."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        table = mirror_half(joined(batch))
        for key in ("boxes", "layout", "placed", *BoxFacts._fields):
            table[key] = table[key][:, :_LAYOUT_BOXES]
        layout, precision = self.network(*_inputs(table))
        error = (layout - table["layout"]) * layout.new_tensor(_LAYOUT_SCALE)
        placed = table["placed"]
        # Relations between objects need their differences, in which a shared error cancels.
        shared = (error * placed[..., None]).sum(1, keepdim=True) / (placed.sum(1)[:, None, None] + 1e-6)
        own = (error - shared).abs()[..., :6].mean(-1)
        sharpness = -(own.detach() * 10 + 0.2).log()
        return {
            "layout": masked_mean(2 * error.abs().mean(-1) + 4 * own, placed),
            "precision": 0.3 * masked_mean((precision - sharpness).square(), placed),
        }


class PointingTraining(StageTraining):
    """Trains `Pointing`.

    A batch is imagined views and rendered ones; with photographs, then more imagined ones, whose gestures are
    moved into the photographs of the last table.
    """

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        tables = batch[:2] + ([aim_at_photos(*batch[2:])] if batch[2:] else [])
        table = blur_facts(mirror_half(joined(tables)))
        opinions = self.network.opinions(*_inputs(table))
        surprise = -opinions.masked_fill(~table["meant"], -1e4).logsumexp(2).mean(0)
        plain = sum(len(part["view"]) for part in batch[:2])
        losses = {"meant": surprise[:plain].sum() / len(surprise)}
        return losses | {"meant_in_photos": surprise[plain:].sum() / len(surprise)}
