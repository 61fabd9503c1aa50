"""Turn a `Thing` into painted parts in the world. Meshes are prepared once, and kept on disk."""

import functools
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import trimesh

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.resources import cache_folder
from eqamx_ros.data.world import Thing, Vector
from eqamx_ros.sim.render.mesh import Part, merged, moved, with_faces
from eqamx_ros.sim.render.produce import PRODUCE
from eqamx_ros.sim.render.solids import box
from eqamx_ros.sim.render.wares import WARES
from eqamx_ros.sim.world.catalogue import CATALOGUE, CatalogueEntry
from eqamx_ros.sim.world.kinds import SHAPES
from eqamx_ros.sim.world.optics import axes

_CACHE_FORMAT = 1  # raise it when `library.read_model` changes what it returns
_FIELDS = ("vertices", "faces", "rgba", "uv", "texture")
_PAINTED_SHARE = 0.75  # of what is seen, so that the paint is the colour that a person would name
_DARKEST_DETAIL = 0.45  # a texture shows through paint as shading no darker than this
_PROBES = 12000
_PROBE_GRID = 28
_VIEWS = [axes(heading, pitch, 0) for heading in (20, 110, 200, 290) for pitch in (20, 55)]
_LANDMARKS = 160


@dataclass(frozen=True)
class Asset:
    """A thing's meshes, scaled to fill the centred unit cube."""

    parts: list[Part]
    shares: Floats  # (parts,) of what is seen from round about and above
    landmarks: Floats  # (n, 3) spread evenly over what is seen


def thing_parts(thing: Thing) -> list[Part]:
    """A thing's parts in the world frame."""
    asset = load_asset(thing.mesh)
    parts = asset.parts if thing.tint is None else _painted(asset, thing.tint)
    return [moved(part, thing.center, thing.yaw, thing.size) for part in parts]


@functools.cache
def load_asset(key: str) -> Asset:
    """The meshes of a key of CATALOGUE or of SHAPES."""
    model = CATALOGUE.get(key) or CatalogueEntry(key, (1, 1, 1))
    if key in SHAPES:
        corners = np.array(SHAPES[key].blocks).reshape(-1, 2, 3)
        parts = [merged([box((low + high) / 2, high - low) for low, high in corners])]
    else:
        parts = library_parts(model.file) if model.file else (PRODUCE | WARES)[key]()
    parts = _in_unit_cube(_left_one(parts) if model.pair else parts)
    points, owners = _seen_points([moved(part, (0, 0, 0), scale=model.size) for part in parts])
    shares = np.bincount(owners, minlength=len(parts)) * [part.rgba[3] for part in parts]
    landmarks = points[np.random.default_rng(0).integers(len(points), size=_LANDMARKS)] / model.size
    return Asset(parts, shares / shares.sum(), landmarks)


@functools.cache
def library_parts(file: str) -> list[Part]:
    """The meshes of a Sweet Home 3D model, scaled to fill the centred unit cube, and cached on disk."""
    path = cache_folder() / f"meshes-{_CACHE_FORMAT}" / f"{file.replace('/', '-')}.npz"
    try:
        return _read_cached(path)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        from eqamx_ros.sim.render.library import read_model  # slow to import, and needed only once

        _write_cached(path, _in_unit_cube(_by_material(read_model(file))))
        return _read_cached(path)


def _write_cached(path: Path, parts: list[Part]) -> None:
    arrays = {f"{name}{index}": getattr(part, name) for index, part in enumerate(parts) for name in _FIELDS}
    with atomic_path(path) as partial:
        np.savez(
            partial, count=len(parts), **{key: value for key, value in arrays.items() if value is not None}
        )


def _read_cached(path: Path) -> list[Part]:
    with np.load(path, allow_pickle=False) as stored:
        found = [{name: stored.get(f"{name}{index}") for name in _FIELDS} for index in range(stored["count"])]
    return [Part(**{**fields, "rgba": tuple(fields["rgba"].tolist())}) for fields in found]


def _by_material(parts: list[Part]) -> list[Part]:
    groups: dict[object, list[Part]] = {}
    for part in parts:
        groups.setdefault(part.rgba if part.texture is None else part.texture.tobytes(), []).append(part)
    return [merged(group) for group in groups.values()]


def _in_unit_cube(parts: list[Part]) -> list[Part]:
    used = np.concatenate([part.vertices[part.faces.ravel()] for part in parts])
    low, high = used.min(0), used.max(0)
    return [replace(part, vertices=(part.vertices - (low + high) / 2) / (high - low)) for part in parts]


def _left_one(parts: list[Part]) -> list[Part]:
    halves = (with_faces(part, part.faces[part.vertices[part.faces, 0].mean(1) < 0]) for part in parts)
    return [half for half in halves if len(half.faces)]


def _seen_points(parts: list[Part]) -> tuple[Floats, np.ndarray]:
    """Points (n, 3) that show from round about and above, and the index (n,) of each one's part."""
    rng = np.random.default_rng(0)
    triangles = np.concatenate([part.vertices[part.faces] for part in parts])
    owners = np.repeat(np.arange(len(parts)), [len(part.faces) for part in parts])
    areas = trimesh.triangles.area(triangles)
    chosen = rng.choice(len(areas), _PROBES, p=areas / areas.sum())
    points = (rng.dirichlet((1, 1, 1), _PROBES)[..., None] * triangles[chosen]).sum(1)
    cell = np.ptp(points, axis=0).max() / _PROBE_GRID
    seen = []
    for view in _VIEWS:
        optical = points @ view.T
        near_first = np.argsort(optical[:, 2])
        cells = np.floor(optical[near_first, :2] / cell).astype(int) @ (1, 8 * _PROBE_GRID)
        seen.append(near_first[np.unique(cells, return_index=True)[1]])
    front = np.concatenate(seen)
    return points[front], owners[chosen[front]]


def _painted(asset: Asset, tint: Vector) -> list[Part]:
    """Paint the most visible parts until the paint dominates; small details keep their own colours."""
    parts, covered = list(asset.parts), 0.0
    for index in np.argsort(-asset.shares):
        if covered >= _PAINTED_SHARE:
            break
        part, shade = parts[index], 0.9 if covered else 1.0  # neighbouring parts stay distinct
        texture = None if part.texture is None else _as_shading(part.texture)
        parts[index] = replace(
            part, rgba=(shade * tint[0], shade * tint[1], shade * tint[2], 1.0), texture=texture
        )
        covered += asset.shares[index]
    return parts


def _as_shading(texture: np.ndarray) -> np.ndarray:
    brightness = texture[..., 1].astype(np.float32) + texture[..., 0]
    shading = (brightness / max(float(np.median(brightness[::4, ::4])), 1.0)).clip(_DARKEST_DETAIL, 1)
    return np.repeat((255 * shading).astype(np.uint8)[..., None], 3, axis=2)
