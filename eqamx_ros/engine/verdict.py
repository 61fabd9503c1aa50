"""Put a request to the network as a program, and turn the outcome's probabilities into decisions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor

from eqamx_ros.core.places import ROOMS, STATES
from eqamx_ros.core.program import COMPARISONS, Ask, Presumes, Program
from eqamx_ros.core.query import Deixis
from eqamx_ros.core.request import Phrase, Request
from eqamx_ros.core.terms import COLORS, VIEWS, Perspective, Role, Status
from eqamx_ros.core.writer import write_program
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.model.encoders.siglip import LOGIT_SCALE
from eqamx_ros.model.executor import Steps
from eqamx_ros.model.network import ProgramTensors
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.model.outcome import Outcome, Question
from eqamx_ros.model.settings import Priors, Settings
from eqamx_ros.model.torchscript import unprofiled

_MOST_CANDIDATES = 6
_MOST_CROPS = 6  # of the things in a list; each costs a pass of the namer
_SIDES = (Perspective.SPEAKER, Perspective.OBSERVER)
_SEVERAL = (Ask.GATHER, Ask.LIST)
_ABOUT_ONE = (Ask.NAME, Ask.COLOR, Ask.LOCATE)

# Gives the namer's vectors (n, LOOK_DIM) of n objects, from each one's number and how many views to crop.
CropLooks = Callable[[Mapping[int, int]], Tensor]


class Description(NamedTuple):
    """An object's own likeliest name and colour."""

    name: str
    color: str
    certainty: float  # the probability of that name


class Found(NamedTuple):
    """One of the objects of a verdict."""

    number: int  # its row in `SceneObjects`
    role: Role
    score: float
    said: str = ""  # the speaker's word for it


@dataclass(frozen=True)
class Verdict:
    """An answer in terms of the rows of `SceneObjects`. A value that is a name is left to the caller."""

    status: Status
    value: str
    perspective: Perspective
    confidence: float
    objects: tuple[Found, ...]  # the referent first
    candidates: tuple[Found, ...]  # that could be meant by `doubted`, the likeliest first
    doubted: Phrase | None  # the anchor's description, if the candidates are its and not the target's
    missing: tuple[Phrase, ...]  # the named things that are not there
    descriptions: dict[int, Description]  # of every object that was weighed
    program: Program
    outcome: Outcome  # on the CPU

    def state(self, number: int, state: str) -> float:
        """The probability of one of STATES for an object that was weighed."""
        return float(self.outcome.tallied.states[self._place(number), STATES.index(state)])

    def related(self, number: int, comparison: str, inverse: bool = False) -> dict[int, float]:
        """The probability that an object stands so to each other one, or with `inverse` each to it."""
        pairs = self.outcome.tallied.neighbours[..., COMPARISONS.index(comparison)]
        chances = (pairs.T if inverse else pairs)[self._place(number)]
        return dict(zip(self.descriptions, chances.tolist(), strict=True))

    def _place(self, number: int) -> int:
        return list(self.descriptions).index(number)


