import numpy as np
import pytest

from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE
from eqamx_ros.data.world import Person
from eqamx_ros.sim.people.body import build_body
from eqamx_ros.sim.people.mannequin import SUFFIX, draw_mannequin
from eqamx_ros.sim.people.rig import carry, fit_bones
from eqamx_ros.sim.people.skeleton import placement, pose, posture

TARGET = (0.3, 0.1, 0.8)
PEOPLE = [
    Person(
        seed,
        (0.2, -0.8),
        0.1 * seed - 0.5,
        1.5 + 0.035 * seed,
        seed % 3 == 0,
        TARGET if seed % 4 else None,
        TARGET,
    )
    for seed in range(12)
]


@pytest.fixture(scope="module")
def bodies():
    return [(person, build_body(person)) for person in PEOPLE]


def test_the_bones_land_on_the_keypoints():
    rng = np.random.default_rng(0)
    for person in PEOPLE:
        joints, posed = draw_mannequin(rng, female=person.seed % 2 == 0).joints, posture(person)
        bones, side = fit_bones(rng, joints, posed), SUFFIX[posed.arms[0].side]
        names = [name + side for name in ("upperarm01", "lowerarm01", "wrist", "finger2-1")]
        found = [carry(bones[name], joints[name]) for name in names]
        found.append(carry(bones["finger2-3" + side], joints["finger2-4" + side]))
        rotation, origin = placement(person)
        np.testing.assert_allclose(found @ rotation.T + origin, pose(person).keypoints[1:], atol=1e-3)


def test_the_visible_finger_ends_at_the_fingertip(bodies):
    for person, parts in bodies:
        points = pose(person).keypoints
        offsets = np.concatenate([part.vertices for part in parts]) - points[FINGERTIP]
        near = offsets[np.linalg.norm(offsets, axis=1) < 0.012]
        finger = points[FINGERTIP] - points[KNUCKLE]
        assert abs((near @ finger).max()) / np.linalg.norm(finger) < 0.01


def test_the_pupils_lie_along_the_gaze(bodies):
    for person, parts in bodies:
        skeleton = pose(person)
        eyes = [p for p in parts if p.texture is not None and np.ptp(p.vertices, axis=0).max() < 0.04]
        assert len(eyes) == 2
        offset = (
            np.mean([eye.vertices[eye.uv[:, 0].argmin()] for eye in eyes], axis=0) - skeleton.keypoints[EYE]
        )
        assert offset @ skeleton.gaze / np.linalg.norm(offset) > 0.999


def test_a_body_is_light_well_formed_and_on_the_floor(bodies):
    for person, parts in bodies:
        assert sum(len(part.faces) for part in parts) < 12_000
        for part in parts:
            assert part.faces.max() < len(part.vertices)
            np.testing.assert_allclose(np.linalg.norm(part.normals, axis=1), 1, atol=1e-3)
            assert (part.uv is None) == (part.texture is None)
        heights = np.concatenate([part.vertices[:, 2] for part in parts])
        assert abs(heights.min()) < 0.03
        assert person.sitting or abs(heights.max() - person.height) < 0.15


def test_the_same_person_always_looks_the_same(bodies):
    person, parts = bodies[1]
    for first, second in zip(parts, build_body(person), strict=True):
        np.testing.assert_array_equal(first.vertices, second.vertices)
        np.testing.assert_array_equal(first.texture, second.texture)
