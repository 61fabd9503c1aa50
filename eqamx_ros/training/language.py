"""Teach the question reader, on sentences from our own grammar and on people's other talk."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from eqamx_ros.core.query import Intent
from eqamx_ros.core.resources import resource
from eqamx_ros.core.tags import FRAME, ROLES, SCOPES, TWO_PARTS, UNTAGGED, WORD, Word
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.model.reader import PERSPECTIVES
from eqamx_ros.model.sentence_encoder import SentenceEncoder
from eqamx_ros.sim.phrasing.examples import TaggedSentence, names_for, random_example
from eqamx_ros.training.stage import StageTraining, binary_loss

Batch = dict[str, Tensor]  # "features", "mask", and the labels of each field of `Reading`
_IGNORED = -100  # a label that costs nothing
_TALK_SHARE = 0.08  # of the sentences, at the most
_ROLE_WEIGHT, _SCOPE_WEIGHT = 5.0, 3.0  # a sentence has one intent, and many tags to get right


class LanguageTraining(StageTraining):
    """Cross-entropy on the intent, the perspective and every tag."""

    weight_decay = 0.05

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        reading = self.network(batch["features"].float(), batch["mask"])
        return {
            "intent": _loss(reading.intent, batch["intent"]),
            "perspective": _loss(reading.perspective, batch["perspective"]),
            "roles": _ROLE_WEIGHT * _loss(reading.roles, batch["roles"]),
            "scopes": _SCOPE_WEIGHT * binary_loss(reading.scopes, batch["scopes"]),
        }

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0)  # an LSTM's gradient has spikes


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Ignored labels count as zero, so that a batch with nothing else gives no NaN."""
    return cross_entropy(
        logits.flatten(0, -2), labels.flatten(), ignore_index=_IGNORED, reduction="none"
    ).mean()


class _Shuffled:
    """Goes through a list of batches, in a new order on every pass."""

    def __init__(self, batches: list[Batch], rng: np.random.Generator) -> None:
        self._batches, self._rng = batches, rng

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[Batch]:
        return (self._batches[at] for at in self._rng.permutation(len(self._batches)))


def language_batches(
    encoder: SentenceEncoder, sentences: int, batch_size: int, seed: int, talk: Sequence[str] = ()
) -> _Shuffled:
    """Random sentences, encoded once and held in memory: about 40 kB each. `talk` is to be declined."""
    rng = np.random.default_rng(seed)
    names = names_for(read_vocabulary(resource("config") / "vocabulary.txt"), encoder.words)
    chosen = [talk[at] for at in rng.permutation(len(talk))[: int(_TALK_SHARE * sentences)]]
    examples = [
        TaggedSentence(Intent.UNSUPPORTED, [*map(Word, WORD.findall(text.lower()))]) for text in chosen
    ]
    examples += [random_example(names, rng) for _ in range(sentences - len(examples))]
    lengths = encoder.lengths([example.text for example in examples])
    # Like lengths waste little on padding. The jitter keeps a batch from holding one kind of sentence.
    examples = [examples[at] for at in np.argsort(np.array(lengths) + rng.random(sentences) * 2)]
    return _Shuffled(
        [_batch(encoder, examples[at : at + batch_size]) for at in range(0, sentences, batch_size)], rng
    )


def _batch(encoder: SentenceEncoder, examples: Sequence[TaggedSentence]) -> Batch:
    tokens = encoder([example.text for example in examples])
    roles, scopes = np.full(tokens.mask.shape, _IGNORED), np.full((*tokens.mask.shape, len(SCOPES)), -1)
    for row, (example, offsets) in enumerate(zip(examples, tokens.offsets.tolist(), strict=True)):
        text = example.text
        for token, (start, end) in enumerate(offsets):
            if end > start and example.intent not in UNTAGGED:
                word = example.words[text.count(" ", 0, start)]
                roles[row, token] = ROLES.index(word.role)
                if word.role not in (FRAME, "unchecked"):
                    second = word.second if example.intent in TWO_PARTS else -1
                    scopes[row, token] = second, word.anchor, word.denied
    return {
        "features": tokens.features.half().cpu(),
        "mask": tokens.mask.cpu(),
        "intent": torch.tensor([tuple(Intent).index(example.intent) for example in examples]),
        "perspective": torch.tensor([PERSPECTIVES.index(example.perspective) for example in examples]),
        "roles": torch.from_numpy(roles),
        "scopes": torch.from_numpy(scopes),
    }
