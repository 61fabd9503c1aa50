import numpy as np
import torch

from eqamx_ros.model.encoders.owl import TEXT_DIM
from eqamx_ros.model.places import Places
from eqamx_ros.sim.world.placements import HELD, IN, ON, ON_FLOOR, WORN
from eqamx_ros.training.box_labels import UNKNOWN
from eqamx_ros.training.imagined_homes import OBJECTS, imagine_home
from eqamx_ros.training.place_labels import Boxes, photo_placements
from eqamx_ros.training.places import prepare_places
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import stack

# Somebody behind a table, whose left hand is raised. Keypoints are numbered as COCO's.
POSE = {
    1: (0.02, -0.4),
    2: (-0.02, -0.4),
    5: (0.08, -0.3),
    6: (-0.08, -0.3),
    7: (0.12, -0.15),
    8: (-0.12, -0.15),
}
POSE |= {9: (0.22, -0.22), 10: (-0.12, 0.0), 11: (0.06, 0.0), 12: (-0.06, 0.0)}
BOXES = [
    ("person", (-0.15, -0.47, 0.28, 0.1)),
    ("table", (-0.5, 0.1, 0.5, 0.43)),
    ("bowl", (0.2, 0.15, 0.4, 0.28)),
    ("food", (0.26, 0.15, 0.33, 0.21)),
    ("small", (0.23, -0.3, 0.28, -0.22)),
    ("shirt", (-0.13, -0.33, 0.13, 0.02)),
    ("", (-0.4, 0.12, -0.3, 0.2)),
]


def test_rules_label_the_plain_places_and_leave_the_rest_unknown():
    keypoints = np.full((len(BOXES), 17, 2), np.nan)
    keypoints[0, list(POSE)] = list(POSE.values())
    boxes = Boxes(np.array([box for _, box in BOXES]), np.array([kind for kind, _ in BOXES]), keypoints)
    pairs, states = photo_placements(boxes, boxes)
    person, table, bowl, apple, phone, shirt, something = range(len(BOXES))
    assert {tuple(found) for found in np.argwhere(pairs == 1).tolist()} == {
        *((bowl, table, ON), (apple, table, ON), (apple, bowl, IN)),
        *((phone, person, HELD), (shirt, person, WORN)),
    }
    assert pairs[apple, person, HELD] == pairs[phone, table, ON] == states[bowl, ON_FLOOR] == 0
    assert pairs[something, table, ON] == states[something, ON_FLOOR] == UNKNOWN


def test_a_large_thing_is_held_only_if_it_is_lifted_in_front_of_the_person():
    keypoints = np.full((2, 17, 2), np.nan)
    keypoints[0, list(POSE)] = list(POSE.values())
    person, in_hand = np.array(BOXES[0][1]), np.array(BOXES[4][1])
    down_to_the_feet = np.array([*in_hand[:3], person[3]])
    for bag, label in ((in_hand, 1), (down_to_the_feet, UNKNOWN)):
        boxes = Boxes(np.stack([person, bag]), np.array(["person", "bag"]), keypoints)
        assert photo_placements(boxes, boxes).pairs[1, 0, HELD] == label


def test_a_photograph_with_no_labelled_box_gives_no_yes():
    found = Boxes(
        np.array([box for _, box in BOXES]), np.full(len(BOXES), ""), np.full((len(BOXES), 17, 2), np.nan)
    )
    nothing = Boxes(np.zeros((0, 4)), np.full(0, ""), np.zeros((0, 17, 2)))
    assert photo_placements(found, nothing).pairs.max() == 0


def test_an_imagined_home_is_the_same_each_time_and_holds_only_numbers():
    rows = imagine_home(1)
    for row, again in zip(rows, imagine_home(1), strict=True):
        for key, column in row.items():
            assert len(column) == OBJECTS
            assert np.isfinite(column).all()
            assert np.array_equal(column, again[key])
    assert any((row["pairs"][..., ON] == 1).any() for row in rows)


def test_without_photographs_the_places_learn_from_homes_alone():
    def texts(names):
        return torch.eye(len(names), TEXT_DIM)

    places = Places()
    training, batches = prepare_places(places, Schedule(1, 2, 0.01), stack(imagine_home(1)), [], [], texts)
    sum(training.losses(next(batches)).values()).backward()
    assert all(weight.grad.isfinite().all() and weight.grad.any() for weight in places.parameters())
