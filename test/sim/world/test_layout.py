import itertools
import math

import numpy as np
import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.data.world import Situation
from eqamx_ros.sim.world.cameras import roaming_camera
from eqamx_ros.sim.world.catalogue import CATALOGUE
from eqamx_ros.sim.world.layout import SPLITS, make_room_world, make_world
from eqamx_ros.sim.world.space import free_floor, on_things


@pytest.fixture(scope="module")
def worlds():
    return [make_world(0, index) for index in range(150)]


def test_a_world_follows_from_its_seed_and_index():
    assert make_world(3, 7) == make_world(3, 7)
    assert len({make_world(*key).things for key in ((3, 7), (7, 3), (3, 8))}) == 3


def test_splits_share_no_room_or_person_and_only_unseen_has_held_out_meshes():
    seeds = []
    for split, index in itertools.product(SPLITS, range(15)):
        world = make_world(0, index, split)
        seeds += [owner.seed for owner in (world, world.speaker, world.bystander) if owner]
        assert {CATALOGUE[thing.mesh].unseen for thing in world.things} == {split == "unseen"}
    assert len(set(seeds)) == len(seeds)


@pytest.mark.parametrize("arguments", [(0, 0, "dev"), (-1, 0, "train")])
def test_a_bad_split_or_seed_is_refused(arguments):
    with pytest.raises(InputError):
        make_world(*arguments)


def test_things_stand_on_a_board_without_touching(worlds):
    for world in worlds:
        surface, corners = world.surface, on_things(world.things)
        assert 4 <= len(world.things) <= 10
        assert (np.abs(corners[..., :2]) <= (surface.width / 2, surface.depth / 2)).all()
        assert set(corners[..., 2].min(1).round(6)) <= set(np.round(surface.levels, 6))
        for a, b in itertools.combinations(world.things, 2):
            apart = (
                math.dist(a.center[:2], b.center[:2])
                > (math.hypot(*a.size[:2]) + math.hypot(*b.size[:2])) / 2
            )
            assert apart or abs(a.center[2] - b.center[2]) > (a.size[2] + b.size[2]) / 2


def test_the_speaker_attends_to_the_target_as_the_situation_says(worlds):
    assert {world.situation for world in worlds} == set(Situation)
    for world in worlds:
        assert (world.target is None) == (world.situation in ("idle", "no_human"))
        if world.target is not None:
            center = world.things[world.target].center
            assert (world.speaker.points_at == center) == (world.situation in ("point", "both"))
            assert (world.speaker.looks_at == center) == (world.situation in ("gaze", "both"))


def test_fixed_cameras_frame_every_thing_from_the_side_that_they_state(worlds):
    rightwards = [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]
    for world, view in itertools.product(worlds, ("exo", "top")):
        camera = world.cameras[view]
        projected = camera.project(on_things(world.things))
        assert (projected > 0).all()
        assert (projected[..., :2] < (camera.width, camera.height)).all()
        assert np.dot(camera.rotation[0], rightwards[camera.side]) > math.cos(math.radians(17))


def test_roaming_cameras_stay_inside_the_room(worlds):
    rng, kinds = np.random.default_rng(0), set()
    for world in [*worlds[:40], *(make_room_world(0, index) for index in range(20))]:
        kind, camera = roaming_camera(world, rng, 448, 336)
        low, high = free_floor(world)
        assert ((low <= camera.position[:2]) & (camera.position[:2] <= high)).all()
        kinds.add(kind)
    assert kinds == {"ego", "exo"}
