"""Read the speaker: in the whole picture, then in close-ups of the hands or the head, then in details.

Which of those looks count depends on the ones before. A CPU takes only those that do. A GPU takes them all,
one batch for each step, and masks the rest out, so that no value decides what code runs.
"""

from collections.abc import Sequence
from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE, SHOULDER, WRIST
from eqamx_ros.model.close_up import CLOSE_UP_PATCHES, DETAIL_METRES, DETAIL_PATCHES, close_up, close_ups
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.encoders.pixels import Picture, as_batch, filled
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.gesture import CLOSE_UP_METRES, Gesture, SpeakerMaps, cell_centers, decode
from eqamx_ros.model.settings import CloseUps
from eqamx_ros.model.torchscript import unprofiled

_MIRROR = np.diag([-1.0, 1.0])
_HAND = slice(WRIST, FINGERTIP + 1)


class _Look(NamedTuple):
    """One look at the speaker in each of n views, in pixels. Pairs of rays are the hand's, then the eyes'."""

    points: Tensor  # (n, keypoints, 2)
    presence: Tensor  # (n, keypoints) logits
    directions: Tensor  # (n, 2, 3)
    spans: Tensor  # (n, 2) logs of the pixels that CLOSE_UP_METRES cover
    aimed: Tensor  # (n, 2) logits

    def lean(self, ray: int, towards: "_Look", trust: float, views: Tensor) -> None:
        """Move one ray that share of the way to another look's, where `views` (n,) is True."""
        for own, other in zip(self[2:], towards[2:], strict=True):
            own[:, ray] += _only(views, trust * (other[:, ray] - own[:, ray]))


class _Shot(NamedTuple):
    """A closer look that is to be taken."""

    after: _Look  # says where
    wanted: Tensor  # (n,) in which views; what comes of it in the others means nothing
    mirrored: bool = False


