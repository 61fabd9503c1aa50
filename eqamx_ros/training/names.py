"""Train the networks of naming: which objects a name fits, and which name an object has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eqamx_ros.core.boxes import area
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.name_check import CropCues
from eqamx_ros.model.naming import NameCues
from eqamx_ros.model.network import Network
from eqamx_ros.model.words import Words
from eqamx_ros.sim.world.catalogue import CATEGORIES, SYNONYMS
from eqamx_ros.training.examples import NOTHING, PERSON, Example
from eqamx_ros.training.perceived import Perceived
from eqamx_ros.training.stage import StageTraining, Table, fields_of, joined, masked_mean, stack

_MOST_INSTANCES = 12  # labellers stop at about this many, so a higher count is not known
_ABSENT_EACH = 2  # absent names that are drawn for each present one; together they weigh as much as it
_CUE_NOISE = 0.08  # so that no name is known again by its exact level


class NameAsker:
    """Draws the names that a person might ask about a scene: those in it, and as many that are not.

    People ask for what might well be there, so most absent names are those that go with the present ones.
    """

    def __init__(self, classes: Sequence[str], examples: Sequence[Example]) -> None:
        self._classes = list(classes)
        shown = np.array([[name in example.names for name in classes] for example in examples], dtype=float)
        shown = shown.reshape(len(examples), len(classes))
        self._together = (shown.T @ shown + 0.3) / (shown.sum(0)[:, None] + 5)

    def ask(self, scene: Perceived, rng: np.random.Generator) -> tuple[list[str], list[str]]:
        """The present names and the absent ones. None is unclear, by size or by a synonym."""
        names, plain = np.array(scene.example.names), scene.plain
        present = [str(name) for name in np.unique(names[plain])]
        if scene.example.record:
            seen = sum(area(view.truth) for view in scene.example.views.values()) > 0
            unclear = {word for name in names[seen] for word in (name, *SYNONYMS.get(name, ()))}
            pool, odds = [*CATEGORIES], np.ones(len(CATEGORIES))
            if scene.example.record.world.speaker is None:
                pool, odds = [*pool, PERSON], np.append(odds, 10)
        else:
            unclear, pool = {*names, *scene.example.crowds}, self._classes
            odds = self._together[[pool.index(name) for name in present]].sum(0) ** 0.7 + 1e-3
        odds = odds * [name not in unclear for name in pool]
        count = min(_ABSENT_EACH * len(present), int(np.count_nonzero(odds)))
        return present, [
            pool[at] for at in rng.choice(len(pool), count, False, odds / odds.sum())
        ] if count else []


def instances(scene: Perceived, name: str) -> tuple[np.ndarray, bool]:
    """The things of that name in sight, and whether their number is beyond doubt."""
    example = scene.example
    seen = sum(area(view.truth) for view in example.views.values()) > 0
    things = np.flatnonzero((np.array(example.names) == name) & seen)
    akin = any(name in SYNONYMS.get(other, ()) for other in example.names) and example.record is not None
    sure = scene.plain[things].all() and len(things) <= _MOST_INSTANCES and name not in example.crowds
    return things[:_MOST_INSTANCES], bool(sure and not akin)


@torch.no_grad()
def name_fit_table(
    network: Network,
    lexicon: Lexicon,
    scenes: Sequence[Perceived],
    asker: NameAsker,
    rng: np.random.Generator,
) -> Table:
    """One row a name asked of a scene."""
    tables = []
    for scene in scenes:
        present, absent = asker.ask(scene, rng)
        if present:
            cues = network.name_cues(scene.objects, lexicon.words(present + absent))
            halved = cues._replace(cues=cues.cues.half(), pairs=cues.pairs.half())
            tables.append(_truth(scene, present, absent, cues) | halved._asdict())
    return joined(tables)


@torch.no_grad()
def name_check_table(
    network: Network,
    lexicon: Lexicon,
    asker: NameAsker,
    encoders: Encoders,
    rng: np.random.Generator,
    scenes: Iterable[Perceived],
) -> Table:
    """One row a name asked of a scene, as the finished `name_fit` judges it, with its crops."""
    tables = []
    for scene in scenes:
        present, absent = asker.ask(scene, rng)
        if not present:
            continue
        del absent[len(present) :]  # crops are dear
        words, crops = lexicon.words(present + absent), torch.zeros_like(scene.objects.looks)
        cues = network.name_cues(scene.objects, words)
        fits, counts = network.name_fit(cues)
        if doubted := cues.objects[network.name_check.doubted(fits, counts) > 0].unique().tolist():
            crops[doubted] = scene.crop_looks(encoders, dict.fromkeys(doubted, 1))
        checks = network.crop_cues(fits, counts, crops[cues.objects], words)._asdict()
        judged = {"fits": fits, "counts": counts, "allowed": cues.allowed}
        tables.append(_truth(scene, present, absent, cues) | judged | checks)
    return joined(tables)


def _truth(scene: Perceived, present: list[str], absent: list[str], cues: NameCues) -> Table:
    rows = []
    for name, objects in zip(present + absent, cues.objects, strict=True):
        things, counted = instances(scene, name)
        quality = functional.pad(scene.quality[objects][:, things], (0, _MOST_INSTANCES - len(things)))
        weight = 1.0 if name in present else len(present) / len(absent)
        rows.append({"quality": quality.half(), "count": len(things), "counted": counted, "weight": weight})
    return stack(rows)


class NameFitTraining(StageTraining):
    """Trains `NameFit`. A batch is the `name_fit_table` rows of renders, then any of photographs."""

    weight_decay = 0.05

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        table = joined(batch)
        cues = table["cues"] + torch.randn_like(table["cues"][:, :1]) * _CUE_NOISE
        return fit_losses(table, *self.network(fields_of(NameCues, table | {"cues": cues})))


class NameCheckTraining(StageTraining):
    """Trains `NameCheck`. A batch is the `name_check_table` rows of renders, then any of photographs."""

    weight_decay = 0.05

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        table = joined(batch)
        return fit_losses(table, *self.network(table["fits"], table["counts"], fields_of(CropCues, table)))


def fit_losses(table: Table, fits: Tensor, counts: Tensor) -> dict[str, Tensor]:
    """How far the two results of `NameFit` are from the truth of a table's rows."""
    quality, present = table["quality"] * table["allowed"][..., None], table["count"] > 0
    # Each instance is claimed by one box: the best by its overlap and by the network's own liking.
    claims = (fits.detach()[..., None] / 2 + 4 * quality).masked_fill(quality == 0, -1e4).argmax(1)
    claimed = torch.zeros_like(fits).scatter_add(1, claims, (quality.amax(1) > 0).float()).clamp_max(1)
    errors = functional.binary_cross_entropy_with_logits(fits, claimed, reduction="none").sum(1)
    hits = quality.amax(2) > 0
    top = -fits.log_softmax(1).masked_fill(~hits, -1e4).logsumexp(1)
    some = counts[:, 1:].logsumexp(1)
    number = some - counts.gather(1, table["count"][:, None])[:, 0]
    return {
        "there": 3 * masked_mean(-torch.where(present, some, counts[:, 0]), table["weight"]),
        "number": 0.7 * masked_mean(number, present & table["counted"]),
        "fits": 0.4 * masked_mean(errors / table["count"].clamp_min(1).sqrt(), present),
        "top": 0.5 * masked_mean(top, hits.any(1)),
    }


