"""Read the speaker in one view: a look at the whole picture, then close-ups of the hand and the head."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import EYE, FINGERTIP, KNUCKLE, WRIST
from eqamx_ros.model.close_up import close_up
from eqamx_ros.model.gesture_reader import SpeakerMaps, decode
from eqamx_ros.model.patch_encoder import PatchEncoder

Reader = Callable[[Tensor], SpeakerMaps]

_WORTH_A_LOOK = -4.0  # presence logit: a far hand is one patch, so even a faint hint earns a close-up
_CLOSE_UP_TRUST = 0.7  # its share of the final ray
_SUBJECTS = ((KNUCKLE, [WRIST, KNUCKLE, FINGERTIP]), (EYE, [EYE]))  # centre and keypoints of each close-up


@torch.no_grad()
def read_speaker(rgb: Rgb, patches: Tensor, encoder: PatchEncoder, reader: Reader) -> tuple[Tensor, Tensor]:
    """The reading (see `core.speaker`), and each patch's probability of showing a person."""
    maps = reader(patches[None])
    points, rays = (part[0].cpu().numpy() for part in decode(maps))
    size = np.array(rgb.shape[1::-1], dtype=np.float32)
    patch = size / patches.shape[:0:-1]
    points[:, :2] *= patch
    rays[:, 3] += np.log(patch.mean())
    for ray, (center, refined) in zip(rays, _SUBJECTS, strict=True):
        if points[center, 2] > _WORTH_A_LOOK:
            picture, to_patches = close_up(rgb, points[center, :2], np.exp(ray[3]))
            close_points, close_rays = (
                part[0].cpu().numpy() for part in decode(reader(encoder.encode([picture])))
            )
            _refine(points, refined, close_points, to_patches)
            if close_points[center, 2] > 0:
                close_ray = close_rays[int(center == EYE)]
                close_ray[3] -= np.log(to_patches[0, 0])
                ray += _CLOSE_UP_TRUST * (close_ray - ray)
    unit = np.sqrt(size.prod())
    points[:, :2] = (points[:, :2] - size / 2) / unit
    rays[:, 3] -= np.log(unit)
    reading = np.concatenate([points.ravel(), rays.ravel(), maps.setting[0].cpu().numpy(), size / 2 / unit])
    return torch.from_numpy(reading).float(), maps.person[0].sigmoid().cpu()


def _refine(points: Floats, refined: list[int], close_points: Floats, to_patches: Floats) -> None:
    for index in refined:
        if close_points[index, 2] > 0:
            points[index, :2] = (close_points[index, :2] - to_patches[:, 2]) / to_patches[0, 0]
        # Either look may miss a hand that the other sees plainly, so neither has a veto.
        points[index, 2] = (points[index, 2] + close_points[index, 2]) / 2
