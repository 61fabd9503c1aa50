import cv2
import numpy as np
import pytest
from support.shipped import demo_lines, engine, first_scene, images_of

from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.inference.sights import Sight, Survey

TABLE, SKIN, BLUE = (150, 120, 90), (220, 170, 140), (30, 60, 200)


def view(arm=10, mug=60, hidden=False, shadow=False):
    """A thumbnail and its map of people: a mug on a table, and an arm from below."""
    rgb, person = np.full((60, 80, 3), TABLE, np.uint8), np.zeros((60, 80), np.float32)
    rgb[:, :3] = 40  # the table's edge
    rgb[10:18, mug : mug + 8] = BLUE
    if hidden:
        rgb[40:44, 11:15] = BLUE
    if shadow:
        rgb[40:, arm + 10 : arm + 16] = np.multiply(TABLE, 0.75)
    rgb[30:, arm : arm + 6], person[30:, arm : arm + 6] = SKIN, 1
    return rgb, person


SURVEY = Survey(None, *view(), None, np.array([[60.0, 10, 68, 18]]))


@pytest.mark.parametrize("shadow", [False, True])
def test_a_survey_holds_when_only_the_arm_and_its_shadow_move(shadow):
    assert SURVEY.holds_for(*view(arm=30, shadow=shadow))


@pytest.mark.parametrize(
    "change",
    [
        view(arm=30, mug=61),
        view(arm=30, hidden=True),
        view(shadow=True),
        [np.roll(part, 1, axis=1) for part in view()],
    ],
    ids=["a thing moves", "a thing is uncovered", "a grey thing appears", "the camera turns"],
)
def test_a_survey_no_longer_holds_when(change):
    assert not SURVEY.holds_for(*change)


def test_a_survey_no_longer_holds_when_a_hand_takes_a_thing():
    rgb, person = view()
    rgb[10:18, 60:68], person[8:20, 58:70] = SKIN, 1
    assert not SURVEY.holds_for(rgb, person)


def test_a_trembling_arm_is_the_same_sight_and_a_trembling_mug_is_not():
    def nudged(**change):
        return cv2.addWeighted(view()[0], 0.8, view(**change)[0], 0.2, 0)

    sight = Sight(*view(), None, SURVEY)
    assert sight.shows(nudged(arm=11))
    assert not sight.shows(nudged(mug=61))
    assert not sight.shows(view(arm=11)[0])


def test_an_unchanged_scene_is_not_taken_stock_of_again():
    assert (
        engine().observe(images_of(demo_lines()[0]), previous=first_scene()).inventory
        is first_scene().inventory
    )


def test_a_new_gesture_keeps_the_objects_until_a_thorough_look_and_an_old_one_is_remembered(monkeypatch):
    monkeypatch.setattr(Survey, "holds_for", lambda *_: True)

    def sight(scene):
        return scene.frames["top"].sights[0]

    old, new = (
        {"top": read_image(resource("demo") / name)} for name in ("table_top.jpg", "table_before_top.jpg")
    )
    quick = engine().observe(new, previous=first_scene())
    thorough = engine().observe(new, previous=quick, thorough=["top"])
    assert sight(quick).survey is sight(first_scene()).survey is not sight(thorough).survey
    assert quick.gestures() == thorough.gestures() != engine().observe(old, previous=first_scene()).gestures()
    assert sight(engine().observe(old, previous=quick)) is sight(first_scene())
