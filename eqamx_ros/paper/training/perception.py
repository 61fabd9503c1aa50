"""Fit the parts of `WordPooling` that take no gradient, and run them once over every scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from eqamx_ros.core.terms import COLORS, VIEWS
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.data.records import SceneRecord
from eqamx_ros.paper.backbones.by_word import words_of
from eqamx_ros.paper.pooling.attention import WordPooling
from eqamx_ros.paper.pooling.lexicon import QuestionWords
from eqamx_ros.paper.pooling.spots import Spots
from eqamx_ros.paper.training.features import by_scene, vocabulary
from eqamx_ros.paper.training.probes import fit_spotter, things_in
from eqamx_ros.paper.training.recipe import PaperRecipe
from eqamx_ros.training.stage import Table


@dataclass(frozen=True)
class Perception:
    """All that a training step needs of the backbone, as rows that a table's columns point into."""

    options: dict[str, Any]  # the arguments of `WordPooling`
    weights: dict[str, Tensor]  # of its spotter and its lexicon, named as in `PaperNetwork`
    names: list[str]
    spots: Spots  # a row for each view of each scene
    views: Tensor  # of each of those rows, its place in VIEWS
    words: QuestionWords  # a row of padding, then one for each word of each scene
    columns: Table  # for each question, its `visual` (views,) and `verbal` (words,) rows


@torch.no_grad()
def perceive(
    questions: Sequence[QuestionLine],
    features: Sequence[dict[str, Tensor]],
    views: Sequence[str],
    records: Sequence[SceneRecord],
    recipe: PaperRecipe,
    reach: float,
) -> Perception:
    """Fit the spotter and the table of words, and run them on `features` of `views`, from `Features.by_word`.

    Only the recipe's views of the first scenes, which are those of `records`, are learnt from.
    """
    scenes, taught = by_scene(questions), len(records)
    names = sorted({thing.category for record in records for thing in record.world.things})
    spoken = [vocabulary(scene) for scene in scenes]
    known, embeddings = _mean_embeddings(spoken[:taught], [scene["words"] for scene in features[:taught]])
    patches = [scene["patches"] for scene in features]
    options: dict[str, Any] = {"patch_dim": patches[0].shape[-1] - 2, "word_dim": embeddings.shape[1]}
    options |= {"names": len(names), "words": len(known), "spots": recipe.spots, "reach": reach}
    pooling = WordPooling(**options)
    spotter, lexicon = pooling.spotter, pooling.lexicon
    lexicon.fit(known, embeddings, [*names, *COLORS, ""])

    learnt = [views.index(view) for view in recipe.views]
    things = [[things_in(record, view, names) for view in recipe.views] for record in records]
    left_out = fit_spotter(spotter, [scene[learnt] for scene in patches[:taught]], things)
    spots = [torch.stack(field) for field in zip(*(spotter(scene.float()) for scene in patches), strict=True)]
    for field, replacement in zip(spots, left_out, strict=True):
        field[:taught, learnt] = replacement
    said = [torch.zeros(1, embeddings.shape[1]), *(scene["words"] for scene in features)]
    return Perception(
        options,
        spotter.state_dict(prefix="pooling.spotter.") | lexicon.state_dict(prefix="pooling.lexicon."),
        names,
        Spots(*(field.flatten(0, 1) for field in spots)),
        torch.tensor([VIEWS.index(view) for view in views]).repeat(len(scenes)),
        QuestionWords(*map(torch.cat, zip(*(lexicon(part.float()) for part in said), strict=True))),
        _columns(questions, spoken, len(views)),
    )


def _mean_embeddings(spoken: Sequence[list[str]], embeddings: Sequence[Tensor]) -> tuple[list[str], Tensor]:
    """Each different word, and its mean over the scenes: a joint backbone's depends on the pictures."""
    places = {word: place for place, word in enumerate(sorted({word for words in spoken for word in words}))}
    sums, counts = torch.zeros(len(places), embeddings[0].shape[1]), torch.zeros(len(places), 1)
    for words, vectors in zip(spoken, embeddings, strict=True):
        rows = [places[word] for word in words]
        sums[rows] += vectors
        counts[rows] += 1
    return list(places), sums / counts


def _columns(questions: Sequence[QuestionLine], spoken: Sequence[list[str]], views: int) -> Table:
    rows: dict[int, tuple[int, list[int]]] = {}
    first = 1
    for number, (scene, words) in enumerate(zip(by_scene(questions), spoken, strict=True)):
        places = {word: place for place, word in enumerate(words, first)}
        rows |= {id(line): (number, [places[word] for word in words_of(line.text)]) for line in scene}
        first += len(words)
    scenes, said = zip(*(rows[id(line)] for line in questions), strict=True)
    return {
        "visual": views * torch.tensor(scenes)[:, None] + torch.arange(views),
        "verbal": pad_sequence([torch.tensor(words) for words in said], batch_first=True),
    }
