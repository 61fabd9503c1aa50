from dataclasses import replace

import numpy as np

from eqamx_ros.sim.people.body import build_body
from eqamx_ros.sim.people.mannequin import SUFFIX, draw_mannequin
from eqamx_ros.sim.people.rig import carry, fit_bones
from eqamx_ros.sim.people.studio import draw_onlooker, draw_person, hand_camera, portrait_camera


def test_only_a_pointing_hand_has_one_finger_stretched_beyond_the_rest():
    rng, leads = np.random.default_rng(0), {}
    for _ in range(40):
        posed, joints = draw_person(rng)[1], draw_mannequin(rng, female=False).joints
        bones = fit_bones(rng, joints, posed)
        for arm in posed.arms:
            side = SUFFIX[arm.side]
            index, middle = (carry(bones[f"finger{n}-3{side}"], joints[f"finger{n}-4{side}"]) for n in (2, 3))
            lead = np.linalg.norm(index - arm.wrist) - np.linalg.norm(middle - arm.wrist)
            leads.setdefault(arm.grip, []).append(lead)
            if arm.grip == "index":
                np.testing.assert_allclose(index, arm.fingertip, atol=1e-3)
    assert np.median(leads.pop("index")) > 0.04
    assert leads.keys() == {"fist", "loose", "open"}
    assert all(np.median(values) < 0.02 for values in leads.values())


def test_eyelids_drop_as_the_eyes_look_down_in_their_sockets():
    rng = np.random.default_rng(0)
    people = [pair for pair in (draw_onlooker(rng) for _ in range(60)) if pair[1].lid is not None]
    swivels = [posed.gaze @ posed.head[:, 2] for _, posed in people]
    assert np.corrcoef(swivels, [posed.lid for _, posed in people])[0, 1] > 0.9
    person, posed = people[0]
    assert len(build_body(person, posed)) > len(build_body(person, replace(posed, lid=None)))


def test_a_camera_frames_a_square_of_the_given_side():
    rng = np.random.default_rng(0)
    for aim in (hand_camera, portrait_camera) * 10:
        posed = draw_person(rng)[1]
        spot = posed.arms[0].knuckle
        camera = aim(rng, posed, spot, 0.3, 140)
        edge = spot + 0.15 * np.array(camera.rotation[0])
        np.testing.assert_allclose(
            camera.project(np.stack([spot, edge]))[:, :2], [(70, 70), (140, 70)], atol=0.1
        )
