"""Render the hand and face readers' samples: one hand or face, before a cutting of another picture."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import EYE, KEYPOINTS, WRIST
from eqamx_ros.data.world import Camera
from eqamx_ros.model.close_up import BORDER, DETAIL_METRES, DETAIL_PATCHES
from eqamx_ros.model.encoders.patch_encoder import PATCH, PatchEncoder
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.gesture import RAY_DIM
from eqamx_ros.sim.people.body import build_body
from eqamx_ros.sim.people.studio import draw_onlooker, draw_person, hand_camera, portrait_camera
from eqamx_ros.sim.render.mesh import Part
from eqamx_ros.sim.render.rasterizer import Rasterizer
from eqamx_ros.sim.render.room import draw_light
from eqamx_ros.sim.world.optics import axes
from eqamx_ros.training.gesture_samples import degrade, grid_targets
from eqamx_ros.training.speaker_truth import true_ray
from eqamx_ros.training.stage import Table, stack

_PIXELS = DETAIL_PATCHES * PATCH
_SHOTS = 3  # of each hand or face
# The chance that a hand of each shape points. Whoever points with the whole arm may make a fist.
_POINTS_WITH = {"index": 0.97, "fist": 0.45, "open": 0.1, "loose": 0.02}
_LOWERED = -0.2  # the upward part of a gaze that may be meant for a thing
_CUT_SHARE = 0.35  # of faces lose their crown to the picture's edge
_DECOY_SHARE = 0.4  # of people also give a picture of some other part of them
_LEAST_SHOWN = 0.035  # of a picture; a hand that covers less is hidden behind the body
_SHARPNESS = (36, 260)  # pixels that a camera spends on such a close-up: VGA at 4 m, and at arm's length


class _Portrait(NamedTuple):
    """A render and its truth."""

    rgb: Rgb
    labels: np.ndarray
    points: Floats  # as `true_speaker` gives them, but an idle hand has keypoints too
    rays: Floats


def hand_samples(backdrops: Sequence[Rgb], encoder: PatchEncoder, rng: np.random.Generator) -> Table:
    """Features and targets from one person's hands."""
    return _table(_hand_shots(rng), backdrops, encoder, rng)


def face_samples(backdrops: Sequence[Rgb], encoder: PatchEncoder, rng: np.random.Generator) -> Table:
    """Features and targets from one person's face."""
    return _table(_face_shots(rng), backdrops, encoder, rng)


def _table(
    shots: Iterator[_Portrait], backdrops: Sequence[Rgb], encoder: PatchEncoder, rng: np.random.Generator
) -> Table:
    rows = []
    for rgb, labels, points, rays in shots:
        body = (labels > 0).astype(np.float32)
        row = grid_targets(points, rays, np.eye(2, 3) / PATCH, body, (DETAIL_PATCHES,) * 2)
        picture = _photographed(rgb, body, backdrops[int(rng.integers(len(backdrops)))], rng)
        if points[EYE, 2] and rng.random() < _CUT_SHARE:
            picture[: max(0, int(points[EYE, 1] * rng.uniform(0.1, 0.95)))] = BORDER
        rows.append(row | {"patches": encoder.encode([picture])[0].half()})
    return stack(rows) if rows else {}


def _rasterizer(parts: list[Part], rng: np.random.Generator) -> Rasterizer:
    light = draw_light(rng)
    light.direction[:] = axes(rng.uniform(0, 360), rng.uniform(10, 80), 0)[2]  # also low, as from a window
    return Rasterizer(list(enumerate(parts, 1)), light)


def _hand_shots(rng: np.random.Generator) -> Iterator[_Portrait]:
    person, posed = draw_person(rng)
    parts = build_body(person, posed)
    with closing(_rasterizer(parts, rng)) as rasterizer:
        for arm in posed.arms * _SHOTS:
            skin = 1 + np.argmin([np.abs(part.vertices - arm.knuckle).sum(1).min() for part in parts])
            spot = arm.knuckle + rng.normal(0, 0.11, 3) * DETAIL_METRES
            camera = hand_camera(rng, posed, spot, DETAIL_METRES * rng.lognormal(0, 0.22), _PIXELS)
            shot = _blank(rasterizer, camera)
            shot.points[WRIST:] = camera.project(np.stack([arm.wrist, arm.knuckle, arm.fingertip]))
            shot.points[WRIST:, 2] = 1, 1, arm.grip == "index"
            shot.rays[0] = *true_ray(camera, arm.knuckle, arm.fingertip), _POINTS_WITH[arm.grip]
            if (shot.labels == skin).mean() > _LEAST_SHOWN:
                yield shot
        if rng.random() < _DECOY_SHARE:
            spot = posed.eye * (1, 1, rng.choice((1, rng.random()))) + rng.normal(0, 0.12, 3)
            camera = hand_camera(rng, posed, spot, DETAIL_METRES * rng.lognormal(0, 0.3), _PIXELS)
            knuckles = camera.project(np.stack([arm.knuckle for arm in posed.arms]))[:, :2]
            if (abs(knuckles / _PIXELS - 0.5).max(1) > 0.8).all():
                yield _blank(rasterizer, camera)


def _face_shots(rng: np.random.Generator) -> Iterator[_Portrait]:
    person, posed = draw_onlooker(rng)
    with closing(_rasterizer(build_body(person, posed), rng)) as rasterizer:
        for _ in range(_SHOTS):
            spot = posed.eye + rng.normal(0, 0.07, 3) * DETAIL_METRES
            camera = portrait_camera(rng, posed, spot, DETAIL_METRES * rng.lognormal(0, 0.18), _PIXELS)
            shot = _blank(rasterizer, camera)
            shot.points[EYE] = *camera.project(posed.eye)[:2], 1
            shot.rays[1] = *true_ray(camera, posed.eye, posed.eye + posed.gaze), posed.gaze[2] < _LOWERED
            yield shot


def _blank(rasterizer: Rasterizer, camera: Camera) -> _Portrait:
    return _Portrait(*rasterizer.draw(camera), np.zeros((len(KEYPOINTS), 3)), np.zeros((2, RAY_DIM)))


def _photographed(rgb: Rgb, body: Floats, backdrop: Rgb, rng: np.random.Generator) -> Rgb:
    side = int(min(backdrop.shape[:2]) * rng.uniform(0.12, 0.7)) + 1
    y, x = (rng.integers(extent - side + 1) for extent in backdrop.shape[:2])
    behind = resize(backdrop[y : y + side, x : x + side], _PIXELS, _PIXELS) * rng.uniform(0.5, 1.2)
    # The render's edges are blended with black, so the outline is drawn inside them.
    cover = (cv2.GaussianBlur(body, (0, 0), 0.7)[..., None] * 2 - 1).clip(0, 1)
    picture = (rgb * rng.uniform(0.75, 1.2) * cover + behind * (1 - cover)).clip(0, 255).astype(np.uint8)
    sharp = min(_PIXELS, int(np.exp(rng.uniform(*np.log(_SHARPNESS)))))
    jpeg = cv2.imencode(
        ".jpg", resize(picture, sharp, sharp), (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 100)))
    )
    return degrade(resize(np.asarray(cv2.imdecode(jpeg[1], cv2.IMREAD_COLOR)), _PIXELS, _PIXELS), rng)
