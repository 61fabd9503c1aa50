import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from eqamx_ros.core.boxes import iou
from eqamx_ros.data.world import Situation, Surface, Thing, World
from eqamx_ros.sim.render.renderer import BACKGROUND, BYSTANDER, CLUTTER, SPEAKER, SURFACE, Renderer
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.optics import axes, make_camera
from eqamx_ros.sim.world.sight import sight
from eqamx_ros.sim.world.space import skeleton_of


def test_pictures_agree_with_the_geometry_and_repeat():
    world = next(world for index in range(50) if (world := make_world(0, index)).situation == "both")
    top = world.cameras["top"]
    with Renderer(world) as renderer:
        shot = renderer.shoot(top)
        small = renderer.shoot(replace(world.cameras["exo"], width=448, height=336))
        np.testing.assert_array_equal(renderer.shoot(top).rgb, shot.rgb)
    assert (shot.rgb.shape, small.labels.shape) == ((480, 640, 3), (336, 448))
    known = {BACKGROUND, SPEAKER, BYSTANDER, SURFACE, CLUTTER, *range(1, len(world.things) + 1)}
    assert set(np.unique(shot.labels)) <= known
    x, y, _ = top.project(skeleton_of(world.speaker).keypoints[3]).astype(int)
    assert shot.labels[y, x] == SPEAKER
    assert np.diag(iou(shot.sighting.boxes, sight(world, top).boxes)).mean() > 0.65


def test_a_painted_block_shows_its_paint_and_hides_what_is_behind_it():
    def block(y, side):
        return Thing("block", "cube", "blue", (0.1, 0.2, 0.9), (0, y, 0.7 + side / 2), (side,) * 3, 0.0)

    camera = make_camera(np.array([0, -1.2, 0.85]), axes(0, 0, 0), 50, 0)
    table, things = Surface("table", 1.0, 0.8, (0.7,)), (block(-0.2, 0.3), block(0.25, 0.08))
    world = World(0, Situation.NO_HUMAN, table, things, None, None, None, {"exo": camera})
    with Renderer(world) as renderer:
        shot = renderer.shoot(camera)
    red, green, blue = np.median(shot.rgb[shot.labels == 1], axis=0)
    assert blue > 2 * green > 2 * red
    half = camera.focal * 0.15 / 0.85
    np.testing.assert_allclose(
        shot.sighting.boxes[0], (320 - half, 240 - half, 320 + half, 240 + half), atol=1.5
    )
    for sighting in (shot.sighting, sight(world, camera)):
        np.testing.assert_allclose(sighting.visibility, (1, 0), atol=0.05)
        assert not sighting.boxes[1].any()


@pytest.mark.skipif(sys.platform != "linux", reason="the cure names Debian packages")
def test_a_renderer_that_cannot_start_names_the_packages():
    code = "from eqamx_ros.sim.render.rasterizer import Rasterizer; Rasterizer([], None)"
    environment = {**os.environ, "MUJOCO_GL": "disable"}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "SetupError" in run.stderr
    assert "apt install libegl1" in run.stderr
