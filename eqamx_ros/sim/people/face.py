"""A head: painted skin, eyes that follow the gaze, hair, and sometimes a beard or glasses.

Features are laid out in metres from the point between the eyes of a person of `NOMINAL_HEIGHT`, and in the
angle round the skull, from 0 at the nose to pi at the nape. Both halves share one texture.
"""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.sim.people import cloth
from eqamx_ros.sim.people.mannequin import Mannequin
from eqamx_ros.sim.people.rig import Transforms, carry, deform
from eqamx_ros.sim.people.skeleton import Posture
from eqamx_ros.sim.render.mesh import Part, transformed, vertex_normals
from eqamx_ros.sim.render.solids import blob, patch, sheet, wire
from eqamx_ros.sim.world.vectors import UP, frame, length, vector

NOMINAL_HEIGHT = 1.7
SKULL_AXIS = -0.072  # y of the vertical line about which the angle is taken
CHIN_TO_CROWN = (-0.16, 0.12)  # the heights that the texture spans
EYE_RADIUS = 0.0138
HAIRLINE = (0, 0.65, 0.95, 1.2, 1.38, 1.5, 1.95, 2.3, 3.2), (62, 58, 30, 2, -15, 20, 18, -45, -70)  # rad, mm
HAIR_COLORS = np.array(
    [(18, 15, 14), (28, 22, 20), (45, 30, 22), (85, 55, 32), (175, 135, 80), (130, 60, 28), (165, 162, 158)]
)
IRIS_COLORS = np.array([(40, 25, 18), (55, 34, 20), (85, 58, 30), (70, 105, 135), (80, 100, 70)])
# Shares of bald, short, tied back and long hair, by whether the person is female.
HAIR_SHARES = {False: (0.15, 0.75, 0.03, 0.07), True: (0.0, 0.15, 0.25, 0.6)}
BEARD_SHARE, GLASSES_SHARE = 0.35, 0.25


def build_head(
    rng: np.random.Generator, body: Mannequin, bones: Transforms, posed: Posture, skin: Floats, female: bool
) -> list[Part]:
    """The posed meshes of the head and neck, in the person's frame. `skin` is RGB in 0..1."""
    piece, head = body.pieces["head"], bones["head"]
    style = rng.choice(("bald", "short", "tied", "long"), p=HAIR_SHARES[female])
    hair = HAIR_COLORS[rng.integers(len(HAIR_COLORS))] / 255
    x, y, z = ((piece.average - body.average_eye) * NOMINAL_HEIGHT).T
    angle = np.arctan2(np.abs(x), y - SKULL_AXIS)
    fringe = rng.uniform(-0.025, 0.012)
    depth = 0.0 if style == "bald" else rng.uniform(0.003, 0.02 if style == "short" else 0.01)
    lift = _scalp(angle, z, fringe, 0.025) * depth * rng.uniform(0.8, 1.2, len(z)) / NOMINAL_HEIGHT
    vertices = piece.vertices + vertex_normals(piece.vertices, piece.faces) * lift[:, None]
    # The square root spends the texture's width on the face.
    uv = np.c_[np.sqrt(angle / np.pi), np.interp(z, CHIN_TO_CROWN, (0, 1))].clip(0.004, 0.996)
    texture = _paint(rng, skin, hair, None if style == "bald" else fringe, female)
    parts = [patch(deform(vertices, piece.weights, bones), piece.faces, uv, texture)]

    scale, iris = length(head[:, 0]) / NOMINAL_HEIGHT, IRIS_COLORS[rng.integers(len(IRIS_COLORS))] / 255
    for name in ("eye.R", "eye.L"):
        center = carry(head, body.joints[name])
        parts.append(transformed(_eyeball(iris), frame(posed.gaze, UP) * scale, center))
        if posed.lid is not None:
            parts += [transformed(part, posed.head * scale, center) for part in _eyelid(posed.lid, skin)]
    extras = _glasses(rng) if rng.random() < GLASSES_SHARE else []
    if style == "long":
        extras += _long_hair(rng, hair)
    elif style == "tied":
        drop = rng.uniform(0.04, 0.1)
        extras.append(blob(vector(0, -0.19, 0.07 - drop), np.diag((0.035, 0.035, drop)), hair))
    between_eyes = carry(head, body.joints["eye.R"] * (0, 1, 1))
    return parts + [transformed(part, head[:, :3] / NOMINAL_HEIGHT, between_eyes) for part in extras]


def _scalp(angle: Floats, z: Floats, fringe: float, softness: float) -> Floats:
    """0 on the face and neck, rising to 1 at `softness` metres inside the hairline."""
    line = np.interp(angle, *HAIRLINE) / 1000 + fringe * (1 - angle).clip(0, 0.7)
    return np.asarray(((z - line) / softness).clip(0, 1))


