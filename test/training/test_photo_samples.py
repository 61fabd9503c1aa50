"""One person, whose right arm hangs or is held out, in a plain picture of 640 by 480 pixels."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from eqamx_ros.core.images import write_image
from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.data.coco import ELBOWS, HIPS, KEYPOINTS, SHOULDERS, WRISTS, Photo
from eqamx_ros.model.encoders.patch_encoder import PATCH, PATCH_DIM
from eqamx_ros.model.gesture import GestureReader
from eqamx_ros.training.gesture import gathered
from eqamx_ros.training.photo_samples import photo_samples
from eqamx_ros.training.real_people import with_targets

SIZE = (640, 480)
HANGING, HELD_OUT = [(280, 210), (280, 262)], [(220, 150), (168, 150)]  # the elbow and the wrist
CUP = [140, 135, 165, 165]
ENCODER = SimpleNamespace(
    encode_view=lambda rgb: torch.zeros(PATCH_DIM, 15, 20),
    encode=lambda cuts: torch.zeros(1, PATCH_DIM, *[len(cuts[0]) // PATCH] * 2),
)


def samples(folder, arm, things=()):
    write_image(folder / "a.png", np.zeros((*SIZE[::-1], 3), np.uint8))
    points = np.full((1 + len(things), KEYPOINTS, 2), np.nan)
    points[0, 0], points[0, SHOULDERS], points[0, HIPS] = (310, 100), [(340, 150), (280, 150)], (310, 250)
    points[0, [ELBOWS[1], WRISTS[1]]] = arm
    boxes = np.array([[150, 70, 360, 440], *things]) / np.tile(SIZE, 2)
    photo = Photo(folder / "a.png", ("person", *["cup"] * len(things)), boxes, frozenset(), points / SIZE)
    return photo_samples(photo, ENCODER, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("arm", "things", "may_point"), [(HANGING, [], False), (HELD_OUT, [], True), (HELD_OUT, [CUP], False)]
)
def test_only_an_empty_hand_that_is_held_out_may_point(tmp_path, arm, things, may_point):
    table = samples(tmp_path, arm, things)
    for kind in ("view", "close"):
        cells, absent = table[f"{kind}.allowed"][0, KNUCKLE].split([table[f"{kind}.allowed"].shape[2] - 1, 1])
        assert (bool(cells.any()), bool(absent)) == (may_point, True)
    assert 0 < table["view.allowed"][0, EYE, :-1].float().mean() < 0.2
    assert bool(table["detail.idle"]) != may_point
    assert not table["detail.allowed"][0, KNUCKLE, -1]  # the hand reader marks idle hands too


def test_a_reader_is_taught_its_own_belief_within_what_the_labels_allow(tmp_path):
    table = gathered([samples(tmp_path, HELD_OUT)], "view.")
    taught = with_targets(GestureReader().eval(), table)["keypoints"].float()
    assert taught[~table["allowed"]].max() == 0
    assert taught[0, KNUCKLE, :-1].sum() > 0.5
    torch.testing.assert_close(taught.sum(-1), torch.ones(taught.shape[:2]), atol=0.01, rtol=0)
