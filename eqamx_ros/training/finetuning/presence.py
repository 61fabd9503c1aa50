"""What the lines say, and what they imply, of where each taught name is and where it is not."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.model.naming import SHORTLIST
from eqamx_ros.model.network import Network
from eqamx_ros.model.objects import SceneObjects, object_overlaps
from eqamx_ros.training.finetuning.examples import Example, lookalikes
from eqamx_ros.training.finetuning.lesson_training import on_cpu

_APART = 0.3  # a box with less than this share inside another, and round it, shows another thing


class Presence(NamedTuple):
    """One name in one scene."""

    objects: SceneObjects
    name: str
    instances: Tensor  # (instances, objects) bool: the boxes of each thing that a line gives the name
    counts: Tensor  # (SHORTLIST + 1,) which numbers of things are right, 1 or 0; all 0 if no line says
    earlier: Tensor  # (SHORTLIST + 1,) if no line says, the probabilities to keep; otherwise all 0


def presences(
    network: Network, lexicon: Lexicon, examples: Sequence[Example], name: str, known: Collection[str]
) -> Iterator[Presence]:
    """One for each scene in which something is to be learnt of `name`.

    Where no line speaks of it, a name among `known` is to be found as before, and a new one is absent.
    A scene with something that looks like an instance, but has no label, teaches neither.
    """
    alike = lookalikes(examples, lambda lesson: lesson.name == name)
    is_new = name not in known and any(mask.any() for mask in alike)
    for example, doubles in zip(examples, alike, strict=True):
        instances, counts = _instances(example, name), torch.zeros(SHORTLIST + 1)
        earlier = torch.zeros_like(counts)
        stated = [lesson.number for lesson in example.lessons if lesson.counted == name]
        numbers = [number for number in stated if number is not None]
        if numbers:
            counts[min(numbers[0], SHORTLIST)] = 1
        elif len(instances) and is_new and not (doubles & _apart(example.objects, instances.any(0))).any():
            counts[min(len(instances), SHORTLIST)] = 1
        elif len(instances) or stated:
            counts[min(max(len(instances), 1), SHORTLIST) :] = 1
        elif doubles.any():
            continue
        elif is_new:
            earlier[0] = 1
        else:
            with torch.no_grad():
                words = on_cpu(lexicon.words([name]))
                earlier = network.name_fit(network.name_cues(example.objects, words))[1][0].exp()
        yield Presence(example.objects, name, instances, counts, earlier)


def _instances(example: Example, name: str) -> Tensor:
    """Lines whose boxes fit the same object are about one thing."""
    found: list[Tensor] = []
    for lesson in example.lessons:
        if lesson.name == name and not any((lesson.referent & other).any() for other in found):
            found.append(lesson.referent)
    return torch.stack(found) if found else torch.zeros(0, len(example.objects.valid), dtype=torch.bool)


def _apart(objects: SceneObjects, labelled: Tensor) -> Tensor:
    inside = object_overlaps(objects.sightings.boxes)[1]
    return torch.maximum(inside, inside.T)[labelled].amax(0) < _APART
