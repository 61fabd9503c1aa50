"""A person's visible body, which takes the pose that `skeleton.pose` reports."""

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Person
from eqamx_ros.sim.people.cloth import cloth_color
from eqamx_ros.sim.people.clothes import dress
from eqamx_ros.sim.people.face import build_head
from eqamx_ros.sim.people.mannequin import draw_mannequin
from eqamx_ros.sim.people.rig import fit_bones
from eqamx_ros.sim.people.skeleton import SEAT_HEIGHT, Posture, placement, posture
from eqamx_ros.sim.render.mesh import Part, transformed
from eqamx_ros.sim.render.solids import blob, wire
from eqamx_ros.sim.world.vectors import vector

# From very light to very dark; a person's skin lies anywhere along the way.
SKIN_TONES = np.array([(246, 212, 194), (228, 180, 152), (200, 150, 112), (150, 102, 72), (70, 46, 36)]) / 255


def build_body(person: Person, posed: Posture | None = None) -> list[Part]:
    """A person's meshes in the world frame, with a seat if they sit. `posed` replaces their own posture.

    The same person always gives the same parts.
    """
    rng = np.random.default_rng(person.seed)
    posed = posed or posture(person)
    female = bool(rng.random() < np.interp(person.height, (1.55, 1.85), (0.85, 0.15)))
    mannequin, skin = draw_mannequin(rng, female), _skin_color(rng)
    bones = fit_bones(rng, mannequin.joints, posed)
    parts = dress(rng, mannequin, bones, skin) + build_head(rng, mannequin, bones, posed, skin, female)
    if person.sitting:
        parts += _seat(rng)
    rotation, origin = placement(person)
    return [transformed(part, rotation, origin) for part in parts]


def _skin_color(rng: np.random.Generator) -> Floats:
    index, share = divmod(rng.uniform(0, len(SKIN_TONES) - 1), 1)
    lighter, darker = SKIN_TONES[int(index) : int(index) + 2]
    return np.asarray((lighter + share * (darker - lighter)) * rng.uniform(0.98, 1.02, 3))


def _seat(rng: np.random.Generator) -> list[Part]:
    kind, color = rng.choice(("stool", "chair", "sofa"), p=(0.2, 0.55, 0.25)), cloth_color(rng)

    def block(y: float, z: float, *half_size: float) -> Part:
        return blob(vector(0, y, z), np.diag(half_size), color, roundness=0.2)

    if kind == "sofa":
        width = rng.uniform(0.35, 0.8)
        return [block(0, SEAT_HEIGHT / 2, width, 0.27, SEAT_HEIGHT / 2), block(-0.29, 0.45, width, 0.1, 0.45)]
    parts = [block(0.02, SEAT_HEIGHT - 0.025, 0.21, 0.21, 0.025)]
    if kind == "chair":
        parts.append(block(-0.2, 0.72, 0.21, 0.018, rng.uniform(0.12, 0.26)))
    for x in (-0.17, 0.17):
        for y, top in ((0.18, SEAT_HEIGHT - 0.02), (-0.18, 0.7 if kind == "chair" else SEAT_HEIGHT - 0.02)):
            parts.append(wire(np.array([(x, y, 0.0), (x, y, top)]), 0.02, color * 0.5))
    return parts
