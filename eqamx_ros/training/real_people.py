"""Tune the gesture and hand readers on photographs of people, so that an idle hand is no gesture.

The photographs' labels only rule out what cannot be. For the rest, such as rays, a reader is held to what it
said before, and to the simulator's truth about renders.
"""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.model.gesture import SpeakerMaps, rays_under
from eqamx_ros.training.gesture import (
    ON_DETAILS,
    ON_VIEWS,
    gathered,
    keypoint_logits,
    read_noisily,
    rendered_losses,
)
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import StageTraining, Table, batches, joined, masked_mean

# For each kind of sample: its reader, and its rows in a batch of size 1 from renders and from photographs.
_KINDS = {
    "view": ("gesture_reader", 1, 0.75),
    "close": ("gesture_reader", 3, 2),
    "detail": ("hand_reader", 3, 2),
}
_AT_ONCE = 64  # samples


def prepare_real_people(
    readers: nn.Module,
    schedule: Schedule,
    views: Sequence[Table],
    details: Sequence[Table],
    people: Sequence[Table],
) -> tuple[StageTraining, Iterator[list[Table]]]:
    """The stage's training and batches, from `gesture_samples`, `hand_samples` and `photo_samples`."""
    sources = {}
    for kind, (reader, rendered, photographed) in _KINDS.items():
        if table := gathered(details) if kind == "detail" else gathered(views, f"{kind}."):
            sources[f"rendered_{kind}"] = table, math.ceil(schedule.batch * rendered)
        if table := gathered(people, f"{kind}."):
            table = with_targets(readers.get_submodule(reader), table)
            sources[kind] = table, math.ceil(schedule.batch * photographed)
    return RealPeopleTraining(readers, schedule.lr, schedule.steps, [*sources]), batches(*sources.values())


@torch.no_grad()
def with_targets(reader: nn.Module, samples: Table) -> Table:
    """A table of `photo_samples`, with what the reader makes of each within what its labels allow."""
    parts = []
    for patches, allowed in zip(
        *(samples[key].split(_AT_ONCE) for key in ("patches", "allowed")), strict=True
    ):
        maps = SpeakerMaps(*reader(patches.float()))
        keypoints = keypoint_logits(maps).masked_fill(~allowed, -1e4).log_softmax(-1)
        rays = rays_under(maps, keypoints[..., :-1].softmax(-1))
        said = {"rays": rays, "person": maps.person.sigmoid(), "setting": maps.setting}
        parts.append(said | {"keypoints": keypoints.exp().half()})
    return joined(parts) | {key: samples[key] for key in ("patches", "idle")}


class RealPeopleTraining(StageTraining):
    """The network holds the two readers. A batch has a table for each of `kinds`: "view", "close" and
    "detail" from photographs, and the same after "rendered_" from renders."""

    weight_decay = 0.0

    def __init__(self, network: nn.Module, lr: float, steps: int, kinds: Sequence[str]) -> None:
        super().__init__(network, lr, steps)
        self.kinds = kinds
        self._start = [weight.detach().clone() for weight in network.parameters()]

    @torch.no_grad()
    def on_train_end(self) -> None:
        """Go halfway back. With no real pointing to learn from, the tuned readers doubt real pointers too."""
        for weight, start in zip(self.network.parameters(), self._start, strict=True):
            weight.lerp_(start.to(weight), 0.5)

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        losses = {}
        for kind, table in zip(self.kinds, batch, strict=True):
            reader, detail = self.network[_KINDS[kind.removeprefix("rendered_")][0]], kind.endswith("detail")
            if kind in _KINDS:
                own = _photo_losses(read_noisily(reader, table["patches"]), table, detail)
            else:
                own = rendered_losses(reader, table, ON_DETAILS if detail else ON_VIEWS)
            losses[kind] = torch.stack(list(own.values())).sum()
        return losses


def _photo_losses(maps: SpeakerMaps, table: Table, detail: bool) -> dict[str, Tensor]:
    wanted, emphasis = table["keypoints"], ON_DETAILS if detail else ON_VIEWS
    rays, before = rays_under(maps, functional.normalize(wanted[..., :-1], p=1.0, dim=-1)), table["rays"]
    anchored, binary = 1 - wanted[:, [KNUCKLE, EYE], -1], functional.binary_cross_entropy_with_logits
    aimed = before[..., 4].sigmoid()
    if detail:
        aimed[:, 0] *= ~table["idle"]
    return {
        "points": -(keypoint_logits(maps).log_softmax(-1) * wanted).sum(-1).mean(),
        "rays": emphasis.ray * masked_mean((rays - before)[..., :4].abs().sum(-1) / 2, anchored),
        "aimed": emphasis.aimed * masked_mean(binary(rays[..., 4], aimed, reduction="none"), anchored),
        "person": emphasis.person * binary(maps.person, table["person"]),
        "setting": 0.1 * (maps.setting - table["setting"]).abs().mean(),
    }
