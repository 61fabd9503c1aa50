"""Read the speaker in one view: the whole picture, then close-ups of the hands or the head, then details."""

from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.model.close_up import DETAIL_METRES, DETAIL_PATCHES, close_up
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.gesture import CLOSE_UP_METRES, Gesture, SpeakerMaps, cell_centers, decode
from eqamx_ros.model.settings import CloseUps
from eqamx_ros.model.torchscript import unprofiled

_MIRROR = np.diag([-1.0, 1.0])
_HAND = [WRIST, KNUCKLE, FINGERTIP]


class _Look(NamedTuple):
    """One look at the speaker, in the picture's pixels. Pairs of rays are the hand's, then the eyes'."""

    points: Floats  # (keypoints, 2)
    presence: Floats  # (keypoints,) logits
    directions: Floats  # (2, 3)
    spans: Floats  # (2,) logs
    aimed: Floats  # (2,) logits

    def span(self, keypoint: int) -> float:
        """The pixels that CLOSE_UP_METRES cover at the hand or at the eyes."""
        return float(np.exp(self.spans[int(keypoint == EYE)]))

    def lean(self, ray: int, towards: "_Look", trust: float) -> None:
        """Move one ray that share of the way to another look's."""
        for own, other in zip(self[2:], towards[2:], strict=True):
            own[ray] += trust * (other[ray] - own[ray])


