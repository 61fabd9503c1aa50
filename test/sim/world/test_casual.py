import numpy as np

from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.data.world import Situation
from eqamx_ros.sim.people.skeleton import posture
from eqamx_ros.sim.world.casual import make_casual_world
from eqamx_ros.sim.world.space import skeleton_of

WORLDS = [make_casual_world(3, index) for index in range(60)]


def test_a_casual_world_repeats_and_its_gesture_fits_its_situation():
    assert make_casual_world(3, 7) == WORLDS[7]
    for world in WORLDS:
        target = None if world.target is None else world.things[world.target].center
        points = world.situation in (Situation.POINT, Situation.BOTH)
        assert world.speaker.points_at == (target if points else None)
        assert (world.speaker.looks_at == target) == (world.situation in (Situation.GAZE, Situation.BOTH))


def test_the_robot_sees_the_things_and_the_hand_from_low_and_high():
    heights = []
    for world in WORLDS:
        camera = world.cameras["exo"]
        points = [*(thing.center for thing in world.things), skeleton_of(world.speaker).keypoints[KNUCKLE]]
        pixels = camera.project(np.array(points))
        assert ((pixels[:, :2] > 0) & (pixels[:, :2] < (camera.width, camera.height))).mean() > 0.8
        heights.append(camera.position[2] - world.surface.levels[0])
    assert min(heights) < 0.4
    assert max(heights) > 1.0


def test_idle_hands_take_every_grip_but_the_pointing_one():
    idle = [world.speaker for world in WORLDS if world.speaker.points_at is None]
    assert {arm.grip for person in idle for arm in posture(person).arms} == {"loose", "open", "fist"}
