"""A recording as one stream of messages: ROS 1 or ROS 2, whole or split, compressed or not."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from rosbags.typesys import Stores, get_typestore

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.bags.salvage import ZSTD_MAGIC, Channel, zstd
from eqamx_ros.evaluation.bags.storage import Storage, Warn, open_storage

_PART = re.compile(r"(?P<recording>[^.].*?)(_\d+)?\.(mcap|db3|bag)(\.zstd?|\.active)?")
_BLOCK_BYTES = 1 << 16
_typestore = cache(lambda: get_typestore(Stores.ROS2_JAZZY))


@dataclass(frozen=True)
class Message:
    """One recorded message, still serialized."""

    channel: Channel
    time: int  # nanoseconds, when the recorder got it
    data: bytes

    def deserialize(self) -> Any:
        """The message's fields. Only standard types are read, so a bag needs no definitions of its own."""
        with self._decoding():
            return _typestore().deserialize_cdr(self.cdr(), self.channel.type)

    def cdr(self) -> bytes:
        """The message as ROS 2 sends it."""
        with self._decoding():
            if self.channel.encoding == "ros1":
                return bytes(_typestore().ros1_to_cdr(self.data, self.channel.type))
            return zstd.decompress(self.data) if self.data.startswith(ZSTD_MAGIC) else self.data

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # rosbags' generated code raises whatever the bad bytes lead to
            raise InputError(f"a message is not a whole {self.channel.type} ({error})") from error


class Bag:
    """The parts of a recording, in the order of time."""

    def __init__(self, path: Path, parts: list[Storage], warn: Warn) -> None:
        self.path = path
        self._parts = sorted(parts, key=lambda part: (part.start, part.end))
        self._warn = warn
        self.counts: Counter[Channel] = sum((part.counts for part in parts), Counter())
        self.start = self._parts[0].start  # nanoseconds
        self.end = max(part.end for part in parts)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Stream the messages of `topics`. Damage ends a part, and the next is still read."""
        for part in self._parts:
            try:
                yield from (Message(*record) for record in part.read(topics))
            except Exception as error:  # each format and decompressor has errors of its own
                if not part.damage:
                    self._warn(f"{part.name} is damaged ({error}); the rest of it is skipped")


@contextmanager
def open_bag(path: Path, warn: Warn) -> Iterator[Bag]:
    """Open a bag's folder or one of its files. A file compressed whole unpacks to a temporary folder."""
    with TemporaryDirectory(prefix="eqamx-bag-") as folder:
        try:
            files = _files(path, warn)
            parts = [_open_part(file, Path(folder), len(files) > 1) for file in files]
        except OSError as error:
            cause = f"{error.filename or path}: {error.strerror or error}"
            raise InputError(f"cannot read {cause}; check the path, and the room in TMPDIR") from error
        if not any(part.counts for part in parts):
            cause = next((f" ({part.damage})" for part in parts if part.damage), "")
            raise InputError(f"{path} holds no message that can be read{cause}; record it again")
        for part in (part for part in parts if part.damage):
            warn(f"{part.name} is cut off or damaged ({part.damage}); using {part.counts.total()} messages")
        yield Bag(path, [part for part in parts if part.counts], warn)


def _files(path: Path, warn: Warn) -> list[Path]:
    folder = path.parent if path.name == "metadata.yaml" else path
    if not folder.is_dir():
        return [path]
    found = {file.name: match for file in sorted(folder.iterdir()) if (match := _PART.fullmatch(file.name))}
    listed = _listed(folder / "metadata.yaml")
    if set(listed) & set(found):
        for name in (name for name in listed if name not in found):
            warn(f"{name} is missing from {folder}, so the recording has a gap")
        return [folder / name for name in listed if name in found]
    if not found:
        raise InputError(f"{folder} holds no .mcap, .db3 or .bag file; give the folder of a bag")
    if len({match["recording"] for match in found.values()}) > 1:
        raise InputError(f"{folder} holds several recordings ({', '.join(found)}); give one of them")
    return [folder / name for name in found if f"{name}.zstd" not in found]  # `ros2 bag play` leaves both


def _listed(metadata: Path) -> list[str]:
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):  # the files speak for themselves
        names = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(name).name for name in names]
    return []


def _open_part(file: Path, folder: Path, one_of_several: bool) -> Storage:
    try:
        return open_storage(_unpacked(file, folder))
    except InputError:
        if not one_of_several:
            raise
    # A recorder that dies just after a split leaves an empty last part.
    return Storage(file.name, Counter(), 0, 0, lambda _: iter(()), "it does not start as a bag does")


def _unpacked(file: Path, folder: Path) -> Path:
    with file.open("rb") as source:
        if source.read(len(ZSTD_MAGIC)) != ZSTD_MAGIC:
            return file
    # What unpacks of a broken file is a bag that was cut off, and is reported as one.
    with (
        zstd.open(file) as source,
        (folder / file.stem).open("wb") as target,
        suppress(EOFError, zstd.ZstdError),
    ):
        while block := source.read1(_BLOCK_BYTES):
            target.write(block)
    return folder / file.stem
