"""From a question's text to its `Query`."""

import math
import re
from collections.abc import Callable, Container
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.nouns import singular
from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.model.question_reader import SLOTS, TAGS
from eqamx_ros.model.sentence_encoder import SentenceEncoder

Reader = Callable[[Tensor, Tensor], dict[str, Tensor]]  # a QuestionReader, eager or TorchScript

_GENERIC_NOUNS = ("thing", "object", "item", "one", "stuff", "something", "anything")
_PAIR_OF = re.compile(r"\bpairs? of\b", re.IGNORECASE)


@torch.no_grad()
def read_question(
    text: str, encoder: SentenceEncoder, reader: Reader, known: Container[str] = ()
) -> tuple[Query, float]:
    """The likeliest reading of `text`, and the probability that all of it is right.

    Names come back in lower case and singular. `known` holds the vocabulary, which settles whether a word
    such as "glasses" is a plural.
    """
    tokens = encoder([text])
    logits = reader(tokens.features, tokens.mask)
    reading = _Reading(
        text, {slot: value[0].cpu() for slot, value in logits.items()}, tokens.offsets[0], known
    )
    return reading.query(), math.exp(reading.log_probability)


class _Reading:
    """Chooses the parts that fit together, and sums the log probabilities of those that it chose."""

    def __init__(self, text: str, logits: dict[str, Tensor], offsets: Tensor, known: Container[str]) -> None:
        self.log_probability = 0.0
        self._text, self._logits, self._known = text, logits, known
        self._words = _words(text, offsets)
        self._tags = [logits["tags"][pieces].mean(0).softmax(0) for _, _, pieces in self._words]
        self._named: set[int] = set()

    def query(self) -> Query:
        intent = self._choose("intent")
        if intent is Intent.UNSUPPORTED or not self._words:
            return Query(Intent.UNSUPPORTED)
        target, perspective = self._mention("target", intent), self._choose("perspective")
        if intent is Intent.IS_COLOR:
            return Query(
                intent, target, "", Mention(color=self._choose("anchor_color", first=1)), perspective
            )
        if intent is Intent.SAME_COLOR:
            return Query(intent, target, "", self._mention("anchor", intent), perspective)
        if not self._choose("anchored"):
            return Query(intent, target, "", None, perspective)
        return Query(
            intent, target, self._choose("relation", first=1), self._mention("anchor", intent), perspective
        )

    def _choose(self, slot: str, first: int = 0) -> Any:
        """The slot's best value; `first=1` rules out the empty one."""
        best = self._logits[slot].log_softmax(0)[first:].max(0)
        self.log_probability += float(best.values)
        return SLOTS[slot][first + int(best.indices)]

    def _mention(self, role: str, intent: Intent) -> Mention:
        fields = {field: self._choose(f"{role}_{field}") for field in ("color", "size", "location", "deixis")}
        return Mention(self._name(role, counting=role == "target" and intent is Intent.COUNT), **fields)

    def _name(self, role: str, counting: bool) -> str:
        chances = [float(tags[TAGS.index(role)].clamp(1e-6, 1 - 1e-6)) for tags in self._tags]
        odds = [-math.inf if at in self._named else math.log(p / (1 - p)) for at, p in enumerate(chances)]
        run = _best_run(odds)
        self._named.update(run)
        self.log_probability += sum(math.log(p if at in run else 1 - p) for at, p in enumerate(chances))
        if not run:
            return ""
        start, end = self._words[run[0]][0], self._words[run[-1]][1]
        name = " ".join(
            re.sub(r"[^\w'&-]", " ", self._text[start:end].replace("\u2019", "'")).lower().split()
        )
        paired = bool(_PAIR_OF.search(self._text[:end]))  # "pairs of glasses" are not for drinking
        name = _PAIR_OF.sub("", name).strip().removesuffix("'s")
        name = singular(name, self._known, counting=counting and not paired)
        return "" if name in _GENERIC_NOUNS else name


def _words(text: str, offsets: Tensor) -> list[tuple[int, int, list[int]]]:
    """Each word's start, end and tokens."""
    words: list[tuple[int, int, list[int]]] = []
    for token, (start, end) in enumerate(offsets.tolist()):
        if words and start == words[-1][1] and text[start - 1 : start + 1].isalnum():
            words[-1] = (words[-1][0], end, [*words[-1][2], token])
        elif end > start:
            words.append((start, end, [token]))
    return words


def _best_run(scores: list[float]) -> range:
    """The consecutive places with the highest sum; none if no score is positive."""
    best, best_sum, start, total = range(0), 0.0, 0, 0.0
    for at, score in enumerate(scores):
        if total <= 0:
            start, total = at, 0.0
        total += score
        if total > best_sum:
            best, best_sum = range(start, at + 1), total
    return best
