"""Draw labelled parts with MuJoCo, without a display. The only module that imports MuJoCo."""

import functools
import math
import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import trimesh

from eqamx_ros.core.errors import SetupError
from eqamx_ros.data.world import Camera
from eqamx_ros.sim.render.mesh import Part
from eqamx_ros.sim.render.shadows import Light
from eqamx_ros.sim.world.optics import PICTURE

_NEAR, _FAR = 0.04, 15.0  # metres
_SAMPLES = 4  # doubles the time to draw, but a finger or a fork is only a few pixels wide
_SMALLEST_AREA = 5e-8  # square metres: MuJoCo refuses a mesh with next to none


@functools.cache
def _start() -> tuple[Any, Any]:
    """MuJoCo and one OpenGL context for the whole process, which keeps its compiled shaders."""
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")
    try:
        import mujoco

        context = mujoco.GLContext(*PICTURE)
        context.make_current()
    except Exception as error:  # each backend fails in a way of its own
        cause = " ".join(str(error).split()) or type(error).__name__
        raise SetupError(
            f"the renderer cannot start ({cause}); install mujoco with pip, "
            "and run `sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri`"
        ) from error
    return mujoco, context


class Rasterizer:
    """Parts uploaded once, to be drawn from any number of cameras. Label 0 is left out of label pictures."""

    def __init__(self, parts: Sequence[tuple[int, Part]], light: Light) -> None:
        self._mujoco, self._gl = mujoco, _ = _start()
        self._gl.make_current()
        self._fill = light.fill
        drawn = [(label, part) for label, part in parts if _has_area(part)]
        model = self._compile([part for _, part in drawn], light)
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        self._scene = mujoco.MjvScene(model, maxgeom=len(drawn) + 1)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, mujoco.MjvOption(), None, mujoco.MjvCamera(), everything, self._scene
        )
        for geom in self._scene.geoms[: self._scene.ngeom]:
            geom.segid = drawn[geom.objid][0] - 1  # MuJoCo draws the id plus one, and skips -1
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._set_flag(flag, False)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def close(self) -> None:
        """Free the meshes and textures."""
        self._gl.make_current()
        self._context.free()
        del self._context  # drawing with a freed one could crash the process

    def draw(self, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
        """A camera's uint8 picture (H, W, 3), and the label of each pixel (H, W)."""
        self._aim(camera)
        return self._pass(camera, labels=False).copy(), self._pass(camera, labels=True)[..., 0].copy()

    def measure(self, camera: Camera) -> np.ndarray:
        """float32 (H, W) metres along the optical axis, as a depth camera gives them."""
        self._aim(camera)
        self._pass(camera, labels=False)  # the pass for labels leaves out the room
        buffer = np.empty((camera.height, camera.width), np.float32)
        viewport = self._mujoco.MjrRect(0, 0, camera.width, camera.height)
        self._mujoco.mjr_readPixels(None, buffer, viewport, self._context)
        return np.asarray(_NEAR * _FAR / (_FAR - buffer[::-1] * (_FAR - _NEAR)))

    def _aim(self, camera: Camera) -> None:
        self._gl.make_current()
        if (camera.width, camera.height) != (self._context.offWidth, self._context.offHeight):
            self._mujoco.mjr_resizeOffscreen(camera.width, camera.height, self._context)
            self._mujoco.mjr_setBuffer(self._mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        _, down, forward = np.array(camera.rotation)
        top = _NEAR * math.tan(math.radians(camera.fov_y) / 2)
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = camera.position, forward, -down
            eye.frustum_near, eye.frustum_far, eye.frustum_top, eye.frustum_bottom = _NEAR, _FAR, top, -top
            eye.frustum_center = eye.frustum_width = 0.0
        # Upright faces get little of the main light, so a level camera needs more fill than one above.
        lamp = self._scene.lights[0]
        lamp.dir, lamp.diffuse = forward, (self._fill * (1.5 - 0.7 * abs(forward[2])),) * 3

    def _pass(self, camera: Camera, labels: bool) -> np.ndarray:
        self._set_flag("SEGMENT", labels)
        self._set_flag("IDCOLOR", labels)
        viewport = self._mujoco.MjrRect(0, 0, camera.width, camera.height)
        pixels = np.empty((camera.height, camera.width, 3), np.uint8)
        self._mujoco.mjr_render(viewport, self._scene, self._context)
        self._mujoco.mjr_readPixels(pixels, None, viewport, self._context)
        return pixels[::-1]

    def _set_flag(self, name: str, value: bool) -> None:
        self._scene.flags[getattr(self._mujoco.mjtRndFlag, f"mjRND_{name}")] = value

    def _compile(self, parts: Sequence[Part], light: Light) -> Any:
        spec = self._mujoco.MjSpec()
        spec.memory = 2**20
        spec.compiler.usethread = False
        spec.visual.global_.offwidth, spec.visual.global_.offheight = PICTURE
        quality = spec.visual.quality
        quality.shadowsize, quality.offsamples = 0, _SAMPLES
        quality.numslices, quality.numstacks, quality.numquads = 4, 2, 1  # of built-in shapes, all unused
        lamp = spec.visual.headlight
        lamp.ambient, lamp.specular = light.ambient, (0.1,) * 3
        directional = self._mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
        spec.worldbody.add_light(
            type=directional, dir=light.direction, diffuse=light.key, specular=light.key, castshadow=False
        )
        for index, part in enumerate(parts):
            self._add(spec, f"part{index}", part)
        return spec.compile()

    def _add(self, spec: Any, name: str, part: Part) -> None:
        mujoco = self._mujoco
        mesh = spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        mesh.uservert, mesh.userface = part.vertices.ravel().tolist(), part.faces.ravel().tolist()
        if part.normals is not None:
            mesh.usernormal = part.normals.ravel().tolist()
        # A highlight covers the whole of a flat face, so a strong one would turn black into gray.
        material = spec.add_material(name=name, rgba=part.rgba, specular=0.14, shininess=0.5)
        if part.texture is not None and part.uv is not None:
            mesh.usertexcoord = (part.uv * (1, -1) + (0, 1)).ravel().tolist()
            height, width = part.texture.shape[:2]
            flat = mujoco.mjtTexture.mjTEXTURE_2D
            spec.add_texture(
                name=name, type=flat, width=width, height=height, nchannel=3
            ).data = part.texture.tobytes()
            material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        # Without collisions, MuJoCo does not work out a convex hull.
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, material=name, contype=0, conaffinity=0
        )


def _has_area(part: Part) -> bool:
    if len(part.vertices) < 4:
        return False
    sample = part.vertices[part.faces[:: 1 + len(part.faces) // 200]]
    return bool(trimesh.triangles.area(sample).sum() > _SMALLEST_AREA)
