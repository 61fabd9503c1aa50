"""Teach the reasoner each line's status, referent and answer, while it rehearses questions of every kind."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from eqamx_ros.core.query import LOCATIONS, RELATIONS, SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective, Status
from eqamx_ros.evaluation.workings import Workings
from eqamx_ros.inference.inventory import Inventory
from eqamx_ros.model.case import Case
from eqamx_ros.model.reasoner import STATUSES, Judgement
from eqamx_ros.training.finetuning.examples import Example, Lesson
from eqamx_ros.training.finetuning.lesson_training import LessonTraining, drift, surprise
from eqamx_ros.training.stage import Table, masked_mean, stack

_REHEARSAL = 3.0  # weight against the lessons
_REHEARSED_QUESTIONS = 600
_COUNTING = (Intent.COUNT, Intent.EXISTS)
_YES_OR_NO = (Intent.EXISTS, Intent.VERIFY, Intent.SAME_COLOR, Intent.IS_COLOR)
_ASKED = tuple(intent for intent in Intent if intent not in (Intent.REPLY, Intent.UNSUPPORTED))


class AnswerTraining(LessonTraining):
    """Trains the `Reasoner`. A table has a `Case`, and for each head what is wanted or what it gave."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        taught, rehearsed = (_heads(self.network(_case(table))) for table in batch)
        wanted, earlier = batch
        losses = {
            head: masked_mean(surprise(chances, wanted[head]), wanted[head].any(1))
            for head, chances in taught.items()
        }
        kept = sum(drift(chances, earlier[head]).mean() for head, chances in rehearsed.items())
        return losses | {"drift": _REHEARSAL * torch.as_tensor(kept)}


def answer_tables(workings: Workings, examples: Sequence[Example], seed: int) -> tuple[Table, Table]:
    """The taught and the rehearsed questions."""
    taught, made_up, rng = [], [], random.Random(seed)
    for example in examples:
        inventory = example.scene.inventory
        for lesson in example.lessons:
            case, chosen = workings.case(example.scene, lesson.query)
            taught.append(case._asdict() | _wanted(lesson, chosen))
        queries = _made_up(workings, inventory, rng, _REHEARSED_QUESTIONS // len(examples) + 1)
        made_up += [workings.case(example.scene, query)[0]._asdict() for query in queries]
    rehearsed = stack(made_up)
    return stack(taught) if taught else {}, rehearsed | _heads(
        Judgement(*workings.parts.reason(_case(rehearsed)))
    )


def _case(table: Table) -> Case:
    return Case(*(table[field] for field in Case._fields))


def _heads(out: Judgement) -> Table:
    """Each head as a distribution."""
    logits = {"status": out.status, "yes": pad(out.yes[:, None], (1, 0)), "whose": out.perspective}
    chances = {"count": out.counts, "referent": out.referent, "anchor": out.anchor}
    return chances | {head: value.softmax(1) for head, value in logits.items()}


def _wanted(lesson: Lesson, chosen: Tensor) -> Table:
    """For each head, the outcomes that are right; none where the line does not say."""
    intent, expected = lesson.query.intent, lesson.expected

    def accepted(values: Sequence[object], asked: bool) -> Tensor:
        return torch.tensor([asked and str(value) in expected.answers for value in values])

    boxed = lesson.referent[chosen] & bool(expected.box and expected.status == Status.ANSWERED)
    return {
        "status": one_hot(torch.tensor(STATUSES.index(expected.status)), len(STATUSES)).bool(),
        "yes": accepted(("no", "yes"), intent in _YES_OR_NO),
        "whose": accepted(tuple(Perspective), intent is Intent.PERSPECTIVE),
        "count": accepted(range(len(chosen) + 1), intent is Intent.COUNT),
        # A VERIFY's box is what is pointed at, which its words may not fit.
        "referent": boxed & (intent not in (*_COUNTING, Intent.VERIFY)),
        "anchor": boxed & (intent is Intent.COUNT and lesson.query.anchor is not None),
    }


def _made_up(workings: Workings, inventory: Inventory, rng: random.Random, count: int) -> Iterator[Query]:
    """Random questions, mostly about what the model takes to be there."""
    names, vectors = workings.lexicon.vocabulary
    seen_names = (inventory.name_vectors @ vectors.T).argmax(1).tolist()
    seen_colors = inventory.colors[:, : len(COLORS)].argmax(1).tolist()

    def sometimes(words: Sequence[str], chance: float) -> str:
        return rng.choice(words) if rng.random() < chance else ""

    def mention() -> Mention:
        (at,) = rng.choices(range(len(seen_names)), (inventory.thingness + 1e-3).tolist())
        name = sometimes(names, 0.1) or sometimes([names[seen_names[at]]], 0.6)
        color = sometimes(COLORS, 0.05) or sometimes([COLORS[seen_colors[at]]], 0.3)
        deixis = rng.choice((Deixis.NONE, Deixis.THAT))
        return Mention(name, color, sometimes(SIZES, 0.1), sometimes(LOCATIONS, 0.15), deixis)

    for intent in rng.choices(_ASKED, k=count):
        if intent is Intent.IS_COLOR:
            yield Query(intent, mention(), "", Mention(color=rng.choice(COLORS)))
        elif intent is Intent.SAME_COLOR:
            yield Query(intent, mention(), "", mention())
        else:
            relation, whose = sometimes(RELATIONS, 0.35), rng.choice((None, None, None, *Perspective))
            yield Query(intent, mention(), relation, mention() if relation else None, whose)
