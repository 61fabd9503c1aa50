"""Dress a mannequin: a top and trousers cut from its suit, shoes, and the skin that the sleeves leave bare.

Lengths are shares of standing height. A place along an arm is 0 at the shoulder, 1 at the elbow and 2 at
the wrist.
"""

from dataclasses import dataclass

import numpy as np
from trimesh import unitize

from eqamx_ros.core.boxes import Floats
from eqamx_ros.sim.people import cloth
from eqamx_ros.sim.people.mannequin import BONES, SUFFIX, Mannequin
from eqamx_ros.sim.people.rig import Transforms, deform
from eqamx_ros.sim.render.mesh import Part, transformed, vertex_normals
from eqamx_ros.sim.render.solids import blob, patch

PALM_COLOR = np.array((0.87, 0.66, 0.56))  # palms are light on skin of any colour
WATCH_SHARE = 0.15
NAPE_HEIGHT, HIGH_COLLAR_SHARE = 0.855, 0.25
_ARM_BONES = [name.startswith(("upperarm", "lowerarm", "wrist", "finger")) for name in BONES]


@dataclass(frozen=True)
class _AlongArm:
    """Where rest vertices lie in relation to the nearer arm."""

    place: Floats  # (n,)
    axis: Floats  # (n, 3) how far one unit of `place` goes
    radial: Floats  # (n, 3) from the bone to the vertex


def dress(rng: np.random.Generator, body: Mannequin, bones: Transforms, skin: Floats) -> list[Part]:
    """The posed meshes of everything below the neck, in the person's frame. `skin` is RGB in 0..1."""
    cuff = rng.choice([rng.uniform(0.45, 0.75), rng.uniform(1.15, 1.6), 2.0], p=(0.33, 0.12, 0.55))
    hem = rng.uniform(0.49, 0.56)
    parts = [_top(rng, body, bones, cuff, hem, skin), _trousers(rng, body, bones, hem)]
    shoe_color = cloth.cloth_color(rng)
    for suffix in SUFFIX.values():
        parts.append(_bare_arm(rng, body, bones, suffix, cuff, skin))
        center = body.joints["foot" + suffix] * (1, 1, 0) + (0.0, 0.036, 0.025)
        shoe, foot = blob(center, np.diag((0.029, 0.08, 0.025)), shoe_color, 0.7), bones["foot" + suffix]
        parts.append(transformed(shoe, foot[:, :3], foot[:, 3]))
    return parts


def _top(
    rng: np.random.Generator, body: Mannequin, bones: Transforms, cuff: float, hem: float, skin: Floats
) -> Part:
    suit, bagginess = body.pieces["suit"], rng.random() ** 1.3
    arm, sleeve = _along_arm(body, suit.vertices), suit.weights[:, _ARM_BONES].sum(axis=1)
    normals, radius = vertex_normals(suit.vertices, suit.faces), np.linalg.norm(arm.radial, axis=1)
    collar = ((0.85 - suit.vertices[:, 2]) / 0.04).clip(0.3, 1)
    folds = rng.normal(0, 0.0004 + 0.0009 * bagginess, len(radius))
    ease = (0.004 + 0.007 * bagginess + folds) * collar * np.interp(arm.place * sleeve, (0, 2), (1, 0.5))
    vertices = suit.vertices + normals * ease[:, None]
    # A loose sleeve is a tube that ignores the arm's taper, and a long one slides over the wrist.
    width = np.interp(arm.place, (1.0, 1.8, 2.0), (0.031, 0.025, rng.uniform(0.015, 0.025)))
    vertices += unitize(arm.radial) * ((width - radius).clip(0) * bagginess * sleeve)[:, None]
    if cuff < 2:
        slide = (cuff - arm.place).clip(max=0)
    else:
        slide = (arm.place - 1.6).clip(0) * rng.uniform(0.0, 0.2 + 0.4 * bagginess)
    vertices += arm.axis * (slide * (sleeve > 0.5))[:, None]
    vertices[:, 2] = vertices[:, 2].clip(hem)

    covered = (suit.vertices[:, 2] > hem) & ((arm.place < cuff) | (sleeve < 0.5))
    faces = suit.faces[covered[suit.faces].any(axis=1)]
    round_arm = np.arccos(unitize(arm.radial)[:, 2].clip(-1, 1))
    sleeve_uv = np.c_[0.3 + 0.06 * round_arm, 0.76 - 0.33 * arm.place]
    uv = np.where((sleeve > 0.5)[:, None], sleeve_uv, np.c_[_round_trunk(vertices), 2.2 * vertices[:, 2] - 1])
    part = patch(
        deform(vertices, suit.weights, bones),
        faces,
        np.clip(uv, 0, 1),
        _with_neckline(rng, cloth.top_fabric(rng), skin),
    )
    # Renderers skip back faces, which would make the inside of a cuff transparent.
    at_cuff = ((arm.place > cuff - 0.2) & (sleeve > 0.5))[faces].any(axis=1)
    part.faces = np.concatenate([part.faces, part.faces[at_cuff, ::-1]])
    return part


