"""A user's labelled scenes as the model perceives them, and what each line has to teach."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.images import read_image
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, VIEWS, Status
from eqamx_ros.core.vocabulary import MAX_NAME_CHARACTERS
from eqamx_ros.data.questions import Expectation, Question
from eqamx_ros.evaluation.scoring import SceneQuestions
from eqamx_ros.evaluation.workings import Workings
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.scene import Scene
from eqamx_ros.inference.verdict import judge
from eqamx_ros.model.reasoner import STATUSES

_DESCRIBING = (Intent.NAME, Intent.LOCATE, Intent.COLOR, Intent.IS_COLOR)  # their referent fits their words
_NAME = re.compile(r"(?=.*[^\W\d_])\w[\w '&./+-]*")  # what a vocabulary file can hold


@dataclass(frozen=True)
class Lesson:
    """One labelled line."""

    source: str  # its file and line
    query: Query
    expected: Expectation
    referent: Tensor  # (objects,) those in the line's box; with no box, the one that the model takes it for

    @property
    def name(self) -> str:
        """What the line calls its referent, if anything."""
        if self.query.intent not in _DESCRIBING or self.expected.status != Status.ANSWERED:
            return ""
        naming = self.query.intent in (Intent.NAME, Intent.LOCATE) and self.expected.answers
        name = self.expected.answers[0] if naming else self.query.target.name * bool(self.expected.box)
        return name if _NAME.fullmatch(name) and len(name) <= MAX_NAME_CHARACTERS else ""

    @property
    def color(self) -> str:
        """The colour that the line's answer gives its referent, if any."""
        answers = self.expected.answers if self.query.intent is Intent.COLOR else ()
        return next((answer for answer in answers if answer in COLORS), "")

    @property
    def is_gestured(self) -> bool:
        """Whether the speaker points at or looks at the line's box."""
        deictic = self.query.target.deixis is not Deixis.NONE and self.query.intent in _DESCRIBING
        return deictic and self.expected.box is not None and self.expected.status == Status.ANSWERED

    @property
    def denies_gesture(self) -> bool:
        """Whether a bare "that" is labelled ambiguous, so that the hands mean nothing."""
        bare = self.query.target == Mention(deixis=Deixis.THAT) and self.query.anchor is None
        return bare and self.expected.status == Status.AMBIGUOUS

    @property
    def flaw(self) -> str:
        """Why some of the line cannot be learnt."""
        if self.query.intent is Intent.UNSUPPORTED or self.expected.status not in STATUSES:
            return "the model does not learn which questions it can answer"
        if not self.referent.any():
            return "the detector finds nothing that fits the box"
        if self.query.intent is Intent.COLOR and self.expected.answers and not self.color:
            return f"the answer is none of {', '.join(COLORS)}"
        return ""


@dataclass(frozen=True)
class Example:
    """One scene. The inputs are those that the engine gave its parts, whatever they are."""

    scene: Scene
    lessons: list[Lesson]
    fusion_inputs: tuple[Tensor, ...]  # a row for each object
    geometry_inputs: dict[str, tuple[Tensor, ...]]  # for each view, a batch of one


def perceive(workings: Workings, questions: SceneQuestions) -> Example:
    """Observe a scene, and read its labelled lines."""
    images = {view: read_image(path) for view, path in questions.images.items()}
    with _overheard(workings.parts, "fuse") as fusions, _overheard(workings.parts, "geometry") as placings:
        scene = workings.engine.observe(images)
    geometry_inputs = {  # views are perceived side by side, so the calls come in any order
        view: next(inputs for inputs, out in placings if torch.equal(out[0][0], percept.layout))
        for view, percept in scene.inventory.percepts.items()
    }
    lessons = [_lesson(workings, scene, line) for line, _ in questions.questions if line.expected.status]
    return Example(scene, lessons, fusions[-1][0], geometry_inputs)


@contextmanager
def _overheard(parts: Parts, name: str) -> Iterator[list[Any]]:
    part, calls = getattr(parts, name), []

    def note(*inputs: Tensor) -> Any:
        outputs = part(*inputs)
        calls.append((inputs, outputs))
        return outputs

    setattr(parts, name, note)
    try:
        yield calls
    finally:
        setattr(parts, name, part)


def _lesson(workings: Workings, scene: Scene, line: Question) -> Lesson:
    query, expected, inventory = workings.read(line.text), line.expected, scene.inventory
    if query.intent is Intent.REPLY:  # with nothing to reply to, "the mug" asks where it is
        query = replace(query, intent=Intent.LOCATE if query.target.name else Intent.NAME)
    referent = torch.zeros(len(inventory.members), dtype=torch.bool)
    if expected.box:
        boxes = scene.frames[expected.view].to_pixels(inventory.percepts[expected.view].boxes.numpy())
        members = inventory.members[:, VIEWS.index(expected.view)]
        referent = torch.from_numpy(iou(boxes, expected.box)[:, 0] > MATCH_IOU)[members] & (members >= 0)
    elif query.intent is not Intent.UNSUPPORTED:
        referent[judge(workings.parts, inventory, workings.lexicon, query).candidates[0]] = True
    return Lesson(line.source, query, expected, referent)
