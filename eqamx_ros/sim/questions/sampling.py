"""Draw a balanced set of questions about a scene, each with its truth."""

from collections.abc import Mapping
from random import Random

import numpy as np

from eqamx_ros.core.query import Intent, Query
from eqamx_ros.core.terms import Perspective, Status, Task
from eqamx_ros.data.world import Sighting, World
from eqamx_ros.sim.questions.facts import TrueFacts
from eqamx_ros.sim.questions.forms import EVERYDAY_FORMS, TEMPLATE_FORMS, Form
from eqamx_ros.sim.questions.proposals import NothingToDescribe, Proposer
from eqamx_ros.sim.questions.truth import Truth, deduce

Question = tuple[Query, Truth]

# How often to try for an ambiguous question. A gesture leaves few to find; together they give about a sixth.
AMBIGUOUS_WITH_GESTURE = 0.5
AMBIGUOUS_WITHOUT_GESTURE = 0.7
NOT_FOUND_SHARE = 0.15  # of everyday questions that presume a thing
NEUTRAL_SHARE = 0.15  # of PG where the sides differ; elsewhere neutral is the only answer
FORMS_TRIED = 3
ATTEMPTS = 3  # for each form
ROUNDS = 3  # turns allowed for each question asked for, so that a bare scene ends the search

_YES_NO = (Task.EP, Task.OAC, Task.RG)
_PRESUMING = (Task.OG, Task.POG, Task.OC, Task.OAQ)
# A yes-or-no task gives two questions a turn. Tasks that many scenes cannot serve get extra turns.
_TURNS = {Task.EP: 3, Task.OG: 6, Task.POG: 6, Task.OC: 8, Task.OAQ: 6, Task.OAC: 7, Task.PG: 6, Task.RG: 4}
_DECK = [task for task, turns in _TURNS.items() for _ in range(turns)]


def draw_questions(
    world: World,
    sightings: Mapping[str, Sighting],
    rng: np.random.Generator,
    count: int,
    everyday: bool = False,
) -> list[Question]:
    """`count` different questions with their truth, or fewer when `sightings` show too little.

    They follow the paper's templates; with `everyday`, about half are what people ask a robot instead. None
    turns on a borderline relation, colour or visibility.
    """
    random = Random(int(rng.integers(2**63)))  # its single draws cost a tenth of NumPy's
    drawer = _Drawer(TrueFacts(world, sightings), random, most_ambiguous=max(count // 3, 1))
    deck: list[Task] = []
    for _ in range(ROUNDS * count + len(_TURNS)):
        if len(drawer.drawn) >= count:
            break
        deck = deck or random.sample(_DECK, len(_DECK))
        drawer.take_turn(deck.pop(), everyday and random.random() < 0.5)
    return list(drawer.drawn.items())[:count]


class _Drawer:
    def __init__(self, facts: TrueFacts, random: Random, most_ambiguous: int) -> None:
        self.facts, self.random, self.ambiguous_left = facts, random, most_ambiguous
        self.proposer = Proposer(facts, random)
        self.drawn: dict[Query, Truth] = {}

    def take_turn(self, task: Task, everyday: bool) -> None:
        """Add a question of this task, or a yes and a no, if the scene allows."""
        forms = (EVERYDAY_FORMS if everyday else TEMPLATE_FORMS)[task]
        if self._wants_ambiguous(task) and self._add(forms, [Status.AMBIGUOUS]):
            self.ambiguous_left -= 1
        elif wants := self._wanted_answers(task, everyday):
            self._add(forms, wants)

    def _wants_ambiguous(self, task: Task) -> bool:
        gestured = self.facts.gestured
        if not self.ambiguous_left or task is Task.EP or (task is Task.RG and gestured):
            return False
        return self.random.random() < (AMBIGUOUS_WITH_GESTURE if gestured else AMBIGUOUS_WITHOUT_GESTURE)

    def _wanted_answers(self, task: Task, everyday: bool) -> list[str]:
        if task is Task.RG and not self.facts.gestured:
            return []
        if task in _YES_NO:  # both or neither, so that no form gives its answer away
            return ["yes", "no"]
        if task is Task.PG:
            if len(set(self.facts.sides.values())) == 1 or self.random.random() < NEUTRAL_SHARE:
                return [Perspective.NEUTRAL]
            return [self.random.choice(list(self.facts.sides))]
        if everyday and task in _PRESUMING and self.random.random() < NOT_FOUND_SHARE:
            return [Status.NOT_FOUND]
        return [Status.ANSWERED]

    def _add(self, forms: list[Form], wants: list[str]) -> bool:
        """Add one question for each wanted value or status, all of one form."""
        for form in self.random.sample(forms, min(FORMS_TRIED, len(forms))):
            found = []
            for want in wants:
                if (question := self._find(form, want)) is None:
                    break
                found.append(question)
            else:
                self.random.shuffle(found)  # the last of a scene may be cut off
                self.drawn.update(found)
                return True
        return False

    def _find(self, form: Form, want: str) -> Question | None:
        for _ in range(ATTEMPTS):
            try:
                query = self.proposer.propose(form, want)
            except NothingToDescribe:
                continue
            truth = deduce(self.facts, query)
            wanted = want in (truth.status, truth.value) and not truth.unclear
            if wanted and query not in self.drawn and not self._moot(query, truth):
                return query, truth
        return None

    def _moot(self, query: Query, truth: Truth) -> bool:
        """Whether all candidates give one answer, so that answering would be as right as asking back."""
        if not truth.candidates:
            return False
        things = [self.facts.world.things[index] for index in truth.candidates]
        if query.intent is Intent.NAME:
            return len({thing.category for thing in things}) == 1
        about_color = query.intent in (Intent.COLOR, Intent.IS_COLOR, Intent.SAME_COLOR)
        return about_color and len({thing.color for thing in things}) == 1
