"""Read a model from the furniture libraries of Sweet Home 3D, where Debian installs them."""

import functools
import io
import os
import re
import zipfile
from pathlib import Path, PurePosixPath

import fast_simplification
import numpy as np
import trimesh
from scipy.spatial import KDTree

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import SetupError
from eqamx_ros.sim.render.mesh import Part

_FOLDER_VARIABLE = "EQAMX_FURNITURE"
_DEBIAN_FOLDER = "/usr/share/sweethome3d/furniture"
_Y_UP_TO_Z_UP = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])
_FACE_BUDGET = 3000  # a thing is about 100 pixels wide, and software rendering pays for every face
_FEW_FACES = 150  # a part this simple is left alone
_TEXTURE_SIDE = 256
_FAINTEST = 0.45  # opacity below which glass would vanish


@functools.cache
def _archives(folder: str) -> dict[str, Path]:
    """The library that holds each file."""
    holders = {}
    for path in sorted(Path(folder).glob("*.sh3f")):
        try:
            with zipfile.ZipFile(path) as archive:
                holders.update(dict.fromkeys(archive.namelist(), path))
        except (OSError, zipfile.BadZipFile) as error:
            raise SetupError(f"cannot read {path}: {error}; reinstall sweethome3d-furniture") from error
    return holders


def read_model(file: str) -> list[Part]:
    """The simplified meshes of the model at `file` in a library, in its own units: z up, front at -y."""
    folder = os.environ.get(_FOLDER_VARIABLE) or _DEBIAN_FOLDER
    if file not in _archives(folder):
        raise SetupError(
            f"the simulator's mesh {file} is not in {folder}; run `sudo apt install sweethome3d-furniture`, "
            f"or set {_FOLDER_VARIABLE} to a folder of its .sh3f files"
        )
    with zipfile.ZipFile(_archives(folder)[file]) as archive:
        rotation = _Y_UP_TO_Z_UP @ _stated_rotation(archive, file)
        home = f"{PurePosixPath(file).parent}/"
        beside = {
            name[len(home) :]: archive.read(name) for name in archive.namelist() if name.startswith(home)
        }
    resolver = trimesh.resolvers.ZipResolver({name: io.BytesIO(data) for name, data in beside.items()})
    scene = trimesh.load_scene(io.BytesIO(beside[PurePosixPath(file).name]), "obj", resolver=resolver)
    meshes = [mesh for mesh in scene.dump() if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces) > 1]
    keep = _FACE_BUDGET / sum(len(mesh.faces) for mesh in meshes)
    return [_as_part(mesh, rotation, keep) for mesh in meshes]


def _stated_rotation(archive: zipfile.ZipFile, file: str) -> Floats:
    """The turn that the library's index gives to stand a model upright."""
    index = archive.read("PluginFurnitureCatalog.properties").decode("latin1")
    number = re.search(rf"^model#(\d+)=/{re.escape(file)}", index, re.MULTILINE)
    stated = number and re.search(rf"^modelRotation#{number[1]}=(.+)", index, re.MULTILINE)
    return np.array(stated[1].split(), dtype=float).reshape(3, 3) if stated else np.eye(3)


def _as_part(mesh: trimesh.Trimesh, rotation: Floats, keep: float) -> Part:
    material = getattr(mesh.visual, "material", None)
    image, uv = getattr(material, "image", None), getattr(mesh.visual, "uv", None)
    opacity = max(float(np.ravel(getattr(material, "kwargs", {}).get("d", 1))[0]), _FAINTEST)
    red, green, blue = np.array(getattr(material, "diffuse", (180, 180, 180)))[:3] / 255
    texture = None
    if image is not None and uv is not None and min(image.size) > 2:  # trimesh makes up a 2x2 one
        texture = np.array(image.convert("RGB").resize((_TEXTURE_SIDE, _TEXTURE_SIDE)))
        red = green = blue = 1.0
    mesh.merge_vertices(merge_tex=texture is None, merge_norm=True)
    vertices, faces = np.array(mesh.vertices), np.array(mesh.faces)
    wanted = max(int(keep * len(faces)), _FEW_FACES)
    if wanted < len(faces):
        # The simplifier's error threshold is absolute, so it is given every mesh at one size.
        extent = np.ptp(vertices, axis=0).max()
        vertices, faces = fast_simplification.simplify(vertices / extent, faces, target_count=wanted, agg=5)
        vertices = vertices * extent
    uv = (
        None
        if texture is None
        else np.array(getattr(mesh.visual, "uv", ()))[KDTree(mesh.vertices).query(vertices)[1]]
    )
    return Part(vertices @ rotation.T, faces, (red, green, blue, opacity), uv=uv, texture=texture)
