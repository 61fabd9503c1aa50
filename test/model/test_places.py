"""The shipped weights, on boxes that are drawn here. No encoder runs."""

import numpy as np
import pytest
import torch

from eqamx_ros.core.places import PLACEMENTS, STATES
from eqamx_ros.core.resources import resource
from eqamx_ros.core.upright import upright_points
from eqamx_ros.data.world import FLOOR, Situation, World
from eqamx_ros.engine.loading import load_eager
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.model.places import PlaceCues
from eqamx_ros.model.surroundings import FOOTINGS, TOUCHES, depth_cues
from eqamx_ros.sim.world.blocks import blocks_of, cast_rays
from eqamx_ros.sim.world.furnishing import ROOM, Furnishing
from eqamx_ros.sim.world.kinds import USUAL
from eqamx_ros.sim.world.optics import axes, make_camera

SIZE = np.array([320, 240])


@pytest.fixture(scope="module")
def places():
    return load_eager(resource("models"), ModelConfig.read(resource("models"))).places


def shot(things, pitch=25, roll=0, position=(0, -1.7, 1.4)):
    """Labels, depth and intrinsics of things, each a name, the middle of its base, and perhaps a size."""
    room = Furnishing(np.random.default_rng(0), rendered=False)
    for name, foot, *size in things:
        room.add(name, size[0] if size else USUAL[name].size, foot, 0)
    world = World(0, Situation.NO_HUMAN, ROOM, tuple(room.things), None, None, None, {}, tuple(room.places))
    camera = make_camera(np.array(position), axes(0, pitch, roll), 55, 0, tuple(SIZE.tolist()))
    matrix = np.array([[camera.focal, 0, SIZE[0] / 2], [0, camera.focal, SIZE[1] / 2], [0, 0, 1]])
    return *cast_rays(blocks_of(world), camera), matrix


def judged(places, things, with_depth=False):
    """The probability of a place, from the index of a thing, its word, and any host's index."""
    labels, depth, matrix = shot(things)
    pixels = [np.argwhere(labels == at)[:, ::-1] for at in range(len(things))]
    shares = torch.tensor(
        np.array([[*own.min(0), *own.max(0) + 1] for own in pixels]) / np.tile(SIZE, 2) * 2 - 1
    )
    shares, half_size = shares.float()[None], torch.tensor(SIZE / 2 / np.sqrt(SIZE.prod())).float()[None]
    boxes, points = shares * half_size.repeat(1, 2), torch.from_numpy(upright_points(depth, matrix))[None]
    traits = places.traits.table[[list(USUAL).index(name) for name, *_ in things]][None]
    no_telling = [1 / len(FOOTINGS)] * len(FOOTINGS) + [float(touch == "nobody") for touch in TOUCHES]
    contacts = torch.tensor(no_telling).expand(1, len(things), -1)
    depths = depth_cues(boxes, half_size, points * with_depth)
    with torch.no_grad():
        cues = PlaceCues(torch.ones(1, len(things)), boxes, shares, traits, contacts, *depths)
        pairs, states = (logits[0].sigmoid() for logits in places.calibrated(*places.judge(cues)))
    return lambda thing, word, host=None: (
        states[thing, STATES.index(word)] if host is None else pairs[thing, host, PLACEMENTS.index(word)]
    )


KITCHEN = [
    ("table", (0, 0, 0)),
    ("bowl", (0, 0, 0.75), (0.25, 0.25, 0.09)),
    ("apple", (0, 0, 0.79)),
    ("bottle", (0.09, -0.22, 0.75)),
    ("box", (0.1, 0.05, 0)),
    ("backpack", (-1.05, 0.1, 0)),
]


@pytest.mark.parametrize("with_depth", [False, True])
def test_what_only_overlaps_a_thing_is_not_on_or_in_it(places, with_depth):
    chance = judged(places, KITCHEN, with_depth)
    table, bowl, apple, bottle, box, backpack = range(len(KITCHEN))
    assert min(chance(bowl, "on", table), chance(apple, "on", table), chance(apple, "in", bowl)) > 0.6
    assert min(chance(box, "under", table), chance(backpack, "floor")) > 0.5
    assert max(chance(bottle, "in", bowl), chance(box, "on", table), chance(bottle, "floor")) < 0.2
    assert max(chance(backpack, "on", table), chance(table, "on", bowl), chance(apple, "held")) < 0.1


def test_depth_tells_a_box_under_the_table_from_one_behind_it(places):
    under, behind = (
        judged(places, [KITCHEN[0], ("box", (0, y, 0), size)], with_depth=True)(1, "under", 0)
        for y, size in ((0.1, (0.3, 0.25, 0.2)), (0.75, (0.4, 0.3, 0.1)))
    )
    assert under > 0.5 > behind


@pytest.mark.parametrize(("pitch", "roll"), [(8, 0), (30, 6), (55, -4), (88, 0)])
def test_upright_points_put_the_floor_at_the_cameras_height_below_it(pitch, roll):
    labels, depth, matrix = shot(KITCHEN, pitch, roll)
    heights = upright_points(np.where(labels == FLOOR, depth, np.nan), matrix)[2]
    assert np.quantile(abs(heights[heights != 0] + 1.4), 0.9) < 0.05


def test_depth_with_nothing_in_it_gives_no_cue():
    points = torch.from_numpy(upright_points(np.zeros((48, 64), np.float32), np.diag([60.0, 60, 1])))[None]
    own, pairs = depth_cues(
        torch.tensor([[[-0.2, -0.2, 0.1, 0.1], [0, 0, 0, 0]]]), torch.ones(1, 2) / 2, points
    )
    assert not own.any()
    assert not pairs.any()


def test_a_box_takes_the_traits_of_a_name_only_as_far_as_the_name_may_fit_it(places):
    cup, bowl = (list(USUAL).index(name) for name in ("cup", "bowl"))
    table, texts = places.traits.table, places.traits.texts.float()
    names = torch.stack([texts[bowl], torch.zeros_like(texts[0])])
    moved = places.traits.as_named(table[[cup, cup]], names, torch.tensor([[5.0, -20], [5, 5]]))
    assert moved[0, :-2].argmax() == table[bowl, :-2].argmax()
    torch.testing.assert_close(moved[1], table[cup])
