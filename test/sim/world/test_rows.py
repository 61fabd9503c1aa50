import numpy as np

from eqamx_ros.sim.world.rows import make_row_world

WORLDS = [make_row_world(3, index) for index in range(30)]


def test_the_first_things_are_alike_and_touch_without_overlapping():
    stacked = []
    for world in WORLDS:
        first, second = world.things[:2]
        step = np.subtract(second.center, first.center)
        stacked.append(step[2] > 0)
        assert (first.mesh, first.size) == (second.mesh, second.size)
        assert 0.999 < np.linalg.norm(step) / first.size[2 if stacked[-1] else 0] < 1.1
    assert 0 < sum(stacked) < len(WORLDS) / 2


def test_a_gesture_means_a_member_of_the_group():
    pointing = [world for world in WORLDS if world.speaker.points_at]
    assert len(pointing) > 5
    for world in pointing:
        target = world.things[world.target]
        assert (target.mesh, target.center) == (world.things[0].mesh, world.speaker.points_at)
