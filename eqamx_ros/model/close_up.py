"""A second, closer look at the hand or the head."""

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb
from eqamx_ros.model.encoders.patch_encoder import PATCH
from eqamx_ros.model.encoders.pixels import resize

CLOSE_UP_PATCHES = 8
DETAIL_PATCHES, DETAIL_METRES = 10, 0.27  # of a detail, in which a finger is three patches long
BORDER = (124, 116, 104)  # the colour of what lies outside the picture: the encoder's mean


def close_up(
    rgb: Rgb, center: Floats, side: float, turn: Floats | None = None, patches: int = CLOSE_UP_PATCHES
) -> tuple[Rgb, Floats]:
    """Cut out a square of `side` pixels, turned or mirrored by the 2x2 `turn`.

    Also returns the 2x3 affine map from the picture's pixels to the close-up's patches.
    """
    side, pixels = float(np.clip(side, min(rgb.shape[:2]) / 12, min(rgb.shape[:2]))), patches * PATCH
    linear = (np.eye(2) if turn is None else turn) * patches / side
    to_patches = np.column_stack([linear, patches / 2 - linear @ center])
    # Warping samples without averaging, so shrink the picture to the close-up's own scale first.
    shrink = min(1.0, pixels / side)
    small = resize(rgb, max(1, round(rgb.shape[1] * shrink)), max(1, round(rgb.shape[0] * shrink)))
    warp = to_patches * PATCH * (rgb.shape[1] / small.shape[1], rgb.shape[0] / small.shape[0], 1)
    warp[:, 2] += warp[:, :2].sum(1) / 2 - 0.5  # OpenCV puts pixel centres at whole numbers
    picture = cv2.warpAffine(small, warp, (pixels, pixels), flags=cv2.INTER_CUBIC, borderValue=BORDER)
    return np.asarray(picture), to_patches
