"""Teach names as `Engine.remember` does: by keeping pictures of what the lines give them to."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil

import torch

from eqamx_ros.engine.memory import Memory, showings_of
from eqamx_ros.engine.memory_files import Showing
from eqamx_ros.training.finetuning.examples import Lesson, TaughtScene, lookalikes

_MOST_SHOWINGS = 24  # of one name; each takes a pass of the patch encoder when the model starts


def teach_names(memory: Memory, examples: Sequence[TaughtScene], warn: Callable[[str], None]) -> None:
    """Add what the lines show, and what could be mistaken for it: beside it, or where they say it is not."""
    lessons = [(example, lesson) for example in examples for lesson in example.lessons]
    shown: dict[str, list[Showing]] = defaultdict(list)
    for example, lesson in lessons:
        if lesson.name:
            shown[lesson.name] += _showings(example, lesson)
    for showings in shown.values():
        memory.add(showings[:: ceil(len(showings) / _MOST_SHOWINGS)])
    for name in shown:
        alike = lookalikes(examples, partial(_gives, name))
        for example, spared in zip(examples, alike, strict=True):
            if any(lesson.name == name for lesson in example.lessons):
                memory.rule_out(name, example.scene, spared)
    for example, lesson in lessons:
        if lesson.absent in memory.names:
            memory.rule_out(lesson.absent, example.scene, torch.zeros_like(example.objects.valid))
        elif lesson.absent:
            warn(f"{lesson.source} is left out: no line shows a {lesson.absent} to tell other things from")


def _gives(name: str, lesson: Lesson) -> bool:
    return lesson.name == name


def _showings(example: TaughtScene, lesson: Lesson) -> list[Showing]:
    """The showings of the line's box; or, with none, of the object that the model takes it to mean."""
    scene, expected = example.scene, lesson.expected
    if expected.box:
        frame = scene.frames[expected.view]
        return [Showing.cut(lesson.name, frame.rgb, frame.in_own_pixels(expected.box))]
    return showings_of(lesson.name, scene, int(lesson.referent.nonzero()[0]))
