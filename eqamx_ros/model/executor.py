"""Run a program on estimated facts. It has no weights.

The facts are probabilities, and a question's steps depend on each other: "the left mug" needs to know which
objects are mugs. So the executor draws WORLDS ways that the scene may be, runs the program's plain set logic
in each, and counts. "None of them" is the empty set. The draws are the same for every question, so answers
are repeatable, and questions about one name are answered from the very same worlds.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.program import MAX_NAMES, Op
from eqamx_ros.model.facts import OBJECTS, Derivation, Facts

WORLDS = 400  # stratified, so that a single fact's share is exact to a quarter of a percent
_OPPOSITE = 0.55  # the most that the mean of the directions to two things may measure, if one is between them


class Steps(NamedTuple):
    """A `Program`'s steps. Each field is (steps,), and holds the field of `Step` of its name."""

    op: Tensor
    source: Tensor
    other: Tensor
    word: Tensor
    inverse: Tensor
    pointed: Tensor
    gain: Tensor  # the value of its prior


class Worlds(NamedTuple):
    """The result of every step in every world. A set is 1 for each member and 0 for the rest."""

    sets: Tensor  # (steps, sides, WORLDS, n)
    gestured: Tensor  # (WORLDS, n) the one object that the gesture means, if any
    touched: Tensor  # (WORLDS, n) that one, and other boxes of the same thing
    plausibility: Tensor  # (sides, WORLDS) how likely a speaker is to say these words in that world
    aptness: Tensor  # (sides, WORLDS) and to gesture as they do while saying them


class _Drawn(NamedTuple):
    """The facts as they are in each world. Fields with no shape given are (WORLDS, n)."""

    things: Tensor
    wholes: Tensor
    named: Tensor  # (names, WORLDS, n)
    colors: Tensor
    gestured: Tensor
    touched: Tensor
    chances: Tensor  # (4, WORLDS, n) from 0 to 1, for what is drawn as a step needs it
    order_noise: Tensor
    places: Tensor  # this and the next are `Derivation`'s, and the same in all worlds
    comparisons: Tensor


