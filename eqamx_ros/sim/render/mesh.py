"""A piece of coloured or textured surface: what the renderer is handed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass
class Part:
    """A triangle mesh with one material. Faces wind anticlockwise seen from outside."""

    vertices: np.ndarray  # (n, 3) metres
    faces: np.ndarray  # (m, 3) indices into vertices
    rgba: tuple[float, float, float, float]  # 0..1; multiplies the texture
    normals: np.ndarray | None = None  # (n, 3) unit; None leaves them to the renderer
    uv: np.ndarray | None = None  # (n, 2); v = 0 is the texture's bottom row
    texture: np.ndarray | None = None  # uint8 (H, W, 3) RGB, first row on top
