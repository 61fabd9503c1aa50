"""What a real camera does to a picture: uneven light, exposure, blur and noise."""

import functools

import cv2
import numpy as np

_GRAIN_SIDE = 256


@functools.cache
def _grain() -> np.ndarray:
    """Drawn once: fresh noise for every pixel would cost as much as the other effects together."""
    return np.random.default_rng(0).standard_normal((_GRAIN_SIDE, _GRAIN_SIDE, 3), dtype=np.float32)


def develop(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A uint8 (H, W, 3) render, mildly spoiled."""
    height, width = rgb.shape[:2]
    picture = cv2.GaussianBlur(rgb, (0, 0), rng.triangular(0.4, 0.5, 1.0)).astype(np.float32)
    gain = rng.uniform(0.9, 1.1) * rng.normal(1, 0.045, (3, 4, 1)) * rng.normal(1, 0.012, 3)
    picture *= cv2.resize(gain.astype(np.float32), (width, height))
    grain = np.roll(_grain(), tuple(rng.integers(_GRAIN_SIDE, size=2)), axis=(0, 1)) * rng.uniform(0.5, 4.0)
    picture += np.tile(grain, (height // _GRAIN_SIDE + 1, width // _GRAIN_SIDE + 1, 1))[:height, :width]
    picture += rng.uniform(0, 8)  # flare lifts the blacks
    return np.asarray(picture.clip(0, 255).astype(np.uint8))