class Executor(nn.Module):
    """Runs a program's steps on sets of objects, in many drawn worlds. It has no weights.

    On a GPU and for export, every step computes all the operations and keeps one, so that no value decides
    what code runs. A CPU computes only that one.
    """

    draws: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.worlds, self.opposite, self.derive = WORLDS, _OPPOSITE, Derivation()
        self.choose, self.operations = int(Op.CHOOSE), [op.name for op in Op]
        # For each kind of fact and each object, an even spread of numbers over the worlds, in its own order.
        random = torch.Generator().manual_seed(0)
        orders = torch.rand(6 + MAX_NAMES, WORLDS, OBJECTS, generator=random, device="cpu").argsort(1)
        self.register_buffer("draws", orders.to(torch.int16), persistent=False)

    def forward(self, facts: Facts, steps: Steps) -> Worlds:
        """Draw the worlds, and run the steps in each, from both sides."""
        drawn = self._drawn(facts)
        sets = drawn.things.new_zeros(steps.op.shape[0], 2, self.worlds, facts.thing.shape[0])
        plausibility, aptness = torch.ones_like(sets[0, :, :, 0]), torch.ones_like(sets[0, :, :, 0])
        for at in range(steps.op.shape[0]):
            step = Steps(
                steps.op[at : at + 1],
                sets.index_select(0, steps.source[at : at + 1])[0],
                sets.index_select(0, steps.other[at : at + 1])[0],
                steps.word[at : at + 1],
                steps.inverse[at] > 0,
                steps.pointed[at],
                steps.gain[at],
            )
            if not sets.is_cpu or torch.compiler.is_compiling():
                every = [self._run(op, step, drawn, facts).expand_as(step.source) for op in self.operations]
                sets[at] = torch.stack(every).index_select(0, step.op)[0]
            else:
                sets[at] = self._run(self.operations[int(step.op)], step, drawn, facts)
            by_gesture, chosen = step.op == self.choose, _any(step.source * drawn.touched)
            plausibility = plausibility * torch.where(_any(sets[at]) & ~by_gesture, step.gain, 1.0)
            aptness = aptness * torch.where(chosen & by_gesture, step.gain, 1.0)
        return Worlds(sets, drawn.gestured, drawn.touched, plausibility, aptness)

    def _drawn(self, facts: Facts) -> _Drawn:
        names, count = facts.name_fits.shape[0], facts.thing.shape[0]
        draws = (self.draws[: 6 + names] + 0.5) / self.worlds
        gestured = functional.one_hot(_draw(facts.meant, draws[5, :, 0]), count + 1)[:, :-1].float()
        numbers = _draw(facts.name_counts[:, None], draws[5, :, 1 : 1 + names].T)
        # Ranking noisy odds takes that many objects, each about as often as its probability says.
        order = (facts.name_fits[:, None] - draws[6:].logit()).argsort(-1, descending=True)
        taken = (torch.arange(count, device=order.device) < numbers[..., None]).float()
        places, comparisons = self.derive(facts)
        return _Drawn(
            (draws[0] < facts.thing).float(),
            (draws[0] < facts.whole).float(),
            torch.zeros_like(taken).scatter(-1, order, taken),
            _draw(facts.colors, draws[1]),
            gestured,
            gestured @ facts.same,
            draws[:4],
            -(-draws[4].log()).log(),
            places,
            comparisons,
        )

    def _run(self, op: str, step: Steps, drawn: _Drawn, facts: Facts) -> Tensor:
        """The set that `Op[op]` makes. `step` is one step, with the sets themselves as source and other."""
        source, other, word = step.source, step.other, step.word
        if op == "THINGS":
            pointed = drawn.things * (1 - drawn.touched) + drawn.gestured
            return torch.where(step.pointed > 0, pointed, drawn.things)
        if op == "WHOLE":
            return drawn.wholes
        if op == "FIND":
            return _entry(drawn.named, word)
        if op == "GIVEN":
            return (drawn.chances[0] < _entry(facts.given, word)).float()
        if op == "AND":
            return source - _outside(source, other, facts.same)
        if op == "OR":
            return _outside(source, other, facts.same) + other
        if op == "EXCEPT":
            return _outside(source, other, facts.same)
        if op == "IF":
            return source * (_any(other) != step.inverse)[..., None]
        if op == "COLOR":
            return source * (drawn.colors == word)
        if op == "PLACE":
            return source * (drawn.chances[2] < _entry(drawn.places, word)[:, None])
        if op == "CHOOSE":
            singled = source * drawn.touched
            return torch.where(_any(singled)[..., None], _first(singled), source)
        return self._compare(op, step, drawn, facts)

    def _compare(self, op: str, step: Steps, drawn: _Drawn, facts: Facts) -> Tensor:
        """The set that `Op[op]` makes, for the operations on pairs of objects. Arguments are `_run`'s."""
        source, other, apart = step.source, step.other, 1 - facts.same
        if op == "BETWEEN":
            bearings = functional.normalize(facts.spots[:, None] - facts.spots, dim=2) * apart[..., None]
            pull = (other @ bearings.transpose(1, 2).flatten(1)).unflatten(2, (3, -1)).square().sum(2)
            return source * (pull < (self.opposite * other @ apart).square())
        pairs = _entry(drawn.comparisons, step.word)
        pairs = torch.where(step.inverse, pairs.transpose(1, 2), pairs)
        if op == "MOST":
            most, least = _extremes(source, pairs, drawn.order_noise)
            # "That large thing" need not be the largest, as long as it is not the smallest.
            excused = source * drawn.touched * (1 - least) * step.pointed
            return torch.where(source.sum(-1, True) > 1, torch.maximum(most, excused), other)
        unrelated = other @ (functional.logsigmoid(-pairs) * apart).transpose(1, 2)
        if op == "RELATE":
            return source * (drawn.chances[3] > unrelated.exp())
        closeness = (1e-9 - unrelated).log() * torch.where(step.inverse, -2.0, 2.0)
        nearest = _best(_outside(source, other, facts.same), closeness + drawn.order_noise)
        return nearest * _any(other)[..., None]


def _outside(source: Tensor, other: Tensor, same: Tensor) -> Tensor:
    return source * (1 - (other @ same).clamp_max(1))


def _draw(chances: Tensor, draws: Tensor) -> Tensor:
    """The outcome of (..., outcomes) that each draw in 0..1 falls on."""
    return (draws[..., None] > chances.cumsum(-1)[..., :-1]).sum(-1)


def _entry(table: Tensor, word: Tensor) -> Tensor:
    """One slice of a table. A step's word is out of range for the operations that are not its own."""
    return table.index_select(0, word.clamp_max(table.shape[0] - 1))[0]


def _any(sets: Tensor) -> Tensor:
    return sets.amax(-1) > 0


def _first(sets: Tensor) -> Tensor:
    return sets * (sets.cumsum(-1) == 1)


def _extremes(peers: Tensor, pairs: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """The peer that beats all the others by a comparison (sides, n, n), and the one that all beat."""
    beats = functional.logsigmoid((pairs - pairs.transpose(1, 2)) / 2)
    return _best(peers, peers @ beats.transpose(1, 2) + noise), _best(peers, peers @ beats + noise)


def _best(peers: Tensor, keys: Tensor) -> Tensor:
    keys = keys + (peers - 1) * 1e4
    return (keys == keys.amax(-1, True)) * peers
