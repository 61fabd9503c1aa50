import numpy as np
import pytest
from support.tabletop import SHELF, thing, world_of

from eqamx_ros.core.query import LOCATIONS, RELATIONS
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.relations import NO, UNCLEAR, YES, all_locations, all_relations, layout


def relation(world, side, name):
    return all_relations(world, layout(world, side))[RELATIONS.index(name)]


def location(world, side, name):
    return all_locations(layout(world, side))[LOCATIONS.index(name)]


FLAT_WORLDS = [world for index in range(12) if (world := make_world(3, index)).surface.kind != "shelf"]


@pytest.mark.parametrize(
    ("side", "expected"), [(0, (0.5, -0.4)), (1, (-0.4, -0.5)), (2, (-0.5, 0.4)), (3, (0.4, 0.5))]
)
def test_layout_turns_with_the_viewer(side, expected):
    table = layout(world_of(thing("mug", "red", 0.3, -0.18)), side)
    assert table[0, :3] == pytest.approx((*expected, 0))
    assert np.hypot(*table[0, 3:5]) == pytest.approx(np.hypot(0.3, 0.18))
    assert table[0, 6] == pytest.approx(np.log(0.1))


@pytest.mark.parametrize("side", range(4))
def test_walking_round_the_table_turns_left_into_right(side):
    for world in FLAT_WORLDS:
        assert (relation(world, side, "left") == relation(world, side + 2, "right")).all()
        assert (relation(world, side, "left") == relation(world, side, "right").T).all()
        assert (relation(world, side, "front") == relation(world, side + 2, "behind")).all()
        assert (relation(world, side, "right") == relation(world, side + 1, "front")).all()
        assert (relation(world, side, "next") == relation(world, 0, "next").T).all()
        assert (location(world, side, "front left") == location(world, side + 2, "back right")).all()
        assert (location(world, side, "center") == location(world, 0, "center")).all()


@pytest.mark.parametrize(("x", "left"), [(-0.2, YES), (-0.05, UNCLEAR), (0.05, UNCLEAR), (0.2, NO)])
def test_left_is_unclear_for_things_nearly_in_line(x, left):
    world = world_of(thing("mug", "red", x, 0.3), thing("bowl", "red", 0))
    assert relation(world, 0, "left")[0].tolist() == [NO, left]


@pytest.mark.parametrize(
    ("x", "size", "beside"), [(0.15, 0.1, YES), (0.25, 0.1, UNCLEAR), (0.35, 0.1, NO), (0.35, 0.4, YES)]
)
def test_next_to_goes_by_the_gap(x, size, beside):
    world = world_of(thing("mug", "red", 0), thing("box", "red", x, size=size))
    assert relation(world, 0, "next")[0, 1] == beside


def test_a_shelf_has_above_and_below_but_no_front():
    top, bottom = thing("mug", "red", -0.4, 0.1, level=1.3), thing("box", "red", -0.4, -0.1, level=0.5)
    world = world_of(top, bottom, surface=SHELF)
    assert relation(world, 0, "above").tolist() == [[NO, YES], [NO, NO]]
    assert relation(world, 0, "below").tolist() == [[NO, NO], [YES, NO]]
    for name in ("front", "behind", "next"):
        assert (relation(world, 0, name) == NO).all()
    assert [name for name in LOCATIONS if location(world, 0, name)[0] != NO] == ["left", "top", "top left"]


def test_locations_are_thirds_with_an_unclear_edge():
    world = world_of(*(thing("mug", "red", x) for x in (-0.4, -0.2, 0.0, 0.4)))
    assert location(world, 0, "left").tolist() == [YES, UNCLEAR, NO, NO]
    assert location(world, 0, "center").tolist() == [NO, UNCLEAR, YES, NO]
    assert (location(world, 0, "top") == NO).all()
