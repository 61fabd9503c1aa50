"""Find the pixels in the bytes of a `sensor_msgs/Image`, or say why they cannot be those that it declares."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb, check_size

# A plane of brightness, then one of colour pairs: pixels to a pair along each side, and the pair's order.
SEMI_PLANAR = {"nv12": (2, (0, 1)), "nv21": (2, (1, 0)), "nv24": (1, (0, 1))}
_BT601 = np.array([[1.164, 0, 1.596], [1.164, -0.392, -0.813], [1.164, 2.017, 0]])  # limited-range YUV to RGB
_YUV_TO_RGB = np.column_stack([_BT601, -_BT601 @ (16, 128, 128)])


def packed_pixels(message: Any, dtype: str, channels: int) -> NDArray[Any]:
    """An `Image`'s values as (height, width, channels) of `dtype`: a view that skips the rows' padding.

    Raises InputError if the message's size, step and data disagree.
    """
    height, width, step, data = _fields(message)
    kind = np.dtype(dtype).newbyteorder(">" if message.is_bigendian else "<")
    row = width * channels * kind.itemsize
    if step in (0, width):  # hand-written publishers leave it unset, or count pixels
        step = row
    # The last row may lack its padding. A spare byte for each row would mean that `step` is wrong.
    if step < row or not (height - 1) * step + row <= data.size < height * (step + 1):
        raise _misfit(message)
    if step > row and step % width == 0 and height > 1:
        padding = data[: (height - 1) * step].reshape(-1, step)[:, row:]
        if padding.min() != padding.max():
            raise InputError(
                f"the image has {step // width} bytes for each pixel, but {message.encoding} has "
                f"{row // width}; correct the publisher's encoding or width"
            )
    strides = (step, channels * kind.itemsize, kind.itemsize)
    return np.ndarray((height, width, channels), kind, data, strides=strides)


def planes(message: Any, encoding: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """A semi-planar image's brightness, (height, width), and its colour pairs, (rows, columns, 2)."""
    height, width, step, data = _fields(message)
    side = SEMI_PLANAR[encoding][0]
    if height % side or width % side:
        raise InputError(f"a {encoding} image cannot be {width}x{height}; check the publisher")
    total_rows = height + 2 * height // side**2
    if data.size == total_rows * width and 2 * step % width == 0:
        step = width  # no room for padding: the publisher counted the colour into `step`, or left it unset
    if step < width or not 0 <= data.size - total_rows * step < height:
        raise _misfit(message)
    rows = data[: total_rows * step].reshape(-1, step)
    pairs = rows[height:].reshape(height // side, -1)[:, : 2 * width // side]
    return rows[:height, :width], pairs.reshape(height // side, -1, 2)


def semi_planar_rgb(message: Any, encoding: str) -> Rgb:
    """An nv12, nv21 or nv24 `Image` as uint8 (H, W, 3) RGB."""
    brightness, pairs = planes(message, encoding)
    side, order = SEMI_PLANAR[encoding]
    yuv = np.dstack([brightness, pairs[..., order].repeat(side, 0).repeat(side, 1)])
    return np.asarray(cv2.transform(np.ascontiguousarray(yuv), _YUV_TO_RGB), np.uint8)


def _fields(message: Any) -> tuple[int, int, int, NDArray[np.uint8]]:
    height, width = int(message.height), int(message.width)
    check_size(width, height, "the image")
    return height, width, int(message.step), np.frombuffer(message.data, np.uint8)


def _misfit(message: Any) -> InputError:
    return InputError(
        f"{len(message.data)} bytes with step {message.step} do not make a {message.width}x{message.height} "
        f"{message.encoding} image; check the publisher"
    )