def _paint(
    rng: np.random.Generator, skin: Floats, hair: Floats, fringe: float | None, female: bool
) -> np.ndarray:
    angle, z = np.linspace(0, 1, cloth.SIZE) ** 2 * np.pi, np.linspace(*CHIN_TO_CROWN, cloth.SIZE)[::-1, None]

    def spot(at: float, width: float, height: Floats | float, thickness: float) -> Floats:
        return np.asarray(
            (2 - 2 * ((angle - at) / width) ** 2 - 2 * ((z - height) / thickness) ** 2).clip(0, 1)
        )

    strands = hair * (1 + 0.18 * cloth.noise(rng, 10, 150)[..., None])
    layers = [(spot(0.37, 0.22, 0.001, 0.011) * rng.uniform(0.3, 0.8), skin * (0.6, 0.52, 0.52))]
    if not female and rng.random() < BEARD_SHARE:
        jaw = spot(0.0, 1.45, -0.092 + 0.035 * angle**2, 0.044)
        layers.append((jaw * rng.uniform(0.35, 1.0), strands))
    lips = skin * (0.85, 0.58, 0.6) * ((1.0, 0.6, 0.7) if female and rng.random() < 0.3 else 1.0)
    layers.append((spot(0.0, 0.26, -0.069, 0.0095), lips))
    layers.append((spot(0.0, 0.26, -0.069, 0.0016), lips * 0.45))
    brow = 0.021 - 0.09 * (angle - 0.42) ** 2
    layers.append((spot(0.39, 0.3, brow, rng.uniform(0.003, 0.006)) * 0.9, hair * 0.6))
    if fringe is not None:
        layers.append((_scalp(angle, z, fringe, 0.006), strands))
    colors = skin * (1 + cloth.noise(rng, 20, 20)[..., None] * (0.012, 0.022, 0.022))
    for mask, color in layers:
        colors += mask[..., None] * (color - colors)
    return cloth.as_texture(colors)


def _eyeball(iris: Floats) -> Part:
    """An eyeball that is centred on the origin and looks along +x."""
    off_axis, around = np.array([0.001, 0.25, 0.5, 0.85, 1.3, 1.9])[:, None], np.linspace(0, 2 * np.pi, 11)
    x, y, z = np.broadcast_arrays(
        np.cos(off_axis), np.sin(off_axis) * np.cos(around), np.sin(off_axis) * np.sin(around)
    )
    part = sheet(np.stack([x, y, z], axis=-1) * EYE_RADIUS, np.ones(3))
    part.uv = np.c_[off_axis.repeat(len(around)) / 2 + 0.01, np.full(x.size, 0.5)]
    rings = np.repeat([np.full(3, 0.02), iris, (0.86, 0.84, 0.8)], (7, 9, 48), axis=0)
    part.texture = cloth.as_texture(np.tile(rings, (4, 1, 1)))
    return part


def _eyelid(edge: float, skin: Floats) -> list[Part]:
    """A lid and its lashes, round an eyeball at the origin of the head's frame."""
    rise, across = np.linspace(edge, 1.2, 5)[:, None], np.linspace(-1.4, 1.4, 9)
    x, y, z = np.broadcast_arrays(
        np.sin(across), np.cos(across) * np.cos(rise), np.cos(across) * np.sin(rise)
    )
    grid = np.stack([x, y, z], axis=-1) * EYE_RADIUS * 1.18
    return [sheet(grid, skin * (0.8, 0.75, 0.75)), wire(grid[0], 0.0011, skin * 0.2)]


def _long_hair(rng: np.random.Generator, color: Floats) -> list[Part]:
    """The outside and the inside of a curtain of hair from the crown, which leaves the face free."""
    end = -rng.uniform(0.09, 0.24)
    z = np.array([0.118, 0.105, 0.075, 0.03, -0.03, 0.6 * end, end])[:, None]
    spread = np.array([0.02, 0.5, 0.85, 1.0, 1.04, 1.0, 0.9])[:, None] * rng.uniform(1.0, 1.12)
    angle = np.linspace(1, -1, 19) * (np.pi - rng.uniform(0.85, 1.25)) + np.pi
    spread = spread * rng.uniform(0.96, 1.04, len(angle))
    grid = np.stack(
        np.broadcast_arrays(0.09 * spread * np.sin(angle), 0.112 * spread * np.cos(angle) + SKULL_AXIS, z),
        axis=-1,
    )
    grid[-1, :, 2] += rng.normal(0, 0.008, len(angle))
    return [sheet(grid, color), sheet(grid[:, ::-1], color * 0.6)]


def _glasses(rng: np.random.Generator) -> list[Part]:
    color, radius = cloth.cloth_color(rng) * 0.4, rng.uniform(0.0012, 0.003)
    turn = np.linspace(0, 2 * np.pi, 11)
    rim = np.c_[
        0.033 + 0.025 * np.cos(turn), 0.028 - 0.004 * np.cos(turn), rng.uniform(0.015, 0.023) * np.sin(turn)
    ]
    wires = (
        rim,
        np.array([(0.058, 0.024, 0.005), (0.072, 0.0, 0.007), (0.078, -0.09, 0.008)]),
        np.array([(0, 0.032, 0.006), (0.009, 0.032, 0.004)]),
    )
    return [wire(path * (side, 1, 1), radius, color) for path in wires for side in (-1, 1)]
