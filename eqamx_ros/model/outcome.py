"""From the executor's worlds to an answer, whose status, value and objects come from one distribution."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.program import Ask, Presumes
from eqamx_ros.core.query import LOCATIONS
from eqamx_ros.model.executor import Worlds
from eqamx_ros.model.facts import Facts
from eqamx_ros.model.settings import Priors


class Question(NamedTuple):
    """What a `Program` asks of its steps. Each field is (1,), and has the meaning that it has there."""

    ask: Tensor
    fitting: Tensor
    target: Tensor
    anchor: Tensor  # -1 for none
    rival: Tensor  # -1 for none
    evidence: Tensor  # -1 for none
    presumes_target: Tensor
    presumes_anchor: Tensor
    sided: Tensor
    side: Tensor  # 0 if the speaker's perspective was stated, 1 if the observer's, and otherwise -1
    color: Tensor
    least: Tensor
    most: Tensor


class Tallied(NamedTuple):
    """What the worlds say, before any object is named. Fields with no shape given are single numbers."""

    objects: Tensor  # (n,) the rows of `SceneObjects` that the fields below are about
    found: Tensor  # the probability that what the question presumes is there
    clear: Tensor  # and, if it is, that there is only one
    value: Tensor  # as `Outcome`'s, for the asks that need no name or colour
    chance: Tensor
    perspective: Tensor  # an index into `Perspective`: the side that the words were taken from
    referent: Tensor  # (n,) the probability that it is the one meant
    anchor: Tensor  # (n,)
    fitting: Tensor  # (n,) the probability that all the words fit it, if they fit any
    filled: Tensor  # (steps,) the probability that a step's set has a member
    members: Tensor  # (steps, n) and that it holds each object
    states: Tensor  # (n, STATES) probabilities
    neighbours: (
        Tensor  # (n, n, COMPARISONS) the probability that the row stands so to the column, a whole one
    )


class Outcome(NamedTuple):
    """What `answer` returns."""

    tallied: Tallied
    value: Tensor  # () 1 for yes, a count, or an index into the vocabulary, COLORS or `Perspective`
    chance: Tensor  # () the probability of that value, if the question is found and clear
    confidence: Tensor  # () the calibrated probability that the answer is right
    names: Tensor  # (n, vocabulary) probabilities
    colors: Tensor  # (n, colours) probabilities
    doubted: Tensor  # (objects,) bool: a crop would help to tell whether one of the program's names fits it


class Calibration(nn.Module):
    """Platt scaling for each kind of question, fitted on scenes that no other part trains on.

    Photographs have labels only for whether, how many and where. The other kinds are fitted on renders
    alone, which are easier, so their scaling may lower a confidence and never raise it.
    """

    photographed: Tensor

    def __init__(self) -> None:
        super().__init__()
        labelled = torch.tensor([ask in (Ask.EXIST, Ask.COUNT, Ask.LOCATE) for ask in Ask])
        self.register_buffer("photographed", labelled, persistent=False)
        self.shift = nn.Parameter(torch.zeros(len(Ask), 4))

    def forward(self, ask: Tensor, chances: Tensor) -> Tensor:
        """The logit that an answer is right, from its chance, found and clear, (batch, 3)."""
        joint = (chances[:, :1] * chances[:, 1:2]).clamp(2e-3, 1 - 2e-3).logit()
        cues = torch.cat([joint / 2, chances[:, 1:] - 1, torch.ones_like(joint)], 1)
        shift = (cues * self.shift[ask]).sum(1)
        if not self.training:
            shift = torch.where(self.photographed[ask], shift, shift.clamp_max(0))
        return joint[:, 0] + shift


class Tally(nn.Module):
    """Counts the worlds, each weighted by how likely the speaker is to ask this in it. It has no weights."""

    def __init__(self, priors: Priors) -> None:
        super().__init__()
        self.unique, self.plural, self.color = priors.unique, priors.plural, priors.color
        self.verify, self.whose, self.same_color = int(Ask.VERIFY), int(Ask.PERSPECTIVE), int(Ask.SAME_COLOR)
        self.check, self.one, self.locations = int(Ask.CHECK), int(Presumes.ONE), len(LOCATIONS)

    def forward(
        self, worlds: Worlds, facts: Facts, question: Question, stated: Tensor, objects: Tensor
    ) -> Tallied:
        """What the `worlds` say of `question`, whose side is replaced by `stated`."""
        verifying, whose = question.ask[0] == self.verify, question.ask[0] == self.whose
        sided = question.sided[0] > 0
        fitting, target = _set(worlds, question.fitting), _set(worlds, question.target)
        anchor = _set(worlds, question.anchor)
        side = self._side(worlds, question, stated)
        plausibility = (worlds.plausibility * side).sum(0)
        likelihood = plausibility * (worlds.aptness * side).sum(0)
        fits, targets = (fitting * side[..., None]).sum(0), (target * side[..., None]).sum(0)
        anchors = (anchor * side[..., None]).sum(0)
        # "Is that mug the same colour as the mug" means the other mug.
        others = anchors * (1 - (targets @ facts.same).clamp_max(1))
        anchors = torch.where((question.ask == self.same_color) & (others.sum(1, True) > 0), others, anchors)
        # "Am I pointing at the mug" is about what is pointed at, and with no gesture that may be anything.
        gesturing = worlds.gestured.sum(1, True) > 0
        targets = torch.where(verifying, torch.where(gesturing, worlds.gestured, facts.thing + 1e-3), targets)

        sizes = torch.stack([(targets > 0).sum(1), (anchors > 0).sum(1)])
        presumed = torch.stack([question.presumes_target, question.presumes_anchor])
        there = ((sizes > 0) | (presumed == 0)).all(0)
        single = there & ((sizes == 1) | (presumed != self.one)).all(0)
        found = _share(plausibility, there)
        weights = likelihood * there * torch.where(single, self.unique, 1.0)
        # "Is the cup on the tray" with two cups is clear enough, and is about the one that is there, if any.
        checking, numbers = question.ask[0] == self.check, fits.sum(1)
        passing = numbers / targets.sum(1).clamp_min(1)
        clear = _share(weights, single | (checking & there & ((sizes[0] < 3) | (passing % 1 == 0))))
        passes = _share(weights, passing.sqrt())
        shown = torch.where(checking & (passes > 0.5), fits, targets)
        referent = _merged(_pointer(weights, shown), facts.same)

        counts = plausibility * there * torch.where(single, self.unique, 1.0)
        by_number = functional.normalize(
            counts @ functional.one_hot(numbers.long(), fits.shape[1] + 1).float(), p=1.0, dim=0
        )
        excess = numbers - (_set(worlds, question.rival) * side[..., None]).sum((0, 2))
        members = _merged(
            (counts @ fits) / (counts * (numbers > 0)).sum().clamp_min(1e-9), facts.same
        ).clamp_max(1)
        colors = functional.normalize(facts.colors[:, :-1], p=1.0, dim=1)
        pairs = (functional.normalize(targets, p=1.0) @ colors) * (
            functional.normalize(anchors, p=1.0) @ colors
        )
        # Where any of several will do, the one that is chosen need only be among them.
        sure_referent = torch.where(
            question.presumes_target[0] == self.one, referent.amax(0), members.amax(0)
        )
        holds = (fits * worlds.touched).sum(1) > 0
        told = self._whose(worlds, fitting, question)
        meant = (torch.zeros_like(told.argmax()), sure_referent)
        gathered = (meant[0], torch.maximum(members, 1 - members).prod())
        options = [  # in the order of `Ask`
            _yes_or_no(1 - by_number[0]),
            self._count(by_number),
            meant,
            meant,
            meant,
            meant,
            _yes_or_no(_boosted(_share(weights, pairs.sum(1)), self.color)),
            _yes_or_no(_share(likelihood * gesturing[:, 0], holds)),
            (told.argmax(), told.amax(0) / told.sum().clamp_min(1e-9)),
            _yes_or_no(passes),
            _yes_or_no(_share(counts, (excess >= question.least) & (excess <= question.most))),
            gathered,
            gathered,
        ]
        value = torch.stack([option[0] for option in options]).index_select(0, question.ask)[0]
        chance = torch.stack([option[1] for option in options]).index_select(0, question.ask)[0]
        taken = torch.where(sided, (side @ (weights + 1e-9)).argmax(), 2)
        settled = torch.where(sided, self._settled(worlds, fitting), 1.0)
        shares = functional.normalize((worlds.plausibility * side).flatten(), p=1.0, dim=0)
        sets = worlds.sets.flatten(1, 2)
        return Tallied(
            objects,
            torch.where(whose & ~sided, 1.0, found),
            torch.where(whose, settled, clear),
            value,
            chance,
            torch.where(whose, value, taken),
            referent,
            _merged(_pointer(weights, anchors), facts.same),
            members,
            sets.amax(2) @ shares,
            shares @ sets,
            facts.places[0, :, self.locations :].sigmoid(),
            facts.comparisons[0].sigmoid() * ((1 - facts.same) * facts.whole)[..., None],
        )

    def _side(self, worlds: Worlds, question: Question, stated: Tensor) -> Tensor:
        """One-hot (sides, WORLDS): the stated side, or else the speaker's unless the other fits better."""
        evidence = _set(worlds, question.evidence)
        support = evidence.amax(-1) + (evidence * worlds.touched).amax(-1)
        free = (support[1] > support[0]).long()
        side = torch.where((stated >= 0) & (question.ask != self.whose), stated, free)
        return torch.stack([1 - side, side]).float()

    def _count(self, by_number: Tensor) -> tuple[Tensor, Tensor]:
        """The count to answer with, from the probability of each. It is 0 just when "is there" says no."""
        some = torch.cat([by_number[1:2], by_number[2:] * self.plural])
        some = functional.normalize(some, p=1.0, dim=0) * (1 - by_number[0])
        none = by_number[0] >= 0.5
        return torch.where(none, 0, some.argmax() + 1), torch.where(none, by_number[0], some.amax(0))

    def _fitting_sides(self, worlds: Worlds, fitting: Tensor) -> tuple[Tensor, Tensor]:
        """From which sides the words fit the gestured object, or without one any; and the worlds' weights."""
        gesturing = worlds.gestured.sum(1, True) > 0
        fit = (fitting * torch.where(gesturing, worlds.touched, 1.0)).amax(-1)
        return fit, worlds.plausibility.amax(0)

    def _whose(self, worlds: Worlds, fitting: Tensor, question: Question) -> Tensor:
        """The weight of each `Perspective` as the only one under which the words fit."""
        fit, weights = self._fitting_sides(worlds, fitting)
        # Where the words miss the gestured object from both sides, what else they fit is a faint hint.
        only = (fit * (1 - fit.flip(0)) + 0.02 * fitting.amax(-1)) @ weights
        return torch.cat([only * question.sided, 1.0 - question.sided])

    def _settled(self, worlds: Worlds, fitting: Tensor) -> Tensor:
        """The probability that the words fit from one side only, if they fit from any."""
        fit, weights = self._fitting_sides(worlds, fitting)
        one = fit.sum(0) == 1
        return _share(weights * (fit.amax(0) * torch.where(one, self.unique, 1.0) + 1e-3 * one), one)


