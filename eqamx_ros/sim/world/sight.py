"""What a camera would see of a world, worked out from simple shapes instead of a render."""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.speaker import ELBOW, EYE, FINGERTIP, SHOULDER, WRIST
from eqamx_ros.data.world import Camera, Person, Sighting, Surface, World
from eqamx_ros.sim.world.space import on_things, skeleton_of

_SAMPLES = 48
_SQUARENESS = 3.0  # the norm whose unit ball stands for a thing: 2 is an ellipsoid, infinity a box
_SOLID_SHARE = 0.9  # of a thing's size that hides what is behind it
_NEAREST = 0.03  # metres in front of the lens


def _rounded_box() -> Floats:
    """Points spread evenly over a rounded unit cube, (samples, 3)."""
    z = np.linspace(-1, 1, _SAMPLES)
    turn = np.arange(_SAMPLES) * np.pi * (3 - np.sqrt(5))
    sphere = np.stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z], axis=1)
    return np.asarray(0.5 * sphere / np.linalg.norm(sphere, _SQUARENESS, axis=1, keepdims=True))


_SHAPE = _rounded_box()


def sight(world: World, camera: Camera) -> Sighting:
    """Approximate boxes and visibility, allowing for other things, people and shelf boards."""
    points = on_things(world.things, _SHAPE)  # (things, samples, 3)
    lens = np.array(camera.position)
    rays = points.reshape(-1, 3) - lens
    hidden = _behind_things(world, lens, rays) | _behind_shelf(world.surface, lens, rays)
    for person in (world.speaker, world.bystander):
        if person is not None:
            hidden |= _behind_person(person, lens, rays)
    projected = camera.project(points)
    pixels, frame = projected[..., :2], (camera.width, camera.height)
    framed = (projected[..., 2] > _NEAREST) & ((pixels >= 0) & (pixels < frame)).all(-1)
    unhidden = ~hidden.reshape(framed.shape)
    visibility = (framed & unhidden).mean(1)
    # Points beyond the frame still count, so that a box that is cut off reaches the edge.
    clipped, counted = pixels.clip(0, frame), unhidden[..., None]
    low, high = np.where(counted, clipped, np.inf).min(1), np.where(counted, clipped, 0).max(1)
    return Sighting(np.where(visibility[:, None] > 0, np.hstack([low, high]), 0.0), visibility)


def _behind_things(world: World, lens: Floats, rays: Floats) -> np.ndarray:
    """Which rays (things * samples, 3) pass through another thing's ellipsoid."""
    count = len(world.things)
    frames = on_things(world.things, np.vstack([np.zeros(3), np.eye(3) * _SOLID_SHARE / 2]))
    half_axes = frames[:, 1:] - frames[:, :1]
    to_ball = half_axes / (half_axes**2).sum(-1, keepdims=True)  # (things, 3, 3): ellipsoid to unit ball
    origins = to_ball @ (lens - frames[:, 0])[..., None]
    steps = to_ball @ rays.T  # (things, 3, rays)
    nearest = (-(origins * steps).sum(1) / (steps**2).sum(1)).clip(0, 1)
    hits = ((origins + nearest[:, None] * steps) ** 2).sum(1) < 1
    return np.asarray((hits & ~np.eye(count, dtype=bool).repeat(_SAMPLES, axis=1)).any(0))


def _behind_person(person: Person, lens: Floats, rays: Floats) -> np.ndarray:
    """Which rays pass through a person, taken as chains of balls."""
    keypoints = skeleton_of(person).keypoints
    eye = keypoints[EYE]
    hips = np.array([*person.position, 0.55 if person.sitting else 0.53 * person.height])
    neck = 0.7 * eye + 0.3 * hips - 0.06 * skeleton_of(person).head
    limbs = (
        (hips, 0.8 * neck + 0.2 * hips, 0.17),
        (hips * (1, 1, 0.15), hips, 0.15),
        (keypoints[SHOULDER], keypoints[ELBOW], 0.05),
        (keypoints[ELBOW], keypoints[WRIST], 0.04),
        (keypoints[WRIST], 0.6 * keypoints[FINGERTIP] + 0.4 * keypoints[WRIST], 0.035),
    )
    along = np.linspace(0, 1, 5)[:, None]
    head = eye - 0.07 * skeleton_of(person).head
    centers = np.vstack([head, *(start + along * (end - start) for start, end, _ in limbs)]) - lens
    radii = np.array([0.1, *np.repeat([radius for _, _, radius in limbs], len(along))])
    dots, lengths = centers @ rays.T, (rays**2).sum(1)
    missed_by = (centers**2).sum(1)[:, None] - dots**2 / lengths
    return np.asarray(((missed_by < radii[:, None] ** 2) & (dots > 0) & (dots < lengths)).any(0))


def _behind_shelf(surface: Surface, lens: Floats, rays: Floats) -> np.ndarray:
    """Which rays cross a board."""
    slopes = np.where(rays[:, 2] == 0, 1e-9, rays[:, 2])
    crossing = (np.array(surface.levels)[:, None] - 1e-3 - lens[2]) / slopes  # (boards, rays)
    spots = np.abs(lens[:2] + crossing[..., None] * rays[:, :2])
    on_board = (spots < (surface.width / 2, surface.depth / 2)).all(-1)
    return np.asarray((on_board & (crossing > 0) & (crossing < 1)).any(0))
