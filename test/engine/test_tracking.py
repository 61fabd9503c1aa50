"""Things are boxes with made-up features, and the detector lists them in a new order in every scene."""

from types import SimpleNamespace

import numpy as np
import torch

from eqamx_ros.engine.tracking import Tracks
from eqamx_ros.model.settings import Thresholds

LOOKS = dict(zip("abcdefgh", torch.eye(8), strict=True))
PLACES = {
    "a": (-0.4, -0.2),
    "b": (0.3, -0.3),
    "c": (-0.2, 0.3),
    "d": (0.4, 0.2),
    "e": (0, 0),
    "e2": (0.15, 0),
}


def follow(scenes):
    """Each scene's ids by name. Names with the same first letter look the same."""
    tracks, rng, found = Tracks(), np.random.default_rng(0), []
    for places in scenes:
        names = rng.permutation(list(places)).tolist()
        centres, count = torch.tensor([places[name] for name in names]), len(names)
        looks = torch.stack([LOOKS[name[0]] for name in names])
        boxes = torch.cat([centres - 0.05, centres + 0.05], 1).float()
        members = torch.full((count, 3), -1)
        members[:, 1] = torch.arange(count)
        sure = torch.full((count,), 3.0)
        objects = SimpleNamespace(members=members, thing=sure, person=-sure, valid=sure > 0)
        detections = SimpleNamespace(boxes=boxes, vectors=looks, patches=looks)
        tracks = tracks.follow(objects, {"exo": detections}, Thresholds())
        found.append(dict(zip(names, tracks.ids, strict=True)))
    return found


def test_twins_keep_their_ids_when_the_camera_pans_one_into_the_others_place():
    first, panned = follow([PLACES, {name: (x + 0.15, y) for name, (x, y) in PLACES.items()}])
    assert panned == first
    assert len(set(first.values())) == len(PLACES)


def test_a_thing_that_was_hidden_for_a_while_has_its_id_again():
    hidden = {name: place for name, place in PLACES.items() if name != "e"} | {"h": PLACES["e"]}
    first, covered, *_, last = follow([PLACES, hidden, hidden, hidden, PLACES])
    assert last == first
    assert covered["h"] not in first.values()


def test_a_thing_that_is_put_elsewhere_keeps_its_id_and_a_new_twin_gets_another():
    first, then = follow([PLACES, PLACES | {"a": (0.1, 0.35), "b2": (-0.4, 0.1)}])
    assert then.pop("b2") not in first.values()
    assert then == first
