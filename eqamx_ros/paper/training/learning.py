"""The paper's loss and optimizer, over labelled embeddings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor
from torch.nn import functional

from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.paper.backbones.base import Backbone
from eqamx_ros.paper.pooling.attention import VERBAL_DIM, Pooled, visual_dim
from eqamx_ros.paper.pooling.lexicon import QuestionWords
from eqamx_ros.paper.pooling.spots import Spots
from eqamx_ros.paper.training.features import see_scenes
from eqamx_ros.paper.training.perception import Perception
from eqamx_ros.paper.training.recipe import PaperRecipe
from eqamx_ros.paper.training.relabelling import Relabelling
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.training.stage import Table

Answers = Mapping[str, Sequence[str]]  # for each task, what its head chooses from

UNSEEN = -1  # the label of an answer that no training question had
_HOPELESS = 0.02  # a view in which the answer is less likely than this hardly pulls on the attention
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
        if "visual" in table and network.pooling is None:
            network.visual_standard.fit(table["visual"])
            network.verbal_standard.fit(table["verbal"])

    def embeddings(self, batch: Table) -> tuple[Tensor, Tensor]:
        """What the network takes."""
        return batch["visual"].float(), batch["verbal"].float()

    def losses(self, batch: Table) -> dict[str, Tensor]:
        """L = W_VQ L_VQ + W_task L_task, and the router's loss, which reaches no other weight."""
        return self._losses(*self.embeddings(batch), batch["task"], batch["answer"])

    def _losses(self, visual: Tensor, verbal: Tensor, tasks: Tensor, answers: Tensor) -> dict[str, Tensor]:
        logits, routing, fusion = self.network(visual, verbal)
        if self.training:
            self.network.adapter.revive(fusion)
        errors = [
            functional.cross_entropy(
                head, answers.where(tasks == task, UNSEEN), ignore_index=UNSEEN, reduction="sum"
            )
            for task, head in enumerate(logits)
        ]
        return {
            "vq": self.recipe.vq_weight * fusion.loss,
            "task": self.recipe.task_weight * torch.stack(errors).sum() / len(tasks),
            "router": functional.cross_entropy(routing, tasks),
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


class PooledLearning(FrozenLearning):
    """Trains the network and its pooling, on a table with the `columns` of a `Perception`."""

    def __init__(self, recipe: PaperRecipe, answers: Answers, table: Table, perception: Perception) -> None:
        self.options = network_options(recipe, visual_dim(len(perception.names)), VERBAL_DIM, answers)
        self.options["pooling"] = perception.options | {"sighted": bool(recipe.views)}
        super().__init__(PaperNetwork(**self.options), recipe, table)
        self._perception, self._relabelling = perception, Relabelling(perception.names, answers)
        self.network.load_state_dict(perception.weights, strict=False)

    def embeddings(self, batch: Table) -> tuple[Tensor, Tensor]:
        return self._pool(batch)[:2]

    def losses(self, batch: Table) -> dict[str, Tensor]:
        """Also a loss that turns the attention to a thing of the name or colour that is the answer."""
        tasks, answers, order = batch["task"].cpu(), batch["answer"].cpu(), None
        wanted = self._relabelling.classes(tasks, answers).to(self.device)
        if self.recipe.views:
            order, answers = self._relabelling.draw(tasks, answers)
        pooled = self._pool(batch, order)
        losses = self._losses(pooled.visual, pooled.verbal, batch["task"], answers.to(self.device))
        # Words that are read from scratch have to learn to tell the task, so here this loss reaches them.
        losses["router"] = functional.cross_entropy(self.network.router(pooled.verbal), batch["task"])
        if self.recipe.views:
            chances = pooled.classes.take_along_dim(wanted.clamp_min(0)[:, None, None], 2)[..., 0]
            losses["attention"] = -((chances + _HOPELESS).log().mean(1) * (wanted >= 0)).mean()
        return losses

    def _pool(self, batch: Table, order: Tensor | None = None) -> Pooled:
        perception, seen, said = self._perception, batch["visual"].cpu(), batch["verbal"].cpu()
        said = said[:, said.any(0)]
        spots = Spots(*(field[seen].to(self.device) for field in perception.spots))
        words = QuestionWords(
            *(functional.embedding(said, field).to(self.device) for field in perception.words)
        )
        assert self.network.pooling is not None
        return self.network.pooling.attend(spots, words, perception.views[seen].to(self.device), order)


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
