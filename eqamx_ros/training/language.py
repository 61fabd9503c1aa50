"""Teach the question reader, on sentences from our own grammar."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from eqamx_ros.core.query import Intent, Query
from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.model.reader import SLOTS, TAGS
from eqamx_ros.model.sentence_encoder import SentenceEncoder
from eqamx_ros.sim.phrasing import Sentence
from eqamx_ros.sim.phrasing.examples import names_for, random_example
from eqamx_ros.training.stage import StageTraining

Batch = dict[str, Tensor]  # "features", "mask", "tags", and a label for each of SLOTS
_IGNORED = -100  # a label that costs nothing
_TEMPLATE_SHARE = 0.1  # the templates are few and soon learned
_WEIGHTS = {"intent": 2.0, "tags": 4.0}  # the intent decides most, and a sentence has many tags to get right


class LanguageTraining(StageTraining):
    """Cross-entropy on every slot and tag."""

    weight_decay = 0.05

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.network(batch["features"].float(), batch["mask"])
        terms = [_WEIGHTS.get(slot, 1.0) * _loss(logits[slot], batch[slot]) for slot in logits]
        return {"language_loss": torch.stack(terms).sum()}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)  # an LSTM's gradient has spikes


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Ignored labels count as zero, so that a batch with nothing else gives no NaN."""
    return cross_entropy(
        logits.flatten(0, -2), labels.flatten(), ignore_index=_IGNORED, reduction="none"
    ).mean()


class _Shuffled:
    """The same batches in a new order on every pass."""

    def __init__(self, batches: list[Batch], rng: np.random.Generator) -> None:
        self._batches, self._rng = batches, rng

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[Batch]:
        return (self._batches[at] for at in self._rng.permutation(len(self._batches)))


def language_batches(encoder: SentenceEncoder, sentences: int, batch_size: int, seed: int) -> _Shuffled:
    """Random sentences, encoded once and held in memory: about 12 kB each."""
    rng = np.random.default_rng(seed)
    names = names_for(read_vocabulary(resource("config") / "vocabulary.txt"), encoder.words)
    styles = ["template" if rng.random() < _TEMPLATE_SHARE else "spoken" for _ in range(sentences)]
    examples = [random_example(names, rng, style) for style in styles]
    lengths = encoder.lengths([sentence.text for _, sentence in examples])
    # Like lengths waste little on padding. The jitter keeps a batch from holding one kind of sentence.
    examples = [examples[at] for at in np.argsort(np.array(lengths) + rng.random(sentences) * 2)]
    return _Shuffled(
        [_batch(encoder, examples[at : at + batch_size]) for at in range(0, sentences, batch_size)], rng
    )


def _batch(encoder: SentenceEncoder, examples: Sequence[tuple[Query, Sentence]]) -> Batch:
    tokens = encoder([sentence.text for _, sentence in examples])
    labels = [_labels(query) for query, _ in examples]
    batch = {slot: torch.tensor([label.get(slot, _IGNORED) for label in labels]) for slot in SLOTS}
    starts, ends = tokens.offsets.unbind(2)
    tags = torch.where(ends > starts, TAGS.index("other"), _IGNORED)
    for row, (query, sentence) in enumerate(examples):
        if query.intent is Intent.UNSUPPORTED:
            tags[row] = _IGNORED
        for role, span in (("target", sentence.target), ("anchor", sentence.anchor)):
            if span:
                tags[row, (starts[row] < span[1]) & (ends[row] > span[0])] = TAGS.index(role)
    return {**batch, "tags": tags, "features": tokens.features.half().cpu(), "mask": tokens.mask.cpu()}


def _labels(query: Query) -> dict[str, int]:
    """The index of each slot's value, for the slots that this query's reading uses."""
    values: dict[str, Any] = {"intent": query.intent}
    if query.intent is not Intent.UNSUPPORTED:
        values |= {
            "perspective": query.perspective,
            "relation": query.relation,
            "anchored": bool(query.anchor),
        }
        for role, mention in (("target", query.target), ("anchor", query.anchor)):
            values |= (
                {f"{role}_{field}": value for field, value in asdict(mention).items()} if mention else {}
            )
    return {slot: SLOTS[slot].index(value) for slot, value in values.items() if slot in SLOTS}