class GestureFinder:
    """Decides on the host where to look closer, and has a network's three readers look there."""

    def __init__(self, network: Any, encoder: PatchEncoder, device: torch.device, settings: CloseUps) -> None:
        self._network, self._encoder, self._device, self._settings = network, encoder, device, settings

    def glance(self, patches: Tensor) -> SpeakerMaps:
        """The gesture reader's maps of a whole view (PATCH_DIM, rows, columns), on the CPU."""
        return self._read(self._network.gesture_reader, patches[None])

    def find(self, rgb: Rgb, maps: SpeakerMaps, closely: bool = True) -> Gesture:
        """The gesture in a picture, given its `glance`, on the device."""
        size = np.array(rgb.shape[1::-1], dtype=np.float32)
        to_patches = np.column_stack([np.diag(maps.person.shape[:0:-1] / size), np.zeros(2)])
        arms = [_in_pixels(arm, to_patches) for arm in self._arms(maps)]
        look = self._study_eyes(rgb, self._study_hand(rgb, arms)) if closely else arms[0]
        unit = np.sqrt(size.prod())
        look = look._replace(points=(look.points - size / 2) / unit, spans=look.spans - np.log(unit))
        sides, shelf, angles = maps.setting[0].split([4, 1, 2])
        fields = (*map(torch.from_numpy, look), sides, shelf[0], angles)
        return Gesture(*(field.float().to(self._device) for field in fields))

    def _study_hand(self, rgb: Rgb, arms: list[_Look]) -> _Look:
        look, settings = arms[0], self._settings
        if look.presence[KNUCKLE] > settings.worth_a_look:
            pairs = [(arm, self._closer(rgb, arm, KNUCKLE)) for arm in arms]
            look, first = max(pairs, key=lambda pair: pair[0].presence[KNUCKLE] + pair[1].presence[KNUCKLE])
            # The reader errs differently on a mirror image, so the two together err less.
            mirrored = [self._closer(rgb, first, KNUCKLE, _MIRROR)] if first.presence[KNUCKLE] > 0 else []
            self._refine(look, [first, *mirrored], KNUCKLE, _HAND)
        if look.presence[KNUCKLE] > settings.worth_a_detail:
            details = [self._detail(rgb, look, KNUCKLE)]
            if (
                look.presence[KNUCKLE] < settings.most_shape
            ):  # the hand's shape decides: it is worth two looks
                better = details[0] if details[0].presence[KNUCKLE] > 0 else look
                details.append(self._detail(rgb, better, KNUCKLE, _MIRROR))
            self._read_fingers(look, _mean(details))
        return look

    def _study_eyes(self, rgb: Rgb, look: _Look) -> _Look:
        settings = self._settings
        if look.presence[EYE] > settings.worth_a_look and look.presence[KNUCKLE] < settings.plainly_pointing:
            self._refine(look, [self._closer(rgb, look, EYE)], EYE, [EYE])
            if look.presence[EYE] > 0 and look.directions[1, 2] < settings.facing:
                # Only a detail shows the eyelids, which tell more of a lowered gaze than the head does.
                eyes = _mean([self._detail(rgb, look, EYE, turn) for turn in (None, _MIRROR)])
                look.lean(1, eyes, settings.eyes_trust)
        return look

    def _closer(self, rgb: Rgb, look: _Look, keypoint: int, turn: Floats | None = None) -> _Look:
        picture, affine = close_up(rgb, look.points[keypoint], look.span(keypoint), turn)
        return _in_pixels(self._read(self._network.gesture_reader, self._encoder.encode([picture])), affine)

    def _detail(self, rgb: Rgb, look: _Look, keypoint: int, turn: Floats | None = None) -> _Look:
        side = look.span(keypoint) * DETAIL_METRES / CLOSE_UP_METRES
        picture, affine = close_up(rgb, look.points[keypoint], side, turn, DETAIL_PATCHES)
        reader = self._network.face_reader if keypoint == EYE else self._network.hand_reader
        return _in_pixels(self._read(reader, self._encoder.encode([picture])), affine)

    def _read(self, reader: Any, patches: Tensor) -> SpeakerMaps:
        with torch.no_grad(), unprofiled():
            return SpeakerMaps(*(field.cpu() for field in reader(patches.to(self._device))))

    def _arms(self, maps: SpeakerMaps) -> list[SpeakerMaps]:
        """The maps with only the likeliest hand left in them; and, if it has a rival, with only that one."""
        look = _in_pixels(maps, np.eye(2, 3))
        knuckle, centers = torch.from_numpy(look.points[KNUCKLE]), cell_centers(maps.heatmaps)
        first = (centers - knuckle).norm(dim=1)
        heat = maps.heatmaps[0, KNUCKLE].flatten()
        radius = max(self._settings.hand_radius * look.span(KNUCKLE), 1.0)
        rival = heat.masked_fill(first < radius, -torch.inf).max(0)
        if rival.values < heat.max() - self._settings.rival_margin:
            return [maps]
        second, arms = (centers - centers[rival.indices]).norm(dim=1), []
        for other in (second < first, first <= second):
            heatmaps = maps.heatmaps.clone()
            heatmaps[0, SHOULDER:].masked_fill_(other.view(heatmaps.shape[2:]), -100)
            arms.append(maps._replace(heatmaps=heatmaps))
        return arms

    def _refine(self, look: _Look, close_ups: list[_Look], center: int, keypoints: list[int]) -> None:
        if found := [close for close in close_ups if close.presence[center] > 0]:
            look.lean(int(center == EYE), _mean(found), self._settings.close_up_trust)
        for index in keypoints:
            if showing := [close for close in close_ups if close.presence[index] > 0]:
                look.points[index] = _mean(showing).points[index]
            # Either look may miss a hand that the other sees plainly, so neither has a veto.
            look.presence[index] = (look.presence[index] + _mean(close_ups).presence[index]) / 2

    def _read_fingers(self, look: _Look, detail: _Look) -> None:
        """A resting hand is told by its loose fingers, and an outstretched finger need not follow its arm."""
        if detail.presence[KNUCKLE] < 0:
            return
        look.presence[SHOULDER:] += detail.aimed[0].clip(
            -self._settings.most_shape, self._settings.most_shape
        )
        outstretched = expit(detail.presence[FINGERTIP] - 1)
        look.points[_HAND] += outstretched * (detail.points[_HAND] - look.points[_HAND])
        finger, ray = detail.points[FINGERTIP] - detail.points[KNUCKLE], detail.directions[0].copy()
        ray[:2] = (ray[:2] + finger * np.linalg.norm(ray[:2]) / (np.linalg.norm(finger) + 1e-6)) / 2
        look.directions[0] += self._settings.finger_trust * outstretched * (ray - look.directions[0])


def _in_pixels(maps: SpeakerMaps, to_patches: Floats) -> _Look:
    """`to_patches` is the 2x3 affine map from the picture's pixels to the maps' patches."""
    keypoints, rays = (part[0].numpy() for part in decode(maps))
    points, presence = np.split(keypoints, [2], 1)
    directions, spans, aimed = np.split(rays, [3, 4], 1)
    back = np.linalg.inv(to_patches[:, :2])
    scale = np.sqrt(abs(np.linalg.det(back)))
    points[:] = (points - to_patches[:, 2]) @ back.T
    directions[:, :2] = directions[:, :2] @ back.T / scale
    spans += np.log(scale)
    return _Look(points, presence[:, 0], directions, spans[:, 0], aimed[:, 0])


def _mean(looks: list[_Look]) -> _Look:
    return _Look(*(np.mean(parts, 0) for parts in zip(*looks, strict=True)))
