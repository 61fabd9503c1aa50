"""Read the speaker in one view: the whole picture, then close-ups of the hands or the head, then details."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.inference.parts import Parts
from eqamx_ros.model.close_up import DETAIL_METRES, DETAIL_PATCHES, close_up
from eqamx_ros.model.gesture_reader import CLOSE_UP_METRES, SpeakerMaps, cell_centers, decode
from eqamx_ros.model.patch_encoder import PatchEncoder

_WORTH_A_LOOK = -3.0  # presence logit: a far hand is one patch, so even a faint hint earns a close-up
_WORTH_A_DETAIL = -2.0  # the same, after the close-up
_FACING = -0.3  # a gaze's part along the line of sight, below which the camera can see the eyes
_MOST_SHAPE = 3.0  # logits by which a hand's shape may speak for or against its arm
_FINGER_TRUST, _EYES_TRUST = 0.6, 0.75  # a detail's share of the final ray
_PLAINLY_POINTING = 2.0  # presence logit above which the gaze adds too little to pay for a close-up
_RIVAL_MARGIN = 2.0  # logits by which a second hand may trail the first and still be looked at
_CLOSE_UP_TRUST = 0.7  # the close-ups' share of the final ray
_HAND_RADIUS = 0.35  # of a close-up's side: a hand's keypoints lie within it, and the other hand's do not
_MIRROR = np.diag([-1.0, 1.0])
_HAND = [WRIST, KNUCKLE, FINGERTIP]


class _Look(NamedTuple):
    """In the picture's pixels."""

    points: Floats  # (keypoints, 3)
    rays: Floats  # (2, RAY_DIM)

    def span(self, keypoint: int) -> float:
        """The pixels that CLOSE_UP_METRES cover at the hand or at the eyes."""
        return float(np.exp(self.rays[int(keypoint == EYE), 3]))


@torch.no_grad()
def read_speaker(rgb: Rgb, patches: Tensor, encoder: PatchEncoder, parts: Parts) -> tuple[Tensor, Tensor]:
    """The reading (see `core.speaker`), and each patch's probability of showing a person."""
    maps = parts.read_gesture(patches[None])
    size = np.array(rgb.shape[1::-1], dtype=np.float32)
    to_patches = np.column_stack([np.diag(patches.shape[:0:-1] / size), np.zeros(2)])

    def closer(look: _Look, keypoint: int, turn: Floats | None = None) -> _Look:
        picture, affine = close_up(rgb, look.points[keypoint, :2], look.span(keypoint), turn)
        return _in_pixels(parts.read_gesture(encoder.encode([picture])), affine)

    def detail(look: _Look, keypoint: int, turn: Floats | None = None) -> _Look:
        side = look.span(keypoint) * DETAIL_METRES / CLOSE_UP_METRES
        picture, affine = close_up(rgb, look.points[keypoint, :2], side, turn, DETAIL_PATCHES)
        reader = parts.read_face if keypoint == EYE else parts.read_hand
        return _in_pixels(reader(encoder.encode([picture])), affine)

    arms = [_in_pixels(arm, to_patches) for arm in _arms(maps)]
    look = arms[0]
    if look.points[KNUCKLE, 2] > _WORTH_A_LOOK:
        pairs = [(arm, closer(arm, KNUCKLE)) for arm in arms]
        look, first = max(pairs, key=lambda pair: pair[0].points[KNUCKLE, 2] + pair[1].points[KNUCKLE, 2])
        # The reader errs differently on a mirror image, so the two together err less.
        found = first.points[KNUCKLE, 2] > 0
        _refine(look, [first, closer(first, KNUCKLE, _MIRROR)] if found else [first], KNUCKLE, _HAND)
    if look.points[KNUCKLE, 2] > _WORTH_A_DETAIL:
        details = [detail(look, KNUCKLE)]
        if look.points[KNUCKLE, 2] < _MOST_SHAPE:  # the hand's shape decides, so it is worth two looks
            details.append(
                detail(details[0] if details[0].points[KNUCKLE, 2] > 0 else look, KNUCKLE, _MIRROR)
            )
        _read_fingers(look, _mean(details))
    if look.points[EYE, 2] > _WORTH_A_LOOK and look.points[KNUCKLE, 2] < _PLAINLY_POINTING:
        _refine(look, [closer(look, EYE)], EYE, [EYE])
        if look.points[EYE, 2] > 0 and look.rays[1, 2] < _FACING:
            # Only a detail shows the eyelids, which tell more of a lowered gaze than the head does.
            eyes = _mean([detail(look, EYE, turn) for turn in (None, _MIRROR)])
            look.rays[1] += _EYES_TRUST * (eyes.rays[1] - look.rays[1])
    unit = np.sqrt(size.prod())
    look.points[:, :2] = (look.points[:, :2] - size / 2) / unit
    look.rays[:, 3] -= np.log(unit)
    reading = np.concatenate(
        [look.points.ravel(), look.rays.ravel(), maps.setting[0].numpy(), size / 2 / unit]
    )
    return torch.from_numpy(reading).float(), maps.person[0].sigmoid()


