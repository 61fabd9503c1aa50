from dataclasses import replace

import numpy as np
import pytest

from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.data.world import FLOOR, Situation, World
from eqamx_ros.sim.generate import generate_split
from eqamx_ros.sim.render.renderer import Renderer
from eqamx_ros.sim.world.blocks import blocks_of, cast_rays
from eqamx_ros.sim.world.furnishing import ROOM, Furnishing, local
from eqamx_ros.sim.world.homes import make_home
from eqamx_ros.sim.world.kinds import USUAL
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.placements import HELD, IN, ON, ON_FLOOR, UNDER, WORN, YES, true_placements


@pytest.fixture(scope="module")
def homes():
    return [make_home(3, index, rendered=index % 3 == 0) for index in range(24)]


def test_the_benchmarks_worlds_are_those_of_the_last_release():
    world = make_world(0, 0, "test")
    assert (world.seed, world.things[0].mesh, world.places) == (906137882253514, "sh3d_kitchenknife", ())


def test_every_default_name_has_a_kind():
    assert set(read_vocabulary(resource("config") / "vocabulary.txt")) <= set(USUAL)


def test_a_thing_rests_within_its_host(homes):
    for world in homes:
        for thing, place in zip(world.things, world.places, strict=True):
            if place.host >= 0:
                host = world.things[place.host]
                assert (np.abs(local(host, thing.center)) <= np.array(host.size[:2]) / 2).all()
                foot = thing.center[2] - thing.size[2] / 2
                assert abs(foot - host.center[2]) <= host.size[2] / 2 + 1e-9


def test_homes_show_every_place_and_none_contradicts_another(homes):
    counts = np.zeros(5)
    for world in homes:
        pairs, states = true_placements(world)
        sure = pairs == YES
        counts += sure.sum((0, 1))
        assert not (sure[..., ON] & sure[..., ON].T).any()
        assert not (sure[..., UNDER] & (sure[..., ON] | sure[..., IN])).any()
        assert not (sure[..., [HELD, WORN]].any((1, 2)) & (states[:, ON_FLOOR] == YES)).any()
    assert (counts > 5).all()


def test_an_apple_in_a_bowl_is_on_the_table_and_a_shoe_is_under_it():
    room = Furnishing(np.random.default_rng(0), rendered=False)
    table = room.add("table", (1.2, 0.8, 0.75), (0, 0, 0), 0)
    bowl = room.add("bowl", (0.2, 0.2, 0.08), (0, 0, 0.75), 0, "on", table)
    apple = room.add("apple", (0.08, 0.08, 0.08), (0, 0, 0.76), 0, "in", bowl)
    under, before = (room.add("shoe", (0.1, 0.28, 0.1), (0, y, 0), 0) for y in (0, -0.7))
    world = World(0, Situation.NO_HUMAN, ROOM, tuple(room.things), None, None, None, {}, tuple(room.places))
    pairs, states = true_placements(world)
    assert pairs[apple, bowl, IN] == pairs[apple, table, ON] == pairs[under, table, UNDER] == YES
    assert not pairs[before].any()
    assert states[[table, bowl, apple, under, before], ON_FLOOR].tolist() == [1, 0, 0, 1, 1]


def test_blocks_lie_where_the_renderer_draws_the_things(homes):
    world = replace(homes[0], speaker=None)
    camera = replace(world.cameras["top"], width=128, height=96)
    labels, depth = cast_rays(blocks_of(world), camera)
    with Renderer(world) as renderer:
        drawn, measured = renderer.shoot(camera).labels.astype(int) - 1, renderer.depth(camera)
    assert (drawn == labels.clip(FLOOR)).mean() > 0.9
    assert np.median(abs(measured - depth)[labels >= FLOOR]) < 0.02


def test_the_homes_split_reads_back_with_as_many_noes_as_yeses(tmp_path):
    generate_split(tmp_path, "homes", 1, 0)
    dataset = Dataset(tmp_path)
    assert dataset.scenes("homes")[0].world == make_home(0, 0)
    answers = [row.answers[0] for row in dataset.questions("homes")]
    assert answers.count("yes") == answers.count("no") > 0
