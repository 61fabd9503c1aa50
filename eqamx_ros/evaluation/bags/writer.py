"""Write ROS 2 bags atomically, among them the bag of a run's answers."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from eqamx_ros.core.answer import Gesture, GroundedObject
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import scratch_folder, writing
from eqamx_ros.core.resources import resource
from eqamx_ros.evaluation.bags.storage import END_OF_TIME
from eqamx_ros.evaluation.predictions import Prediction


@cache
def typestore() -> Typestore:
    """The standard message types and ours."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in sorted(resource("msg").glob("*.msg")):
        store.register(get_types_from_msg(path.read_text("utf-8"), f"eqamx_ros/msg/{path.stem}"))
    return store


def message(type_name: str, /, **fields: Any) -> Any:
    """A message of a type such as "std_msgs/msg/String", with every field given."""
    return typestore().types[type_name](**fields)


def header(stamp: int, frame_id: str = "") -> Any:
    """A `std_msgs/Header` for a time in nanoseconds."""
    time = message("builtin_interfaces/msg/Time", sec=stamp // 10**9, nanosec=stamp % 10**9)
    return message("std_msgs/msg/Header", stamp=time, frame_id=frame_id)


class BagWriter:
    """Writes messages into an open bag, and adds each topic with its first message."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[str, Connection] = {}

    def write(self, topic: str, time: int, content: Any) -> None:
        """Record `content` at `time`, in nanoseconds."""
        name = content.__msgtype__
        self.write_cdr(topic, name, time, typestore().serialize_cdr(content, name))

    def write_cdr(self, topic: str, name: str, time: int, cdr: bytes | memoryview) -> None:
        """Record a message of the type `name` that is serialized already."""
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, name, typestore=typestore())
        self._writer.write(self._connections[topic], time, cdr)


def check_replaceable(path: Path) -> None:
    """Raise InputError if `path` holds anything but one bag of ours, which `create_bag` may delete."""
    ours = {"metadata.yaml", f"{path.name}.mcap"}
    with writing(path):
        if path.is_symlink() or (path.exists() and (not path.is_dir() or set(os.listdir(path)) - ours)):
            raise InputError(
                f"{path} exists and is not a bag that eqamx wrote; move it, or choose another path"
            )


@contextmanager
def create_bag(path: Path) -> Iterator[BagWriter]:
    """Write an MCAP bag, which takes the place of an earlier one when the block succeeds."""
    check_replaceable(path)
    with writing(path), scratch_folder(path) as folder:
        partial = folder / path.name
        # Version 9 spells QoS in a way that Humble cannot read.
        with Writer(partial, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            yield BagWriter(writer)
        shutil.rmtree(path, ignore_errors=True)
        partial.rename(path)


def write_answers(path: Path, predictions: Sequence[Prediction], start: int = 0) -> None:
    """Write a bag of the answers, on the topics that the node publishes.

    Each is at its question's time after `start` (nanoseconds). Answers with no time come one a second.
    """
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
