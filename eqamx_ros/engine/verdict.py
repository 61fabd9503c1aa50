"""Put a query to the network as a program, and turn the outcome's probabilities into decisions."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from eqamx_ros.core.program import MAX_NAMES, Ask, Program, write_program
from eqamx_ros.core.query import Mention, Query
from eqamx_ros.core.terms import COLORS, VIEWS, Perspective, Role, Status
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.model.executor import Steps
from eqamx_ros.model.network import ProgramTensors
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.outcome import Outcome, Question
from eqamx_ros.model.settings import Priors, Settings
from eqamx_ros.model.torchscript import unprofiled

_MOST_CANDIDATES = 6
_STEP_BLOCK = 3  # programs are padded to a multiple of it, so that they have few shapes and few idle steps
_SIDES = (Perspective.SPEAKER, Perspective.OBSERVER)

# Gives the namer's vector of an object's crops, from its number and the number of views to cut them from.
CropLook = Callable[[int, int], Tensor]


class Description(NamedTuple):
    """An object's own likeliest name and colour."""

    name: str
    color: str


@dataclass(frozen=True)
class Verdict:
    """An answer in terms of the rows of `SceneObjects`."""

    status: Status
    value: str
    perspective: Perspective
    confidence: float
    objects: tuple[tuple[int, Role, float], ...]  # number, role and score, the referent first
    candidates: dict[int, float]  # that could be meant, the likeliest first, with their probabilities
    descriptions: dict[int, Description]  # of every object that was weighed
    outcome: Outcome  # on the CPU


@dataclass(frozen=True)
class Solver:
    """Answers queries about one scene. Without `crop_look` no object is looked at more closely."""

    network: Any
    lexicon: Lexicon
    settings: Settings
    objects: SceneObjects
    crop_look: CropLook | None = None

    def solve(self, query: Query, focus: int | None = None, offered: Collection[int] = ()) -> Verdict:
        """`focus` stands in for the gesture. With `offered`, the target is one of those objects."""
        program = write_program(query, offered=bool(offered))
        tensors = self.tensors(program, focus, offered)
        outcome = self._run(tensors)
        if self.crop_look and (views := self._crops_wanted(program, outcome)):
            referent = int(outcome.objects[outcome.referent.argmax()])
            tensors.crops[referent] = self.crop_look(referent, views)
            outcome = self._run(tensors)
        return self._decide(query, program, outcome)

    def tensors(
        self, program: Program, focus: int | None = None, offered: Collection[int] = ()
    ) -> ProgramTensors:
        """A program as the network takes it, on the network's device."""
        like = self.objects.thing

        def marks(numbers: Collection[int | None]) -> Tensor:
            return like.new_tensor([number in numbers for number in range(len(like))])

        return ProgramTensors(
            *program_steps(program, self.settings.priors, like.device),
            self.lexicon.words([*program.names, *[""] * (MAX_NAMES - len(program.names))]),
            self.lexicon.vocabulary[1],
            marks([focus]),
            marks(offered),
            torch.zeros_like(self.objects.looks),
        )

    def _run(self, tensors: ProgramTensors) -> Outcome:
        with torch.no_grad(), unprofiled():
            return Outcome(*(field.cpu() for field in self.network.answer(self.objects, tensors)))

    def _crops_wanted(self, program: Program, outcome: Outcome) -> int:
        """From how many views to crop the referent: none, if what is asked of it is sure already."""
        best, sure = outcome.referent.argmax(), self.settings.thresholds.sure
        if outcome.found <= 0.5:
            return 0
        if program.ask is Ask.NAME:
            return len(VIEWS) * bool(outcome.names[best].max() < sure)
        return int(program.ask in (Ask.COLOR, Ask.IS_COLOR) and outcome.colors[best].max() < sure)

    def _decide(self, query: Query, program: Program, outcome: Outcome) -> Verdict:
        numbers, vocabulary = outcome.objects.tolist(), self.lexicon.vocabulary[0]
        people = (self.objects.person[outcome.objects.to(self.objects.person.device)] > 0).tolist()
        likeliest = zip(
            people, outcome.names.argmax(1).tolist(), outcome.colors.argmax(1).tolist(), strict=True
        )
        descriptions = [
            Description("person" if person else vocabulary[name], COLORS[color])
            for person, name, color in likeliest
        ]
        # "How many are left of that" is about "that", and so a follow-up's "it" means the same.
        pointer = outcome.referent if program.presumes_target else outcome.anchor
        ranked = pointer.topk(_MOST_CANDIDATES)
        rivals = ranked.indices[
            ranked.values >= self.settings.thresholds.rival_share * pointer.max()
        ].tolist()
        if outcome.found <= 0.5:
            status = Status.NOT_FOUND
        elif outcome.clear >= 0.5 or _all_alike(query, program.ask, [descriptions[at] for at in rivals]):
            status = Status.ANSWERED
        else:
            status = Status.AMBIGUOUS
        value = _value(query, program.ask, int(outcome.value), descriptions[int(outcome.referent.argmax())])
        return Verdict(
            status,
            value,
            tuple(Perspective)[int(outcome.perspective)],
            float(outcome.confidence),
            tuple((numbers[at], role, float(scores[at])) for at, role, scores in _objects(program, outcome)),
            {numbers[at]: float(pointer[at]) for at in rivals},
            dict(zip(numbers, descriptions, strict=True)),
            outcome,
        )


