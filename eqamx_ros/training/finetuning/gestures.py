"""Teach which object this speaker's gestures mean, and which poses mean nothing."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from eqamx_ros.model.gesture import Gesture
from eqamx_ros.model.layers import pick
from eqamx_ros.model.network import Network
from eqamx_ros.model.objectness import BoxFacts
from eqamx_ros.model.pointing import CHOICES, Pointing, likeliest_wholes, pick_facts
from eqamx_ros.training.finetuning.examples import Lesson, TaughtScene
from eqamx_ros.training.finetuning.lesson_training import LessonTraining, drift, lesson_batches, surprise
from eqamx_ros.training.run import Run
from eqamx_ros.training.stage import Table, fields_of, joined

_JITTER = 0.01  # picture units, on boxes and keypoints, so that a few dozen views are not learnt by heart
_FACT_JITTER = 0.3  # on the boxes' logits
_DRIFT_WEIGHT = 0.1  # weight against the lessons: light, for this speaker's habits are meant to win
_NOBODY = -1  # the place among `Pointing`'s probabilities of there being no gesture


class GestureTuning(LessonTraining):
    """Trains `Pointing`. A row is one view, with the CHOICES boxes that it chooses among."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        taught, retained = batch
        noise = {"boxes": _JITTER / 2, "points": _JITTER, "thing": _FACT_JITTER, "whole": _FACT_JITTER}
        shaken = taught | {
            key: taught[key] + size * torch.randn_like(taught[key]) for key, size in noise.items()
        }
        return {
            "meant": surprise(_meant(self.network, shaken), taught["wanted"]).mean(),
            "drift": _DRIFT_WEIGHT * drift(_meant(self.network, retained), retained["earlier"]).mean(),
        }


def teach_gestures(
    run: Run, network: Network, examples: Sequence[TaughtScene], warn: Callable[[str], None]
) -> None:
    """Change `network`, if any line says what a gesture means."""
    views = joined([_view_rows(network, example, warn) for example in examples])
    labelled = views["wanted"].any(1)
    if labelled.any():
        # The demo's views have no lessons, so some are always left to retain.
        taught, retained = (
            {key: rows[mask] for key, rows in views.items()} for mask in (labelled, ~labelled)
        )
        run.stage(
            "gestures",
            network.pointing,
            lambda plan: (GestureTuning(network.pointing, plan), lesson_batches(taught, retained, plan)),
        )


def _meant(pointing: Pointing, table: Table) -> Tensor:
    facts, gesture = fields_of(BoxFacts, table), fields_of(Gesture, table)
    return pointing.opinions(table["boxes"], facts, gesture, table["view"]).mean(0).softmax(-1)


@torch.no_grad()
def _view_rows(network: Network, example: TaughtScene, warn: Callable[[str], None]) -> Table:
    views = example.views
    _, facts = network.judge_boxes(views.detections)
    kept = likeliest_wholes(facts, CHOICES)
    rows = pick_facts(facts, kept)._asdict() | views.gesture._asdict()
    rows |= {"boxes": pick(views.detections.boxes, kept), "view": views.view}
    earlier = _meant(network.pointing, rows)
    # Of several views, one that shows no gesture must not be taught to guess.
    showing = (earlier[:, _NOBODY] < 0.5) | (len(views.view) == 1)
    wanted = torch.zeros_like(earlier, dtype=torch.bool)
    for lesson in example.lessons:
        wanted[:, _NOBODY] |= lesson.denies_gesture
        if lesson.is_gestured:
            boxes = _referent_boxes(example, lesson, kept) & showing[:, None]
            wanted[:, :CHOICES] |= boxes
            if not boxes.any():
                cause = "the model takes its box for no whole thing" if showing.any() else "no view shows one"
                warn(f"{lesson.source} teaches no gesture: {cause}")
    return rows | {"earlier": earlier, "wanted": wanted}


def _referent_boxes(example: TaughtScene, lesson: Lesson, kept: Tensor) -> Tensor:
    """Which of each camera's boxes `kept`, (cameras, CHOICES), show the line's referent."""
    members = example.objects.members[lesson.referent][:, example.views.view]  # (referents, cameras)
    return (members[..., None] == kept).any(0)
