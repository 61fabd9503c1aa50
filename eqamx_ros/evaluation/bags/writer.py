"""Write a ROS 2 bag that appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import scratch_folder, writing
from eqamx_ros.core.resources import resource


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
    """Adds each topic with its first message."""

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
    """Stop if `path` holds anything but one bag of ours, which is all that `create_bag` may delete."""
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
