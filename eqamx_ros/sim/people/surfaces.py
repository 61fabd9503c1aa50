"""Small meshes from formulas, and the mesh arithmetic that bodies need."""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.sim.render.mesh import Part

WHITE = (1.0, 1.0, 1.0, 1.0)


def opaque(color: Floats) -> tuple[float, float, float, float]:
    return float(color[0]), float(color[1]), float(color[2]), 1.0


def normalized(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def vertex_normals(vertices: Floats, faces: np.ndarray) -> Floats:
    """Unit normals (n, 3), weighted by the area of the faces that meet at each vertex."""
    a, b, c = vertices[faces.T]
    areas = np.cross(b - a, c - a).repeat(3, axis=0)
    sums = [np.bincount(faces.ravel(), areas[:, axis], len(vertices)) for axis in range(3)]
    return normalized(np.stack(sums, axis=1) + 1e-12)


def patch(vertices: Floats, faces: np.ndarray, uv: Floats, texture: np.ndarray) -> Part:
    """A smooth textured part with only the vertices that `faces` use."""
    used, renumbered = np.unique(faces, return_inverse=True)
    faces = renumbered.reshape(-1, 3)
    return Part(vertices[used], faces, WHITE, vertex_normals(vertices[used], faces), uv[used], texture)


def sheet(grid: Floats, color: Floats) -> Part:
    """The surface through a (rows, columns, 3) grid. Seen from outside, rows run down and columns right."""
    index = np.arange(grid[..., 0].size).reshape(grid.shape[:2])
    corners = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.stack(corners, axis=-1).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    vertices = grid.reshape(-1, 3)
    return Part(vertices, faces, opaque(color), vertex_normals(vertices, faces))


def blob(center: Floats, axes: Floats, color: Floats, roundness: float = 1.0, rings: int = 8) -> Part:
    """An ellipsoid, or a cushion or box as `roundness` nears 0. The columns of `axes` are its half axes."""
    down, around = np.meshgrid(
        np.linspace(0.01, np.pi - 0.01, rings), np.linspace(0.26, 0.26 + 2 * np.pi, 13)
    )
    sphere = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    sphere = sphere.transpose(1, 0, 2).round(1)
    return sheet((np.sign(sphere) * np.abs(sphere) ** roundness) @ axes.T + center, color)


def tube(path: Floats, radius: float, color: Floats) -> Part:
    """A four-sided wire along (n, 3) points."""
    along = normalized(np.gradient(path, axis=0))
    first = normalized(np.cross(along, (0.31, 0.9, 0.29)))  # any direction that no wire of ours takes
    turn = np.linspace(0, 2 * np.pi, 5)[:, None]
    ring = first[:, None] * np.cos(turn) + np.cross(first, along)[:, None] * np.sin(turn)
    return sheet(path[:, None] + ring * radius, color)


def moved(part: Part, linear: Floats, offset: Floats) -> Part:
    """The part after a rotation, with or without a uniform scale, and a shift."""
    normals = None if part.normals is None else normalized(part.normals @ linear.T)
    return Part(part.vertices @ linear.T + offset, part.faces, part.rgba, normals, part.uv, part.texture)