def program_steps(program: Program, priors: Priors, device: torch.device) -> tuple[Steps, Question]:
    """A program's steps, and what it asks of them, as tensors."""

    def whole(*numbers: int | None) -> Tensor:
        return torch.tensor([-1 if number is None else int(number) for number in numbers], device=device)

    steps = program.padded(math.ceil(len(program.steps) / _STEP_BLOCK) * _STEP_BLOCK).steps
    columns = {name: whole(*(getattr(step, name) for step in steps)) for name in Steps._fields[:-1]}
    gains = [getattr(priors, step.prior) if step.prior else 1.0 for step in steps]
    side = _SIDES.index(program.perspective) if program.perspective in _SIDES else None
    asked = (whole(side if name == "side" else getattr(program, name)) for name in Question._fields)
    return Steps(**columns, gain=torch.tensor(gains, device=device)), Question(*asked)


def _all_alike(query: Query, ask: Ask, rivals: Sequence[Description]) -> bool:
    """Whether several objects fit the words, but the answer is the same whichever is meant."""
    if len(rivals) < 2 or query.target == Mention(deixis=query.target.deixis):
        return False
    if ask is Ask.COLOR:
        return len({rival.color for rival in rivals}) == 1
    return ask is Ask.NAME and len({rival.name for rival in rivals}) == 1


def _value(query: Query, ask: Ask, index: int, referent: Description) -> str:
    match ask:
        case Ask.COUNT:
            return str(index)
        case Ask.NAME:
            return referent.name
        case Ask.COLOR:
            return referent.color
        case Ask.LOCATE:
            return query.target.name
        case Ask.PERSPECTIVE:
            return str(tuple(Perspective)[index])
    return "yes" if index else "no"


def _objects(program: Program, outcome: Outcome) -> list[tuple[int, Role, Tensor]]:
    """Places in `outcome.objects`, each with its role and the scores that it was chosen by."""
    anchored = program.anchor is not None and bool(outcome.anchor.max() > 0)
    if program.presumes_target:
        referent = int(outcome.referent.argmax())
        anchor = int(outcome.anchor.index_fill(0, torch.tensor(referent), -1).argmax())
        return [
            (referent, Role.REFERENT, outcome.referent),
            *[(anchor, Role.ANCHOR, outcome.anchor)] * anchored,
        ]
    anchor = int(outcome.anchor.argmax())
    ranked = [at for at in outcome.fitting.argsort(descending=True).tolist() if not anchored or at != anchor]
    if program.ask is Ask.COUNT:
        counted = [(at, Role.COUNTED, outcome.fitting) for at in ranked[: int(outcome.value)]]
        return [*[(anchor, Role.REFERENT, outcome.anchor)] * anchored, *counted]
    found = [(ranked[0], Role.REFERENT, outcome.fitting), *[(anchor, Role.ANCHOR, outcome.anchor)] * anchored]
    return found if outcome.value else []
