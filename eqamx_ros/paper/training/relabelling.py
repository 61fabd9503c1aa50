"""Shuffle which name and which colour each class is, in the pictures, the words and the answers alike.

A few hundred scenes are soon told apart by the things in them, and their answers learnt by heart. With the
labels shuffled at each step, a model can only learn to report what it attends to.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from eqamx_ros.core.terms import COLORS, Task

_OTHER = -1


class Relabelling:
    """Shuffles the names and colours of a batch, in its spots and its answers alike.

    Classes are `names`, then COLORS, then "no one colour". `answers` lists each task's.
    """

    def __init__(self, names: Sequence[str], answers: Mapping[str, Sequence[str]]) -> None:
        self._names = len(names)
        self._classes = torch.full((len(answers), max(map(len, answers.values()))), _OTHER)
        self._answers = torch.full((len(answers), len(names) + len(COLORS) + 1), _OTHER)
        named = {name: place for place, name in enumerate(names)}
        colored = {color: place for place, color in enumerate(COLORS, len(names))}
        by_task: dict[str, dict[str, int]] = {Task.OG: named, Task.POG: named, Task.OAQ: colored}
        for row, (task, options) in enumerate(answers.items()):
            for number, answer in enumerate(options):
                if (place := by_task.get(task, {}).get(answer)) is not None:
                    self._classes[row, number], self._answers[row, place] = place, number

    def classes(self, tasks: Tensor, answers: Tensor) -> Tensor:
        """The class that each answer names, or -1."""
        return self._classes[tasks, answers]

    def draw(self, tasks: Tensor, answers: Tensor) -> tuple[Tensor, Tensor]:
        """The old class at each new place, and the new answers: -1 for one that its task's head lacks."""
        last = torch.tensor([self._names + len(COLORS)])
        order = torch.cat([torch.randperm(self._names), self._names + torch.randperm(len(COLORS)), last])
        classes = self.classes(tasks, answers)
        return order, answers.where(classes == _OTHER, self._answers[tasks, order.argsort()[classes]])
