"""What the simulator's record of a scene adds to its question file: boxes, and many more questions."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eqamx_ros.core.terms import Status
from eqamx_ros.data.questions import Expectation, QuestionLine, spell_answer
from eqamx_ros.data.records import RECORD, SceneRecord
from eqamx_ros.paper.training.features import by_scene
from eqamx_ros.paper.training.recipe import PaperRecipe
from eqamx_ros.sim.phrasing import phrase
from eqamx_ros.sim.questions.sampling import draw_questions


def read_records(questions: Sequence[QuestionLine]) -> list[SceneRecord] | None:
    """The record of each of the questions' scenes, or None unless `eqamx generate` made them all."""
    folders = [next(iter(scene[0].images.values())).parent for scene in by_scene(questions)]
    if not all((folder / RECORD).is_file() for folder in folders):
        return None
    return [SceneRecord.read(folder) for folder in folders]


def suited_to(recipe: PaperRecipe, questions: Sequence[QuestionLine]) -> PaperRecipe:
    """The recipe with no spots where none can be learnt, and with a notice if that is the dataset's doing."""
    if not recipe.scale.spots or not recipe.views:
        return replace(recipe, spots=0)
    if read_records(questions) is None:
        print(
            f"Notice: some scenes have no {RECORD} from `eqamx generate`, and so no boxes. Pictures are "
            "pooled whole, from which a frozen backbone tells little.",
            file=sys.stderr,
        )
        return replace(recipe, spots=0)
    return recipe


def with_more_questions(questions: Sequence[QuestionLine], count: int) -> list[QuestionLine]:
    """Each generated scene's own, then the answerable ones of `count` more, of the tasks that they have."""
    tasks, lines = {question.expected.task for question in questions}, []
    for scene in by_scene(questions):
        more = [line for record in read_records(scene) or () for line in _draw(record, scene[0], count)]
        lines += [*scene, *(line for line in more if line.expected.task in tasks)]
    return lines


def _draw(record: SceneRecord, first: QuestionLine, count: int) -> list[QuestionLine]:
    rng, lines = np.random.default_rng([record.world.seed, count, 1]), []  # not the question file's stream
    for query, truth in draw_questions(record.world, record.sightings, rng, count):
        if truth.status is Status.ANSWERED:
            answers, situation = (spell_answer(truth.value),), first.expected.situation
            expected = Expectation(truth.status, answers, task=str(query.task), situation=situation)
            lines.append(QuestionLine(first.images, phrase(query, rng), expected, first.scene, first.source))
    return lines
