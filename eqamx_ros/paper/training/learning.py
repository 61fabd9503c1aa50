"""The paper's loss and optimizer, over labelled embeddings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor
from torch.nn import functional

from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.paper.backbones.base import Backbone
from eqamx_ros.paper.training.features import see_scenes
from eqamx_ros.paper.training.recipe import PaperRecipe
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.training.stage import Table

Answers = Mapping[str, Sequence[str]]  # for each task, what its head chooses from

UNSEEN = -1  # the label of an answer that no training question had
_TEMPERATURES = torch.logspace(-0.3, 1, 40)
_FEWEST_TO_CALIBRATE = 20  # questions of a task; a temperature from fewer is noise


def answers_of(questions: Sequence[QuestionLine], tasks: Sequence[str]) -> dict[str, list[str]]:
    """The canonical answers of those of `tasks` that have questions."""
    found = {task: {q.expected.answers[0] for q in questions if q.expected.task == task} for task in tasks}
    return {task: sorted(answers) for task, answers in found.items() if answers}


def labels_of(questions: Sequence[QuestionLine], answers: Answers) -> Table:
    """Each question's `task` and `answer`, as numbers."""
    tasks = list(answers)
    places = {(task, answer): place for task in tasks for place, answer in enumerate(answers[task])}
    expected = [question.expected for question in questions]
    return {
        "task": torch.tensor([tasks.index(item.task) for item in expected]),
        "answer": torch.tensor([places.get((item.task, item.answers[0]), UNSEEN) for item in expected]),
    }


def network_options(
    recipe: PaperRecipe, visual_dim: int, verbal_dim: int, answers: Answers
) -> dict[str, Any]:
    """The arguments of `PaperNetwork`."""
    return {
        "visual_dim": visual_dim,
        "verbal_dim": verbal_dim,
        "answers": answers,
        "dim": recipe.embedding,
        "codebooks": recipe.codebooks if recipe.views else 0,
        **{name: getattr(recipe, name) for name in ("codes", "beta", "dropout")},
    }


def epochs(table: Table, batch: int) -> Iterator[Table]:
    """Endless batches. Each pass has every row once."""
    while True:
        for rows in torch.randperm(len(table["task"])).split(batch):
            yield {key: column[rows] for key, column in table.items()}


class FrozenLearning(LightningModule):
    """Trains the network on a table with the backbone's `visual` and `verbal` embeddings."""

    def __init__(self, network: PaperNetwork, recipe: PaperRecipe, table: Table) -> None:
        super().__init__()
        self.network, self.recipe = network, recipe
        self.steps_per_epoch = recipe.steps_per_epoch(len(table["task"]))
        if "visual" in table:
            network.visual_standard.fit(table["visual"])
            network.verbal_standard.fit(table["verbal"])

    def embeddings(self, batch: Table) -> tuple[Tensor, Tensor]:
        """What the network takes."""
        return batch["visual"].float(), batch["verbal"].float()

    def losses(self, batch: Table) -> dict[str, Tensor]:
        """L = W_VQ L_VQ + W_task L_task, and the router's loss, which reaches no other weight."""
        logits, routing, fusion = self.network(*self.embeddings(batch))
        if self.training:
            self.network.adapter.revive(fusion)
        task_loss = routing.new_zeros(())
        for task, head in enumerate(logits):
            rows = batch["task"] == task
            task_loss = task_loss + functional.cross_entropy(
                head[rows], batch["answer"][rows], reduction="sum"
            )
        return {
            "vq": self.recipe.vq_weight * fusion.loss,
            "task": self.recipe.task_weight * task_loss / len(routing),
            "router": functional.cross_entropy(routing, batch["task"]),
        }

    def training_step(self, batch: Table) -> Tensor:
        losses = self.losses(batch)
        self.log_dict(losses | {"codes_in_use": self.network.adapter.perplexity()})
        return torch.stack(list(losses.values())).sum()

    def configure_optimizers(self) -> Any:
        recipe = self.recipe
        optimizer = torch.optim.AdamW(
            self.parameters(), recipe.lr, weight_decay=recipe.weight_decay, fused=True
        )
        schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(
            optimizer, recipe.first_cycle * self.steps_per_epoch, recipe.cycle_growth
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    @torch.no_grad()
    def predict(self, table: Table) -> list[Tensor]:
        """For each task, the logits of the table's rows of that task."""
        network, parts = self.eval().network, []
        for rows in torch.arange(len(table["task"])).split(self.recipe.batch):
            batch = {key: column[rows].to(self.device) for key, column in table.items()}
            logits = network(*self.embeddings(batch))[0]
            parts.append([head[batch["task"] == task].cpu() for task, head in enumerate(logits)])
        return [torch.cat(heads) for heads in zip(*parts, strict=True)]

    def calibrate(self, held_out: Table) -> None:
        """Give each task the temperature under which its held-out answers are likeliest."""
        self.network.temperatures.fill_(1)
        for task, logits in enumerate(self.predict(held_out)):
            answers = held_out["answer"][held_out["task"] == task]
            if (answers != UNSEEN).sum() >= _FEWEST_TO_CALIBRATE:
                fits = [
                    functional.cross_entropy(logits / t, answers, ignore_index=UNSEEN) for t in _TEMPERATURES
                ]
                self.network.temperatures[task] = _TEMPERATURES[torch.stack(fits).argmin()]


class WholeLearning(FrozenLearning):
    """Trains the backbone too, on a table whose `question` column points into `questions`."""

    def __init__(
        self,
        network: PaperNetwork,
        recipe: PaperRecipe,
        table: Table,
        backbone: Backbone,
        questions: Sequence[QuestionLine],
    ) -> None:
        super().__init__(network, recipe, table)
        self.backbone, self._questions = backbone.requires_grad_(True), questions

    def embeddings(self, batch: Table) -> tuple[Tensor, Tensor]:
        asked = [self._questions[row] for row in batch["question"].tolist()]
        sights = see_scenes(self.backbone, asked, self.recipe.views)
        return self.backbone.read(sights, [question.text for question in asked])
