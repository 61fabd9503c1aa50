"""Put a question file or a dataset to anything that can observe and ask."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.data.questions import QuestionLine, read_questions
from eqamx_ros.evaluation.metrics import Metrics, summarize
from eqamx_ros.evaluation.predictions import Prediction

_AMBIGUOUS_SUFFIX = "_ambiguous"


class Scorable(Protocol):
    """Anything that answers about pictures: the `Engine`, or a baseline or ablation in its place."""

    def observe(self, images: Mapping[str, Rgb], /) -> Any:
        """Perceive a scene."""

    def ask(self, scene: Any, question: str, /) -> Answer:
        """Answer a question about it."""


@dataclass(frozen=True)
class SceneQuestions:
    """The questions about one set of images. Each is paired with whether accuracy leaves it out."""

    name: str
    images: Mapping[str, Path]
    questions: list[tuple[QuestionLine, bool]]


def score(
    engine: Scorable,
    source: Path | str,
    *,
    split: str = "test",
    views: Collection[str] = VIEWS,
    limit: int | None = None,
) -> Metrics:
    """The metrics of `engine` on a question file or a dataset, as `metrics.json` holds them."""
    scenes = load_scenes(Path(source), split=split, views=views, limit=limit)
    check_images(scenes)
    return summarize([prediction for prediction, _ in predict(engine, scenes)])


def load_scenes(
    source: Path, *, split: str = "test", views: Collection[str] = VIEWS, limit: int | None = None
) -> list[SceneQuestions]:
    """The questions of a file, or of a dataset's `split`, grouped by their images.

    Only the images of `views` are kept, and only the first `limit` groups.
    """
    if not views or set(views) - set(VIEWS):
        raise InputError(f"cannot use the views {','.join(views)!r}; choose from {','.join(VIEWS)}")
    groups = defaultdict(list)
    for question, aside in _read(source, split):
        if set(question.images) & set(views):
            groups[tuple(question.images.items())].append((_seen_from(question, views), aside))
    if not groups:
        raise InputError(
            f"no question in {source} has an image from {' or '.join(views)}; choose other --views"
        )
    folder = source if source.is_dir() else source.parent
    # Named for all its images, so that runs with different views can be compared.
    return [
        _scene(" ".join(os.path.relpath(path, folder) for _, path in images), questions)
        for images, questions in islice(groups.items(), limit)
    ]


def check_images(scenes: Iterable[SceneQuestions]) -> None:
    """Decode every picture, so that a broken one stops the run before it starts and not an hour into it."""
    sources = {path: scene.questions[0][0].source for scene in scenes for path in scene.images.values()}
    for path, source in sources.items():
        try:
            read_image(path)
        except InputError as error:
            raise InputError(f"{source}: {error}") from error


def predict(
    engine: Scorable, scenes: Iterable[SceneQuestions]
) -> Iterator[tuple[Prediction, Mapping[str, Rgb]]]:
    """Ask `engine` every question, and yield each prediction with its images. One scene is held at a time."""
    for scene in scenes:
        yield from _predict_scene(engine, scene)


def _predict_scene(engine: Scorable, scene: SceneQuestions) -> Iterator[tuple[Prediction, Mapping[str, Rgb]]]:
    images = {view: read_image(path) for view, path in scene.images.items()}
    start = time.perf_counter()
    observed = engine.observe(images)
    perception: float | None = time.perf_counter() - start
    for question, aside in scene.questions:
        start = time.perf_counter()
        try:
            answer = engine.ask(observed, question.text)
        except InputError as error:  # as the node does, so that one long question does not end the run
            answer = Answer(Status.REJECTED, sentence=str(error))
        latency = time.perf_counter() - start
        answer, name = replace(answer, question=question.text), question.scene or scene.name
        yield (
            Prediction(answer, question.expected, name, tuple(images), latency, perception, aside=aside),
            images,
        )
        perception = None


def _read(source: Path, split: str) -> Iterator[tuple[QuestionLine, bool]]:
    if not source.is_dir():
        yield from ((question, False) for question in read_questions(source))
        return
    answerable, ambiguous = source / f"{split}.jsonl", source / f"{split}{_AMBIGUOUS_SUFFIX}.jsonl"
    if not answerable.is_file():
        splits = sorted(
            path.stem for path in source.glob("*.jsonl") if not path.stem.endswith(_AMBIGUOUS_SUFFIX)
        )
        cure = (
            f"pass --split with one of {', '.join(splits)}" if splits else "give a dataset or a question file"
        )
        raise InputError(f"{source} has no {answerable.name}; {cure}")
    yield from _read(answerable, split)
    if ambiguous.is_file() and ambiguous.stat().st_size:
        for question in read_questions(ambiguous):
            expected = replace(question.expected, status=Status.AMBIGUOUS, answers=(), view="", box=None)
            yield replace(question, expected=expected), True


def _seen_from(question: QuestionLine, views: Collection[str]) -> QuestionLine:
    expected = question.expected
    if expected.box and expected.view not in views:  # a line with only that box can no longer be judged
        only_box = expected.status == Status.ANSWERED and not expected.answers
        expected = replace(expected, view="", box=None, status=None if only_box else expected.status)
    images = {view: path for view, path in question.images.items() if view in views}
    return replace(question, images=images, expected=expected)


def _scene(name: str, questions: list[tuple[QuestionLine, bool]]) -> SceneQuestions:
    first = questions[0][0]
    for path in first.images.values():
        if not os.path.isfile(path):
            raise InputError(
                f"{first.source}: image {path} does not exist; give its path relative to that file"
            )
    return SceneQuestions(name, first.images, questions)
