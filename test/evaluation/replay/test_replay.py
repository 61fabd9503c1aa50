import json
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from support.square_bags import QUESTION, START, record, replay, story, values
from support.stand_in_squares import BOX, PAINTS, StandInSquareEngine, eqamx, line, square, write_questions

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.replay.scenes import write_scene_bag
from eqamx_ros.evaluation.scoring import load_scenes, score

DEPTH = np.full((48, 64), 1500, np.uint16)


@pytest.fixture
def bag(tmp_path):
    return record(tmp_path / "bag", story())


def verdicts(*arguments):
    return [answer["right"] for answer in replay(*arguments)[0]]


@pytest.mark.parametrize(
    ("topics", "options", "views"),
    [
        (["/top_camera/image"], [], ["exo"]),
        (["/ego/image_raw"], [], ["ego"]),
        (["/cam/image", "/cam/image/compressed", "/eqa/debug_image"], [], ["exo"]),
        (["/cam_ego/image", "/cam_top/image"], [], ["ego", "top"]),
        (["/exo/image_raw", "/top/image_raw", "/wrist/image_raw"], [], ["exo", "top"]),
        (["/left/image", "/right/image/compressed"], ["--top", "right/image"], ["top"]),
    ],
)
def test_cameras_are_found_unaided_where_that_is_plain(tmp_path, topics, options, views):
    bag = record(tmp_path / "bag", [*story(["red"], topics), (0, "/cam/depth/image", DEPTH)])
    assert replay(bag, *options)[0][0]["cameras"] == views


@pytest.mark.parametrize(
    ("events", "options", "message"),
    [
        (story(cameras=["/a", "/b"]), [], r"2 cameras.*--exo.*/a \(3 Image\), /b"),
        (story(cameras=[]), [], r"no images.*/speech_text \(3 String\)"),
        ([(0, "/depth/image", DEPTH)], [], "only depth images"),
        ([(0, "/far", DEPTH.astype(np.float32))], ["--exo", "/far"], "holds depth"),
        (story(), ["--exo", "/speech_text"], "give --exo a topic.*/camera/image_raw"),
        (story(speech=None), [], "--question.*/camera/image_raw"),
        ([*story(speech="/asr"), (0, "/state", "idle")], [], "--speech.*/asr.*/state"),
        (story(), ["--expected", "absent.csv"], "neither a file nor"),
        (story(), ["--question", " "], "empty"),
    ],
)
def test_otherwise_the_error_lists_the_topics_and_the_option(tmp_path, events, options, message):
    with pytest.raises(InputError, match=message):
        replay(record(tmp_path / "bag", events), *options)


def test_a_typed_question_is_about_the_last_frame_though_other_topics_run_on(tmp_path):
    assert values(record(tmp_path / "bag", [*story(), (60, "/state", "idle")]), "--question", QUESTION) == [
        "blue"
    ]


def test_speech_is_heard_as_the_node_hears_it(tmp_path):
    said = [(0.6, "[BLANK_AUDIO]"), (0.7, "that square is red"), (1.1, "what colour is it"), (9, QUESTION)]
    events = [*story(["red"], speech="/asr"), (1, "/camera/image_raw", square("blue"))]
    answers, _ = replay(record(tmp_path / "bag", events + [(time, "/asr", text) for time, text in said]))
    assert [answer["value"] or answer["status"] for answer in answers] == ["red", "red", "no_images"]


def test_depth_gives_a_position(tmp_path):
    geometry = [
        (0, "/camera/depth", DEPTH),
        (0, "/camera/camera_info", np.array([[50.0, 0, 32], [0, 50, 24], [0, 0, 1]])),
    ]
    [answer], _ = replay(record(tmp_path / "bag", story(["red"]) + geometry), "--depth", "/camera/depth")
    assert answer["objects"][0]["position"] == pytest.approx([0, 0, 1.5])


SHEETS = {
    "clean": "time,question,answer\n0.5,{0},red\n1.5,{0},pink\n2.5,{0},blue\n",
    "spreadsheet": "\ufeffRun 3;;\r\n;;\r\nTime (s);QUESTION;Answer\r\n"
    "2,5;{0};BLUE\r\n;;\r\n0,5;{0};Red\r\n1,5;{0};Pink",
    "clock": "time,question,answer\n0:00.5,{0},red\n0:00:01.5,{0},pink\n2.5 s,{0},blue\n",
    "ros time": "time,question,answer\n{1}0.5,{0},red\n{1}1.5,{0},pink\n{1}2.5,{0},blue\n",
    "json lines": "".join(
        f'{{{{"time": {time}, "question": "{{0}}", "answer": ["{color}"]}}}}\n'
        for time, color in ((0.5, "red"), (1.5, "pink"), (2.5, "blue"))
    ),
}


