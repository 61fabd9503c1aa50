"""Turn a photograph into samples for the gesture and hand readers: a whole view, close-ups and details.

Hardly anybody in such photographs points, and where they do it is not labelled. So a sample does not say
where a keypoint is, only where it may be: the pointing arm may be absent, or be one that is held out empty.
"""

from dataclasses import dataclass

import numpy as np
import torch

from eqamx_ros.core.boxes import Floats, area
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.speaker import EYE, KEYPOINTS, KNUCKLE
from eqamx_ros.data.coco import ELBOWS, FACE, HIPS, SHOULDERS, WRISTS, Photo
from eqamx_ros.model.close_up import CLOSE_UP_PATCHES, DETAIL_METRES, DETAIL_PATCHES, close_up
from eqamx_ros.model.encoders.patch_encoder import PatchEncoder
from eqamx_ros.model.gesture import CLOSE_UP_METRES
from eqamx_ros.training.examples import PERSON
from eqamx_ros.training.gesture_samples import random_turn
from eqamx_ros.training.stage import Table, stack

_ASPECT = 4 / 3  # of a whole view, as of the rendered ones
_FRAME_METRES = (1.3, 3.0)  # the height of a whole view, at its subject's distance
_LEAST_FRAME = 240  # pixels of that height
_LEAST_SCALE = 110  # pixels a metre, below which a hand has no fingers
_BONE_METRES = np.array([0.26, 0.3, 0.5])  # forearm, upper arm and trunk
# Metres from a hand within which each of its arm's KEYPOINTS lies. The first is of the eye from the face.
_REACH = np.array([0.15, 0.8, 0.5, 0.22, 0.18, 0.22])
_LIFTED = np.radians(35)  # of a forearm from hanging
_CLEAR_OF_BODY = 0.27  # metres from the spine or the face
_LARGEST_HELD = 0.5  # square metres of a box
_HANDS_A_PHOTO = 2


@dataclass(frozen=True)
class _People:
    """What the labels say of a photograph's people, in pixels."""

    hands: Floats  # (n, 2)
    scales: Floats  # (n,) pixels a metre at each hand
    held_out: np.ndarray  # (n,) whether it is empty, lifted and away from the body, and so may point
    faces: Floats  # (m, 3) x, y and the scale
    unlabelled: Floats  # (k, 4) the boxes of people without keypoints, of whom nothing is known

    @classmethod
    def of(cls, photo: Photo, size: tuple[int, int]) -> "_People":
        boxes, human = (
            photo.boxes * np.tile(size, 2),
            np.array([name == PERSON for name in photo.names], bool),
        )
        hands, faces, unlabelled = [], [], []
        for box, points in zip(boxes[human], photo.keypoints[human] * size, strict=True):
            bones = [
                points[a] - points[b] for a, b in ((WRISTS, ELBOWS), (ELBOWS, SHOULDERS), (SHOULDERS, HIPS))
            ]
            # A bone that points at the camera looks short, so the longest counts.
            scale = np.nan_to_num(np.linalg.norm(bones, axis=2) / _BONE_METRES[:, None]).max()
            if not scale:
                unlabelled.append(box)
                continue
            faces += [(*point, scale) for point in points[FACE] if np.isfinite(point).all()]
            spine = np.linspace(points[SHOULDERS].mean(0), points[HIPS].mean(0), 4)
            body = np.vstack([spine, points[FACE]])
            things = boxes[~human & (area(boxes) < _LARGEST_HELD * scale**2)]
            for wrist, forearm in zip(points[WRISTS], np.nan_to_num(bones[0]), strict=True):
                if np.isfinite(hand := wrist + 0.3 * forearm).all():
                    lifted = forearm[1] <= np.cos(_LIFTED) * np.linalg.norm(forearm)
                    near_body = (np.linalg.norm(body - hand, axis=1) < _CLEAR_OF_BODY * scale).any()
                    full = _inside(hand[None], things, 0.05 * scale).any()
                    hands.append((*hand, scale, lifted and not near_body and not full))
        rows = np.reshape(hands, (-1, 4))
        return cls(
            rows[:, :2],
            rows[:, 2],
            rows[:, 3] > 0,
            np.reshape(faces, (-1, 3)),
            np.reshape(unlabelled, (-1, 4)),
        )

    def allowed(self, to_patches: Floats, grid: tuple[int, int], any_hand: bool = False) -> np.ndarray:
        """(KEYPOINTS, cells + 1): in which cells of a heatmap each may be; last, that it may be absent.

        `to_patches` maps pixels to a grid of (rows, columns). The hand reader marks `any_hand`.
        """
        cells = np.indices((2 * grid[0], 2 * grid[1]))[::-1].transpose(1, 2, 0).reshape(-1, 2)
        spots = ((cells + 0.5) / 2 - to_patches[:, 2]) @ np.linalg.inv(to_patches[:, :2]).T
        patch, chosen = abs(np.linalg.det(to_patches[:, :2])) ** -0.5, self.held_out | any_hand
        allowed = np.ones((len(KEYPOINTS), len(cells) + 1), dtype=bool)
        for keypoint, reach in enumerate(_REACH):
            near = self.faces if keypoint == EYE else np.column_stack([self.hands, self.scales])[chosen]
            within = np.linalg.norm(spots[:, None] - near[:, :2], axis=2) < reach * near[:, 2] + patch
            allowed[keypoint, :-1] = within.any(1) | _inside(spots, self.unlabelled, patch).any(1)
        return allowed