class GestureFinder:
    """Decides where to look closer, and has a network's three readers look there."""

    def __init__(self, network: Any, encoder: PatchEncoder, settings: CloseUps) -> None:
        self._network, self._encoder, self._settings = network, encoder, settings

    def glance(self, patches: Tensor) -> SpeakerMaps:
        """The gesture reader's maps of whole views, (n, PATCH_DIM, rows, columns) on the network's device."""
        return _read(self._network.gesture_reader, patches)

    def find(self, pictures: Sequence[Picture], maps: SpeakerMaps, closely: bool = True) -> list[Gesture]:
        """The gesture in each of some pictures of one size, given their `glance`."""
        (height, width), (rows, columns) = pictures[0].shape[:2], maps.person.shape[1:]
        scale = filled([columns / width, rows / height], maps.setting, torch.float64)[None]
        arms, rivalled = self._arms(maps)
        look, rival = (_in_pixels(arm, scale, torch.zeros_like(scale)) for arm in arms)
        if closely:
            look = self._study_arm(pictures, look, rival, rivalled)
            self._study_hand(pictures, look)
            self._study_eyes(pictures, look)
        unit, middle = sqrt(width * height), filled([width / 2, height / 2], look.points)
        look = look._replace(points=(look.points - middle) / unit, spans=look.spans - log(unit))
        sides, shelf, angles = maps.setting.split([4, 1, 2], 1)
        return [Gesture(*fields) for fields in zip(*look, sides, shelf[:, 0], angles, strict=True)]

    def _study_arm(self, pictures: Sequence[Picture], look: _Look, rival: _Look, rivalled: Tensor) -> _Look:
        wanted = look.presence[:, KNUCKLE] > self._settings.worth_a_look
        shots = [_Shot(look, wanted), _Shot(rival, wanted & rivalled)]
        close, rivals_close = self._closer(pictures, shots, KNUCKLE)
        ahead = rival.presence + rivals_close.presence > look.presence + close.presence
        beaten = shots[1].wanted & ahead[:, KNUCKLE]
        look, close = _either(beaten, rival, look), _either(beaten, rivals_close, close)
        # The reader errs differently on a mirror image, so the two together err less.
        twice = wanted & (close.presence[:, KNUCKLE] > 0)
        (again,) = self._closer(pictures, [_Shot(close, twice, mirrored=True)], KNUCKLE)
        self._refine(look, [close, again], [wanted, twice], KNUCKLE)
        return look

    def _study_hand(self, pictures: Sequence[Picture], look: _Look) -> None:
        wanted = look.presence[:, KNUCKLE] > self._settings.worth_a_detail
        (first,) = self._closer(pictures, [_Shot(look, wanted)], KNUCKLE, detail=True)
        # Where the hand's shape decides, it is worth two looks.
        twice = wanted & (look.presence[:, KNUCKLE] < self._settings.most_shape)
        better = _either(first.presence[:, KNUCKLE] > 0, first, look)
        (second,) = self._closer(pictures, [_Shot(better, twice, mirrored=True)], KNUCKLE, detail=True)
        detail = _mean([first, second], [wanted, twice])
        self._read_fingers(look, detail, wanted & (detail.presence[:, KNUCKLE] >= 0))

    def _study_eyes(self, pictures: Sequence[Picture], look: _Look) -> None:
        settings, presence = self._settings, look.presence
        wanted = (presence[:, EYE] > settings.worth_a_look) & (
            presence[:, KNUCKLE] < settings.plainly_pointing
        )
        self._refine(look, self._closer(pictures, [_Shot(look, wanted)], EYE), [wanted], EYE)
        # Only a detail shows the eyelids, which tell more of a lowered gaze than the head does.
        facing = wanted & (look.presence[:, EYE] > 0) & (look.directions[:, 1, 2] < settings.facing)
        shots = [_Shot(look, facing), _Shot(look, facing, mirrored=True)]
        eyes = _mean(self._closer(pictures, shots, EYE, detail=True), [facing, facing])
        look.lean(1, eyes, settings.eyes_trust, facing)

    def _closer(
        self, pictures: Sequence[Any], shots: Sequence[_Shot], keypoint: int, detail: bool = False
    ) -> list[_Look]:
        """What each shot of the keypoint shows, in a close-up or in a detail."""
        of_detail = self._network.face_reader if keypoint == EYE else self._network.hand_reader
        reader = of_detail if detail else self._network.gesture_reader
        share, patches = (
            (DETAIL_METRES / CLOSE_UP_METRES, DETAIL_PATCHES) if detail else (1, CLOSE_UP_PATCHES)
        )
        before = _Look(*map(torch.cat, zip(*(shot.after for shot in shots), strict=True)))
        centers, spans = before.points[:, keypoint], before.spans[:, int(keypoint == EYE)]
        mirrored = [shot.mirrored for shot in shots for _ in pictures]
        if isinstance(pictures[0], Tensor):
            batch = as_batch([*pictures] * len(shots))
            cuts, scales, offsets = close_ups(batch, centers, spans.exp() * share, mirrored, patches)
            found = _in_pixels(_read(reader, self._encoder.encode(list(cuts))), scales, offsets)
        else:
            found, sides = before, np.exp(spans.numpy()).astype(float) * share

            def take(at: int) -> _Look:
                rgb, turn = pictures[at % len(pictures)], _MIRROR if mirrored[at] else None
                return self._look_at(reader, *close_up(rgb, centers[at].numpy(), sides[at], turn, patches))

            taken = torch.cat([shot.wanted for shot in shots]).nonzero()[:, 0].tolist()
            for at, one in zip(taken, side_by_side(take, taken), strict=True):
                for field, value in zip(found, one, strict=True):
                    field[at] = value[0]
        return [_Look(*fields) for fields in zip(*(field.chunk(len(shots)) for field in found), strict=True)]

    def _look_at(self, reader: Any, cut: Rgb, to_patches: np.ndarray) -> _Look:
        affine = torch.from_numpy(to_patches)
        maps = _read(reader, self._encoder.encode([cut]))
        return _in_pixels(maps, affine.diagonal()[None], affine[None, :, 2])

    def _arms(self, maps: SpeakerMaps) -> tuple[list[SpeakerMaps], Tensor]:
        """The maps with only the likeliest hand left, those with only its rival, and where it has one."""
        keypoints, rays = decode(maps)
        centers, heat = cell_centers(maps.heatmaps), maps.heatmaps[:, KNUCKLE].flatten(1)
        first = (centers - keypoints[:, KNUCKLE, None, :2]).norm(dim=2)
        radius = (self._settings.hand_radius * rays[:, 0, 3:4].exp()).clamp_min(1)
        rival = heat.masked_fill(first < radius, -torch.inf).max(1)
        rivalled = rival.values >= heat.amax(1) - self._settings.rival_margin
        second, arms = (centers - centers[rival.indices][:, None]).norm(dim=2), []
        for other in (second < first, first <= second):
            heatmaps, hidden = maps.heatmaps.clone(), other & rivalled[:, None]
            heatmaps[:, SHOULDER:].masked_fill_(hidden.view(-1, 1, *heatmaps.shape[2:]), -100)
            arms.append(maps._replace(heatmaps=heatmaps))
        return arms, rivalled

    def _refine(self, look: _Look, closer: list[_Look], taken: list[Tensor], center: int) -> None:
        """`taken` says in which views each of the closer looks counts."""
        showing = [(close.presence > 0) & used[:, None] for close, used in zip(closer, taken, strict=True)]
        found, shown = [each[:, center] for each in showing], torch.stack(showing).any(0)
        look.lean(int(center == EYE), _mean(closer, found), self._settings.close_up_trust, shown[:, center])
        part = slice(EYE, EYE + 1) if center == EYE else _HAND
        points = _average([close.points for close in closer], showing)
        look.points[:, part] = torch.where(shown[..., None], points, look.points)[:, part]
        # Either look may miss a hand that the other sees plainly, so neither has a veto.
        presence = (look.presence + _average([close.presence for close in closer], taken)) / 2
        look.presence[:, part] = torch.where(taken[0][:, None], presence, look.presence)[:, part]

    def _read_fingers(self, look: _Look, detail: _Look, views: Tensor) -> None:
        """A resting hand is told by its loose fingers, and an outstretched finger need not follow its arm."""
        most = self._settings.most_shape
        look.presence[:, SHOULDER:] += _only(views, detail.aimed[:, :1].clamp(-most, most))
        outstretched = (detail.presence[:, FINGERTIP, None] - 1).sigmoid()
        look.points[:, _HAND] += _only(
            views, outstretched[..., None] * (detail.points - look.points)[:, _HAND]
        )
        finger = detail.points[:, FINGERTIP] - detail.points[:, KNUCKLE]
        across, along = detail.directions[:, 0].split([2, 1], 1)
        finger = finger * across.norm(dim=1, keepdim=True) / (finger.norm(dim=1, keepdim=True) + 1e-6)
        turn = torch.cat([(across + finger) / 2, along], 1) - look.directions[:, 0]
        look.directions[:, 0] += _only(views, self._settings.finger_trust * outstretched * turn)