def _arms(maps: SpeakerMaps) -> list[SpeakerMaps]:
    """The maps with only the likeliest hand left in them; and, if it has a rival, with only that one."""
    points, rays = decode(maps)
    centers, radius = cell_centers(maps.heatmaps), max(_HAND_RADIUS * float(rays[0, 0, 3].exp()), 1.0)
    knuckles = maps.heatmaps[0, KNUCKLE].flatten()
    rival = knuckles.masked_fill((centers - points[0, KNUCKLE, :2]).norm(dim=1) < radius, -torch.inf).max(0)
    if rival.values < knuckles.max() - _RIVAL_MARGIN:
        return [maps]
    first, second = (
        (centers - spot).norm(dim=1) for spot in (points[0, KNUCKLE, :2], centers[rival.indices])
    )
    arms = []
    for other in (second < first, first <= second):
        heatmaps = maps.heatmaps.clone()
        heatmaps[0, SHOULDER:].masked_fill_(other.view(heatmaps.shape[2:]), -100)
        arms.append(maps._replace(heatmaps=heatmaps))
    return arms


def _in_pixels(maps: SpeakerMaps, to_patches: Floats) -> _Look:
    points, rays = (part[0].numpy() for part in decode(maps))
    back = np.linalg.inv(to_patches[:, :2])
    scale = np.sqrt(abs(np.linalg.det(back)))
    points[:, :2] = (points[:, :2] - to_patches[:, 2]) @ back.T
    rays[:, :2] = rays[:, :2] @ back.T / scale
    rays[:, 3] += np.log(scale)
    return _Look(points, rays)


def _refine(look: _Look, close_ups: list[_Look], center: int, keypoints: list[int]) -> None:
    ray = int(center == EYE)
    if rays := [close.rays[ray] for close in close_ups if close.points[center, 2] > 0]:
        look.rays[ray] += _CLOSE_UP_TRUST * (np.mean(rays, 0) - look.rays[ray])
    for index in keypoints:
        points = np.array([close.points[index] for close in close_ups])
        if (points[:, 2] > 0).any():
            look.points[index, :2] = points[points[:, 2] > 0, :2].mean(0)
        # Either look may miss a hand that the other sees plainly, so neither has a veto.
        look.points[index, 2] = (look.points[index, 2] + points[:, 2].mean()) / 2


def _read_fingers(look: _Look, detail: _Look) -> None:
    """A resting hand is told by its loose fingers, and an outstretched finger need not follow its arm."""
    if detail.points[KNUCKLE, 2] < 0:
        return
    look.points[SHOULDER:, 2] += detail.rays[0, 4].clip(-_MOST_SHAPE, _MOST_SHAPE)
    outstretched = expit(detail.points[FINGERTIP, 2] - 1)
    look.points[_HAND, :2] += outstretched * (detail.points[_HAND, :2] - look.points[_HAND, :2])
    finger = detail.points[FINGERTIP, :2] - detail.points[KNUCKLE, :2]
    ray = detail.rays[0, :3].copy()
    ray[:2] = (ray[:2] + finger * np.linalg.norm(ray[:2]) / (np.linalg.norm(finger) + 1e-6)) / 2
    look.rays[0, :3] += _FINGER_TRUST * outstretched * (ray - look.rays[0, :3])


def _mean(looks: list[_Look]) -> _Look:
    return _Look(*(np.mean(parts, 0) for parts in zip(*looks, strict=True)))
