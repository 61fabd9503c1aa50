"""Render a world: a picture, a label for every pixel, and what is seen of each thing."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.data.world import Camera, Sighting, World
from eqamx_ros.sim.people.body import build_body
from eqamx_ros.sim.render.assets import load_asset, thing_parts
from eqamx_ros.sim.render.rasterizer import Rasterizer
from eqamx_ros.sim.render.room import build_room
from eqamx_ros.sim.world.space import on_things

# Labels. Those from 1 up are a thing's index plus one.
BACKGROUND = 0
SPEAKER = 250
BYSTANDER = 251
SURFACE = 252
CLUTTER = 253  # the robot's arm

_GRAIN_SIDE = 256


@dataclass(frozen=True)
class Shot:
    """One camera's picture, with its labels and its things' boxes."""

    rgb: np.ndarray  # uint8 (H, W, 3)
    labels: np.ndarray  # uint8 (H, W)
    sighting: Sighting


class Renderer:
    """Builds a world's meshes once, and renders them from any number of cameras. Use it in a `with` block."""

    def __init__(self, world: World) -> None:
        self._world = world
        people = ((SPEAKER, world.speaker), (BYSTANDER, world.bystander))
        # Near things come first, so that the depth test spares shading what they hide.
        parts = [(label, part) for label, person in people if person for part in build_body(person)]
        parts += [
            (index + 1, part) for index, thing in enumerate(world.things) for part in thing_parts(thing)
        ]
        room = build_room(world, [part for _, part in parts])
        for label, group in ((CLUTTER, room.clutter), (SURFACE, room.surface), (BACKGROUND, room.backdrop)):
            parts += [(label, part) for part in group]
        self._landmarks = [on_things([thing], load_asset(thing.mesh).landmarks)[0] for thing in world.things]
        self._rasterizer = Rasterizer(parts, room.light)

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self._rasterizer.close()

    def shoot(self, camera: Camera) -> Shot:
        """Render the world from `camera`. The same camera always gives the same shot."""
        rgb, labels = self._rasterizer.draw(camera)
        place = [round(abs(coordinate) * 1000) for coordinate in camera.position]
        rgb = _with_camera_noise(rgb, np.random.default_rng([self._world.seed, *place]))
        boxes, visibility = np.zeros((len(self._landmarks), 4)), np.zeros(len(self._landmarks))
        for index, landmarks in enumerate(self._landmarks):
            mask = (labels == index + 1).view(np.uint8)
            x, y, width, height = cv2.boundingRect(mask)
            if width:
                boxes[index] = x, y, x + width, y + height
                visibility[index] = _share_seen(camera.project(landmarks), mask)
        return Shot(rgb, labels, Sighting(boxes, visibility))

    def depth(self, camera: Camera) -> Floats:
        """What a depth camera would give: (H, W) metres along the optical axis."""
        return self._rasterizer.measure(camera)


def _share_seen(projected: Floats, mask: np.ndarray) -> float:
    """The share of a thing's landmarks, `projected` (n, 3), within a pixel of its `mask`; never zero."""
    framed = (projected[:, 2] > 0) & ((projected[:, :2] >= 0) & (projected[:, :2] < mask.shape[::-1])).all(1)
    x, y = projected[framed, :2].astype(int).T
    return max(int(cv2.dilate(mask, np.ones((3, 3), np.uint8))[y, x].sum()), 1) / len(projected)


@functools.cache
def _grain() -> np.ndarray:
    """A field of sensor noise, drawn once: fresh noise would cost as much as all the other effects."""
    return np.random.default_rng(0).standard_normal((_GRAIN_SIDE, _GRAIN_SIDE, 3), dtype=np.float32)


def _with_camera_noise(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A uint8 (H, W, 3) render with a real camera's blur, uneven exposure, noise and flare."""
    height, width = rgb.shape[:2]
    picture = cv2.GaussianBlur(rgb, (0, 0), rng.triangular(0.4, 0.5, 1.0)).astype(np.float32)
    gain = rng.uniform(0.9, 1.1) * rng.normal(1, 0.045, (3, 4, 1)) * rng.normal(1, 0.012, 3)
    picture *= cv2.resize(gain.astype(np.float32), (width, height))
    grain = np.roll(_grain(), tuple(rng.integers(_GRAIN_SIDE, size=2)), axis=(0, 1)) * rng.uniform(0.5, 4.0)
    picture += np.tile(grain, (height // _GRAIN_SIDE + 1, width // _GRAIN_SIDE + 1, 1))[:height, :width]
    picture += rng.uniform(0, 8)  # flare lifts the blacks
    return np.asarray(picture.clip(0, 255).astype(np.uint8))
