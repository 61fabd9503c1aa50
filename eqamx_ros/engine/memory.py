"""Objects that were taught by being shown, and finding them again in a scene.

A showing is one picture of a taught object. An object's number is its row in `Scene.objects`.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.boxes import Box
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.core.vocabulary import checked_name
from eqamx_ros.engine.frames import checked_images
from eqamx_ros.engine.masks import Segmenter
from eqamx_ros.engine.memory_files import Showing, delete_showings, read_showings, write_showing
from eqamx_ros.engine.recognition import DescribedCrop, Recognizer
from eqamx_ros.engine.scene import Scene
from eqamx_ros.model.objects import SceneObjects, object_overlaps

MAX_SHOWINGS = 1000  # of all names; each is encoded after a start
_SHORTLIST = 6  # objects that are cropped to look for one name
_THING_WEIGHT = (
    0.5  # of being a thing, against a box's two cosines with a showing, for a place on the shortlist
)
_STRAY = 0.2  # the weight of a part or a double, against 1 more for a whole thing, among boxes on one thing
_MISTAKABLE = 0.2  # the probability from which another object is kept as a counterexample
_TWIN = 0.9  # cosine
_NESTED = 0.7  # a box with this share inside another, or round it, is no other thing


class Memory:
    """The taught objects. New showings are also written to `folder`, if there is one.

    `built_in` are the showings that came with a fine-tuned model, which cannot be forgotten.
    """

    def __init__(
        self,
        segmenter: Segmenter,
        recognizer: Recognizer,
        folder: Path | None,
        built_in: Sequence[Showing] = (),
    ) -> None:
        self._recognizer, self._weights = recognizer, recognizer.weights
        self._segmenter, self._folder, self._built_in = segmenter, folder, tuple(built_in)
        self._showings = [*built_in, *(read_showings(folder).values() if folder else ())]
        self._appearances: WeakKeyDictionary[Showing, DescribedCrop] = WeakKeyDictionary()

    @property
    def names(self) -> tuple[str, ...]:
        """The names that have been taught, in lower case."""
        return tuple(dict.fromkeys(each.name for each in self._showings if not each.counterexample))

    def remember(self, name: str, rgb: Rgb, box: Box) -> None:
        """Add a showing of the object in `box` (x0, y0, x1, y1 in pixels)."""
        checked_images({"exo": rgb})
        self.add([Showing.cut(checked_name(name), rgb, box)])

    def remember_object(self, name: str, scene: Scene, number: int) -> None:
        """Teach the scene's object `number` from each view, with its lookalikes as counterexamples."""
        self.add(showings_of(name, scene, number))
        self.rule_out(checked_name(name), scene, twins(scene.objects, scene.objects)[:, number])

    def rule_out(self, name: str, scene: Scene, spared: Tensor) -> None:
        """Keep as counterexamples the scene's objects that could be taken for `name`.

        The objects that are true in `spared` (objects,), and other boxes on them, are left alone.
        """
        apart = ~(spared | _nested(scene)[spared].any(0))
        for number in ((self._matches(scene, name) > _MISTAKABLE) & apart).nonzero()[:, 0].tolist():
            self.add([replace(each, counterexample=True) for each in showings_of(name, scene, number)])

    def add(self, showings: Sequence[Showing]) -> None:
        """Keep these showings. One that is there already becomes the newest. Raises InputError when full."""
        if len({each.file_name for each in (*self._showings, *showings)}) > MAX_SHOWINGS:
            raise InputError(f"the memory is full, at {MAX_SHOWINGS} pictures; forget something first")
        for showing in showings:
            if self._folder:
                write_showing(self._folder, showing)
            self._showings = [*(old for old in self._showings if old.file_name != showing.file_name), showing]

    def forget(self, name: str) -> bool:
        """Drop every showing of a name, and say whether there was any."""
        name = checked_name(name)
        if any(showing.name == name for showing in self._built_in):
            raise InputError(f"{name!r} was taught by `eqamx finetune`; use a model without it")
        if self._folder:
            delete_showings(self._folder, name)
        known = name in self.names
        self._showings = [showing for showing in self._showings if showing.name != name]
        return known

    def find(self, scene: Scene, name: str) -> Tensor:
        """(objects,) the probability that each object is the one taught as `name`, on the scene's device.

        Of several boxes on one thing, all but one get zero. A far better match elsewhere lowers an object's
        own.
        """
        logits = self._matches(scene, name).logit(1e-7)
        against = (logits.max() - self._weights.rival_margin).clamp_min(0) * (logits < logits.max())
        return (logits - against).sigmoid().to(scene.objects.thing.device)

    def name_of(self, scene: Scene, number: int) -> tuple[str, float] | None:
        """The likeliest taught name of object `number` and its probability, if that is over a half."""
        if not self.names or scene.objects.person[number] > 0:
            return None
        # Of two names for one picture, the later counts.
        best = max(reversed(self._chances(scene, number).items()), key=lambda pair: pair[1])
        return best if best[1] > 0.5 else None

    def warm_up(self) -> None:
        """Encode every showing now, so that the first question need not."""
        for showing in self._showings:
            self._appearance(showing)

    def _matches(self, scene: Scene, name: str) -> Tensor:
        """(objects,) on the CPU: each thing's own probability of being the one taught as `name`."""
        own = (each for each in self._showings if each.name == name and not each.counterexample)
        shown, chances = [self._appearance(each) for each in own], torch.zeros(len(scene.members))
        for number in _shortlist(scene, shown) if shown else ():
            chances[number] = self._chances(scene, number)[name]
        merits, nested = chances * (_STRAY + scene.objects.thing.sigmoid().cpu()), _nested(scene)
        for best in merits.argsort(descending=True)[:_SHORTLIST]:
            if chances[best] > 0:
                chances[nested[best]] = 0
        return chances

    def _chances(self, scene: Scene, number: int) -> dict[str, float]:
        """For each taught name, the probability that it is object `number`'s.

        A counterexample or another name that fits better lowers it.
        """
        seen = self._seen(scene, number)
        fits: dict[str, float] = {}
        misfits: dict[str, float] = {}
        for showing in self._showings:
            best = misfits if showing.counterexample else fits
            logit = max(self._recognizer.match_logit(self._appearance(showing), each) for each in seen)
            best[showing.name] = max(logit, best.get(showing.name, -inf))
        # One object may have two names, so another name has to be well ahead; a counterexample need not.
        chances = {}
        for name, logit in fits.items():
            rival = max((fit for other, fit in fits.items() if other != name), default=-inf)
            against = max(0, rival - self._weights.rival_margin, misfits.get(name, -inf))
            chances[name] = float(torch.tensor(logit - against, dtype=torch.float64).sigmoid())
        return chances

    def _seen(self, scene: Scene, number: int) -> list[DescribedCrop]:
        """Object `number`'s crop in each view that sees it, since any may be the side that was shown."""
        return [
            self._recognizer.appearance(scene.segment(view, box), scene.frames[view].grey)
            for view, box in scene.pixel_boxes(number).items()
        ]

    def _appearance(self, showing: Showing) -> DescribedCrop:
        if showing not in self._appearances:
            self._appearances[showing] = self._recognizer.appearance(
                self._segmenter(showing.rgb, showing.box)
            )
        return self._appearances[showing]


