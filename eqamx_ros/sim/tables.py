"""Write a split's Parquet tables and question files from its scene records."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eqamx_ros.core.boxes import area
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.query import Intent
from eqamx_ros.core.terms import VIEWS, Perspective, Status
from eqamx_ros.data.records import FORMAT_VERSION, QUESTION_TABLE, SceneRecord, question_files
from eqamx_ros.sim.phrasing import phrase
from eqamx_ros.sim.questions.places import home_questions
from eqamx_ros.sim.questions.sampling import draw_questions
from eqamx_ros.sim.world.catalogue import SYNONYMS

_Fields = dict[str, Any]

QUESTIONS_PER_SCENE = 24
SCENES_PER_GROUP = 1000  # bounds memory at any scale

_TEXT, _INDEX, _REAL = pa.string(), pa.int32(), pa.float64()
_SCENE_COLUMNS = {
    **dict.fromkeys(("scene", "situation", "environment"), _TEXT),
    **dict.fromkeys(("target", "observer_side"), _INDEX),
    **{f"{view}_{kind}": _TEXT for view in VIEWS for kind in ("image", "labels")},
}
_OBJECT_COLUMNS = {
    "scene": _TEXT,
    "object": _INDEX,
    **dict.fromkeys(("category", "mesh", "color"), _TEXT),
    **dict.fromkeys(("center", "size", *(f"{view}_box" for view in VIEWS)), pa.list_(_REAL)),
    **dict.fromkeys(("yaw", *(f"{view}_visibility" for view in VIEWS)), _REAL),
    "relation": _TEXT,
    "host": _INDEX,
}
_QUESTION_COLUMNS = {
    **dict.fromkeys(("scene", "text", "task", "status", "perspective", "query"), _TEXT),
    "answers": pa.list_(_TEXT),
    **dict.fromkeys(("referent", "anchor"), _INDEX),
    **dict.fromkeys(("counted", "candidates"), pa.list_(_INDEX)),
}
_TABLES = {
    "scenes.parquet": _SCENE_COLUMNS,
    "objects.parquet": _OBJECT_COLUMNS,
    QUESTION_TABLE: _QUESTION_COLUMNS,
}


def write_tables(dataset: Path, split: str, records: Iterable[SceneRecord]) -> None:
    """Draw every scene's questions, and replace the split's tables and question files."""
    with ExitStack() as stack:
        writers = []
        for name, columns in _TABLES.items():
            schema = pa.schema(columns, metadata={"format_version": str(FORMAT_VERSION)})
            partial = stack.enter_context(atomic_path(dataset / split / name))
            writers.append(stack.enter_context(pq.ParquetWriter(partial, schema)))
        answerable, ambiguous = (
            stack.enter_context(stack.enter_context(atomic_path(path)).open("w", encoding="utf-8"))
            for path in question_files(dataset, split)
        )
        remaining = iter(records)
        while group := list(islice(remaining, SCENES_PER_GROUP)):
            scenes: list[_Fields] = []
            objects: list[_Fields] = []
            questions: list[_Fields] = []
            for record in group:
                scene = _scene_row(dataset, record)
                scenes.append(scene)
                objects.extend(_object_rows(record))
                for question in (_home_rows if record.world.places else _question_rows)(record):
                    questions.append(question)
                    file = answerable if question["status"] == Status.ANSWERED else ambiguous
                    file.write(json.dumps(_line(record, scene, question)) + "\n")
            for writer, rows in zip(writers, (scenes, objects, questions), strict=True):
                writer.write_table(pa.Table.from_pylist(rows, writer.schema))


def _scene_row(dataset: Path, record: SceneRecord) -> _Fields:
    world = record.world
    return {
        "scene": record.name,
        "situation": str(world.situation),
        "environment": "home" if world.places else world.surface.kind,
        "target": world.target,
        "observer_side": world.cameras["exo"].side,
        **{f"{view}_image": record.image_path(view).relative_to(dataset).as_posix() for view in VIEWS},
        **{f"{view}_labels": record.labels_path(view).relative_to(dataset).as_posix() for view in VIEWS},
    }


def _object_rows(record: SceneRecord) -> Iterator[_Fields]:
    for index, thing in enumerate(record.world.things):
        row = {"scene": record.name, "object": index} | asdict(thing)
        if record.world.places:
            row |= {"relation": record.world.places[index].relation, "host": record.world.places[index].host}
        for view, sighting in record.sightings.items():
            row[f"{view}_visibility"] = float(sighting.visibility[index])
            row[f"{view}_box"] = sighting.boxes[index].tolist() if sighting.visibility[index] else None
        yield row


def _question_rows(record: SceneRecord) -> Iterator[_Fields]:
    rng = np.random.default_rng([record.world.seed, QUESTIONS_PER_SCENE])  # not the room's own stream
    for query, truth in draw_questions(record.world, record.sightings, rng, QUESTIONS_PER_SCENE):
        synonyms = SYNONYMS.get(truth.value, ()) if query.intent is Intent.NAME else ()
        yield truth._asdict() | {
            "scene": record.name,
            "text": phrase(query, rng),
            "task": str(query.task),
            "status": str(truth.status),
            "perspective": str(truth.perspective),
            "query": json.dumps(asdict(query)),
            "answers": list(dict.fromkeys((truth.value, *synonyms))) if truth.value else [],
        }


def _home_rows(record: SceneRecord) -> Iterator[_Fields]:
    rng = np.random.default_rng([record.world.seed, QUESTIONS_PER_SCENE])
    for question in home_questions(record.world, record.sightings, rng):
        yield question._asdict() | {
            "scene": record.name,
            "task": str(question.query.task),
            "status": str(Status.ANSWERED),
            "perspective": str(Perspective.NEUTRAL),
            "query": json.dumps(asdict(question.query)),
            "answers": [question.answer, *SYNONYMS.get(question.answer, ())],
        }


def _line(record: SceneRecord, scene: _Fields, question: _Fields) -> _Fields:
    """A question as a question file has it."""
    line = {"images": {view: scene[f"{view}_image"] for view in VIEWS}, "question": question["text"]}
    if question["status"] == Status.ANSWERED:
        line["answer"] = question["answers"]
    else:
        line["status"] = question["status"]
    if question["referent"] is not None:
        line |= _best_box(record, question["referent"])
    return (
        line | {"task": question["task"]} | {key: scene[key] for key in ("situation", "environment", "scene")}
    )


def _best_box(record: SceneRecord, index: int) -> _Fields:
    """The view that shows the thing most fully; of those about as good, the one that shows it largest."""

    def merit(view: str) -> tuple[float, float]:
        sighting = record.sightings[view]
        return round(float(sighting.visibility[index]) * 5), float(area(sighting.boxes[index])[0])

    view = max(record.sightings, key=merit)
    return {"view": view, "box": [round(edge, 1) for edge in record.sightings[view].boxes[index].tolist()]}
