"""Bags as real recorders leave them give the results of a clean bag."""

from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from support.square_bags import QUESTION, ROS1, ROS2, START, build, record, replay, story, values
from support.stand_in_squares import PAINTS, square

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.bags.reader import open_bag
from eqamx_ros.evaluation.bags.writer import create_bag, header, message
from eqamx_ros.evaluation.replay import over_dds
from eqamx_ros.evaluation.replay.over_dds import LONGEST_SILENCE, playable
from eqamx_ros.evaluation.replay.plan import make_plan

ZERO = -START // 10**9  # the seconds of an event that is stamped zero
DEPTH = np.full((48, 64), 1500, np.uint16)
MATRIX = np.diag([50.0, 50, 1])
CAMERA = "/camera/image_raw"
HOUR = 3600


def later(events, seconds):
    return [(time + seconds, topic, content) for time, topic, content in events]


def split(folder, parts):
    """Write each list of events to the file that is named beside it."""
    (folder / "split").mkdir()
    for number, (name, events) in enumerate(parts):
        bag = record(folder / str(number), events, "ros1" if ".bag" in name else "mcap")
        (bag if bag.is_file() else next(bag.glob("*.mcap"))).rename(folder / "split" / name)
    return folder / "split"


def test_a_recording_of_the_realsense_sdk_is_read_from_its_colour_stream(tmp_path):
    streams = {"0/Depth_0": DEPTH, "0/Infrared_1": square("red"), "1/Color_0": square("blue")}
    events = [(ZERO + 1e-6, "/device_0/sensor_0/option/Gain/description", "Gain")]
    for stream, pixels in streams.items():
        topic = f"/device_0/sensor_{stream}/image/data"
        image = ROS1.serialize_ros1(build(ROS1, topic, pixels, START), "sensor_msgs/msg/Image")
        events.append(
            (ZERO + 0.1, topic, ("sensor_msgs/msg/Image", bytes(image) + np.float32(0.001).tobytes()))
        )
    bag = record(tmp_path / "viewer.bag", events, "ros1")
    answers, warnings = replay(bag, "--question", QUESTION)
    assert ([answer["value"] for answer in answers], warnings) == (["blue"], "")
    with pytest.raises(InputError, match="cannot tell what to ask"):
        replay(bag)
    with pytest.raises(InputError, match="not aligned"):
        replay(bag, "--question", QUESTION, "--depth", events[1][1])


def with_twins(path, readable, twins, frame_id="camera"):
    with create_bag(path) as bag:
        for topic in twins:
            fields = {"format": topic.rpartition("/")[2], "data": np.zeros(64, np.uint8)}
            bag.write(
                topic,
                START,
                message("sensor_msgs/msg/CompressedImage", header=header(START, frame_id), **fields),
            )
        bag.write(readable, START, build(ROS2, readable, square("green"), START))
    return path


@pytest.mark.parametrize("readable", [CAMERA, f"{CAMERA}/compressed"])
@pytest.mark.parametrize("transport", ["zstd", "compressedDepth", "h264", "a_codec_of_our_own"])
def test_a_transports_twin_is_no_second_camera(tmp_path, readable, transport):
    bag = with_twins(tmp_path / "bag", readable, [f"{CAMERA}/{transport}", "/camera/depth/image/zstd"])
    answers, warnings = replay(bag, "--question", QUESTION)
    assert ([answer["value"] for answer in answers], warnings) == (["green"], "")


def test_a_camera_with_another_frame_is_no_twin(tmp_path):
    with pytest.raises(InputError, match="2 cameras"):
        replay(with_twins(tmp_path / "bag", "/camera", ["/camera/rear"], "rear"), "--question", QUESTION)


@pytest.mark.parametrize(
    "names",
    [
        ("run_9.mcap", "run_10.mcap"),
        ("rosbag2_2025_06_15-10_00_00_0.mcap", "rosbag2_2025_06_15-10_00_00_1.mcap"),
        ("0_run_2_2026_06_15-10_00_00.mcap", "1_run_2_2026_06_15-10_00_30.mcap"),
        ("2025-06-15-10-00-00_0.bag", "2025-06-15-10-00-30_1.bag.active"),
        ("run_2025-06-15-10-00-00_0.bag", "run_2025-06-15-10-00-30_1.bag"),
        ("run_2025-06-15-10-00-00.bag", "run_2025-06-15-10-00-30.bag"),
    ],
)
def test_parts_are_merged_by_time_whatever_recorder_named_them(tmp_path, names):
    red, green, blue = (story()[at : at + 2] for at in (0, 2, 4))
    parts = split(tmp_path, zip(names, [red + blue, green + blue], strict=True))
    assert replay(parts) == replay(record(tmp_path / "clean", story()))


def test_the_original_that_reindexing_leaves_is_no_part(tmp_path):
    assert values(split(tmp_path, [("run.bag", story()), ("run.orig.bag", later(story(), 9))])) == list(
        PAINTS
    )


