"""Pool each view's spots by attention, with queries from the question's words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.terms import VIEWS
from eqamx_ros.paper.pooling.lexicon import MEANING_DIM, QuestionWords, WordTable
from eqamx_ros.paper.pooling.spots import COLOR_CLASSES, Spots, Spotter

VERBAL_DIM = 48
_PLACES, _OFFSETS = 6, 5  # numbers that say where a spot is, and where it is from the anchor
_READINGS = 17 + 2 * _PLACES + len(VIEWS)  # numbers that `attend` reads from a view, besides name and colour


class Pooled(NamedTuple):
    """E_m for each view and for the words, before their projection to one size."""

    visual: Tensor  # (batch, views, visual_dim)
    verbal: Tensor  # (batch, VERBAL_DIM)
    classes: Tensor  # (batch, views, classes) of the target, as in `Spots`


def visual_dim(names: int) -> int:
    """The size of a pooled view."""
    return names + COLOR_CLASSES + _READINGS


class WordPooling(nn.Module):
    """Three heads attend to a view's spots: for the target, for an anchor, and for what is gestured at.

    Which words feed which head, and where a gesture's target lies in each view, is learnt from answers alone.
    """

    def __init__(
        self,
        patch_dim: int,
        word_dim: int,
        names: int,
        words: int,
        spots: int,
        reach: float,
        sighted: bool = True,
    ) -> None:
        super().__init__()
        self.spotter = Spotter(patch_dim, names, spots, reach)
        self.lexicon = WordTable(word_dim, words, names + COLOR_CLASSES)
        self.names, self.views = names, len(VIEWS)
        self.query_sizes = [_PLACES, _PLACES, _PLACES, _OFFSETS, _OFFSETS + 1]
        self.word = nn.Linear(2 * MEANING_DIM, VERBAL_DIM)
        # Only a model of the words alone reads which names were said: it has nothing else to go by.
        self.labels = None if sighted else nn.Linear(names + COLOR_CLASSES, VERBAL_DIM)
        self.role = nn.Linear(VERBAL_DIM, 2)
        self.summary = nn.Sequential(nn.Linear(VERBAL_DIM, VERBAL_DIM), nn.LayerNorm(VERBAL_DIM))
        self.queries = nn.Linear(VERBAL_DIM, self.views * sum(self.query_sizes))
        nn.init.zeros_(self.queries.weight)
        self.gate = nn.Linear(VERBAL_DIM, 2 + _READINGS)

    def forward(self, patches: Tensor, words: Tensor, views: Tensor) -> Pooled:
        """Patches (batch, views, patches, 2 + dim) and words (batch, words, dim)."""
        return self.attend(self.spotter(patches), self.lexicon(words), views)

    def attend(
        self, spots: Spots, words: QuestionWords, views: Tensor, order: Tensor | None = None
    ) -> Pooled:
        """Pool the spots by the words.

        `views` (batch, views) indexes VIEWS. Training shuffles the `order` of the target's classes.
        """
        verbal, roles = self._read(words)
        queries = self.queries(verbal / 4).unflatten(1, (self.views, -1)).take_along_dim(views[..., None], 1)
        of_target, of_anchor, of_gesture, relation, counted = queries[:, :, None].split(self.query_sizes, -1)
        fits = (spots.classes.flatten(1, 2) @ words.classes.mT).clamp(0.01, 1.0).log()
        fits = (fits @ roles).unflatten(1, spots.presence.shape[1:])  # (batch, views, spots, 2)
        there, places = spots.presence.log(), _places(spots)

        anchor = (there + fits[..., 1] + (places * of_anchor).sum(-1)).softmax(-1)
        offsets = _offsets(spots.centers, anchor)
        placed, related = (places * of_target).sum(-1), (offsets * relation).sum(-1)
        target = (there + fits[..., 0] + placed + related).softmax(-1)
        gesture = (there + (places * of_gesture).sum(-1)).softmax(-1)

        terms = torch.stack([there, fits[..., 0], fits[..., 1], placed, related], -1)
        members = ((offsets * counted[..., :-1]).sum(-1) + counted[..., -1]).sigmoid() * (1 - anchor)
        classes, anchor_classes = (torch.stack([target, anchor], -2) @ spots.classes).unbind(-2)
        readings = [  # each is scaled to vary by about one
            (there[..., None] + fits).logsumexp(-2) / 2,  # whether any spot fits each mention
            _mean(target, terms) / 2,
            _mean(gesture, terms) / 2,
            2 * _dot(target, gesture),
            2 * _dot(anchor, gesture),
            4 * _dot(classes[..., self.names :], anchor_classes[..., self.names :]),
            _dot(members, spots.presence),
            spots.presence.sum(-1, keepdim=True) / 4,
        ]
        readings += [
            _mean(target, places) / 2,
            _mean(anchor, places) / 2,
            functional.one_hot(views, self.views).float(),
        ]
        names, colors = (classes if order is None else classes.index_select(-1, order)).tensor_split(
            [self.names], -1
        )
        # The words say which of all this the codes should be spent on.
        gates = 2 * self.gate(verbal / 4).sigmoid()[:, None]
        parts = [12 * _sharpened(names) * gates[..., :1], 6 * _sharpened(colors) * gates[..., 1:2]]
        parts.append(torch.cat(readings, -1) * gates[..., 2:])
        return Pooled(torch.cat(parts, -1), verbal, classes)

    def _read(self, words: QuestionWords) -> tuple[Tensor, Tensor]:
        """The question (batch, VERBAL_DIM), and each word's weight (batch, words, 2) in target and anchor."""
        meanings = words.meanings
        said = (meanings != 0).any(-1)
        # A word is read beside the sum of those before it. Half a batch is padding, which is skipped.
        before = (meanings.cumsum(1) - meanings)[said]
        hidden = self.word(torch.cat([meanings[said], before / 3], -1)).relu()
        sums = hidden.new_zeros(said.shape[0], hidden.shape[1]).index_add(0, said.nonzero()[:, 0], hidden)
        if self.labels is not None:
            sums = sums + self.labels(8 * words.classes.sum(1))
        later = before[:, -2].clamp_max(4.0) - 2  # what follows a name starts out as the anchor's
        weights = 2 * (self.role(hidden) + torch.stack([-later, later], 1) - 1).sigmoid()
        roles = torch.zeros_like(meanings[..., :2]).index_put([said], weights)
        return self.summary(sums), roles * meanings[..., -2:].amax(-1, keepdim=True) / 4