def photo_samples(photo: Photo, encoder: PatchEncoder, rng: np.random.Generator) -> Table:
    """Features and labels, keyed "view.*", "close.*" and "detail.*", each with a leading sample axis."""
    rgb = read_image(photo.path)
    people = _People.of(photo, (rgb.shape[1], rgb.shape[0]))
    plain = rng.permutation(np.flatnonzero(people.scales >= _LEAST_SCALE))[:_HANDS_A_PHOTO]
    rows: dict[str, list[dict]] = {"view": [], "close": [], "detail": []}
    if len(plain) and PERSON not in photo.crowds:
        rows["view"].append(_view(rgb, people, plain[0], encoder, rng))
    for hand in plain:
        for kind, metres, patches in (
            ("close", CLOSE_UP_METRES, CLOSE_UP_PATCHES),
            ("detail", DETAIL_METRES, DETAIL_PATCHES),
        ):
            side = metres * float(people.scales[hand]) * rng.lognormal(0, 0.2)
            center = people.hands[hand] + rng.normal(0, 0.07, 2) * side
            picture, to_patches = close_up(rgb, center, side, random_turn(rng), patches)
            allowed = people.allowed(to_patches, (patches, patches), any_hand=kind == "detail")
            if kind == "detail":
                allowed[KNUCKLE, -1] = False
            features = encoder.encode([picture])[0].half().cpu()
            rows[kind].append({"patches": features, "allowed": allowed, "idle": not people.held_out[hand]})
    return {
        f"{kind}.{key}": column for kind, own in rows.items() if own for key, column in stack(own).items()
    }


def _view(rgb: Rgb, people: _People, hand: int, encoder: PatchEncoder, rng: np.random.Generator) -> dict:
    """A part of the photograph round one hand, framed as a robot's camera would."""
    size = np.array(rgb.shape[1::-1])
    wanted = max(people.scales[hand] * rng.uniform(*_FRAME_METRES), _LEAST_FRAME)
    frame = (min(wanted, size[1], size[0] / _ASPECT) * np.array([_ASPECT, 1])).astype(int)
    x, y = corner = np.clip(people.hands[hand] - frame * rng.uniform(0.2, 0.8, 2), 0, size - frame).astype(
        int
    )
    patches = encoder.encode_view(np.ascontiguousarray(rgb[y : y + frame[1], x : x + frame[0]]))
    rows, columns = patches.shape[1:]
    scale = np.array([columns, rows]) / frame
    allowed = people.allowed(np.column_stack([np.diag(scale), -corner * scale]), (rows, columns))
    return {
        "patches": patches.half().cpu(),
        "allowed": allowed,
        "idle": torch.tensor(not people.held_out.any()),
    }


def _inside(points: Floats, boxes: Floats, margin: float) -> np.ndarray:
    """(points, boxes): whether each lies within `margin` of each."""
    low, high = boxes[:, :2] - margin, boxes[:, 2:] + margin
    return np.asarray(((points[:, None] > low) & (points[:, None] < high)).all(2))
