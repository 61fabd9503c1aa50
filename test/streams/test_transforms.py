import threading

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.tabletop_bag import transform

from eqamx_ros.core.errors import InputError
from eqamx_ros.streams import transforms
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.streams.transforms import TransformBuffer, TransformError

STILL = Rotation.identity()


def slide(buffer, *places, parent="base", child="camera"):
    """Each of `places` is seconds and x."""
    for seconds, x in places:
        buffer.add(transform(parent, child, (x, 0, 0), STILL, round(seconds * SECOND)))
    return buffer


def x_at(buffer, seconds, target="base"):
    return buffer.lookup(target, "camera", round(seconds * SECOND))[0, 3]


def test_any_two_frames_of_a_tree_are_related_as_their_poses_in_its_root_say():
    rng, buffer, poses = np.random.default_rng(0), TransformBuffer(), [np.eye(4)]
    for child in range(1, 9):
        parent, shift, turn = rng.integers(child), rng.normal(size=3), Rotation.from_quat(rng.normal(size=4))
        buffer.add(transform(f"/{parent}", str(child), shift, turn), static=True)
        poses.append(poses[parent] @ np.block([[turn.as_matrix(), shift[:, None]], [np.eye(4)[3]]]))
    for target, source in rng.integers(9, size=(20, 2)):
        expected = np.linalg.inv(poses[target]) @ poses[source]
        assert buffer.lookup(str(target), str(source), 0) == pytest.approx(expected)


def test_a_turn_is_interpolated_the_short_way_whatever_order_its_samples_came_in():
    buffer = TransformBuffer()
    for seconds, degrees in ((2, -170), (1, 170)):
        turn = Rotation.from_euler("z", degrees, degrees=True)
        buffer.add(transform("base", "camera", (seconds, 0, 0), turn, seconds * SECOND))
    assert buffer.lookup("base", "camera", SECOND * 3 // 2)[0] == pytest.approx((-1, 0, 0, 1.5))


@pytest.mark.parametrize(
    ("places", "seconds", "reason"),
    [
        (((1, 0), (2, 1)), 2.1, "ends 0.10 s before"),
        (((1, 0), (2, 0)), 2.6, "ends 0.60 s before"),
        (((1, 0), (2, 1)), 0.9, "begins 0.10 s after"),
        (((1, 0), (4, 1)), 2.0, "gap of 3.0 s"),
        (((1, 0), (2, 1)), 0, "no stamp"),
        ((), 1, "no transform has come"),
    ],
)
def test_an_instant_that_the_samples_do_not_cover_has_no_transform(places, seconds, reason):
    with pytest.raises(TransformError, match=reason):
        x_at(slide(TransformBuffer(), *places), seconds)


def test_a_frame_at_rest_is_held_for_a_moment():
    assert x_at(slide(TransformBuffer(), (1, 3), (2, 3)), 2.4) == 3


def test_a_stale_link_above_both_frames_does_not_matter():
    buffer = slide(slide(TransformBuffer(), (1, 5), parent="map", child="base"), (50, 1), (51, 2))
    assert x_at(buffer, 50.5) == 1.5
    with pytest.raises(TransformError, match="'map' to 'base' is stale"):
        x_at(buffer, 50.5, "map")


def test_a_clock_that_jumps_back_starts_afresh():
    buffer = slide(TransformBuffer(), *((seconds, 0) for seconds in range(1, 20)), (1.5, 7), (2.5, 9))
    assert x_at(buffer, 2) == 8


def test_a_live_lookup_waits_for_the_sample_after_the_picture(monkeypatch):
    monkeypatch.setattr(transforms, "LATENESS", 60)
    buffer = slide(TransformBuffer(live=True), (1, 0))
    threading.Timer(0.05, slide, (buffer, (2, 1))).start()
    assert x_at(buffer, 1.5) == 0.5


def test_a_loop_is_reported():
    buffer = slide(slide(TransformBuffer(), (1, 0)), (1, 0), parent="camera", child="base")
    with pytest.raises(TransformError, match="loop"):
        x_at(buffer, 1)


@pytest.mark.parametrize(("part", "axis", "value"), [("rotation", "w", 0.0), ("translation", "x", np.nan)])
def test_an_unsound_transform_is_left_out_and_the_rest_of_its_message_is_kept(part, axis, value):
    buffer, both = TransformBuffer(), transform("base", "arm", (0, 0, 0), STILL)
    setattr(getattr(both.transforms[0].transform, part), axis, value)
    both.transforms += transform("base", "camera", (4, 0, 0), STILL).transforms
    with pytest.raises(InputError, match="'base' to 'arm'"):
        buffer.add(both, static=True)
    assert x_at(buffer, 1) == 4
    with pytest.raises(TransformError, match="no transform leads"):
        x_at(buffer, 1, "arm")


def test_passing_frames_do_not_pile_up_or_push_out_a_static_one(monkeypatch):
    monkeypatch.setattr(transforms, "MAX_FRAMES", 3)
    buffer = TransformBuffer()
    buffer.add(transform("base", "camera", (4, 0, 0), STILL), static=True)
    for marker in "abcd":
        slide(buffer, (1, 1), child=marker)
    assert (x_at(buffer, 1), x_at(buffer, 1, "d")) == (4, 3)
    with pytest.raises(TransformError):
        x_at(buffer, 1, "a")