@dataclass(frozen=True)
class Solver:
    """Answers requests about one scene. Without `crop_looks` no object is looked at more closely."""

    network: Any
    lexicon: Lexicon
    settings: Settings
    objects: SceneObjects
    crop_looks: CropLooks | None = None
    # For each taught name, what gives the probability (objects,) that each object is the one taught.
    taught: Mapping[str, Callable[[], Tensor]] = field(default_factory=dict)

    def program(self, request: Request) -> Program:
        """The program that `solve` runs for `request`."""
        return write_program(request, {name: name in self.lexicon.vocabulary[0] for name in self.taught})

    def solve(self, request: Request, focus: int | None = None) -> Verdict:
        """Run the request's program. The object number `focus`, if given, stands in for the gesture."""
        program = self.program(request)
        tensors = self.tensors(program, focus)
        with torch.no_grad(), unprofiled():
            outcome = self.network.answer(self.objects, tensors)
            if self.crop_looks and (wanted := _crops_wanted(request, program, outcome)):
                looks = self.crop_looks(wanted)
                crops = looks.new_zeros(tensors.crops.shape)  # a GPU's stay on it
                for number, look in zip(wanted, looks, strict=True):
                    crops[number] = look
                outcome = self.network.answer(self.objects, tensors._replace(crops=crops))
        return self._decide(request, program, outcome, focus)

    def rooms(self) -> dict[str, float]:
        """The probability that the cameras show each of ROOMS, by the namer's look at the whole pictures."""
        self.lexicon.learn(ROOMS)
        logits = self.objects.picture_looks.mean(0) @ self.lexicon.words(ROOMS).namer.T * LOGIT_SCALE
        return dict(zip(ROOMS, logits.softmax(0).tolist(), strict=True))

    def tensors(self, program: Program, focus: int | None = None) -> ProgramTensors:
        """A program as the network takes it, on the network's device."""
        like = self.objects.thing

        def marks(given: Sequence[int | None] | str) -> Tensor:
            if isinstance(given, str):
                return self.taught[given]()
            return like.new_tensor([number in given for number in range(len(like))])

        return ProgramTensors(
            *program_steps(program, self.settings.priors, like.device),
            self.lexicon.words(program.names or [""]),
            self.lexicon.vocabulary[1],
            marks([focus]),
            torch.stack([marks(given) for given in program.given or [()]]),
            torch.zeros_like(self.objects.looks),
        )

    def _decide(self, request: Request, program: Program, outcome: Outcome, focus: int | None) -> Verdict:
        tallied, descriptions = outcome.tallied, self._descriptions(outcome)
        # "How many are left of that" is about "that", and so a follow-up's "it" means the same.
        about_anchor = program.presumes_anchor is Presumes.ONE and (
            program.presumes_target is not Presumes.ONE
            or (program.ask is Ask.SAME_COLOR and tallied.anchor.max() < tallied.referent.max())
        )
        pointer, doubted = (
            (tallied.anchor, program.anchor_phrase) if about_anchor else (tallied.referent, None)
        )
        ranked = pointer.topk(_MOST_CANDIDATES)
        rivals = ranked.indices[
            ranked.values >= self.settings.thresholds.rival_share * pointer.max()
        ].tolist()
        pointed = (doubted or request.target).deixis is Deixis.THAT and program.ask in _ABOUT_ONE
        torn = pointed and bool(ranked.values[1] >= self.settings.thresholds.close_rival * ranked.values[0])
        # With no words to go by, a gesture at none of the boxes leaves nothing that can be meant.
        boxed = self._boxed() if pointed and focus is None and (doubted or request.target).blank else 1.0
        clear = bool(tallied.clear >= 0.5) and not torn and boxed > 0.5
        if tallied.found <= 0.5:
            status = Status.NOT_FOUND
        elif clear or _all_alike(request, program.ask, [descriptions[at] for at in rivals]):
            status = Status.ANSWERED
        else:
            status = Status.AMBIGUOUS

        def found(at: int, role: Role, scores: Tensor) -> Found:
            phrase = program.anchor_phrase if scores is tallied.anchor else request.target
            return Found(
                int(tallied.objects[at]), role, float(scores[at]), _said(phrase, at, program, outcome)
            )

        absent = (phrase for step, phrase in program.found if tallied.filled[step] <= 0.5)
        return Verdict(
            status,
            _value(request, program.ask, outcome, descriptions),
            tuple(Perspective)[int(tallied.perspective)],
            min(float(outcome.confidence), boxed),
            tuple(found(*each) for each in _objects(request, program, outcome)),
            tuple(found(at, Role.CANDIDATE if at != rivals[0] else Role.REFERENT, pointer) for at in rivals),
            doubted,
            tuple(absent),
            dict(zip(tallied.objects.tolist(), descriptions, strict=True)),
            program,
            outcome,
        )

    def _boxed(self) -> float:
        """The probability that some camera has a box of what the gesture means, if there is one."""
        cameras = self.objects.cameras
        return float(((1 - cameras.unseen) * cameras.present).max())

    def _descriptions(self, outcome: Outcome) -> list[Description]:
        people = self.objects.person.cpu()[outcome.tallied.objects].sigmoid().tolist()
        chances, names = (column.tolist() for column in outcome.names.max(1))
        vocabulary, colors = self.lexicon.vocabulary[0], outcome.colors.argmax(1).tolist()
        return [
            Description("person", COLORS[color], person)
            if person > 0.5
            else Description(vocabulary[name], COLORS[color], chance)
            for person, name, chance, color in zip(people, names, chances, colors, strict=True)
        ]


def program_steps(program: Program, priors: Priors, device: torch.device) -> tuple[Steps, Question]:
    """A program's steps, and what it asks of them, as tensors."""

    def whole(*numbers: int | None) -> Tensor:
        return torch.tensor([-1 if number is None else int(number) for number in numbers], device=device)

    columns = {name: whole(*(getattr(step, name) for step in program.steps)) for name in Steps._fields[:-1]}
    gains = [getattr(priors, step.prior) if step.prior else 1.0 for step in program.steps]
    side = _SIDES.index(program.perspective) if program.perspective in _SIDES else None
    asked = (whole(side if name == "side" else getattr(program, name)) for name in Question._fields)
    return Steps(**columns, gain=torch.tensor(gains, device=device)), Question(*asked)


