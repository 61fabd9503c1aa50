"""What the network estimates of a scene for one program, and the facts that follow from those."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eqamx_ros.core.program import COMPARISONS, PLACE_WORDS

OBJECTS = 40  # that are weighed for one question


class Facts(NamedTuple):
    """What the network estimates of OBJECTS objects. Sides are the speaker's, then the observer's."""

    thing: Tensor  # (n,) the probability that it is a thing at hand
    whole: Tensor  # (n,) or anything whole, a person or the furniture too
    same: Tensor  # (n, n) 1 where two boxes lie on one another, and so show one thing
    given: Tensor  # (MAX_GIVEN, n) the probability that it is in each of `Program.given`
    name_fits: Tensor  # (names, n) logits that a name fits, if it fits any
    name_counts: Tensor  # (names, most + 1) the probabilities that it fits 0, 1, 2 and so on
    colors: Tensor  # (n, colours + 1) probabilities
    spots: Tensor  # (n, 3) where it is, in any frame and unit
    places: Tensor  # (sides, n, LOCATIONS and STATES) logits
    comparisons: Tensor  # (sides, n, n, COMPARISONS) logits
    meant: Tensor  # (n + 1,) the probability that the gesture means it; last, that none is meant


class Derivation(nn.Module):
    """Extends the places to PLACE_WORDS and the comparisons to PAIR_WORDS. It has no weights."""

    def __init__(self) -> None:
        super().__init__()
        self.on, self.inside, self.held, self.worn = map(COMPARISONS.index, ("on", "in", "held", "worn"))
        self.floor = PLACE_WORDS.index("floor")  # the other STATES follow it

    def forward(self, facts: Facts) -> tuple[Tensor, Tensor]:
        """Probabilities (PLACE_WORDS, sides, n), and logits (PAIR_WORDS, sides, n, n)."""
        pairs, places = facts.comparisons.permute(3, 0, 1, 2), facts.places.permute(2, 0, 1).sigmoid()
        resting = torch.maximum(pairs[self.on], pairs[self.inside])
        carried = torch.maximum(pairs[self.held], pairs[self.worn])
        alike = (facts.colors[:, :-1] @ facts.colors[:, :-1].T).logit(1e-4).expand_as(resting)
        more_pairs = torch.stack([resting, carried, torch.maximum(resting, carried), alike])
        # What rests on nothing in sight hangs; or, if the view is too close to show the floor, is on a table.
        loose = (1 - places[self.floor :]).prod(0)
        hanging = loose * (1 - (resting.sigmoid() * (1 - facts.same) * facts.whole).amax(2))
        close_view = 1 - (places[self.floor] * facts.whole).amax(1, True)
        return torch.cat([places, torch.stack([hanging, loose * close_view])]), torch.cat([pairs, more_pairs])
