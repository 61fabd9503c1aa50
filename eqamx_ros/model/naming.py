"""Which objects a given name fits, and which name and colour an object has.

Nothing here sees a name itself, only how it scores. So what is learnt from some names holds for all.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.encoders.siglip import LOGIT_BIAS, LOGIT_SCALE
from eqamx_ros.model.layers import Contest, mlp
from eqamx_ros.model.objects import SceneObjects, mean_over_views, object_overlaps
from eqamx_ros.model.settings import Evidence, Thresholds
from eqamx_ros.model.words import Words

SHORTLIST = 24  # objects that are weighed for one name, and so the most that can be counted
_CUES = 33


class NameCues(NamedTuple):
    """How a name scores on the SHORTLIST objects that it may fit. Fields begin with (names, SHORTLIST)."""

    objects: Tensor  # their rows in `SceneObjects`
    cues: Tensor  # (cues,)
    pairs: Tensor  # (SHORTLIST, 4) IoU, the share of each inside the other, and which scores higher
    allowed: Tensor  # bool; a person or a part of one never goes by the name of a thing


class NameShortlist(nn.Module):
    """Gathers `NameCues`. It has no weights."""

    def __init__(self, thresholds: Thresholds) -> None:
        super().__init__()
        self.unlike_body = thresholds.unlike_body
        self.shortlist, self.look_scale, self.look_bias = SHORTLIST, LOGIT_SCALE, LOGIT_BIAS

    def forward(
        self, scene: SceneObjects, words: Words, levels: tuple[Tensor, Tensor], known: Tensor
    ) -> NameCues:
        """The objects of `scene` that each of `words` may fit, with how it scores on them.

        `levels` is from `KnownWords.levels`, and `known` is `KnownWords.namer`.
        """
        rivals, sightings, invalid = scene.rivals, scene.sightings, ~scene.valid
        detected = (words.detector @ scene.vectors.T + scene.offsets).masked_fill(invalid, -20)
        looked = (words.namer @ scene.looks.T * self.look_scale).masked_fill(invalid, -20)
        coded = (words.detector @ scene.name_vectors.T - scene.name_total).clamp(-12, 0)
        pictured = words.namer @ scene.picture_looks.T * self.look_scale
        picture_total = (scene.picture_looks @ known.T * self.look_scale).logsumexp(1)
        scores = [
            (detected + 3) / 2,
            (detected - detected.amax(1, True)) / 2,
            (detected - rivals.best).clamp(-8, 0) / 2,
            (detected - rivals.total).clamp(-10, 0) / 2 + 1,
            (detected - rivals.body).clamp(-6, 6) / 3,
            (detected - levels[0][:, :1]) / 3 - 1,
            (detected - levels[0][:, 1:]) / 3,
            (looked + self.look_bias) / 4 + 1,
            (looked - looked.amax(1, True)) / 4,
            (looked - rivals.look_best).clamp(-14, 0) / 4,
            (looked - rivals.look_total).clamp(-16, 0) / 4 + 1,
            (looked - levels[1][:, :1]) / 4,
            (looked - levels[1][:, 1:]) / 4,
            coded / 3 + 1,
            coded.exp() * 3,
            (pictured - picture_total).amax(1, True).clamp(-16, 0) / 4 + 1,
            (pictured.amax(1, True) - levels[1][:, :1]) / 4,
            (pictured.amax(1, True) + self.look_bias) / 4 + 1,
            words.human[:, None],
            words.human[:, None] * scene.person.clamp(-6, 6) / 3,
        ]
        seen, cameras = sightings.seen, scene.cameras.present.sum()
        sides = (sightings.boxes[..., 2:] - sightings.boxes[..., :2]).clamp_min(1e-3).log()
        thing = mean_over_views(sightings.thing, seen)
        own = [
            thing.clamp(-8, 8) / 4,
            thing.sigmoid(),
            mean_over_views(sightings.whole, seen).clamp(-8, 8) / 4,
            scene.person.clamp(-6, 6) / 3,
            scene.name_certainty * 2,
            (rivals.best + 2) / 2,
            (rivals.agreement + 1e-4).log() / 3 + 1,
            mean_over_views(sides.mean(-1), seen) + 2,
            mean_over_views((sides[..., 0] - sides[..., 1]).abs(), seen),
            seen.sum(1) - 1,
            seen.sum(1) / cameras,
            (cameras - 1).expand_as(thing),
            (scene.name_certainty * thing.sigmoid()).amax(0, True).expand_as(thing) * 2,
        ]
        cues = torch.stack([cue.expand_as(detected) for cue in scores + own], -1)
        promise = detected + 0.2 * (looked - rivals.look_total) + 6 * coded.exp() + 3 * thing.sigmoid()
        # What is worn or held is often taken for a part of the person, but the detector knows better.
        no_body = (scene.person < 0) | (detected > rivals.body + self.unlike_body)
        allowed = scene.valid & ((words.human[:, None] > 0) | no_body)
        objects = promise.masked_fill(~allowed, -1e4).topk(self.shortlist).indices
        pairs = []
        for at in range(objects.shape[0]):
            iou, inside = object_overlaps(sightings.boxes[objects[at]])
            score = promise[at, objects[at]]
            pairs.append(torch.stack([iou, inside, inside.T, (score - score[:, None]).mul(2).tanh()], -1))
        chosen = cues.gather(1, objects[..., None].expand(-1, -1, cues.shape[2]))
        return NameCues(objects, chosen, torch.stack(pairs), allowed.gather(1, objects))


class NameFit(nn.Module):
    """How many objects a name fits, from none upwards, and which.

    It learns from names that are there about half the time, so that is what it expects of a question.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.entry = mlp(_CUES, 2 * width, width)
        self.contests = nn.ModuleList(Contest(width, pair_features=4, neighbours=6) for _ in range(2))
        self.updates = nn.ModuleList(mlp(3 * width, width, width) for _ in range(2))
        self.fit = nn.Linear(width, 1)
        self.summary = mlp(2 * width + 3, width, 9)
        self.number = mlp(14, 32, 1)

    def forward(self, shortlist: NameCues) -> tuple[Tensor, Tensor]:
        """Logits that each object fits if any does, (names, SHORTLIST), and the log probabilities that
        0, 1, 2 and so on do, (names, SHORTLIST + 1)."""
        hidden, barred = self.entry(shortlist.cues), ~shortlist.allowed
        for contest, update in zip(self.contests, self.updates):  # noqa: B905 - TorchScript has no `strict`
            rivals = contest(hidden, shortlist.pairs, shortlist.pairs[..., 0])
            best = hidden.amax(1, True).expand_as(hidden)
            hidden = hidden + update(torch.cat([hidden, rivals, best], -1))
        fits = (self.fit(hidden)[..., 0] * 2 - 3).masked_fill(barred, -30)
        ranked = fits.detach().sort(descending=True).values.clamp_min(-10)
        expected = ranked.sigmoid().sum(1, True)
        focus = (hidden * fits.detach().softmax(1)[..., None]).sum(1)
        summary = self.summary(
            torch.cat([focus, hidden.amax(1), ranked[:, :2] / 4, (expected + 0.1).log()], -1)
        )
        numbers = torch.arange(1, fits.shape[1] + 1, device=fits.device).expand_as(fits).to(fits.dtype)
        excess = (numbers / expected.clamp_min(0.5)).log()
        following = functional.pad(ranked[:, 1:], (0, 1), value=-10.0)
        each = torch.stack(
            [numbers.log(), 1 / numbers, excess, excess.square(), ranked / 4, following / 4], -1
        )
        lift = self.number(torch.cat([each, summary[:, None, 1:].expand(-1, fits.shape[1], -1)], -1))[..., 0]
        given_any = (2 * lift + 0.5 * (ranked.cumsum(1) - ranked[:, :1])).log_softmax(1)
        there = summary[:, :1] * 2 - 30 * barred.all(1, True)
        return fits, torch.cat([functional.logsigmoid(-there), functional.logsigmoid(there) + given_any], 1)


