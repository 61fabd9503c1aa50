"""The triangle meshes that the renderer is handed, and how they are joined, cut and moved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from eqamx_ros.core.boxes import Floats


@dataclass
class Part:
    """A triangle mesh with one material. Faces wind anticlockwise seen from outside."""

    vertices: np.ndarray  # (n, 3) metres
    faces: np.ndarray  # (m, 3) indices into vertices
    rgba: tuple[float, float, float, float]  # 0..1; multiplies the texture
    normals: np.ndarray | None = None  # (n, 3) unit; None leaves them to the renderer
    uv: np.ndarray | None = None  # (n, 2); v = 0 is the texture's bottom row
    texture: np.ndarray | None = None  # uint8 (H, W, 3) RGB, first row on top


def merged(parts: Sequence[Part]) -> Part:
    """Several parts as one, with the material of the first."""
    vertices, faces = trimesh.util.append_faces(
        [part.vertices for part in parts], [part.faces for part in parts]
    )
    uvs = [part.uv for part in parts if part.uv is not None]
    uv = np.concatenate(uvs) if len(uvs) == len(parts) else None
    return replace(parts[0], vertices=vertices, faces=faces, uv=uv, normals=None)


def with_faces(part: Part, faces: np.ndarray) -> Part:
    """The part with only these `faces` (m, 3), and only the vertices that they use."""
    used, renumbered = np.unique(faces, return_inverse=True)
    uv = None if part.uv is None else part.uv[used]
    return replace(part, vertices=part.vertices[used], faces=renumbered.reshape(-1, 3), uv=uv, normals=None)


def vertex_normals(vertices: Floats, faces: np.ndarray) -> Floats:
    """Unit normals (n, 3), weighted by the area of the faces that meet at each vertex."""
    weighted = trimesh.triangles.cross(vertices[faces])
    normals = np.array(trimesh.geometry.mean_vertex_normals(len(vertices), faces, weighted))
    normals[~normals.any(1), 2] = 1  # at a pole, whose faces have no area
    return normals


def moved(part: Part, offset: ArrayLike, yaw: float = 0.0, scale: ArrayLike = 1.0) -> Part:
    """The part scaled along its own axes, turned by `yaw` radians about z, and shifted by `offset` metres."""
    turn = trimesh.transformations.euler_matrix(0, 0, yaw)[:3, :3]
    return replace(
        part, vertices=part.vertices * np.asarray(scale) @ turn.T + np.asarray(offset), normals=None
    )


def transformed(part: Part, linear: Floats, offset: Floats) -> Part:
    """The part and its normals after `linear` (3, 3), a rotation at any uniform scale, and a shift (3,)."""
    normals = None if part.normals is None else trimesh.unitize(part.normals @ linear.T)
    return replace(part, vertices=part.vertices @ linear.T + offset, normals=normals)
