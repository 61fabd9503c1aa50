from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
import torch
from support.shipped import demo_lines, engine, first_scene, images_of

from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.engine.changes import Appearance
from eqamx_ros.engine.crop_classifier import CropClassifier
from eqamx_ros.engine.gestures import GestureFinder
from eqamx_ros.engine.scene_cache import as_views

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


def keeps_things(thumbnail, person):
    mug = np.array([[60, 10, 68, 18]]) / (80, 60, 80, 60)
    return Appearance(*view()).keeps_things(Appearance(thumbnail, person), mug)


@pytest.mark.parametrize("shadow", [False, True])
def test_the_things_are_kept_when_only_the_arm_and_its_shadow_move(shadow):
    assert keeps_things(*view(arm=30, shadow=shadow))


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
def test_the_things_are_sought_again_when(change):
    assert not keeps_things(*change)


def test_the_things_are_sought_again_when_a_hand_takes_a_thing():
    rgb, person = view()
    rgb[10:18, 60:68], person[8:20, 58:70] = SKIN, 1
    assert not keeps_things(rgb, person)


def test_the_things_are_kept_when_the_exposure_drifts_and_the_sensor_flickers():
    rgb, person = view(arm=30)
    drifted = rgb * (1.1, 1.08, 1.13) + np.random.default_rng(0).normal(0, 1.5, rgb.shape)
    assert keeps_things(drifted.round().astype(np.uint8), person)


def test_a_sleeve_that_the_map_of_people_misses_belongs_to_its_arm():
    rgb, person = view(arm=30)
    person[:42] = 0
    assert keeps_things(rgb, person)


@pytest.mark.parametrize("column", [37, 50], ids=["beside the arm", "apart"])
def test_a_thing_is_noticed_on_a_sofa_that_the_map_takes_for_a_person(column):
    rgb, person = view(arm=30)
    person[35:] = 0.9
    assert keeps_things(rgb, person)
    rgb[45:49, column : column + 4] = BLUE
    assert not keeps_things(rgb, person)


def test_a_trembling_arm_is_the_same_pose_and_a_trembling_mug_is_not():
    def nudged(**change):
        return cv2.addWeighted(view()[0], 0.8, view(**change)[0], 0.2, 0)

    pose = Appearance(*view())
    assert pose.shows(nudged(arm=11))
    assert not pose.shows(nudged(mug=61))
    assert not pose.shows(view(arm=11)[0])


def test_an_unchanged_scene_is_not_taken_stock_of_again():
    assert (
        engine().observe(images_of(demo_lines()[0]), previous=first_scene()).objects is first_scene().objects
    )


def test_a_new_gesture_keeps_the_objects_until_a_thorough_look_and_an_old_one_is_remembered(monkeypatch):
    monkeypatch.setattr(Appearance, "keeps_things", lambda *_: True)

    def pose(scene):
        return scene.poses["top"][0]

    old, new = (
        {"top": read_image(resource("demo") / name)} for name in ("table_top.jpg", "table_before_top.jpg")
    )
    quick = engine().observe(new, previous=first_scene())
    with monkeypatch.context() as patch:
        patch.delattr(GestureFinder, "find")  # a thorough look does not read the gesture again
        thorough = engine().observe(new, previous=quick, thorough=["top"])
    assert pose(quick).detections is pose(first_scene()).detections is not pose(thorough).detections
    assert quick.gestures() == thorough.gestures() != engine().observe(old, previous=first_scene()).gestures()
    assert pose(engine().observe(old, previous=quick)) is pose(first_scene())


def test_a_view_with_new_detections_gets_new_codes_and_the_others_keep_theirs():
    images = images_of(demo_lines()[0]) | {"top": read_image(resource("demo") / "table_before_top.jpg")}
    scene = engine().observe(images, previous=first_scene(), thorough=["top"])
    with torch.no_grad():
        afresh = engine().network.perceive(as_views({view: poses[0] for view, poses in scene.poses.items()}))
    assert not torch.equal(afresh.codes, first_scene().objects.codes)
    torch.testing.assert_close(scene.objects.codes, afresh.codes, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("change", "passes"), [("elsewhere", 1), ("inside", 2), ("detections", 2)])
def test_a_crop_outlasts_a_new_gesture_unless_its_pixels_or_the_detections_change(change, passes):
    scene, encoders = first_scene(), Mock(crop_looks=Mock(return_value=torch.ones(1, 3)))
    number = int(scene.objects.meant[:-1].argmax())
    frames = {view: replace(frame, thumbnail=frame.thumbnail.copy()) for view, frame in scene.frames.items()}
    poses = dict(scene.poses)
    for view, box in scene.pixel_boxes(number).items():
        x, y = (np.reshape(box, (2, 2)).mean(0) / frames[view].size * (80, 60)).astype(int)
        if change == "detections":
            poses[view] = (replace(poses[view][0], detections=poses[view][0].detections._replace()),)
        else:
            frames[view].thumbnail[y, x if change == "inside" else (x + 40) % 80] ^= 128
    crops = CropClassifier(encoders)
    for each in (scene, replace(scene, frames=frames, poses=poses, objects=scene.objects._replace())):
        crops.looks(each, {number: 1})
    assert encoders.crop_looks.call_count == passes
