import numpy as np
import pytest

from eqamx_ros.core.depth import locate
from eqamx_ros.sim.render.renderer import Renderer
from eqamx_ros.sim.world.layout import make_world

CAMERA = np.array([[500.0, 0, 319.5], [0, 500, 239.5], [0, 0, 1]])


def position_errors(scenes):
    """Metres between each plainly visible thing's true centre and where its box and the depth put it."""
    errors = []
    for world in (make_world(0, index, "test") for index in range(scenes)):
        with Renderer(world) as renderer:
            for camera in world.cameras.values():
                sighting, depth = renderer.shoot(camera).sighting, renderer.depth(camera)
                intrinsics = np.array([[camera.focal, 0, 319.5], [0, camera.focal, 239.5], [0, 0, 1]])
                for thing, box, share in zip(world.things, sighting.boxes, sighting.visibility, strict=True):
                    if share > 0.85:
                        position, _ = locate(box, depth, intrinsics)
                        errors.append(np.linalg.norm(position - camera.to_optical(np.array(thing.center))))
    return np.array(errors)


def test_most_things_are_placed_within_three_centimetres_of_the_simulators_truth():
    errors = position_errors(4)
    assert np.median(errors) < 0.015
    assert (errors < 0.03).mean() > 0.8


def test_a_cube_seen_from_above_has_its_centre_and_size():
    depth = np.full((480, 640), 1.1, np.float32)
    depth[215:265, 295:345] = 1.0
    depth[::3, ::5] = np.nan
    position, size = locate((295, 215, 345, 265), depth, CAMERA)
    assert position == pytest.approx((0, 0, 1.05), abs=0.005)
    assert size == pytest.approx((0.1, 0.1, 0.1), abs=0.005)


@pytest.mark.parametrize("unknown", [0, np.nan, np.inf])
def test_a_box_without_depth_has_no_position(unknown):
    assert locate((10, 10, 50, 50), np.full((480, 640), unknown, np.float32), CAMERA) is None