@pytest.mark.parametrize(
    ("names", "seconds"),
    [
        (("run_2025-06-15-10-00-00_0.bag", "run_2025-06-16-10-00-00_0.bag"), 0),
        (("0_run_2026_06_15-10_00_00.mcap", "1_walk_2026_06_15-10_00_30.mcap"), 0),
        (("2025-06-15-10-00-00.bag", "2025-06-15-11-00-00.bag"), ZERO + 1),  # two runs of a simulator
    ],
)
def test_separate_recordings_are_not_merged(tmp_path, names, seconds):
    with pytest.raises(InputError, match="several recordings"):
        replay(split(tmp_path, [(name, later(story(), seconds)) for name in names]))


def test_a_file_with_no_index_that_was_written_topic_by_topic_is_read_by_time(tmp_path):
    events = sorted(story(cameras=["/ego/image", "/top/image"]), key=lambda event: event[1])
    file = next(record(tmp_path / "bag", events).glob("*.mcap"))
    file.write_bytes(file.read_bytes()[:-20])
    answers, _ = replay(file)
    assert [[item["color"] for item in answer["objects"]] for answer in answers] == [
        [name] * 2 for name in PAINTS
    ]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
@pytest.mark.parametrize(
    ("lead_in", "start"),
    [
        ([(ZERO, CAMERA, square("blue")), (ZERO, "/speech_text", QUESTION)], 0),
        ([(ZERO, CAMERA, square("blue"))], ZERO + 40),  # a simulator that had been running
        ([(ZERO + 30, CAMERA, square("blue")), (ZERO + 31, CAMERA, square("red"))], 0),  # a computer in 1970
        ([(-HOUR, "/camera/camera_info", MATRIX)], 0),  # latched, with its old time
    ],
)
def test_messages_from_before_the_clock_was_set_change_no_result(tmp_path, storage, lead_in, start):
    rows = [f"{index}.5,{QUESTION},{color}" for index, color in enumerate(PAINTS)]
    (tmp_path / "sheet.csv").write_text("\n".join(["time,question,answer", *rows]))
    bag, clean = (
        record(tmp_path / "x", lead_in + later(story(), start), storage),
        record(tmp_path / "clean", story()),
    )
    for option in ("--expected", "--questions"):
        answers, _ = replay(bag, option, tmp_path / "sheet.csv")
        assert answers == replay(clean, option, tmp_path / "sheet.csv")[0]
    assert [answer["right"] for answer in answers] == [True] * 3


def test_times_that_count_from_a_lead_in_as_a_player_does_are_understood_too(tmp_path):
    events = [(ZERO, CAMERA, square("blue")), *later([*story(), (99, CAMERA, square("red"))], ZERO + 40)]
    (tmp_path / "sheet.csv").write_text(f"time,question,answer\n41.5,{QUESTION},green")
    answers, _ = replay(record(tmp_path / "bag", events), "--expected", tmp_path / "sheet.csv")
    assert [answer["right"] for answer in answers] == [None, True, None]


def test_a_simulator_that_starts_at_zero_keeps_its_first_frame(tmp_path):
    assert replay(record(tmp_path / "sim", later(story(), ZERO))) == replay(
        record(tmp_path / "clean", story())
    )


def test_questions_from_before_the_networks_time_was_heard_keep_their_frames(tmp_path):
    bag = record(tmp_path / "bag", later(story(["blue"]), ZERO + 30) + story())
    assert values(bag, "--write-expected", tmp_path / "sheet.csv") == ["blue", *PAINTS]
    assert [answer["right"] for answer in replay(bag, "--questions", tmp_path / "sheet.csv")[0]] == [True] * 4


@pytest.fixture
def broken_up(tmp_path):
    """A frame with no time, a question, and after an hour another."""
    events = [(ZERO, CAMERA, square("blue")), *story(["red"]), *later(story(["green"]), HOUR)]
    with open_bag(record(tmp_path / "bag", events), lambda _: None) as bag:
        yield bag


def test_playing_live_does_not_sleep_through_a_gap(broken_up, monkeypatch):
    clock, sent = SimpleNamespace(now=0.0), []
    clock.monotonic, clock.sleep = (
        lambda: clock.now,
        lambda seconds: setattr(clock, "now", clock.now + seconds),
    )
    monkeypatch.setattr(over_dds, "time", clock)
    player = mock.Mock(publish=lambda *_: sent.append(clock.now), say=lambda *_: sent.append(clock.now))
    over_dds._play(make_plan(broken_up, print, cameras={}), player, {CAMERA: CAMERA}, "/speech_text")
    assert np.diff(sent) == pytest.approx([5, 0.5, LONGEST_SILENCE / 1e9, 0.5])


def test_another_player_gets_a_copy_without_the_gap_and_a_clean_bag_as_it_is(broken_up, tmp_path):
    with playable(broken_up, [CAMERA, "/speech_text"]) as (path, length):
        assert (values(path), length) == (["red", "green"], 6e9 + LONGEST_SILENCE)
    assert not path.exists()
    with open_bag(record(tmp_path / "clean", story()), print) as bag, playable(bag, [CAMERA]) as (path, _):
        assert path == tmp_path / "clean"
