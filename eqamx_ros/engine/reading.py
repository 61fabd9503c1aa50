"""From a sentence's text to its `Request`."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from eqamx_ros.core.assembly import assemble
from eqamx_ros.core.nouns import singular
from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import SOMEBODY, Request
from eqamx_ros.core.tags import ANYBODY, FRAME, ROLES, TWO_PARTS, UNTAGGED, WORD, Word
from eqamx_ros.engine.spelling import respell
from eqamx_ros.model.reader import PERSPECTIVES, Reading
from eqamx_ros.model.sentence_encoder import SentenceEncoder

Reader = Callable[[Tensor, Tensor], Reading]  # a QuestionReader, eager or TorchScript

_GENERIC_NOUNS = ("thing", "object", "item", "one", "stuff", "something", "anything", "everything")
# Below this, a word is a name and no mere "thing", or "is there a wug" would be asked of anything at all.
_PLAINLY_GENERIC = 0.9
# A reading less likely than this is more often wrong than right.
_LEAST_PROBABILITY = 0.4
_PAIR_OF = re.compile(r"\bpairs? of\b", re.IGNORECASE)


@torch.no_grad()
def read_question(
    text: str, encoder: SentenceEncoder, reader: Reader, known: Iterable[str] = (), taught: Sequence[str] = ()
) -> tuple[Request, float]:
    """The likeliest reading of `text`, and the probability that all of it is right.

    Names come back in lower case and singular. `known` holds the vocabulary, which settles whether a word
    such as "glasses" is a plural, and what a misspelled one stands for. A `taught` name is kept whole.
    """
    said = WORD.findall(text.lower().replace("\u2019", "'"))
    if not said:
        return Request(Intent.UNSUPPORTED), 1.0
    names = frozenset((*known, *taught))
    reading = _read(said, " ".join(said), encoder, reader, names, taught)
    if reading[0].intent is Intent.UNSUPPORTED and "my" in said:
        # "Where is my wallet" sounds like the "where is my order" of other talk, but names a thing.
        neutral = " ".join("the" if word == "my" else word for word in said)
        request, probability = _read(said, neutral, encoder, reader, names, taught)
        if request.target.name in names:
            return request, probability
    return reading


def _read(
    said: Sequence[str],
    plain: str,
    encoder: SentenceEncoder,
    reader: Reader,
    names: frozenset[str],
    taught: Sequence[str],
) -> tuple[Request, float]:
    """The reader is given `plain`, which has a word for each of those `said`."""
    tokens = encoder([plain])
    intents, perspectives, roles, scopes = (field[0].cpu() for field in reader(tokens.features, tokens.mask))
    (intent_chance, best), (side_chance, side) = (each.softmax(0).max(0) for each in (intents, perspectives))
    intent = tuple(Intent)[best]
    if intent in UNTAGGED:
        return Request(intent), float(intent_chance)
    pieces = torch.zeros(len(said), len(roles))  # which tokens make up each word
    for token, (start, end) in enumerate(tokens.offsets[0].tolist()):
        pieces[plain.count(" ", 0, start), token] += end > start
    pooling = torch.nn.functional.normalize(pieces, p=1.0)
    words, chance = _tagged(said, pooling @ roles, pooling @ scopes, intent in TWO_PARTS)
    # The encoder's dictionary has a token of its own for every common word.
    proper = {word for word, count in zip(said, pieces.sum(1).tolist(), strict=True) if count == 1}
    # "Pairs of glasses" are not for drinking.
    counting = intent in (Intent.COUNT, Intent.MORE) and not _PAIR_OF.search(plain)
    namer = _Namer(names, proper | set(map(singular, proper)), counting, intent is not Intent.TEACH)
    request, probability = (
        assemble(intent, _with_names(words, taught), PERSPECTIVES[side], namer),
        float(intent_chance * side_chance),
    )
    if not request.unchecked:  # its bounds may be in doubt, but the sentence is declined all the same
        probability *= chance
    return request if probability >= _LEAST_PROBABILITY else Request(Intent.UNSUPPORTED), probability


def _tagged(said: Sequence[str], roles: Tensor, scopes: Tensor, two_parts: bool) -> tuple[list[Word], float]:
    """Each word with its likeliest tags, from logits (words, ...), and the probability of them all."""
    by_role, (name, thing) = roles.softmax(1), map(ROLES.index, ("name", "thing"))
    doubted = by_role[:, thing] * (by_role[:, thing] < _PLAINLY_GENERIC)
    by_role[:, name] += doubted
    by_role[:, thing] -= doubted
    chances, best = by_role.max(1)
    words = [
        Word(text, ROLES[role], *inside)
        for text, role, inside in zip(said, best.tolist(), (scopes > 0).tolist(), strict=True)
    ]
    sure = scopes[:, int(not two_parts) :].abs().sigmoid().prod(1)
    placed = torch.tensor([word.role not in (FRAME, "unchecked") for word in words])
    return words, math.prod((chances * torch.where(placed, sure, 1.0)).tolist())


def _with_names(words: Sequence[Word], taught: Sequence[str]) -> list[Word]:
    """The "red" of a taught "red box" is part of its name."""
    texts, tagged = [word.text for word in words], list(words)
    for parts in map(WORD.findall, taught):
        for start in range(len(words)):
            span = slice(start, start + len(parts))
            noun = next((word for word in words[span] if word.role in ("name", "thing")), None)
            if noun and texts[span] == parts:
                tagged[span] = [noun._replace(text=text, role="name") for text in parts]
    return tagged


@dataclass(frozen=True)
class _Namer:
    """Gives a name as the vocabulary has it, and whether it was said in the plural."""

    known: frozenset[str]
    proper: set[str]
    counting: bool
    mends: bool  # a name that is being taught is new, and so no slip for a known one

    def __call__(self, said: str) -> tuple[str, bool]:
        said = _PAIR_OF.sub("", said).strip().removesuffix("'s")
        name = singular(said, self.known, counting=self.counting)
        if name in _GENERIC_NOUNS + ANYBODY:
            return SOMEBODY * (name in ANYBODY), name != said
        return respell(name, self.known, self.proper) if self.mends else name, name != said
