"""Whether a picture shows anything, and whether it shows colour. Both are judged from its pixels alone.

Levels are those of uint8, 0 to 255. The thresholds were chosen on COCO's training photographs, as they are
and dimmed, blurred or tinted.
"""

from collections.abc import Mapping

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.images import Rgb

_DETAIL_CELLS = 160 * 120  # averaging down to this removes most sensor noise, and keeps a fingertip
_COLOR_CELLS = 80 * 60
_DARK_LEVEL, _WHITE_LEVEL = 9, 240
_LIT_SHARE = 0.003  # less than this in a black picture is a status light or hot pixels
_STRONGEST_CELLS = 8  # detail counts if this many cells have it: about the outline of the smallest object
_FAINTEST_DETAIL = (0.3, 0.7)  # band-pass response at black and at white; an edge gives a sixth of its step
_LOUDEST_NOISE = 4.0  # in the same unit
_NOISE_PEAK = 6.5  # times the median response: Gaussian noise stays below it
_LEAST_SHARPNESS = 0.3  # fine over coarse detail; a blur of about a hundredth of the picture's width
_MOST_OFFSET, _MOST_GAIN = 24, 0.3  # of a tint: levels at black, and levels for each level of brightness


def blindness(rgb: Rgb) -> str:
    """Why nothing can be made out in an (H, W, 3) picture, such as "is dark or covered", or else "".

    One sharp outline is enough, however dim the room or plain the table.
    """
    cells = _averaged(rgb, _DETAIL_CELLS)
    if np.quantile(_channel_max(cells), 1 - _LIT_SHARE) < _DARK_LEVEL:
        return "is dark or covered"
    if _strongest(_channel_max(255 - cells)) < 255 - _WHITE_LEVEL:
        return "is dazzled or covered"
    fine, medium, coarse = (_detail(cells, sigma) for sigma in (0.7, 1.5, 3.0))
    faintest = np.interp(cells.mean(), (0, 255), _FAINTEST_DETAIL)
    noise = np.clip(_NOISE_PEAK * np.median(medium[::2, ::2]), faintest, _LOUDEST_NOISE)
    if _strongest(medium) < noise:
        return "is dark or covered" if cells.mean() < 4 * _DARK_LEVEL else "is covered or out of focus"
    return "is covered or out of focus" if _strongest(fine) < _LEAST_SHARPNESS * _strongest(coarse) else ""


def blind_sentence(faults: Mapping[str, str]) -> str:
    """What the robot says when every view has a fault, such as {"exo": "is dark or covered"}."""
    if len(faults) == 1:
        return f"I cannot see: my camera {next(iter(faults.values()))}."
    return f"I cannot see: {', and '.join(f'the {view} camera {fault}' for view, fault in faults.items())}."


def is_monochrome(rgb: Rgb) -> bool:
    """Whether an (H, W, 3) picture is grey, or grey under one mild tint, as a night camera's is.

    A tint is an offset and a gain on each channel, so it is a straight line in brightness. Anything that
    strays from that line is a real colour.
    """
    cells = _averaged(rgb, _COLOR_CELLS).reshape(-1, 3)
    brightness = cells.mean(1, keepdims=True)
    chroma = cells - brightness
    clipped = _channel_max(cells) > 235  # highlights lose their tint
    fitted = ~clipped if clipped.mean() < 0.5 else np.ones_like(clipped)
    terms = np.hstack([np.ones_like(brightness), brightness])
    offset, gain = np.linalg.lstsq(terms[fitted], chroma[fitted], rcond=None)[0]
    if np.ptp(offset) > _MOST_OFFSET or np.ptp(gain) > _MOST_GAIN:
        return False
    tint = offset + gain * brightness
    stray = _channel_max(np.abs(chroma - tint))
    allowed = 1 + 0.012 * brightness.max() + np.where(clipped, 1, 0.5) * _channel_max(np.abs(tint))
    return bool((stray > allowed).sum() < 2)


def _averaged(rgb: Rgb, cells: int) -> Floats:
    """The picture with about so many pixels, or as it is if it has fewer. (h, w, 3) float32."""
    height, width = rgb.shape[:2]
    scale = min(1.0, (cells / (height * width)) ** 0.5)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA).astype(np.float32)


def _detail(cells: Floats, sigma: float) -> Floats:
    """(h, w) strength of the structure that is about `sigma` cells across: a difference of Gaussians."""
    near, far = (cv2.GaussianBlur(cells, (0, 0), spread) for spread in (sigma, 2 * sigma))
    rim = min(round(3 * sigma), min(cells.shape[:2]) // 8)  # where a smooth slope would look like a crease
    return _channel_max(np.abs(near - far))[rim : -rim or None, rim : -rim or None]


def _strongest(detail: Floats) -> float:
    """The value that `_STRONGEST_CELLS` cells reach: a maximum that ignores a few hot pixels."""
    rank = max(0, detail.size - _STRONGEST_CELLS)
    return float(np.partition(detail.ravel(), rank)[rank])


def _channel_max(values: Floats) -> Floats:
    return np.maximum(np.maximum(values[..., 0], values[..., 1]), values[..., 2])  # far faster than max(-1)
