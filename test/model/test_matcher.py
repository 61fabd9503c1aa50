import pytest
import torch
from support.demo_table import BOXES, THINGS, network, objects, overlaps, rows, views

from eqamx_ros.core.terms import VIEWS


def test_three_like_pitchers_are_each_joined_with_themselves_in_every_view():
    for thing, row in zip(THINGS, rows(), strict=True):
        for view, box in zip(VIEWS, objects().members[row], strict=True):
            assert box >= 0
            assert overlaps(view, BOXES[thing][view])[box] > 0.5, (thing, view)


def test_no_box_belongs_to_two_objects_and_none_is_lost():
    for column in objects().members.T:
        assert sorted(column[column >= 0].tolist()) == list(range(views().detections.boxes.shape[1]))


@pytest.mark.parametrize(("other", "side"), [("exo", 2), ("top", 0)])
def test_the_matches_alone_tell_which_side_a_camera_is_on(other, side):
    seen = views([other, "ego"])
    unsure = seen._replace(gesture=seen.gesture._replace(sides=torch.zeros_like(seen.gesture.sides)))
    assert network().perceive(unsure).sides[VIEWS.index(other)] == side