def _places(spots: Spots) -> Tensor:
    """(..., spots, _PLACES): where each is among the others, and how far from the picture's middle."""
    weights = spots.presence / spots.presence.sum(-1, keepdim=True)
    offsets = spots.centers - _mean(weights, spots.centers)[..., None, :]
    among = offsets / (_mean(weights, offsets.square())[..., None, :] + 1e-3).sqrt()
    aside = (spots.centers - 0.5).norm(2, -1, keepdim=True)
    return torch.cat([among, among.abs() - 1, 10 * aside - 2, 4 * (-50 * aside.square()).exp()], -1)


def _offsets(centers: Tensor, anchor: Tensor) -> Tensor:
    """(..., spots, _OFFSETS): which way each lies from the anchor, and how far."""
    offsets = 8 * (centers - _mean(anchor, centers)[..., None, :])
    distances = (offsets.square().sum(-1, keepdim=True) + 1e-2).sqrt()
    return torch.cat([offsets, 2 * (2 * offsets).tanh(), distances - 2], -1)


def _mean(weights: Tensor, values: Tensor) -> Tensor:
    """(..., spots) and (..., spots, dim) to (..., dim)."""
    return (weights[..., None] * values).sum(-2)


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(-1, keepdim=True)


def _sharpened(chances: Tensor) -> Tensor:
    return functional.normalize(chances.square(), dim=-1)