def showings_of(name: str, scene: Scene, number: int) -> list[Showing]:
    """A showing of the scene's object `number` under `name`, from each view that sees it."""
    frames = ((scene.frames[view], box) for view, box in scene.pixel_boxes(number).items())
    return [Showing.cut(checked_name(name), frame.rgb, frame.in_own_pixels(box)) for frame, box in frames]


def twins(first: SceneObjects, second: SceneObjects) -> Tensor:
    """(first's objects, second's) on the CPU: whether both OWL-ViT and SigLIP see the two as alike."""
    pairs = (first.vectors, second.vectors), (first.looks, second.looks)
    cosines = [functional.normalize(ours) @ functional.normalize(theirs).T for ours, theirs in pairs]
    return torch.minimum(*cosines).cpu() > _TWIN


def _nested(scene: Scene) -> Tensor:
    """(objects, objects) on the CPU: whether two are boxes on one thing."""
    inside = object_overlaps(scene.objects.sightings.boxes)[1].cpu()
    return (torch.maximum(inside, inside.T) > _NESTED).fill_diagonal_(False)


def _shortlist(scene: Scene, shown: Sequence[DescribedCrop]) -> list[int]:
    """The numbers of the few objects that look most like any of `shown`, judged without cropping them."""
    objects = scene.objects
    features, looks, _ = map(torch.stack, zip(*(each.description for each in shown), strict=True))
    members, likeness = objects.members.cpu(), torch.full((len(scene.members),), -2.0)
    for view, (pose, *_) in scene.poses.items():
        own = members[:, VIEWS.index(view)]
        found = pose.detections
        cosines = functional.normalize(found.patches.cpu()) @ features.T + found.looks.cpu() @ looks.T
        likeness = torch.maximum(likeness, cosines.amax(1)[own].where(own >= 0, -2))
    # What is more likely a thing than not counts as one, or an odd thing would yield to every plain one.
    promise = likeness + _THING_WEIGHT * (2 * objects.thing.sigmoid().cpu()).clamp_max(1)
    allowed = (objects.valid & (objects.person < 0)).cpu()
    ranked = promise.argsort(descending=True)
    return ranked[allowed[ranked]][:_SHORTLIST].tolist()
