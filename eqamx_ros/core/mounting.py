"""Convert between a turned or mirrored camera's own pictures and the upright ones that the model sees."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eqamx_ros.core.answer import Gesture
from eqamx_ros.core.boxes import Box, Floats


@dataclass(frozen=True)
class Mounting:
    """To make a picture upright, turn it clockwise by `rotation` degrees, then flip it if `mirrored`.

    `size` is always the (width, height) of the camera's own picture.
    """

    rotation: int = 0
    mirrored: bool = False

    @property
    def axes(self) -> Floats:
        """The (2, 2) matrix from a direction in the camera's own picture to that in the upright one."""
        turn = np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), self.rotation // 90)
        return np.asarray(np.diag([-1 if self.mirrored else 1, 1]) @ turn, float)

    def upright(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """The camera's own picture or depth image (H, W, ...), as a level camera would have taken it."""
        turned = np.rot90(pixels, -self.rotation // 90)
        return np.ascontiguousarray(turned[:, ::-1] if self.mirrored else turned)

    def own_picture(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """An upright picture or mask (H, W, ...), as the camera itself would have taken it."""
        return np.ascontiguousarray(
            np.rot90(pixels[:, ::-1] if self.mirrored else pixels, self.rotation // 90)
        )

    def upright_matrix(self, matrix: Floats, size: tuple[int, int]) -> Floats:
        """The (3, 3) camera matrix of the upright picture, from the camera's own `matrix`."""
        fx, fy = np.abs(self.axes) @ np.diag(matrix)[:2]
        middle = (np.array(size) - 1) / 2  # a camera matrix counts from the first pixel's centre
        cx, cy = self.axes @ (matrix[:2, 2] - middle) + np.abs(self.axes) @ middle
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    def own_pixels(self, points: ArrayLike, size: tuple[int, int]) -> Floats:
        """Points (n, 2) in the upright picture's pixels, converted to the camera's own."""
        middle = np.array(size) / 2
        return np.asarray((np.reshape(points, (-1, 2)) - np.abs(self.axes) @ middle) @ self.axes + middle)

    def own_box(self, box: Box, size: tuple[int, int]) -> Box:
        """A box in the upright picture's pixels, converted to the camera's own."""
        x0, y0, x1, y1 = np.sort(self.own_pixels(box, size), axis=0).round(1).ravel().tolist()
        return x0, y0, x1, y1

    def own_gesture(self, gesture: Gesture, size: tuple[int, int]) -> Gesture:
        """A gesture's ray in the upright picture's pixels, converted to the camera's own."""
        ((x, y),) = self.own_pixels(gesture.origin, size).round(1).tolist()
        dx, dy = (np.array(gesture.direction) @ self.axes).tolist()
        return replace(gesture, origin=(x, y), direction=(dx, dy))
