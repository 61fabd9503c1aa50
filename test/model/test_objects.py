import pytest
import torch
from support.demo_table import THINGS, network, objects, rows
from torch.utils._pytree import tree_map

from eqamx_ros.core.terms import VIEWS
from eqamx_ros.model.objects import pick_sightings


def weighed(votes, cameras=VIEWS):
    """The four things' logits, and the probability that each is meant, when each view votes for one."""
    present = torch.tensor([float(view in cameras) for view in VIEWS])
    meant = torch.eye(len(THINGS))[[THINGS.index(vote) for vote in votes]].T * 0.9 + 0.02
    sightings = pick_sightings(objects().sightings, rows()[None])._replace(meant=meant[None])
    sightings = tree_map(lambda field: (field.movedim(2, -1) * present).movedim(-1, 2), sightings)
    thing, meant = network().salience(
        sightings, tree_map(lambda field: (field * present)[None], objects().cameras)
    )
    return thing[0], meant[0].exp()


@pytest.mark.parametrize("thing", ["black", "blue"])
def test_what_all_views_agree_on_is_meant_more_surely_than_what_they_dispute(thing):
    agreed, disputed = (
        weighed(votes)[1][THINGS.index(thing)] for votes in ([thing] * 3, [thing, "gray", "orange"])
    )
    assert agreed > 0.9
    assert 1 - disputed > 10 * (1 - agreed)


def test_a_single_view_keeps_its_own_estimates():
    thing, meant = weighed(["black", "gray", "blue"], cameras=["exo"])
    torch.testing.assert_close(thing, objects().sightings.thing[rows(), VIEWS.index("exo")])
    assert meant.tolist() == pytest.approx([0.02, 0.92, 0.02, 0.02, 0.02], abs=1e-3)