def _crops_wanted(request: Request, program: Program, outcome: Outcome) -> dict[int, int]:
    """From how many views to crop the objects that a name may fit, and those to be described."""
    tallied, ask = outcome.tallied, program.ask
    wanted = dict.fromkeys(outcome.doubted.nonzero()[:, 0].tolist(), 1)
    unnamed = ask is Ask.LOCATE and not (request.target.name or request.target.among) and tallied.clear >= 0.5
    if (unnamed or ask in (Ask.NAME, Ask.LIST, Ask.COLOR, Ask.IS_COLOR)) and tallied.found > 0.5:
        asked = _members(tallied.fitting) if ask is Ask.LIST else [int(tallied.referent.argmax())]
        views = len(VIEWS) if ask is Ask.NAME else 1
        wanted |= {int(tallied.objects[at]): views for at in asked[:_MOST_CROPS]}
    return wanted


def _all_alike(request: Request, ask: Ask, rivals: Sequence[Description]) -> bool:
    """Whether several objects fit the words, but the answer is the same whichever is meant."""
    if len(rivals) < 2 or request.target.blank:
        return False
    if ask is Ask.COLOR:
        return len({rival.color for rival in rivals}) == 1
    return ask is Ask.NAME and len({rival.name for rival in rivals}) == 1


def _members(chances: Tensor) -> list[int]:
    """The objects that are likelier in a set than not, the likeliest first. The set is known to have one."""
    ranked = chances.argsort(descending=True, stable=True).tolist()
    return ranked[: max(int((chances > 0.5).sum()), 1)]


def _said(phrase: Phrase | None, at: int, program: Program, outcome: Outcome) -> str:
    """The name in a phrase, or that of the option which fits the object best."""
    if phrase is None or not phrase.options:
        return phrase.name if phrase else ""
    names = {option.name for option in phrase.options}
    fits = {each.name: float(outcome.tallied.members[step, at]) for step, each in program.found}
    return max((name for name in fits if name in names and fits[name]), key=fits.__getitem__, default="")


def _value(request: Request, ask: Ask, outcome: Outcome, descriptions: Sequence[Description]) -> str:
    index, referent = int(outcome.value), descriptions[int(outcome.tallied.referent.argmax())]
    match ask:
        case Ask.COUNT:
            return str(index)
        case Ask.NAME:
            return referent.name
        case Ask.COLOR if _of_several(request):
            return ", ".join(
                dict.fromkeys(descriptions[at].color for at in _members(outcome.tallied.fitting))
            )
        case Ask.COLOR:
            return referent.color
        case Ask.LOCATE | Ask.GATHER | Ask.LIST:
            return ""
        case Ask.PERSPECTIVE:
            return str(tuple(Perspective)[index])
    return "yes" if bool(index) != request.negated else "no"


def _of_several(request: Request) -> bool:
    return request.target.plural or request.target.both


def _objects(request: Request, program: Program, outcome: Outcome) -> list[tuple[int, Role, Tensor]]:
    """Places in `Tallied.objects`, each with its role and the scores that it was chosen by."""
    tallied, ask = outcome.tallied, program.ask
    anchored = program.anchor is not None and bool(
        tallied.filled[program.anchor] > (0 if program.presumes_anchor else 0.5)
    )
    if ask in _SEVERAL or (ask is Ask.COLOR and _of_several(request)):
        return [(at, Role.REFERENT, tallied.fitting) for at in _members(tallied.fitting)]
    if program.presumes_target and ask is not Ask.COMPARE:
        referent = int(tallied.referent.argmax())
        anchor = int(tallied.anchor.index_fill(0, torch.tensor(referent), -1).argmax())
        return [
            (referent, Role.REFERENT, tallied.referent),
            *[(anchor, Role.ANCHOR, tallied.anchor)] * anchored,
        ]
    anchor = int(tallied.anchor.argmax())
    ranked = [at for at in tallied.fitting.argsort(descending=True).tolist() if not anchored or at != anchor]
    if ask is Ask.COUNT:
        counted = [(at, Role.COUNTED, tallied.fitting) for at in ranked[: int(outcome.value)]]
        return [*[(anchor, Role.REFERENT, tallied.anchor)] * anchored, *counted]
    if ask is Ask.COMPARE:
        chances = tallied.members[program.target]
        return [(at, Role.COUNTED, chances) for at in _members(chances) if chances[at] > 0.5]
    shown = _members(tallied.fitting) if request.target.both else ranked[:1]
    found = [(at, Role.REFERENT, tallied.fitting) for at in shown]
    return [*found, *[(anchor, Role.ANCHOR, tallied.anchor)] * anchored] if outcome.value else []
