"""Read MCAP and ROS 1 files from front to back, with no index.

rosbags needs the index at a file's end, which a recording that was cut off lacks, and it refuses MCAP files
of ROS 1 messages. These readers yield every whole message, even of a chunk that is only half there, and
then raise `EOFError` if the file stops short.
"""

import bz2
import io
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MCAP_MAGIC = b"\x89MCAP0\r\n"
ROS1_MAGIC = b"#ROSBAG V2.0\n"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_MCAP_FOOTER, _MCAP_SCHEMA, _MCAP_CHANNEL, _MCAP_MESSAGE, _MCAP_CHUNK = 2, 3, 4, 5, 6
_ROS1_MESSAGE, _ROS1_HEADER, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x03", b"\x05", b"\x07"
_MAX_RECORD_BYTES = 1 << 29  # a longer length is damage, and must not be allocated
_BLOCK_BYTES = 1 << 22
_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "": lambda stream: stream,
    "none": lambda stream: stream,
    "zstd": zstd.open,
    "lz4": lz4.frame.open,
    "bz2": bz2.open,
}


class Channel(NamedTuple):
    """A topic and how its messages are serialized."""

    topic: str
    type: str  # in ROS 2's spelling: "sensor_msgs/msg/Image"
    encoding: str  # "cdr" or "ros1"


Record = tuple[Channel, int, bytes]  # the time is when the recorder got it, in nanoseconds


def scan_mcap(path: Path) -> Iterator[Record]:
    """The messages of an MCAP file in the order written."""
    schemas: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        file.seek(len(MCAP_MAGIC))
        for opcode, body in _mcap_records(file):
            if opcode == _MCAP_FOOTER:
                return
            if opcode == _MCAP_SCHEMA:
                (number,) = _unpack(body, "<H")
                schemas[number] = _type_name(_sized(body))
            elif opcode == _MCAP_CHANNEL:
                number, schema = _unpack(body, "<HH")
                channels[number] = Channel(
                    _sized(body).decode(), schemas.get(schema, ""), _sized(body).decode()
                )
            elif opcode == _MCAP_MESSAGE:
                number, _, time, _ = _unpack(body, "<HIQQ")
                yield channels[number], time, body.read()
    raise EOFError("it has no footer")


def _mcap_records(stream: IO[bytes]) -> Iterator[tuple[int, IO[bytes]]]:
    while opcode := stream.read(1):
        (size,) = _unpack(stream, "<Q")
        if opcode[0] != _MCAP_CHUNK:
            yield opcode[0], io.BytesIO(_exactly(stream, size))
            continue
        chunk = io.BytesIO(read_up_to(stream, size))
        _unpack(chunk, "<QQQI")  # its times, size and checksum
        compression = _sized(chunk).decode()
        _unpack(chunk, "<Q")
        yield from _mcap_records(_OPENERS[compression](chunk))


def scan_ros1(path: Path) -> Iterator[Record]:
    """The messages of a ROS 1 bag in the order written."""
    channels: dict[bytes, Channel] = {}
    index_position = 0
    with path.open("rb") as file:
        file.seek(len(ROS1_MAGIC))
        for header, body in _ros1_records(file):
            if header[b"op"] == _ROS1_HEADER:
                index_position = int.from_bytes(header[b"index_pos"], "little")
            elif header[b"op"] == _ROS1_CONNECTION:
                channels[header[b"conn"]] = Channel(
                    header[b"topic"].decode(), _type_name(_fields(body)[b"type"]), "ros1"
                )
            elif header[b"op"] == _ROS1_MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield channels[header[b"conn"]], seconds * 10**9 + nanoseconds, body
        if not 0 < index_position <= file.tell():
            raise EOFError("it has no index")


def _ros1_records(stream: IO[bytes]) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while length := stream.read(4):
        header = _fields(_exactly(stream, int.from_bytes(length, "little")))
        (size,) = _unpack(stream, "<I")
        if header[b"op"] != _ROS1_CHUNK:
            yield header, _exactly(stream, size)
            continue
        # A chunk's size is filled in when it is closed, so the last one may run to the end of the file.
        chunk = io.BytesIO(read_up_to(stream, size)) if size else stream
        yield from _ros1_records(_OPENERS[header[b"compression"].decode()](chunk))


def _fields(data: bytes) -> dict[bytes, bytes]:
    stream, fields = io.BytesIO(data), {}
    while stream.tell() < len(data):
        name, _, value = _sized(stream).partition(b"=")
        fields[name] = value
    return fields


def _type_name(name: bytes) -> str:
    return name.decode() if name.count(b"/") != 1 else name.decode().replace("/", "/msg/")


def read_up_to(stream: IO[bytes] | io.BufferedIOBase, size: int = _MAX_RECORD_BYTES) -> bytes:
    """Like `stream.read`, but a damaged length costs no more memory than the stream really holds."""
    blocks, left = [], min(size, _MAX_RECORD_BYTES)
    while left and (block := stream.read(min(left, _BLOCK_BYTES))):
        blocks.append(block)
        left -= len(block)
    return b"".join(blocks)


def _exactly(stream: IO[bytes], size: int) -> bytes:
    if size > _MAX_RECORD_BYTES or len(data := read_up_to(stream, size)) < size:
        raise EOFError("it ends inside a record")
    return data


def _unpack(stream: IO[bytes], layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, _exactly(stream, struct.calcsize(layout)))


def _sized(stream: IO[bytes]) -> bytes:
    return _exactly(stream, *_unpack(stream, "<I"))
