"""A run's answers as a bag, on the topics that the node publishes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.evaluation.bags.storage import END_OF_TIME
from eqamx_ros.evaluation.bags.writer import create_bag, header, message
from eqamx_ros.evaluation.predictions import Prediction


def write_answers(path: Path, predictions: Sequence[Prediction], start: int = 0) -> None:
    """Record each answer at its question's time in a bag that began at `start`, or else one a second."""
    with create_bag(path) as bag:
        for index, prediction in enumerate(predictions):
            time = start + round(1e9 * (index + 1 if prediction.time is None else prediction.time))
            time = min(max(time, 0), END_OF_TIME - 1)  # a sheet may ask at any time
            answer = _answer(prediction, header(time), str(index + 1))
            bag.write("/eqa/answer", time, answer)
            fields = {name: getattr(answer, name) for name in ("header", "request_id", "objects")}
            bag.write("/eqa/grounded_objects", time, message("eqamx_ros/msg/GroundedObjectArray", **fields))


def _answer(prediction: Prediction, stamp: Any, request_id: str) -> Any:
    answer = prediction.answer
    fields = answer.to_dict() | {
        "objects": [_object(item, stamp) for item in answer.objects],
        "gestures": [_gesture(item, stamp) for item in answer.gestures],
    }
    extras = {"request_id": request_id, "conversation_id": "", "latency": prediction.latency or 0.0}
    return message("eqamx_ros/msg/Answer", header=stamp, **fields, **extras)


def _object(item: GroundedObject, stamp: Any) -> Any:
    def vector(type_name: str, values: Sequence[float] | None) -> Any:
        return message(type_name, **dict(zip("xyz", values or (0.0, 0.0, 0.0), strict=True)))

    return message(
        "eqamx_ros/msg/GroundedObject",
        header=stamp,
        **{name: getattr(item, name) for name in ("id", "role", "view", "label", "color", "score")},
        **dict(zip(("x0", "y0", "x1", "y1"), item.box, strict=True)),
        has_position=item.position is not None,
        position=vector("geometry_msgs/msg/Point", item.position),
        size=vector("geometry_msgs/msg/Vector3", item.size),
    )


def _gesture(item: Gesture, stamp: Any) -> Any:
    ray = {"origin": np.array(item.origin, np.float32), "direction": np.array(item.direction, np.float32)}
    return message(
        "eqamx_ros/msg/Gesture", header=stamp, view=item.view, kind=item.kind, score=item.score, **ray
    )
