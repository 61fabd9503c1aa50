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


class Executor(nn.Module):
    """Every step computes all the operations and keeps one, so that no value decides what code runs."""

    draws: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.worlds, self.opposite, self.derive = WORLDS, _OPPOSITE, Derivation()
        self.choose = int(Op.CHOOSE)
        # For each kind of fact and each object, an even spread of numbers over the worlds, in its own order.
        random = torch.Generator().manual_seed(0)
        orders = torch.rand(6 + MAX_NAMES, WORLDS, OBJECTS, generator=random, device="cpu").argsort(1)
        self.register_buffer("draws", orders.to(torch.int16), persistent=False)

    def forward(self, facts: Facts, steps: Steps) -> Worlds:
        """Draw the worlds, and run the steps in each, from both sides."""
        names = facts.name_fits.shape[0]
        draws = (self.draws[: 6 + names] + 0.5) / self.worlds
        thing_draws, color_draws, place_draws, pair_draws, order_draws, scene_draws = draws[:6].unbind(0)
        count = facts.thing.shape[0]
        gestured = functional.one_hot(_draw(facts.meant, scene_draws[:, 0]), count + 1)[:, :-1].float()
        touched = gestured @ facts.same
        things, wholes = (thing_draws < facts.thing).float(), (thing_draws < facts.whole).float()
        numbers = _draw(facts.name_counts[:, None], scene_draws[:, 1 : 1 + names].T)
        # Ranking noisy odds takes that many objects, each about as often as its probability says.
        ranks = (facts.name_fits[:, None] - draws[6:].logit()).argsort(-1, descending=True).argsort(-1)
        named = (ranks < numbers[..., None]).float()
        colors, order_noise = _draw(facts.colors, color_draws), -(-order_draws.log()).log()
        places, comparisons = self.derive(facts)
        apart = 1 - facts.same
        # For each object, the directions from all objects to it: (n, 3 * n).
        bearings = (
            (functional.normalize(facts.spots[:, None] - facts.spots, dim=2) * apart[..., None])
            .transpose(1, 2)
            .flatten(1)
        )

        sets = things.new_zeros(steps.op.shape[0], 2, self.worlds, count)
        plausibility, aptness = torch.ones_like(sets[0, :, :, 0]), torch.ones_like(sets[0, :, :, 0])
        for at in range(steps.op.shape[0]):
            op, word = steps.op[at : at + 1], steps.word[at : at + 1]
            inverse, pointed = steps.inverse[at] > 0, steps.pointed[at]
            source = sets.index_select(0, steps.source[at : at + 1])[0]
            other = sets.index_select(0, steps.other[at : at + 1])[0]
            pairs = _entry(comparisons, word)
            pairs = torch.where(inverse, pairs.transpose(1, 2), pairs)
            unrelated = other @ (functional.logsigmoid(-pairs) * apart).transpose(1, 2)
            shared = (other @ facts.same).clamp_max(1)
            outside, others = source * (1 - shared), other.sum(-1, True)
            pull = (other @ bearings).unflatten(2, (3, count)).square().sum(2)
            around = other @ apart
            most, least = _extremes(source, pairs, order_noise)
            closeness = (1e-9 - unrelated).log() * torch.where(inverse, -2.0, 2.0)
            singled = source * touched
            chosen = _any(singled)
            results = [  # in the order of `Op`
                torch.where(pointed > 0, things * (1 - touched) + gestured, things),
                wholes,
                _entry(named, word),
                (thing_draws < _entry(facts.given, word)).float(),
                source - outside,
                outside + other,
                outside,
                source * ((others > 0) != inverse),
                source * (colors == word),
                source * (place_draws < _entry(places, word)[:, None]),
                source * (pair_draws > unrelated.exp()),
                source * (pull < (self.opposite * around).square()),
                # "That large thing" need not be the largest, as long as it is not the smallest.
                torch.where(
                    source.sum(-1, True) > 1, torch.maximum(most, singled * (1 - least) * pointed), other
                ),
                _best(outside, closeness + order_noise) * (others > 0),
                torch.where(chosen[..., None], _first(singled), source),
            ]
            result = torch.stack([each.expand_as(source) for each in results]).index_select(0, op)[0]
            sets[at] = result
            by_gesture = op == self.choose
            plausibility = plausibility * torch.where(_any(result) & ~by_gesture, steps.gain[at], 1.0)
            aptness = aptness * torch.where(chosen & by_gesture, steps.gain[at], 1.0)
        return Worlds(sets, gestured, touched, plausibility, aptness)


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
