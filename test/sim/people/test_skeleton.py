from dataclasses import replace

import numpy as np
import pytest

from eqamx_ros.core.speaker import ELBOW, EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.data.world import Person
from eqamx_ros.sim.people.skeleton import pose


def degrees_between(a, b):
    cosine = (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
    return np.degrees(np.arccos(cosine.clip(-1, 1)))


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    targets = map(tuple, rng.uniform((-0.7, -0.3, 0.75), (0.7, 0.9, 0.9), (400, 3)))
    return [
        Person(seed, (0.0, -0.7), 0.0, rng.uniform(1.5, 1.95), seed % 3 == 0, target, target)
        for seed, target in enumerate(targets)
    ]


def keypoints_and_targets(people):
    return np.stack([pose(p).keypoints for p in people], axis=1), np.array([p.looks_at for p in people])


def test_fingers_aim_at_the_target_with_human_error(people):
    points, targets = keypoints_and_targets(people)
    miss = degrees_between(points[FINGERTIP] - points[KNUCKLE], targets - points[KNUCKLE])
    assert 2 < np.median(miss) < 4
    assert miss.max() < 20


def test_no_one_line_of_the_body_explains_all_pointing(people):
    points, targets = keypoints_and_targets(people)
    for start, end in ((EYE, FINGERTIP), (SHOULDER, FINGERTIP), (ELBOW, WRIST)):
        miss = degrees_between(points[end] - points[start], targets - points[start])
        assert (miss < 5).mean() > 0.15
        assert (miss > 10).mean() > 0.15


def test_the_hand_stays_short_of_and_above_a_thing_on_a_table(people):
    points, targets = keypoints_and_targets(people)
    gap = np.linalg.norm(points[FINGERTIP] - targets, axis=1)
    assert gap.min() > 0.03
    assert (gap < 0.2).mean() > 0.1
    assert (points[WRIST:, :, 2] > targets[:, 2]).all()


def test_the_nearer_hand_usually_points(people):
    aside = [replace(p, points_at=(-0.5, 0.5, 0.8)) for p in people]
    assert 0.65 < np.mean([pose(p).keypoints[SHOULDER, 0] < 0 for p in aside]) < 0.95


def test_the_eyes_finish_what_the_head_begins(people):
    skeletons = [pose(p) for p in people]
    wanted = np.array([p.looks_at - s.keypoints[EYE] for p, s in zip(people, skeletons, strict=True)])
    gaze = degrees_between(np.array([s.gaze for s in skeletons]), wanted)
    head = degrees_between(np.array([s.head for s in skeletons]), wanted)
    assert 1 < gaze.mean() < 3 < head.mean() < 20


def test_idle_hands_do_not_give_away_what_is_looked_at(people):
    points, targets = keypoints_and_targets([replace(p, points_at=None) for p in people])
    assert (
        degrees_between(points[FINGERTIP] - points[KNUCKLE], targets - points[KNUCKLE]) < 10
    ).mean() < 0.05


def test_a_pose_moves_and_turns_with_the_person(people):
    def walk(point):
        return (1 - point[1], 2 + point[0], point[2])

    for person in people[:20]:
        target, position = walk(person.looks_at), walk((*person.position, 0))[:2]
        walked = replace(person, position=position, heading=np.pi / 2, points_at=target, looks_at=target)
        np.testing.assert_allclose(
            pose(walked).keypoints, [walk(p) for p in pose(person).keypoints], atol=1e-9
        )
