"""Unposed bodies from the `anny` body model, simplified once and kept in the user's cache.

Loading `anny` takes two minutes the first time and imports torch every time, while the cached arrays load at
once. Rest shapes have a height of 1 and the hips above the origin, and face +y with the right hand at +x.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.resources import cache_folder
from eqamx_ros.sim.render.mesh import vertex_normals

CACHE_NAME = "mannequin-1.npz"  # count up when the distillate changes
SUFFIX = {1: ".R", -1: ".L"}
_PHALANGES = [f"finger{finger}-{joint}" for finger in range(1, 6) for joint in (1, 2, 3)]
_LIMBS = ["clavicle", "upperarm01", "lowerarm01", "lowerarm02", "wrist", "upperleg01", "lowerleg01", "foot"]
# The bones that we pose. Each of anny's others moves with its nearest ancestor among these.
_SIDED = [name + suffix for suffix in SUFFIX.values() for name in _LIMBS + _PHALANGES]
BONES = ("root", "spine04", "spine02", "neck01", "head", *_SIDED)
_TIPS = {f"finger{n}-4{suffix}": f"finger{n}-3{suffix}" for suffix in SUFFIX.values() for n in range(1, 6)}
JOINTS = (*BONES, "eye.R", "eye.L", *_TIPS)

# Triangles kept of each piece. The suit is MakeHuman's skin-tight helper, from which clothes are cut.
TRIANGLES = {"head": 3400, "arm.R": 1700, "arm.L": 1700, "suit": 3000}
# MakeHuman's fixed vertex numbering.
_SKIN_END, _SUIT_START, _SUIT_END = 13380, 15328, 18002


@dataclass(frozen=True)
class Piece:
    """One region of the body."""

    vertices: Floats  # (n, 3)
    average: Floats  # (n, 3) the same vertices on the mean body, where paint is laid out
    faces: np.ndarray  # (m, 3)
    weights: Floats  # (n, len(BONES))


@dataclass(frozen=True)
class Mannequin:
    """One unposed, unclothed body."""

    pieces: dict[str, Piece]
    joints: dict[str, Floats]  # the root of each bone, the eyes and the fingertips
    average_eye: Floats  # between the eyes of the mean body


def draw_mannequin(rng: np.random.Generator, female: bool) -> Mannequin:
    """A random blend of the stored builds of one sex."""
    stored = _load()
    builds = len(stored["joints"]) // 2
    blend = np.roll(np.r_[rng.dirichlet(np.full(builds, 0.25)), np.zeros(builds)], builds * female)
    pieces = {
        name: Piece(
            np.tensordot(blend, stored[f"{name} vertices"], 1),
            stored[f"{name} vertices"].mean(axis=0),
            stored[f"{name} faces"],
            stored[f"{name} weights"],
        )
        for name in TRIANGLES
    }
    joints = dict(zip(JOINTS, np.tensordot(blend, stored["joints"], 1), strict=True))
    return Mannequin(pieces, joints, stored["joints"][:, JOINTS.index("eye.R")].mean(axis=0) * (0, 1, 1))


@cache
def _load() -> dict[str, np.ndarray]:
    path = cache_folder() / CACHE_NAME
    try:
        with np.load(path) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, BadZipFile):  # absent or damaged
        arrays = _distil()
    with atomic_path(path) as partial:
        np.savez(partial, **arrays)
    return arrays


def _distil() -> dict[str, Any]:
    import anny
    import torch

    # This topology is MakeHuman's, which is CC0. Anny's smplx topology is not for commercial use.
    model = anny.Anny(rig="makehuman", topology="anny-full", skinning_method="lbs").to(dtype=torch.float32)
    builds = product((0.0, 1.0), (0.25, 1.0), ((0.75, 0.7), (0.9, 0.15)))
    shapes = [_rest_shape(model, sex, weight, age, muscle) for sex, weight, (age, muscle) in builds]
    vertices, joints = (np.stack(arrays) for arrays in zip(*shapes, strict=True))
    weights, mean = _merged_weights(model), vertices.mean(axis=0)
    faces = _base_faces(Path(anny.__file__).parent / "data/mpfb2/3dobjs/base.obj")

    number = np.arange(len(mean))
    skin = number < _SKIN_END
    regions = {
        "head": skin & (mean[:, 2] > 0.79) & (np.abs(mean[:, 0]) < 0.068),
        "arm.R": skin & (mean[:, 0] > 0.125) & (mean[:, 2] > 0.45),
        "arm.L": skin & (mean[:, 0] < -0.125) & (mean[:, 2] > 0.45),
        "suit": (number >= _SUIT_START) & (number < _SUIT_END) & (mean[:, 2] > 0.03),
    }
    arrays = {"joints": joints}
    for name, inside in regions.items():
        source, shift, kept = _decimate(mean, faces[inside[faces].all(axis=1)], TRIANGLES[name])
        arrays[f"{name} vertices"] = (vertices[:, source] + shift).astype(np.float32)
        arrays[f"{name} faces"], arrays[f"{name} weights"] = kept, weights[source]
    return arrays


def _base_faces(path: Path) -> np.ndarray:
    """The triangles (m, 3) of MakeHuman's base mesh. Anny keeps the suit's vertices but drops its faces.

    They stay in the file's order, which trimesh's loader would change, and with it every simplified body.
    """
    rows = [line.split()[1:] for line in path.read_text().splitlines() if line.startswith("f ")]
    quads = np.array([[int(corner.split("/")[0]) - 1 for corner in row] for row in rows])
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _rest_shape(model: Any, sex: float, weight: float, age: float, muscle: float) -> tuple[Floats, Floats]:
    output = model(phenotype_kwargs={"gender": sex, "weight": weight, "age": age, "muscle": muscle})
    vertices, heads, tails = (
        output[key][0].detach().numpy() * (-1, -1, 1)
        for key in ("rest_vertices", "rest_bone_heads", "rest_bone_tails")
    )
    bone = list(model.bone_labels).index
    joints = np.array([tails[bone(_TIPS[name])] if name in _TIPS else heads[bone(name)] for name in JOINTS])
    floor, crown = vertices[:_SKIN_END, 2].min(), vertices[:_SKIN_END, 2].max()
    origin = (0.0, heads[bone("upperleg01.R"), 1], floor)
    return (vertices - origin) / (crown - floor), (joints - origin) / (crown - floor)


def _merged_weights(model: Any) -> Floats:
    dense = model.dense_vertex_bone_weights.numpy()
    merged = np.zeros((len(dense), len(BONES)), np.float32)
    for bone in range(dense.shape[1]):
        owner = bone
        while model.bone_labels[owner] not in BONES:
            owner = int(model.bone_parents[owner])
        merged[:, BONES.index(model.bone_labels[owner])] += dense[:, bone]
    return merged


def _decimate(vertices: Floats, faces: np.ndarray, count: int) -> tuple[np.ndarray, Floats, np.ndarray]:
    """Simplify a mesh to about `count` triangles.

    Returns each new vertex's nearest old one (n,), its offset from that (n, 3), and the new faces (m, 3).
    """
    from fast_simplification import simplify
    from scipy.spatial import KDTree

    used, renumbered = np.unique(faces, return_inverse=True)
    old, faces = vertices[used] * 1000, renumbered.reshape(-1, 3)  # its thresholds suit millimetres
    new, kept = simplify(old, faces, target_count=count, agg=5)
    # Normals tell the facing sides of two fingers apart.
    tree = KDTree(np.c_[old, 3 * vertex_normals(old, faces)])
    nearest = tree.query(np.c_[new, 3 * vertex_normals(new, kept)])[1]
    return used[nearest], (new - old[nearest]) / 1000, kept