def _read(reader: Any, patches: Tensor) -> SpeakerMaps:
    with torch.no_grad(), unprofiled():
        return SpeakerMaps(*reader(patches))


def _in_pixels(maps: SpeakerMaps, scales: Tensor, offsets: Tensor) -> _Look:
    """A pixel's x and y, times `scales` (n, 2) and plus `offsets` (n, 2), are those in the maps' patches."""
    keypoints, rays = decode(maps)
    scales, offsets = scales[:, None], offsets[:, None]
    mean_scale = (scales[..., :1] * scales[..., 1:]).abs().sqrt()
    points = (keypoints[..., :2] - offsets) / scales
    directions = torch.cat([(rays[..., :2] / scales * mean_scale).float(), rays[..., 2:3]], -1)
    spans = rays[..., 3] - mean_scale[..., 0].log()
    return _Look(points.float(), keypoints[..., 2], directions, spans.float(), rays[..., 4])


def _spread(mask: Tensor, like: Tensor) -> Tensor:
    """`mask` with axes added on the right, to as many as `like` has."""
    return mask.reshape(*mask.shape, *[1] * (like.dim() - mask.dim()))


def _only(mask: Tensor, values: Tensor) -> Tensor:
    return values.masked_fill(~_spread(mask, values), 0)


def _either(views: Tensor, there: _Look, elsewhere: _Look) -> _Look:
    return _Look(*(torch.where(_spread(views, a), a, b) for a, b in zip(there, elsewhere, strict=True)))


def _average(values: Sequence[Tensor], counted: Sequence[Tensor]) -> Tensor:
    """The mean of the values where their masks are True, and 0 where none is."""
    masks, stacked = torch.stack([*counted]), torch.stack([*values])
    return _only(masks, stacked).sum(0) / _spread(masks, stacked).sum(0).clamp_min(1)


def _mean(looks: Sequence[_Look], counted: Sequence[Tensor]) -> _Look:
    return _Look(*(_average(parts, counted) for parts in zip(*looks, strict=True)))