def naming_table(
    scenes: Sequence[Perceived], names: Sequence[str], encoders: Encoders, cropped: int
) -> Table:
    """One row a thing whose name is among `names`. The first `cropped` of them also have a crop's vector."""
    rows: list[dict[str, Any]] = []
    for scene, number, name in _named_objects(scenes, names):
        objects, look = scene.objects, torch.zeros_like(scene.objects.looks[0])
        if len(rows) < cropped:
            look = scene.crop_looks(encoders, {number: len(VIEWS)})[0]
        fields = ("vectors", "looks", "name_vectors", "name_certainty")
        row = {key: getattr(objects, key)[number].half() for key in fields}
        rows.append(row | {"crops": look.half(), "name": names.index(name)})
    return stack(rows)


def _named_objects(scenes: Sequence[Perceived], names: Sequence[str]) -> Iterator[tuple[Perceived, int, str]]:
    """Each name's first objects come first, so that a few crops cover many names."""
    found: list[tuple[int, int, Perceived, int, str]] = []
    so_far = Counter[str]()
    for scene in scenes:
        for number, thing in enumerate(scene.things[1].tolist()):
            name = "" if thing == NOTHING else scene.example.names[thing]
            if name in names and name != PERSON and scene.plain[thing]:
                so_far[name] += 1
                found.append((so_far[name], len(found), scene, number, name))
    return (entry[2:] for entry in sorted(found, key=lambda entry: entry[:2]))


class NamingTraining(StageTraining):
    """Trains `Naming`. A batch has a table for each list of names in `choices`."""

    weight_decay = 0.0

    def __init__(self, network: nn.Module, lr: float, steps: int, choices: Sequence[Words]) -> None:
        super().__init__(network, lr, steps)
        self.choices = choices

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        losses = []
        for table, words in zip(batch, self.choices, strict=True):
            inputs = (table[key] for key in ("vectors", "looks", "name_vectors", "name_certainty", "crops"))
            logits = self.network(*inputs, Words(*(part.to(self.device) for part in words)))
            losses.append(functional.cross_entropy(logits, table["name"]))
        return {"name": torch.stack(losses).mean()}
