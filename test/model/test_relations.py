import pytest
import torch
from support.demo_table import THINGS, network, objects, rows

from eqamx_ros.core.query import LOCATIONS
from eqamx_ros.model.objects import pick_sightings
from eqamx_ros.model.relations import BEARINGS

SPEAKER, ROBOT = 0, 1


@pytest.fixture(scope="module")
def estimates():
    sightings, codes = pick_sightings(objects().sightings, rows()[None]), objects().codes[rows()].mean(0)
    places, pairs = network().relations(sightings, codes[None], torch.zeros(1), torch.tensor([[0, 2]]))
    return places[0] > 0, pairs[0] > 0


@pytest.mark.parametrize(
    ("thing", "word", "opposite", "anchor"),
    [("black", "left", "right", "blue"), ("orange", "front", "behind", "gray")],
)
def test_a_direction_flips_for_the_robot_that_faces_the_speaker(estimates, thing, word, opposite, anchor):
    holds = estimates[1][
        :, THINGS.index(thing), THINGS.index(anchor), list(map(BEARINGS.index, (word, opposite)))
    ]
    assert (holds[SPEAKER].tolist(), holds[ROBOT].tolist()) == ([True, False], [False, True])


def test_the_speakers_left_of_the_table_is_the_robots_right(estimates):
    holds = estimates[0][:, THINGS.index("black"), list(map(LOCATIONS.index, ("left", "right")))]
    assert (holds[SPEAKER].tolist(), holds[ROBOT].tolist()) == ([True, False], [False, True])


def test_size_and_height_are_the_same_from_both_sides(estimates):
    pairs, blue, orange = estimates[1], THINGS.index("blue"), THINGS.index("orange")
    assert pairs[:, blue, orange, BEARINGS.index("large")].all()
    assert not pairs[:, orange, blue, BEARINGS.index("large")].any()
    assert not pairs[:, blue, orange, [BEARINGS.index("above"), BEARINGS.index("below")]].any()
