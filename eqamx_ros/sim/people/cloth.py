"""Colours and patterns of fabric."""

import colorsys

import numpy as np
from PIL import Image

from eqamx_ros.core.boxes import Floats

SIZE = 256  # pixels a side
PATTERN_SHARES = {"plain": 0.56, "striped": 0.16, "checked": 0.13, "noisy": 0.15}
DENIM = np.array((0.17, 0.25, 0.4))


def cloth_color(rng: np.random.Generator) -> Floats:
    """A random RGB colour (3,) in 0..1. As in a street, dark, pale and muted ones outnumber bright ones."""
    kind = rng.random()
    if kind < 0.33:
        saturation, value = rng.uniform(0.0, 0.5), rng.uniform(0.03, 0.2)
    elif kind < 0.52:
        saturation, value = rng.uniform(0.0, 0.1), rng.uniform(0.3, 0.95)
    else:
        saturation, value = rng.uniform(0.2, 0.9), rng.uniform(0.25, 0.85)
    return np.array(colorsys.hsv_to_rgb(rng.random(), saturation, value))


def top_fabric(rng: np.random.Generator) -> np.ndarray:
    """A uint8 (SIZE, SIZE, 3) texture for a shirt: plain, striped, checked or mottled."""
    pattern = rng.choice(list(PATTERN_SHARES), p=list(PATTERN_SHARES.values()))
    waves = np.sin(np.linspace(0, 2 * np.pi * rng.uniform(10, 45), SIZE)) > rng.uniform(0.0, 0.7)
    mix = np.zeros((SIZE, SIZE))
    if pattern == "striped":
        mix += waves[:, None] if rng.random() < 0.6 else waves
    elif pattern == "checked":
        mix += waves[:, None] * 0.5 + waves * 0.5
    elif pattern == "noisy":
        mix += (noise(rng, *[int(rng.integers(25, 140))] * 2) * 2 - rng.uniform(-0.5, 1.0)).clip(0, 1)
    first, second = cloth_color(rng), cloth_color(rng)
    return _creased(rng, first + mix[..., None] * (second - first))


def trouser_fabric(rng: np.random.Generator) -> np.ndarray:
    """A uint8 texture for trousers, half as large a side as a shirt's: denim, or any dark colour."""
    color = DENIM * rng.uniform(0.4, 1.5) if rng.random() < 0.4 else cloth_color(rng) * 0.7
    return _creased(rng, color)[::2, ::2].copy()


def noise(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    """Smooth (SIZE, SIZE) noise of about unit spread, with that many bumps down and across."""
    coarse = Image.fromarray(rng.standard_normal((rows, columns), dtype=np.float32))
    return np.asarray(coarse.resize((SIZE, SIZE), Image.Resampling.BICUBIC))


def as_texture(colors: Floats) -> np.ndarray:
    """Colours in 0..1 as uint8."""
    return (colors * 255).clip(0, 255).astype(np.uint8)


def _creased(rng: np.random.Generator, colors: Floats) -> np.ndarray:
    creases = (noise(rng, 36, 12) * rng.uniform(0.02, 0.08) + noise(rng, 128, 128) * 0.025)[..., None]
    return as_texture(colors * (1 + creases) + creases * 0.08)  # the sheen shows creases on black too
