"""A user's labelled scenes as the model perceives them, and what each line has to teach."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from eqamx_ros.core.boxes import MATCH_IOU, iou
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.request import Request
from eqamx_ros.core.terms import COLORS, VIEWS, Status
from eqamx_ros.core.vocabulary import checked_name
from eqamx_ros.data.questions import Expectation, QuestionLine
from eqamx_ros.engine.engine import Engine
from eqamx_ros.engine.memory import twins
from eqamx_ros.engine.scene import BlindScene, Scene
from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.engine.verdict import CropLooks
from eqamx_ros.evaluation.scoring import SceneQuestions
from eqamx_ros.model.network import Views
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.training.finetuning.lesson_training import on_cpu

_DESCRIBING = (Intent.NAME, Intent.LOCATE, Intent.COLOR, Intent.IS_COLOR)  # their referent fits their words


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
        return name_given(self.query, self.expected)

    @property
    def color(self) -> str:
        """The colour that the line's answer gives its referent, if any."""
        answers = self.expected.answers if self.query.intent is Intent.COLOR else ()
        return next((answer for answer in answers if answer in COLORS), "")

    @property
    def absent(self) -> str:
        """The name of which the line says that there is none, if any."""
        query, answer = self.query, "".join(self.expected.answers[:1])
        if query.anchor is not None or query.target != Mention(_checked(query.target.name)):
            return ""  # "no red mug" leaves open whether there is a mug
        denied = (query.intent, answer) in ((Intent.EXISTS, "no"), (Intent.COUNT, "0"))
        return query.target.name if denied or self.expected.status == Status.NOT_FOUND else ""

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
        """Why the line cannot be learnt."""
        if self.query.intent is Intent.UNSUPPORTED or self.expected.status == Status.UNSUPPORTED:
            return "the model does not learn which questions it can answer"
        if self.expected.box and not self.referent.any():
            return "the detector finds nothing that fits the box"
        if self.query.intent is Intent.COLOR and self.expected.answers and not self.color:
            return f"the answer is none of {', '.join(COLORS)}"
        if self.name and not self.referent.any():
            return "the model finds nothing that it could be about; give it a box"
        if not (self.name or self.color or self.absent or self.is_gestured or self.denies_gesture):
            return "it teaches no name, colour or gesture"
        return ""


@dataclass(frozen=True)
class TaughtScene:
    """One scene, with copies of its tensors on the CPU."""

    scene: Scene
    views: Views
    objects: SceneObjects
    crop_looks: CropLooks
    lessons: list[Lesson]


def name_given(query: Query, expected: Expectation) -> str:
    """The name that a line gives to its referent, if any."""
    if query.intent not in _DESCRIBING or expected.status != Status.ANSWERED:
        return ""
    naming = query.intent in (Intent.NAME, Intent.LOCATE) and expected.answers
    return _checked(expected.answers[0] if naming else query.target.name * bool(expected.box))


def read_line(engine: Engine, line: QuestionLine) -> Query:
    """What a line asks. With nothing to reply to, "the mug" asks where it is."""
    query = engine.read(line.text)[0].as_query()
    if query.intent is Intent.REPLY:
        return replace(query, intent=Intent.LOCATE if query.target.name else Intent.NAME)
    return query


def perceive(engine: Engine, questions: SceneQuestions, warn: Callable[[str], None]) -> TaughtScene | None:
    """Observe a scene, and keep the lines that can be learnt. None if its pictures show nothing."""
    scene = engine.observe({view: read_image(path) for view, path in questions.images.items()})
    if isinstance(scene, BlindScene):
        for line, _ in questions.questions:
            warn(f"{line.source} is left out: its pictures show nothing")
        return None
    lessons = [_lesson(engine, scene, line) for line, _ in questions.questions]
    for lesson in (lesson for lesson in lessons if lesson.flaw):
        warn(f"{lesson.source} is left out: {lesson.flaw}")
    views, look = (
        as_views({view: poses[0] for view, poses in scene.poses.items()}),
        engine.solver(scene).crop_looks,
    )
    assert look is not None
    return TaughtScene(
        scene,
        on_cpu(views),
        on_cpu(scene.objects),
        lambda wanted: look(wanted).cpu(),
        [lesson for lesson in lessons if not lesson.flaw],
    )


def lookalikes(examples: Sequence[TaughtScene], labelled: Callable[[Lesson], object]) -> list[Tensor]:
    """For each scene, (objects,): those that look like the referent of any line that `labelled` accepts.

    A user's pictures show the same things again and again, and each line labels only one of them.
    """
    found = [torch.zeros_like(example.objects.valid) for example in examples]
    for source in examples:
        referents = [lesson.referent for lesson in filter(labelled, source.lessons)]
        for example, alike in zip(examples, found, strict=True) if referents else ():
            alike |= twins(example.objects, source.objects)[:, torch.stack(referents).any(0)].any(1)
    return found


def _checked(name: str) -> str:
    with suppress(InputError):
        return checked_name(name)
    return ""


def _lesson(engine: Engine, scene: Scene, line: QuestionLine) -> Lesson:
    query, expected = read_line(engine, line), line.expected
    referent = torch.zeros(len(scene.members), dtype=torch.bool)
    if expected.box and expected.view in scene.frames:
        at = VIEWS.index(expected.view)
        boxes = scene.frames[expected.view].to_pixels(scene.boxes[:, at])
        seen = torch.tensor(scene.members)[:, at] >= 0
        referent = torch.from_numpy(iou(boxes, expected.box)[:, 0] > MATCH_IOU) & seen
    elif not expected.box and query.intent in _DESCRIBING and expected.answers:
        verdict = replace(engine.solver(scene), crop_looks=None).solve(Request.of(query))
        referent[verdict.candidates[0].number] = True
    return Lesson(line.source, query, expected, referent)
