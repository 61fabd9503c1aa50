"""`sensor_msgs/Image` and `CompressedImage` as uint8 H x W x 3 RGB."""

import contextlib
import functools
import io
import re
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rosbags.image import image_to_cvimage

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb, check_size

# Encodings that name no channel order mean OpenCV's.
_ALIASES = {
    **{"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8"},
    **{"16uc1": "mono16", "16uc3": "bgr16", "16uc4": "bgra16"},
    **{"uyvy": "yuv422", "yuyv": "yuv422_yuy2"},
}
_CHANNELS = {
    r"mono(8|16)|bayer_(rggb|bggr|gbrg|grbg)(8|16)": 1,
    r"yuv422(_yuy2)?": 2,
    r"(rgb|bgr)(8|16)": 3,
    r"(rgb|bgr)a(8|16)": 4,
}
_MOSAIC_SIDE = 3  # demosaicing needs a pixel's neighbours
_PAYLOADS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")


def is_compressed(message: Any) -> bool:
    """Whether this is a `CompressedImage`."""
    return hasattr(message, "format")


def check_image(message: Any) -> None:
    """Raise InputError unless `decode_image` will succeed. Far cheaper than decoding."""
    if is_compressed(message):
        with open_payload(message.data) as picture:
            picture.draft(None, (1, 1))  # a JPEG is then read through at an eighth of its size
            picture.load()
    else:
        _checked_pixels(message)


def decode_image(message: Any) -> Rgb:
    """The picture in RGB. A grey camera gives three equal channels."""
    if is_compressed(message):
        return _decode_compressed(message)
    return _to_rgb(*_checked_pixels(message))


def pixels_of(message: Any, dtype: str, channels: int) -> NDArray[Any]:
    """A raw image's (height, width, channels) values, as a view that skips the rows' padding."""
    height, width = int(message.height), int(message.width)
    check_size(width, height, "the image")
    kind = np.dtype(dtype).newbyteorder(">" if message.is_bigendian else "<")
    row = width * channels * kind.itemsize
    step = int(message.step) or row  # hand-written publishers often leave it unset
    data = np.frombuffer(message.data, np.uint8)
    if step < row or data.size < height * step:
        raise InputError(
            f"{data.size} bytes with step {step} do not make a {width}x{height} {message.encoding} image; "
            "check the publisher"
        )
    strides = (step, channels * kind.itemsize, kind.itemsize)
    return np.ndarray((height, width, channels), kind, data, strides=strides)


def plain_image(pixels: NDArray[Any], encoding: str) -> Any:
    """Native-endian (height, width, channels) values with the fields of an `Image`, without padding."""
    data = np.ascontiguousarray(pixels).reshape(-1).view(np.uint8)
    height, width = pixels.shape[:2]
    return SimpleNamespace(
        height=height,
        width=width,
        step=data.size // height,
        encoding=encoding,
        is_bigendian=sys.byteorder == "big",
        data=data,
    )


@contextlib.contextmanager
def open_payload(data: Any) -> Iterator[Image.Image]:
    """Open compressed bytes by what they hold, since publishers' `format` strings cannot be trusted."""
    try:
        with Image.open(io.BytesIO(data), formats=_PAYLOADS) as picture:
            check_size(picture.width, picture.height, "the image")
            yield picture
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError("the compressed image is not a whole JPEG or PNG; check the publisher") from error


def _checked_pixels(message: Any) -> tuple[NDArray[Any], str]:
    encoding = _ALIASES.get(message.encoding.lower(), message.encoding.lower())
    channels = next((count for names, count in _CHANNELS.items() if re.fullmatch(names, encoding)), 0)
    if not channels:
        raise InputError(
            f"the encoding {message.encoding[:40]!r} is unknown; publish RGB, BGR, mono, Bayer or YUV 4:2:2"
        )
    pixels = pixels_of(message, "u2" if encoding.endswith("16") else "u1", channels)
    if (channels == 2 and message.width % 2) or (
        "bayer" in encoding and min(pixels.shape[:2]) < _MOSAIC_SIDE
    ):
        raise InputError(
            f"a {encoding} image cannot be {message.width}x{message.height}; check the publisher"
        )
    return pixels, encoding


def _decode_compressed(message: Any) -> Rgb:
    with open_payload(message.data) as picture:
        if picture.mode.startswith("I"):
            return _to_rgb(np.asarray(picture).astype(np.uint16)[..., None], "mono16")
        if picture.mode == "L" and min(picture.size) >= _MOSAIC_SIDE:
            # Nothing in the payload tells a colour mosaic from a grey picture.
            mosaic = re.match(r"bayer_(rggb|bggr|gbrg|grbg)8", message.format)
            if mosaic:
                return _to_rgb(np.asarray(picture)[..., None], mosaic[0])
        return np.array(picture.convert("RGB"))


def _to_rgb(pixels: NDArray[Any], encoding: str) -> Rgb:
    if encoding.endswith("16"):
        pixels, encoding = _to_eight_bits(pixels), encoding[:-2] + "8"
    if encoding == "rgb8":
        return np.array(pixels)  # a copy, since torch dislikes a message's read-only memory
    plain = plain_image(pixels, encoding)
    bridge = working_cv_bridge()
    if bridge is not None and encoding != "yuv422_yuy2":  # which Humble's cv_bridge does not know
        return np.asarray(bridge.imgmsg_to_cv2(plain, "rgb8"))
    return np.asarray(image_to_cvimage(plain, "rgb8"), np.uint8)


def _to_eight_bits(pixels: NDArray[Any]) -> Rgb:
    # Cameras put 10 or 12 bits in the low end of 16, which a plain shift by 8 would leave black.
    brightest = int(pixels.max())
    bits = next(bits for bits in (10, 12, 16) if brightest < 1 << bits)
    return np.asarray(pixels >> (bits - 8), np.uint8)


@functools.cache
def working_cv_bridge() -> Any:
    """A `CvBridge` that decodes correctly here, or None."""
    if "cv_bridge" in sys.modules and int(np.__version__.split(".")[0]) >= 2:
        return None  # whoever imported it first saw the complaint, if there was one
    complaints = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaints):
            import cv_bridge
        # Built for NumPy 1 and run with NumPy 2, it prints this, imports, and crashes on the first call.
        if "_ARRAY_API" in complaints.getvalue() or "NumPy" in complaints.getvalue():
            return None
        bridge = cv_bridge.CvBridge()
        pixel = plain_image(np.array([[[1, 2, 3]]], np.uint8), "bgr8")
        return bridge if bridge.imgmsg_to_cv2(pixel, "rgb8").tolist() == [[[3, 2, 1]]] else None
    except Exception:  # a broken binary fails in many ways, and each means the same
        return None
