"""Turn a rendered picture into the gesture reader's samples: the whole view and two close-ups."""

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.speaker import EYE, KNUCKLE
from eqamx_ros.data.world import Camera, World
from eqamx_ros.model.close_up import CLOSE_UP_PATCHES, close_up
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.sim.render.renderer import BYSTANDER, CLUTTER, SPEAKER
from eqamx_ros.training.speaker_truth import in_frame, true_setting, true_speaker

_REACH = 3  # pixels from a keypoint within which the speaker must show for it to count as visible
_DECOY_SHARE = 0.25  # of views without a head, whose second close-up is of the robot's arm or of anything


def gesture_samples(
    rgb: Rgb,
    labels: np.ndarray,
    world: World,
    camera: Camera,
    encoder: PatchEncoder,
    rng: np.random.Generator,
    whole: bool = True,
) -> dict[str, Tensor]:
    """Features and targets, keyed "close.*" and, if `whole`, "view.*", each with a leading sample axis."""
    points, rays = true_speaker(world, camera)
    points[:, 2] *= _showing(points, labels)
    subjects = [
        (points[k, :2], np.exp(ray[3])) for k, ray in zip((KNUCKLE, EYE), rays, strict=True) if points[k, 2]
    ]
    if len(subjects) < 2 and rng.random() < _DECOY_SHARE:
        subjects.append(_decoy(labels, rng))
    points[1:, 2] *= rays[0, 4]  # an idle arm earns a close-up, to be told apart, but has no keypoints
    person = np.isin(labels, (SPEAKER, BYSTANDER)).astype(np.float32)

    samples = {}
    if whole:
        patches = encoder.encode_view(rgb)
        rows, columns = patches.shape[1:]
        to_patches = np.array([[columns / camera.width, 0, 0], [0, rows / camera.height, 0]])
        view = grid_targets(points, rays, to_patches, person, (columns, rows))
        view["patches"], view["setting"] = (
            patches.half().cpu(),
            torch.tensor(true_setting(world, camera)).float(),
        )
        samples = {f"view.{key}": value[None].contiguous() for key, value in view.items()}
    closes = []
    for center, side in subjects:
        shifted = center + rng.normal(0, 0.09, 2) * side
        picture, to_patches = close_up(rgb, shifted, side * rng.lognormal(0, 0.22), random_turn(rng))
        close = grid_targets(points, rays, to_patches, person, (CLOSE_UP_PATCHES, CLOSE_UP_PATCHES))
        closes.append(close | {"patches": encoder.encode([degrade(picture, rng)])[0].half().cpu()})
    return samples | {
        f"close.{key}": torch.stack([close[key] for close in closes]) for key in (closes or [{}])[0]
    }


def _showing(points: Floats, labels: np.ndarray) -> Floats:
    speaker = cv2.dilate((labels == SPEAKER).view(np.uint8), np.ones((2 * _REACH + 1,) * 2, np.uint8))
    framed = in_frame(points, labels.shape[::-1])
    x, y = np.where(framed[:, None], points[:, :2], 0).astype(int).T
    return np.asarray(framed * speaker[y, x])


def _decoy(labels: np.ndarray, rng: np.random.Generator) -> tuple[Floats, float]:
    spots = np.argwhere(labels == CLUTTER if (labels == CLUTTER).any() else labels != SPEAKER)
    center = spots[rng.integers(len(spots)), ::-1] if len(spots) else np.zeros(2)
    return center.astype(float), rng.uniform(0.2, 0.6) * len(labels)


def random_turn(rng: np.random.Generator) -> Floats:
    angle = rng.normal(0, 0.15)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.asarray(rotation * (rng.choice((-1, 1)), 1))


def degrade(picture: Rgb, rng: np.random.Generator) -> Rgb:
    """A cheap camera's softness, tint and noise, which also hide the mesh's facets."""
    soft = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.3)) / 255
    tinted = soft ** rng.lognormal(0, 0.2) * rng.lognormal(0, 0.06, 3) + rng.normal(0, 0.012, soft.shape)
    return np.asarray((tinted.clip(0, 1) * 255).astype(np.uint8))


def grid_targets(
    points: Floats, rays: Floats, to_patches: Floats, person: Floats, grid: tuple[int, int]
) -> dict[str, Tensor]:
    """The truth, carried by an affine map into a grid of (columns, rows) patches."""
    linear = to_patches[:, :2]
    scale = np.sqrt(abs(np.linalg.det(linear)))
    spots = points[:, :2] @ linear.T + to_patches[:, 2]
    inside = in_frame(np.column_stack([spots, points[:, 2]]), grid)
    moved = np.column_stack(
        [rays[:, :2] @ linear.T / scale, rays[:, 2], rays[:, 3] + np.log(scale), rays[:, 4]]
    )
    fine = cv2.warpAffine(person, to_patches * 4, (grid[0] * 4, grid[1] * 4))
    targets = {
        "points": np.column_stack([spots * inside[:, None], inside]),
        "rays": moved,
        "person": cv2.resize(fine, grid, interpolation=cv2.INTER_AREA),
    }
    return {key: torch.tensor(value).float() for key, value in targets.items()}
