"""A person points rightwards along the picture's middle row, at two boxes that both lie on that line."""

from types import SimpleNamespace

import pytest
import torch

from eqamx_ros.core.places import KINDS, STATES
from eqamx_ros.core.speaker import ELBOW, KNUCKLE
from eqamx_ros.core.upright import COLUMNS, ROWS
from eqamx_ros.model.aim import Aim, BareFloor
from eqamx_ros.model.settings import Aiming

ACROSS = {"elbow": -0.4, "hand": -0.2, "first": 0.05, "second": 0.3}  # picture units
NOT_HELD = torch.full((2, len(STATES)), -9.0)


def scene(distances=None, meant=(0.45, 0.45, 0.1)):
    """`distances` are the metres from the camera to each of ACROSS."""
    x, depth = (torch.arange(COLUMNS) + 0.5) / COLUMNS - 0.5, torch.zeros(ROWS, COLUMNS)
    for across, metres in zip(ACROSS.values(), distances or (), strict=False):
        depth[:, (x - across).abs() < 0.06] = metres
    points, presence = torch.zeros(1, 6, 2), torch.full((1, 6), -5.0)
    points[0, [ELBOW, KNUCKLE], 0] = torch.tensor([ACROSS["elbow"], ACROSS["hand"]])
    presence[0, [ELBOW, KNUCKLE]] = 5
    boxes = torch.tensor([[[x - 0.05, -0.05, x + 0.05, 0.05]] for x in (ACROSS["first"], ACROSS["second"])])
    return SimpleNamespace(
        meant=torch.tensor(meant),
        thing=torch.full((2,), 9.0),
        members=torch.tensor([[0], [1]]),
        sightings=SimpleNamespace(boxes=boxes),
        gesture=SimpleNamespace(points=points, presence=presence, spans=torch.full((1, 2), -1.5)),
        surroundings=SimpleNamespace(
            view=torch.tensor([0]),
            half_size=torch.full((1, 2), 0.5),
            points=torch.stack([x * depth, depth, 0 * depth])[None],
        ),
    )


def traits(*kinds):
    return torch.eye(len(KINDS))[[*map(KINDS.index, kinds)]]


def meant(scene, states=NOT_HELD, second="cup"):
    return Aim(Aiming())(scene, torch.arange(2), states, traits("cup", second)).tolist()


@pytest.mark.parametrize(
    ("distances", "right"), [((2, 2, 2, 4), 0), ((2, 2, 4, 2), 1), ((1.5, 1.7, 1.2, 2.6), 1)]
)
def test_depth_tells_the_thing_on_the_arms_ray_from_one_before_or_behind_it(distances, right):
    chances = meant(scene(distances))
    assert chances[right] > 0.8
    assert chances[-1] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("distances", [None, (2, 0, 2, 4), (5, 2, 2, 4), (2, 2, 2, 0)])
def test_missing_depth_or_the_wall_behind_an_elbow_changes_nothing(distances):
    assert meant(scene(distances)) == pytest.approx([0.45, 0.45, 0.1], abs=1e-3)


def test_a_held_thing_is_meant_only_if_nobody_points():
    states = NOT_HELD.clone()
    states[1, STATES.index("held")] = 5
    assert meant(scene(meant=(0.02, 0.02, 0.96)), states)[1] > 0.7
    assert meant(scene(meant=(0.95, 0.01, 0.04)), states)[0] > 0.9


@pytest.mark.parametrize(("heading", "hand", "share"), [(1, 9, Aiming().floor), (-1, 9, 0), (1, -9, 0)])
def test_a_hand_that_points_across_the_floor_at_no_box_means_the_floor(heading, hand, share):
    gesture, boxes = scene().gesture, torch.tensor([[[0.0, -0.05, 0.1, 0.05], [0.1, -0.2, 0.5, 0.5]]])
    gesture.directions, gesture.presence[0, KNUCKLE] = torch.tensor([[[heading, 0.0, 0]] * 2]), hand
    chances = BareFloor(Aiming())(
        torch.tensor([[0.1, 0.0, 0.8, 0.1]]), boxes, traits("cup", "floor")[None], gesture
    )
    assert chances[0].tolist() == pytest.approx([0.1, 0.8 * share, 0.8 * (1 - share), 0.1], abs=1e-3)


def test_with_depth_the_floor_wins_only_if_the_ray_misses_the_things():
    assert meant(scene((2, 2, 4, 4)), second="floor")[1] > 0.8
    assert meant(scene((2, 2, 2, 4)), second="floor")[1] < 0.2
