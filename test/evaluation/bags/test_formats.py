import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest
from support.square_bags import ROS1, START, build, record, replay, story, values
from support.stand_in_squares import PAINTS

from eqamx_ros.core.errors import InputError

FORMATS = [
    ("mcap", None),
    ("mcap", "STORAGE"),
    ("mcap", "FILE"),
    ("mcap", "MESSAGE"),
    ("sqlite3", None),
    ("sqlite3", "FILE"),
    ("sqlite3", "MESSAGE"),
    ("ros1", None),
    ("ros1", "LZ4"),
    ("ros1", "BZ2"),
]


def data_file(bag):
    return bag if bag.is_file() else next(file for file in bag.iterdir() if file.suffix != ".yaml")


@pytest.mark.parametrize(("storage", "compression"), FORMATS)
def test_every_format_gives_the_same_answers_with_or_without_metadata(tmp_path, storage, compression):
    clean = replay(record(tmp_path / "clean", story()))
    assert [answer["value"] for answer in clean[0]] == list(PAINTS)
    bag = record(tmp_path / "x.bag", story(), storage, compression)
    assert replay(bag) == replay(data_file(bag)) == clean
    if bag.is_dir():
        (bag / "metadata.yaml").unlink()
        assert replay(bag) == clean


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_compressed_images_written_topic_by_topic_are_read_in_the_order_of_time(tmp_path, storage):
    events = sorted(story(cameras=["/camera/image_raw/compressed"]), key=lambda event: event[1])
    assert values(record(tmp_path / "x.bag", events, storage)) == list(PAINTS)


def test_an_old_database_needs_no_type_definitions(tmp_path):
    bag = record(tmp_path / "old", story(), "sqlite3").rename(tmp_path / "run #1, 100%")
    with closing(sqlite3.connect(data_file(bag))) as database:
        database.executescript("DROP TABLE message_definitions; DROP TABLE schema; DROP TABLE metadata")
    assert values(bag) == list(PAINTS)


def test_a_split_bag_is_one_recording_even_if_its_last_part_is_empty(tmp_path):
    (tmp_path / "split").mkdir()
    for number, events in ((9, story()[:3]), (10, story()[3:])):
        shutil.copy(data_file(record(tmp_path / str(number), events)), tmp_path / f"split/run_{number}.mcap")
    (tmp_path / "split/run_11.mcap").touch()
    answers, warnings = replay(tmp_path / "split")
    assert ([answer["value"] for answer in answers], "run_11.mcap is cut off" in warnings) == (
        list(PAINTS),
        True,
    )


def test_ros1_messages_in_mcap_are_read(tmp_path):
    def sized(text):
        return struct.pack("<I", len(text)) + text.encode()

    records = [(1, sized("ros1") + sized(""))]
    for number, (seconds, topic, content) in enumerate(story(), 1):
        time = START + round(seconds * 1e9)
        message = build(ROS1, topic, content, time)
        name = message.__msgtype__
        records += [
            (3, struct.pack("<H", number) + sized(name.replace("/msg", "")) + sized("ros1msg") + sized("")),
            (4, struct.pack("<HH", number, number) + sized(topic) + sized("ros1") + sized("")),
            (5, struct.pack("<HIQQ", number, 0, time, time) + ROS1.serialize_ros1(message, name)),
        ]
    body = b"".join(
        struct.pack("<BQ", opcode, len(data)) + data for opcode, data in [*records, (2, bytes(20))]
    )
    (tmp_path / "x.mcap").write_bytes(b"\x89MCAP0\r\n" + body + b"\x89MCAP0\r\n")
    assert replay(tmp_path / "x.mcap") == replay(record(tmp_path / "clean", story()))


@pytest.mark.parametrize(("storage", "compression"), [item for item in FORMATS if item[1] != "BZ2"])
def test_a_recording_that_was_cut_off_gives_its_start_and_a_warning(tmp_path, storage, compression):
    rng = np.random.default_rng(0)
    events = story(PAINTS * 20)
    for _, _, picture in events[::2]:  # noise, so that a compressed file is mostly frames
        picture[32:] = rng.integers(100, 140, picture[32:].shape)
    bag = record(tmp_path / "x.bag", events, storage, compression)
    whole = data_file(bag).read_bytes()
    data_file(bag).write_bytes(whole[: len(whole) * 2 // 3])
    answers, warnings = replay(bag)
    assert 20 <= len(answers) < 60
    assert [answer["value"] for answer in answers] == list(PAINTS * 20)[: len(answers)]
    assert warnings.count("cut off or damaged") == 1


def test_a_broken_frame_is_dropped_with_one_warning(tmp_path):
    broken = [(seconds, "/camera/image_raw", b"\0\1\0\0short") for seconds in (0.1, 0.2)]
    answers, warnings = replay(record(tmp_path / "bag", [*story(), *broken]))
    assert [answer["value"] for answer in answers] == list(PAINTS)
    assert warnings.count("dropping broken frames of /camera/image_raw") == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, r"holds no \.mcap"),
        ({"x.bag": b"hello"}, "is not a bag"),
        ({"x.mcap": b"\x89MCAP0\r\n\1"}, "no message that can be read"),
        ({"x.db3": b"SQLite format 3\0"}, "no message that can be read"),
        ({"a.bag": b"", "b.bag": b""}, "several recordings"),
    ],
)
def test_what_is_no_bag_is_refused_with_its_cause(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        replay(tmp_path)


def test_the_write_ahead_log_of_a_killed_recorder_is_read(tmp_path):
    source = data_file(record(tmp_path / "bag", story(["red"]), "sqlite3"))
    (tmp_path / "killed").mkdir()
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        later = "SELECT topic_id, timestamp + 1000000000, data FROM messages"
        database.execute(f"INSERT INTO messages (topic_id, timestamp, data) {later}")
        for name in (source.name, f"{source.name}-wal"):
            shutil.copy(source.with_name(name), tmp_path / "killed")
    assert values(tmp_path / "killed") == ["red", "red"]


def test_the_open_chunk_of_a_killed_ros1_recorder_is_read(tmp_path):
    data = bytearray(record(tmp_path / "x.bag", story(), "ros1").read_bytes())
    # Until it is closed, a chunk's length and the index's position are zero.
    chunk = data.index(b"compression=none")
    length = data.index(b"size=", chunk) + len(b"size=") + 4
    (size,) = struct.unpack_from("<I", data, length)
    struct.pack_into("<I", data, length, 0)
    struct.pack_into("<Q", data, data.index(b"index_pos=") + len(b"index_pos="), 0)
    (tmp_path / "x.bag.active").write_bytes(data[: length + 4 + size])
    answers, warnings = replay(tmp_path / "x.bag.active")
    assert ([answer["value"] for answer in answers], "no index" in warnings) == (list(PAINTS), True)