def _with_neckline(rng: np.random.Generator, fabric: np.ndarray, skin: Floats) -> np.ndarray:
    """`fabric` with the throat painted on it, which leaves a smoother edge than cutting the mesh."""
    if rng.random() > HIGH_COLLAR_SHARE:
        angle, height = np.linspace(0, 5, cloth.SIZE), np.linspace(2, 1, cloth.SIZE)[:, None] / 2.2
        dip = rng.uniform(0.025, 0.06) * (1 - (angle / 1.4).clip(0, 1) ** rng.uniform(1, 2.5))
        fabric[height > NAPE_HEIGHT - dip] = cloth.as_texture(skin)
    return fabric


def _trousers(rng: np.random.Generator, body: Mannequin, bones: Transforms, hem: float) -> Part:
    suit = body.pieces["suit"]
    height = suit.vertices[:, 2]
    ease = 0.001 + ((0.48 - height) / 0.3).clip(0, 1) * rng.uniform(0.002, 0.013)
    vertices = suit.vertices + vertex_normals(suit.vertices, suit.faces) * ease[:, None]
    legs = (height < hem + 0.02) & (suit.weights[:, _ARM_BONES].sum(axis=1) < 0.5)
    faces, uv = suit.faces[legs[suit.faces].any(axis=1)], np.c_[_round_trunk(vertices), height * 1.5]
    return patch(deform(vertices, suit.weights, bones), faces, uv, cloth.trouser_fabric(rng))


def _bare_arm(
    rng: np.random.Generator, body: Mannequin, bones: Transforms, suffix: str, cuff: float, skin: Floats
) -> Part:
    piece, joints = body.pieces["arm" + suffix], body.joints
    place = _along_arm(body, piece.vertices).place
    wrist, index, little = (joints[name + suffix] for name in ("wrist", "finger2-1", "finger5-1"))
    palm = unitize(np.cross(index - wrist, little - wrist))
    palm *= -np.sign(palm[2])  # at rest both palms face down
    # The texture runs from the back of the hand to the palm in u, and from shoulder to fingertip in v.
    uv = np.c_[0.5 + 0.48 * vertex_normals(piece.vertices, piece.faces) @ palm, place / 3]
    u, along = np.linspace(0, 1, 32), np.linspace(3, 0, cloth.SIZE)[:, None]
    lighter = ((u - 0.55) * 3).clip(0, 1) * ((along - 1.95) * 8).clip(0, 1) * 0.45
    colors = skin + lighter[..., None] * (PALM_COLOR - skin)
    colors *= 1 + cloth.noise(rng, 60, 60)[:, :32, None] * (0.012, 0.022, 0.022)
    if rng.random() < WATCH_SHARE:
        colors[np.abs(along[:, 0] - 1.88) < 0.04] = cloth.cloth_color(rng)
    faces = piece.faces[(place > cuff - 0.2)[piece.faces].any(axis=1)]
    return patch(deform(piece.vertices, piece.weights, bones), faces, uv, cloth.as_texture(colors))


def _along_arm(body: Mannequin, vertices: Floats) -> _AlongArm:
    shoulder, elbow, wrist = (body.joints[name + ".R"] for name in ("upperarm01", "lowerarm01", "wrist"))
    mirror = np.where(vertices[:, :1] < 0, (-1, 1, 1), 1)
    offset = vertices * mirror - elbow
    below = offset @ (unitize(wrist - elbow) + unitize(elbow - shoulder)) > 0
    axis = np.where(below[:, None], wrist - elbow, elbow - shoulder)
    along = (offset * axis).sum(axis=1) / (axis * axis).sum(axis=1)
    return _AlongArm(1 + along, axis * mirror, (offset - axis * along[:, None]) * mirror)


def _round_trunk(vertices: Floats) -> Floats:
    """A texture coordinate from the navel to the spine; mirrored, so that there is no seam."""
    return np.asarray(np.arctan2(np.abs(vertices[:, 0]), vertices[:, 1] - 0.015) / 5)
