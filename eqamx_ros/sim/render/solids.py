"""Boxes, tubes, ellipsoids and turned shapes, from which people, rooms and some things are built."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from trimesh import unitize

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Vector
from eqamx_ros.sim.render.mesh import Part, merged, vertex_normals, with_faces
from eqamx_ros.sim.world.vectors import frame

WHITE = (1.0, 1.0, 1.0)
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], dtype=float)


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
    """Points (n, 2) as x and z of points (n, 3)."""
    return np.insert(points, 1, 0.0, axis=1)


def patch(vertices: Floats, faces: np.ndarray, uv: Floats, texture: np.ndarray) -> Part:
    """A smooth part with a `texture`, of only those `vertices` (n, 3) and `uv` (n, 2) that `faces` use."""
    part = with_faces(Part(vertices, faces, (*WHITE, 1.0), uv=uv, texture=texture), faces)
    return replace(part, normals=vertex_normals(part.vertices, part.faces))


def sheet(grid: Floats, color: Floats) -> Part:
    """The surface through a (rows, columns, 3) grid. Seen from outside, rows run down and columns right."""
    index = np.arange(grid[..., 0].size).reshape(grid.shape[:2])
    corners = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    faces = np.stack(corners, axis=-1).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    vertices = grid.reshape(-1, 3)
    return Part(
        vertices,
        faces,
        (float(color[0]), float(color[1]), float(color[2]), 1.0),
        vertex_normals(vertices, faces),
    )


def blob(center: Floats, axes: Floats, color: Floats, roundness: float = 1.0, rings: int = 8) -> Part:
    """An ellipsoid, or a cushion or box as `roundness` nears 0. The columns of `axes` are its half axes."""
    down, around = np.meshgrid(
        np.linspace(0.01, np.pi - 0.01, rings), np.linspace(0.26, 0.26 + 2 * np.pi, 13)
    )
    sphere = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    sphere = sphere.transpose(1, 0, 2).round(1)
    return sheet((np.sign(sphere) * np.abs(sphere) ** roundness) @ axes.T + center, color)


def wire(path: Floats, radius: float, color: Floats) -> Part:
    """A four-sided wire along (n, 3) points."""
    along = unitize(np.gradient(path, axis=0))
    first = unitize(np.cross(along, (0.31, 0.9, 0.29)))  # any direction that no wire of ours takes
    turn = np.linspace(0, 2 * np.pi, 5)[:, None]
    ring = first[:, None] * np.cos(turn) + np.cross(first, along)[:, None] * np.sin(turn)
    return sheet(path[:, None] + ring * radius, color)
