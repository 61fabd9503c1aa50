"""Boxes, tubes and turned shapes, from which the things and rooms that have no file are built."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Vector
from eqamx_ros.sim.render.mesh import Part
from eqamx_ros.sim.world.vectors import frame

WHITE = (1.0, 1.0, 1.0)
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], dtype=float)


def merged(parts: Sequence[Part]) -> Part:
    """Parts that share a material, as one."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    uvs = [part.uv for part in parts if part.uv is not None]
    normals = [part.normals for part in parts if part.normals is not None]
    return replace(
        parts[0],
        vertices=np.concatenate([part.vertices for part in parts]),
        faces=np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        uv=np.concatenate(uvs) if len(uvs) == len(parts) else None,
        normals=np.concatenate(normals) if len(normals) == len(parts) else None,
    )


def panel(corner: ArrayLike, across: ArrayLike, up: ArrayLike, texture: np.ndarray | None = None) -> Part:
    """A white rectangle from its bottom left corner, seen from the side where `across` runs right."""
    vertices = np.asarray(corner) + _SQUARE @ np.array([across, up])
    return Part(vertices, np.array([(0, 1, 2), (0, 2, 3)]), (*WHITE, 1.0), uv=_SQUARE, texture=texture)


_CUBE = merged(
    [
        panel(sign * (out - across) / 2 - up / 2, sign * across, up)
        for across, up, out in (np.roll(np.eye(3), turn, axis=0) for turn in range(3))
        for sign in (1, -1)
    ]
)


def box(center: ArrayLike, size: ArrayLike, color: Vector = WHITE, texture: np.ndarray | None = None) -> Part:
    """An upright box, with the whole texture on each face."""
    vertices = _CUBE.vertices * np.asarray(size) + np.asarray(center)
    return replace(_CUBE, vertices=vertices, rgba=(*color, 1.0), texture=texture)


def _skin(rings: Floats, color: Vector, texture: np.ndarray | None = None) -> Part:
    """A surface through rings (n, sides + 1, 3), each running anticlockwise and ending where it began."""
    count, width = rings.shape[:2]
    index = np.arange(count * width).reshape(count, width)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    if texture is None:  # close the seam, so that it is shaded smoothly
        faces = np.where(faces % width == width - 1, faces - width + 1, faces)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, count)), axis=-1).reshape(-1, 2)
    return Part(rings.reshape(-1, 3), faces, (*color, 1.0), uv=uv, texture=texture)


def turned(
    profile: ArrayLike, color: Vector, texture: np.ndarray | None = None, lobes: int = 0, sides: int = 24
) -> Part:
    """A profile of (radius, height), listed from the bottom outwards and up, spun round z."""
    radius, height = np.asarray(profile, dtype=float).T[..., None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    radius = radius.clip(1e-4) * (0.82 + 0.18 * np.abs(np.cos(lobes * angle / 2)))
    rings = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), height), axis=-1)
    return _skin(rings, color, texture)


def tube(path: ArrayLike, radii: ArrayLike, color: Vector, sides: int = 12) -> Part:
    """A closed tube along points (n, 3)."""
    points = np.asarray(path, dtype=float)
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    circle = np.stack([0 * angle, np.cos(angle), np.sin(angle)], axis=1)
    hint = np.array([0.02, 1.0, 0.03])  # askew, so that no path here runs along it
    hoops = np.array([circle @ frame(tangent, hint).T for tangent in np.gradient(points, axis=0)])
    rings = points[:, None] + hoops * np.reshape(radii, (-1, 1, 1))
    caps = points[[0, -1], None] + 1e-4 * hoops[[0, -1]]
    return _skin(np.concatenate([caps[:1], rings, caps[1:]]), color)


def arc(radius: float, start: float, end: float, center: ArrayLike = (0, 0), steps: int = 12) -> Floats:
    """Points (steps, 2) on a circle, between two angles in degrees."""
    angle = np.radians(np.linspace(start, end, steps))
    return np.asarray(radius * np.stack([np.cos(angle), np.sin(angle)], axis=1) + np.asarray(center))


def upright(points: Floats) -> Floats:
    """Points (n, 2) drawn in the x-z plane."""
    return np.insert(points, 1, 0.0, axis=1)


def moved(part: Part, offset: ArrayLike, yaw: float = 0.0, scale: ArrayLike = 1.0) -> Part:
    """Scale along the part's own axes, turn about z, then shift."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    turn = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)])
    return replace(part, vertices=part.vertices * np.asarray(scale) @ turn + np.asarray(offset), normals=None)
