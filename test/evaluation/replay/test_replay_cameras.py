import numpy as np
import pytest
from support.square_bags import QUESTION, record, replay
from support.stand_in_squares import BOX, square

from eqamx_ros.core.errors import InputError

ASKED = (0.1, "/speech_text", QUESTION)


def test_a_replay_turns_its_camera_and_keeps_the_boxes_in_its_pixels(tmp_path):
    bag = record(tmp_path / "bag", [(0, "/cam/image_raw", square("red")), ASKED])
    (answer,), _ = replay(bag, "--rotation", "90", "--mirrored", "exo")
    assert (answer["objects"][0]["box"], answer["gestures"][0]["direction"]) == (BOX, [0, -1])
    for option, complaint in (("45", "one of 0, 90"), ("top=90", "write exo=90")):
        with pytest.raises(InputError, match=complaint):
            replay(bag, "--rotation", option)


def test_a_replay_says_once_why_a_view_is_left_out_or_gives_no_positions(tmp_path):
    events = [(0, "/exo/image_raw", square("red")), (0, "/top/image_raw", square("red") * 0)]
    events += [(0, "/exo/camera_info", np.array([[50.0, 0, 32], [0, 50, 24], [0, 0, 1]]))]
    events += [(0, "/exo/depth", np.full((48, 64), 1500, np.float32)), ASKED, (0.2, *ASKED[1:])]
    answers, warnings = replay(record(tmp_path / "bag", events), "--depth", "exo=/exo/depth")
    assert [answer["objects"][0]["position"] for answer in answers] == [None, None]
    assert (warnings.count("the top camera is dark"), warnings.count("1500 m away")) == (1, 1)
