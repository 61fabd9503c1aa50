import numpy as np
import pytest
import torch
from support.demo_table import detections, network, views

from eqamx_ros.model.close_up import close_up
from eqamx_ros.model.encoders.patch_encoder import PATCH
from eqamx_ros.model.geometry import turn
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.relations import layout


@pytest.mark.parametrize("side", range(4))
def test_turning_a_layout_equals_walking_round_the_table(side):
    world = next(world for index in range(9) if (world := make_world(0, index)).surface.kind == "table")
    turned = turn(torch.from_numpy(layout(world, 0)), torch.tensor(side))
    np.testing.assert_allclose(turned, layout(world, side), atol=1e-6)


@pytest.mark.parametrize("side", [60, 300])
@pytest.mark.parametrize("rotation", [None, np.array([[0.0, 1], [1, 0]])])
def test_a_close_ups_map_says_where_a_spot_lands(side, rotation):
    rgb = np.zeros((480, 640, 3), np.uint8)
    rgb[206:214, 311:319] = 255
    picture, to_patches = close_up(rgb, np.array([300.0, 200]), side, rotation)
    weights = picture[..., 0] / picture[..., 0].sum()
    y, x = ((np.indices(weights.shape) + 0.5) * weights).sum((1, 2))
    np.testing.assert_allclose([x, y], to_patches @ (315, 210, 1) * PATCH, atol=0.5)


@pytest.mark.parametrize(("view", "sign"), [("ego", 1), ("exo", -1), ("top", 1)])
def test_the_layout_of_a_view_has_the_things_where_they_are_from_that_camera(view, sign):
    seen = views([view])
    facts = network().judge_boxes(seen.detections)[1]
    layout = network().geometry(seen.detections.boxes, facts, seen.gesture, seen.view)[0][0]
    black, gray, orange, blue = sign * layout[detections(view), 3:5]  # metres to the right, and away
    assert black[0] < gray[0] < blue[0]
    assert orange[1] < gray[1]
