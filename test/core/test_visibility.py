import cv2
import numpy as np
import pytest

from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.core.visibility import blindness, is_monochrome

ROOM = cv2.resize(read_image(resource("demo") / "table_exo.jpg"), (320, 240), interpolation=cv2.INTER_AREA)
GREY = cv2.cvtColor(ROOM, cv2.COLOR_RGB2GRAY)[..., None].astype(float)
VIGNETTE = 1 - ((np.indices((240, 320)).T - (120, 160)) ** 2).sum(2).T[..., None] / 1e5


def shot(levels, noise=0.0):
    grain = np.random.default_rng(0).normal(0, noise, ROOM.shape)
    return (levels + grain).clip(0, 255).round().astype(np.uint8)


def white_table(thing):
    table = np.full(ROOM.shape, 240.0) * VIGNETTE**0.2
    table[100:112, 150:162] = thing
    return shot(table, 1)


BLIND = {
    "capped": (shot(0), "dark"),
    "unlit": (ROOM // 40, "dark"),
    "capped, at high gain": (shot(20, 8), "dark"),
    "dazzled": (shot(ROOM + 245.0), "dazzled"),
    "under a finger": (shot(VIGNETTE * (150, 30, 20), 2), "covered"),
    "under paper": (shot(VIGNETTE * 180, 1), "covered"),
    "defocused": (shot(cv2.GaussianBlur(ROOM, (0, 0), 8), 1), "out of focus"),
}
SIGHTED = {
    "a render": ROOM,
    "a dim room": shot(ROOM / 8, 1),
    "a very dim room": ROOM // 16,
    "fog": shot(ROOM * 0.15 + 200),
    "a soft lens": cv2.GaussianBlur(ROOM, (0, 0), 1.5),
    "a small white thing on a white table": white_table(215),
}


@pytest.mark.parametrize("name", BLIND)
def test_a_blind_camera_is_told_with_its_cause(name):
    rgb, cause = BLIND[name]
    assert cause in blindness(rgb)


@pytest.mark.parametrize("name", SIGHTED)
def test_a_poor_picture_is_not_taken_for_a_blind_one(name):
    assert blindness(SIGHTED[name]) == ""


@pytest.mark.parametrize(
    ("gain", "offset", "noise"),
    [(1, 0, 0), (1, (1, 0, 1), 0), (1, (8, 0, 5), 2), ((1, 0.9, 1), 0, 2), ((0.2, 0.25, 0.2), 2, 1)],
)
def test_grey_under_a_tint_has_no_colour(gain, offset, noise):
    assert is_monochrome(shot(GREY * gain + offset, noise))


@pytest.mark.parametrize(
    "rgb",
    [
        ROOM,
        ROOM // 10,
        shot(GREY + (ROOM - GREY) / 3),
        white_table((200, 215, 240)),
        white_table((255, 0, 0)),
    ],
    ids=["plain", "dim", "pale", "one pale thing", "one red thing"],
)
def test_faint_or_scarce_colour_is_still_colour(rgb):
    assert not is_monochrome(rgb)