class Conclusion(nn.Module):
    """Gives the answers that are a name or a colour."""

    def __init__(self) -> None:
        super().__init__()
        self.asks = [int(Ask.NAME), int(Ask.COLOR), int(Ask.IS_COLOR), int(Ask.LIST)]

    def forward(
        self, tallied: Tallied, question: Question, names: Tensor, colors: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`Outcome`'s value and chance. `names` and `colors` are its fields."""
        referent = tallied.referent
        best = referent.argmax(0, True)
        # "Is it red" is yes just when "what colour is it" says red.
        own = colors.index_select(0, best)[0]
        asked, rival = own.index_select(0, question.color)[0], own.index_fill(0, question.color, 0).amax(0)
        named = torch.where(tallied.fitting > 0.5, names.amax(1), 1.0).prod()
        options = [
            _value_of(best, referent, names),
            _value_of(best, referent, colors),
            _yes_or_no(torch.lerp(torch.full_like(asked, 0.5), asked / (asked + rival), referent.amax(0))),
            (tallied.value, tallied.chance * named),
        ]
        value, chance = tallied.value, tallied.chance
        for at, ask in enumerate(self.asks):
            value = torch.where(question.ask[0] == ask, options[at][0], value)
            chance = torch.where(question.ask[0] == ask, options[at][1], chance)
        return value, chance


def _set(worlds: Worlds, step: Tensor) -> Tensor:
    """A step's result (sides, WORLDS, n), which is empty for the step -1."""
    return worlds.sets.index_select(0, step.clamp_min(0))[0] * (step >= 0)


def _share(weights: Tensor, holds: Tensor) -> Tensor:
    return (weights * holds).sum() / weights.sum().clamp_min(1e-9)


def _pointer(weights: Tensor, sets: Tensor) -> Tensor:
    """Each object's probability of being meant."""
    return functional.normalize(weights @ functional.normalize(sets, p=1.0), p=1.0, dim=0)


def _merged(chances: Tensor, same: Tensor) -> Tensor:
    """The likeliest box of a thing collects the chances of its doubles."""
    return torch.zeros_like(chances).index_add(0, (same * (chances + 1e-9)).argmax(1), chances)


def _boosted(chance: Tensor, gain: float) -> Tensor:
    return chance * gain / (chance * gain + 1 - chance)


def _yes_or_no(chance: Tensor) -> tuple[Tensor, Tensor]:
    return (chance > 0.5).long(), torch.maximum(chance, 1 - chance)


def _value_of(best: Tensor, pointer: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """The best object's likeliest value. It is also right when another object of that value is meant."""
    value = values.index_select(0, best).argmax(1)
    return value[0], pointer @ values.index_select(1, value)[:, 0]
