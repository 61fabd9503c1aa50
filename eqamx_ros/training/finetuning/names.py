"""Teach names as `Engine.remember` does: by keeping pictures of what the lines give them to."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil

from eqamx_ros.engine.memory import Memory, showings_of
from eqamx_ros.engine.memory_files import Showing
from eqamx_ros.training.finetuning.examples import Example, Lesson

_MOST_SHOWINGS = 24  # of one name; each takes a pass of the patch encoder when the model starts
_MISTAKABLE = 0.2  # the probability from which an object is kept as a counterexample


def teach_names(memory: Memory, examples: Sequence[Example], warn: Callable[[str], None]) -> None:
    """Add what the lines show, and whatever would be mistaken for it where they say that there is none."""
    lessons = [(example, lesson) for example in examples for lesson in example.lessons]
    shown: dict[str, list[Showing]] = defaultdict(list)
    for example, lesson in lessons:
        if lesson.name:
            shown[lesson.name] += _showings(example, lesson)
    for showings in shown.values():
        memory.add(showings[:: ceil(len(showings) / _MOST_SHOWINGS)])
    for example, lesson in lessons:
        if lesson.absent in memory.names:
            for number in (memory.find(example.scene, lesson.absent) > _MISTAKABLE).nonzero()[:, 0].tolist():
                alike = showings_of(lesson.absent, example.scene, number)
                memory.add([replace(showing, counterexample=True) for showing in alike])
        elif lesson.absent:
            warn(f"{lesson.source} is left out: no line shows a {lesson.absent} to tell other things from")


def _showings(example: Example, lesson: Lesson) -> list[Showing]:
    """Of the line's own box; or, with none, of the object that the model takes it to be about."""
    scene, expected = example.scene, lesson.expected
    if expected.box:
        frame = scene.frames[expected.view]
        return [Showing.cut(lesson.name, frame.rgb, frame.in_own_pixels(expected.box))]
    return showings_of(lesson.name, scene, int(lesson.referent.nonzero()[0]))