@pytest.mark.parametrize("form", SHEETS)
@pytest.mark.parametrize(
    ("speech", "option"), [(True, "--expected"), (False, "--expected"), (True, "--questions")]
)
def test_every_form_of_the_expected_answers_gives_the_same_result(tmp_path, form, speech, option):
    (tmp_path / "sheet").write_text(SHEETS[form].format(QUESTION, START // 10**10), encoding="utf-8")
    answers, warnings = replay(
        record(tmp_path / "bag", story(speech=speech and "/speech_text")), option, tmp_path / "sheet"
    )
    assert [(answer["time"], answer["right"]) for answer in answers] == [
        (0.5, True),
        (1.5, False),
        (2.5, True),
    ]
    assert not warnings


def test_a_label_finds_its_question_by_words_and_nearness_and_is_never_lost(bag, tmp_path):
    (tmp_path / "sheet").write_text("time,question,answer\n2.9,What colour is that?,blue\n90,and now,red\n")
    answers, warnings = replay(bag, "--expected", tmp_path / "sheet")
    assert [answer["right"] for answer in answers] == [None, None, True, False]
    assert "outside the bag's 2.5 s" in warnings
    assert "match no question" in warnings


@pytest.mark.parametrize(("text", "times"), [(QUESTION, [0.5]), ("battery low", [0.9])])
def test_the_labels_tell_whether_the_only_text_topic_is_speech(tmp_path, text, times):
    (tmp_path / "sheet").write_text(f"time,question,answer\n0.9,{QUESTION},red\n")
    bag = record(tmp_path / "bag", [*story(speech=None), (0.5, "/text", text)])
    assert [answer["time"] for answer in replay(bag, "--expected", tmp_path / "sheet")[0]] == times


def test_a_time_that_is_no_time_is_named(bag, tmp_path):
    (tmp_path / "sheet").write_text("time,question,answer\nnoon,what is that,red\n")
    with pytest.raises(InputError, match='line 2: "noon" is not a time'):
        replay(bag, "--expected", tmp_path / "sheet")


def test_expected_answers_come_from_a_topic(tmp_path):
    labels = [(1.6, "/expected_answer", "Green"), (2.4, "/expected_answer", '{"box": [0, 0, 9, 9]}')]
    assert verdicts(record(tmp_path / "bag", story(speech="/asr") + labels)) == [None, True, False]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.jsonl"])
def test_a_run_writes_its_answers_for_a_person_to_correct(tmp_path, name):
    bag, sheet = (
        record(tmp_path / "bag", [*story(step=1.0037), (3, "/speech_text", "=maybe")]),
        tmp_path / name,
    )
    replay(bag, "--write-expected", sheet)
    assert verdicts(bag, "--expected", sheet) == verdicts(bag, "--questions", sheet) == [True] * 4
    sheet.write_bytes(sheet.read_bytes().replace(b"green", b"lime"))
    with pytest.raises(InputError, match="--force"):
        replay(bag, "--write-expected", sheet)
    with pytest.raises(InputError, match="another file"):
        replay(bag, "--expected", sheet, "--write-expected", sheet, "--force")
    assert (
        eqamx("replay", bag, "--expected", sheet, "--fail-under", 0.8, "--out", tmp_path / "run").exit_code
        == 1
    )
    assert json.loads((tmp_path / "run/metrics.json").read_text())["accuracy"]["share"] == 0.75
    assert (tmp_path / "run/report.html").read_text().count("<img") == 4


def test_a_bag_of_scenes_scores_as_their_question_file_does(tmp_path):
    lines = [
        line(color, views=("ego", "top"), answer=["red", "blue"], view="top", box=BOX) for color in PAINTS
    ]
    questions = write_questions(tmp_path / "test.jsonl", lines * 2)
    write_scene_bag(tmp_path / "bag", load_scenes(questions))
    replay(tmp_path / "bag", "--out", tmp_path / "run")
    replayed, scored = (
        json.loads((tmp_path / "run/metrics.json").read_text()),
        score(StandInSquareEngine(), questions),
    )
    assert replayed["accuracy"]["count"] == 4
    for name in ("tasks", "grounding", "breakdowns", "calibration"):
        assert replayed[name] == scored[name]


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_ten_times_the_bag_takes_no_more_memory(tmp_path, storage):
    def peak(seconds):
        frames = ((time, "/image", square("red", (240, 320))) for time in range(seconds))
        bag = record(tmp_path / f"{seconds}.bag", frames, storage)
        tracemalloc.start()
        try:
            assert values(bag, "--question", QUESTION) == ["red"]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)  # imports
    assert peak(250) < 1.1 * peak(25)


def test_replay_needs_neither_ros_nor_what_training_needs(bag, tmp_path):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['rclpy', 'pyarrow', 'mujoco', 'lightning']))\n"
        "from support.stand_in_squares import StandInSquareEngine, app\n"
        "app(obj=StandInSquareEngine())"
    )
    command = [sys.executable, "-c", program, "replay", bag, "--out", tmp_path / "run"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert "That square is blue." in subprocess.check_output(command, env=environment, text=True)