class Naming(nn.Module):
    """Pools the detector, the namer, the codes and any crop of an object into its name and its colour."""

    color_priors: Tensor

    def __init__(self, evidence: Evidence) -> None:
        super().__init__()
        self.look_scale, self.motley = LOGIT_SCALE, evidence.motley
        self.color_weights = [evidence.pixels, evidence.detector, evidence.namer, evidence.crop]
        priors = torch.tensor([evidence.brown * (color == "brown") for color in COLORS])
        self.register_buffer("color_priors", priors, persistent=False)
        self.trust = mlp(6, 16, 4)
        # The codes can be sure and wrong of a thing unlike all that they know, so their veto has a limit.
        self.least_odds = nn.Parameter(torch.tensor(-1.0))

    def forward(
        self,
        vectors: Tensor,
        looks: Tensor,
        name_vectors: Tensor,
        certainty: Tensor,
        crops: Tensor,
        words: Words,
    ) -> Tensor:
        """Logits (n, names) for fields of n `SceneObjects`. `crops` (n, LOOK_DIM) is 0 where none was cut."""
        scale = self.look_scale / 2
        detected, coded = vectors @ words.detector.T, (name_vectors @ words.detector.T).log_softmax(-1)
        looked, cropped = looks @ words.namer.T * scale, crops @ words.namer.T * scale
        judges = torch.stack([detected, torch.logaddexp(coded, 4 * self.least_odds), looked, cropped], -1)
        # A judge is trusted by how far its favourite stands out, and by how sure the codes are.
        leads = (judges.amax(-2) - judges.mean(-2)) / 4
        cues = torch.stack([certainty * 2, certainty.clamp(1e-3, 1 - 1e-3).logit() / 3], -1)
        trust = functional.softplus(self.trust(torch.cat([cues, leads], -1)))
        return (judges * trust[..., None, :]).sum(-1)

    def colors(
        self,
        pixel_colors: Tensor,
        vectors: Tensor,
        looks: Tensor,
        crops: Tensor,
        detector: Tensor,
        namer: Tensor,
    ) -> Tensor:
        """Probabilities (n, colours + 1). `detector` and `namer` are the colours' text vectors.

        The frozen encoders know that a banana is yellow and a shaded cup white, where pixels mislead.
        """
        weights = self.color_weights
        logits = weights[0] * pixel_colors[:, :-1] + weights[1] * vectors @ detector.T + self.color_priors
        logits = logits + (weights[2] * looks + weights[3] * crops) @ namer.T * self.look_scale
        # They have no word on whether a thing has no one colour.
        motley = pixel_colors[:, -1:] - pixel_colors[:, :-1].logsumexp(1, True) + self.motley
        return torch.cat([logits.log_softmax(1), motley], 1).softmax(1)
