"""Check the pictures, depth and intrinsics that `Engine.observe` is given, and keep what a scene needs."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from eqamx_ros.core.boxes import Box, Floats
from eqamx_ros.core.depth import check_matrix, fitted_depth, is_displaced
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb, check_size
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.core.visibility import blindness, is_monochrome
from eqamx_ros.engine.changes import NOISE
from eqamx_ros.model.encoders.pixels import resize

_THUMBNAIL = (80, 60)  # each cell averages the sensor's noise away, yet is smaller than a fingertip
_WORKING_SIDE = 1920  # pixels; no encoder, close-ups included, gains from more


@dataclass(frozen=True)
class ViewPicture:
    """What a scene keeps of one of the caller's pictures."""

    size: tuple[int, int]  # width and height
    rgb: Rgb  # our own copy, which may be smaller
    thumbnail: Rgb
    grey: bool
    depth: Floats | None = None
    intrinsics: Floats | None = None

    def resembles(self, other: "ViewPicture") -> bool:
        """Whether the two differ by no more than a sensor's noise."""
        alike = (self.size, self.grey) == (other.size, other.grey)
        return alike and int(cv2.absdiff(self.thumbnail, other.thumbnail).max()) <= NOISE

    def in_own_pixels(self, box: Box) -> Floats:
        """A box in the caller's pixels, scaled to those of the possibly smaller `rgb`, as (4,)."""
        return np.asarray(box * np.tile(np.divide(self.rgb.shape[1::-1], self.size), 2))

    def to_pixels(self, coordinates: Floats) -> Floats:
        """Pairs x, y in picture units as the caller's pixels, clipped to the picture and flattened.

        Picture units are lengths from the picture's centre, divided by the root of its area.
        """
        pairs = np.asarray(coordinates, dtype=float).reshape(-1, 2) * np.sqrt(np.prod(self.size))
        return np.asarray((pairs + np.array(self.size) / 2).clip(0, self.size).round(1).ravel())


def checked_images(images: Mapping[str, Rgb]) -> dict[str, Rgb]:
    """The pictures in the order of VIEWS, contiguous, and shrunk if a side is over 1,920 pixels.

    Raises InputError for an unknown view, or anything but a uint8 (H, W, 3) array.
    """
    if not isinstance(images, Mapping) or not images:
        raise InputError(
            f'no images were given; pass one or more of {", ".join(VIEWS)}, such as {{"exo": rgb}}'
        )
    for view, rgb in images.items():
        if view not in VIEWS:
            raise InputError(f"unknown view {view!r}; use {', '.join(VIEWS)}")
        if not isinstance(rgb, np.ndarray) or rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
            found = f"{rgb.dtype} of shape {rgb.shape}" if isinstance(rgb, np.ndarray) else type(rgb).__name__
            raise InputError(
                f"the {view} image is {found}; pass a uint8 NumPy array of height x width x 3 (RGB)"
            )
        check_size(rgb.shape[1], rgb.shape[0], f"the {view} image")
    return {view: _shrunk(np.ascontiguousarray(images[view])) for view in VIEWS if view in images}


def blind_views(images: Mapping[str, Rgb]) -> dict[str, str]:
    """The views whose checked pictures show nothing, each with its fault, such as "is dark or covered"."""
    return {view: fault for view, rgb in images.items() if (fault := blindness(rgb))}


def _shrunk(rgb: Rgb) -> Rgb:
    scale = _WORKING_SIDE / max(rgb.shape)
    return rgb if scale >= 1 else resize(rgb, *(max(1, round(side * scale)) for side in rgb.shape[1::-1]))


def frame_of(
    view: str, rgb: Rgb, size: tuple[int, int], depth: Floats | None, intrinsics: Floats | None
) -> ViewPicture:
    """The `ViewPicture` of `rgb`, which was `size` (width, height) before `checked_images` shrank it.

    `depth` (h, w) is float metres or integer millimetres, and `intrinsics` is (3, 3). If they are malformed,
    it raises InputError. If they are well formed but cannot be this picture's, they are left out with a
    warning, and its objects get no position.
    """
    thumbnail = resize(rgb, *_THUMBNAIL)
    grey = is_monochrome(rgb)
    if depth is None:
        return ViewPicture(size, rgb.copy(), thumbnail, grey)
    if intrinsics is None or np.size(intrinsics) != 9:
        raise InputError(f"the {view} depth needs intrinsics; pass the camera's 3x3 matrix for that view")
    matrix, metres = np.array(intrinsics, dtype=float).reshape(3, 3), np.array(depth)
    if not np.isfinite(matrix).all() or (np.diag(matrix)[:2] <= 0).any() or matrix[2, :2].any():
        raise InputError(
            f"the {view} intrinsics {matrix.tolist()} are not [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]"
        )
    if metres.ndim != 2 or not metres.size or metres.dtype.kind not in "iuf":
        raise InputError(
            f"the {view} depth is {metres.dtype} {metres.shape}; pass height x width float metres"
        )
    metres = metres.astype(np.float32) / (1 if metres.dtype.kind == "f" else 1000)  # REP 118: integers are mm
    try:
        check_matrix(matrix, *size)
        metres = fitted_depth(metres, *size)
        if is_displaced(metres, rgb):
            raise InputError("the outlines in the depth miss those in the picture; align the two")
    except InputError as error:
        warnings.warn(f"the {view} view gives no positions: {error}", stacklevel=3)
        return ViewPicture(size, rgb.copy(), thumbnail, grey)
    return ViewPicture(size, rgb.copy(), thumbnail, grey, metres, matrix)
