import numpy as np
import pytest
from support.square_bags import replay
from support.tabletop_bag import is_on_the_block, record_tabletop

DEPTH = ("--depth", "/exo/aligned_depth/image_raw")


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return record_tabletop(tmp_path_factory.mktemp("poses") / "bag", pictures=(0.23, 0.87, 1.2))


def test_a_still_block_keeps_its_pose_in_the_base_while_the_head_pans_until_the_transforms_stop(bag):
    (*answers, late), warnings = replay(bag, *DEPTH, "--target-frame", "/base_link")
    for pose in (answer["pose"] for answer in answers):
        assert pose["frame"] == "base_link"
        assert is_on_the_block(pose["position"], pose["orientation"])
    assert (late["status"], late["pose"]) == ("answered", None)
    assert "'base_link' to 'head' is stale: it ends 0.20 s before the picture" in warnings


def test_by_default_the_pose_is_in_the_cameras_frame(bag):
    (first, second, _), warnings = replay(bag, *DEPTH)
    assert (first["pose"]["frame"], warnings) == ("camera", "")
    assert np.subtract(second["pose"]["position"], first["pose"]["position"])[0] > 0.1


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ((*DEPTH, "--target-frame", "map"), "no transform leads from 'camera' to 'map'"),
        (("--target-frame", "base_link"), "no depth"),
    ],
)
def test_a_frame_out_of_reach_gives_no_pose_and_the_reason(bag, options, reason):
    answers, warnings = replay(bag, *options)
    assert [answer["pose"] for answer in answers] == [None] * 3
    assert reason in warnings


def test_a_guess_has_no_pose(bag):
    (answer,), _ = replay(bag, *DEPTH, "--question", "maybe that")
    assert (answer["status"], answer["pose"]) == ("ambiguous", None)
