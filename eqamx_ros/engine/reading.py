"""From a question's text to its `Query`."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.nouns import singular
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.engine.spelling import respell
from eqamx_ros.model.reader import SLOTS, TAGS
from eqamx_ros.model.sentence_encoder import SentenceEncoder

Reader = Callable[[Tensor, Tensor], dict[str, Tensor]]  # a QuestionReader, eager or TorchScript

_GENERIC_NOUNS = ("thing", "object", "item", "one", "stuff", "something", "anything")
_ANYBODY = ("anybody", "anyone", "somebody", "someone")
# A reading less likely than this is nearly always of talk that only looks like a question.
_LEAST_PROBABILITY = 0.1
_PAIR_OF = re.compile(r"\bpairs? of\b", re.IGNORECASE)


@torch.no_grad()
def read_question(
    text: str, encoder: SentenceEncoder, reader: Reader, known: Iterable[str] = ()
) -> tuple[Query, float]:
    """The likeliest reading of `text`, and the probability that all of it is right.

    Names come back in lower case and singular. `known` holds the vocabulary, which settles whether a word
    such as "glasses" is a plural, and what a misspelled one stands for.
    """
    tokens = encoder([text])
    logits = reader(tokens.features, tokens.mask)
    reading = _Reading(
        text, {slot: value[0].cpu() for slot, value in logits.items()}, tokens.offsets[0], frozenset(known)
    )
    query, probability = reading.query(), math.exp(reading.log_probability)
    return query if probability >= _LEAST_PROBABILITY else Query(Intent.UNSUPPORTED), probability


class _Reading:
    """Chooses the parts that fit together, and sums the log probabilities of those that it chose."""

    def __init__(self, text: str, logits: dict[str, Tensor], offsets: Tensor, known: frozenset[str]) -> None:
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
        relation = self._choose("relation", first=int(intent is not Intent.REPLY))  # see `Query.rules_out`
        anchor = self._mention("anchor", intent)
        if not relation and anchor == Mention():
            return Query(intent, target, "", None, perspective)
        if target.deixis is anchor.deixis is Deixis.IT:  # nothing is behind itself
            target = replace(target, deixis=Deixis.NONE)
        return Query(intent, target, relation, anchor, perspective)

    def _choose(self, slot: str, first: int = 0) -> Any:
        """The slot's best value; `first=1` rules out the empty one."""
        best = self._logits[slot].log_softmax(0)[first:].max(0)
        self.log_probability += float(best.values)
        return SLOTS[slot][first + int(best.indices)]

    def _mention(self, role: str, intent: Intent) -> Mention:
        fields = {field: self._choose(f"{role}_{field}") for field in ("color", "size", "location", "deixis")}
        counting = role == "target" and intent is Intent.COUNT
        return Mention(self._name(role, fields["color"], counting), **fields)

    def _name(self, role: str, color: str, counting: bool) -> str:
        chances = [float(tags[TAGS.index(role)].clamp(1e-6, 1 - 1e-6)) for tags in self._tags]
        odds = [-math.inf if at in self._named else math.log(p / (1 - p)) for at, p in enumerate(chances)]
        run = _best_run(odds)
        self._named.update(run)
        self.log_probability += sum(math.log(p if at in run else 1 - p) for at, p in enumerate(chances))
        if not run:
            return ""
        said = [self._text[start:end].lower() for start, end, _ in self._words]
        if len(run) > 1 and said[run[0]] == color and color not in said[run[0] - 1 : run[0]]:
            run = run[1:]  # one word cannot be both the colour and a part of the name
        start, end = self._words[run[0]][0], self._words[run[-1]][1]
        name = " ".join(
            re.sub(r"[^\w'&-]", " ", self._text[start:end].replace("\u2019", "'")).lower().split()
        )
        paired = bool(_PAIR_OF.search(self._text[:end]))  # "pairs of glasses" are not for drinking
        name = _PAIR_OF.sub("", name).strip().removesuffix("'s")
        name = singular(name, self._known, counting=counting and not paired)
        if name in _GENERIC_NOUNS + _ANYBODY:
            return "person" if name in _ANYBODY else ""
        # The encoder's dictionary has a token of its own for every common word.
        proper = {word for word, (*_, pieces) in zip(said, self._words, strict=True) if len(pieces) == 1}
        return respell(name, self._known, proper | {singular(word) for word in proper})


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
