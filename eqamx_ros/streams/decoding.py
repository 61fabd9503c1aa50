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
from eqamx_ros.core.images import Rgb, deep_pixels, is_deep, open_image, to_eight_bits
from eqamx_ros.streams.raw_pixels import SEMI_PLANAR, packed_pixels, planes, semi_planar_rgb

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
_PAYLOADS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "HEIF")
# image_transport writes the camera's encoding, then any that it converted to: "bayer_rggb8; jpeg compressed
# mono8" holds true grey. Only without the second is the payload still a mosaic.
_MOSAIC_FORMAT = re.compile(r"(bayer_(?:rggb|bggr|gbrg|grbg))(?:8|16)(?!.*compressed\s+(?:mono|bgr|rgb))")
_STREAM_CODECS = {
    "H.264": r"[hx]\.?264|\bavc",
    "H.265": r"[hx]\.?265|hevc",
    "AV1": r"av1",
    "VP8 or VP9": r"vp[89x]",
    "Theora": r"theora",
    "zstd": r"zstd",
}


def is_compressed(message: Any) -> bool:
    """Whether this is a `CompressedImage`."""
    return hasattr(message, "format")


def check_image(message: Any) -> None:
    """Raise InputError unless `decode_image` will succeed. Far cheaper than decoding."""
    if is_compressed(message):
        with _open_compressed(message) as picture:
            if is_deep(picture):
                deep_pixels(picture, message.data)
            else:
                picture.draft(None, (1, 1))  # a JPEG is then read through at an eighth of its size
                picture.convert("RGB")
    elif message.encoding.lower() in SEMI_PLANAR:
        planes(message, message.encoding.lower())
    else:
        _checked_pixels(message)


def decode_image(message: Any) -> Rgb:
    """An image message as uint8 (H, W, 3) RGB. A grey camera gives three equal channels."""
    if is_compressed(message):
        return _decode_compressed(message)
    if message.encoding.lower() in SEMI_PLANAR:
        return semi_planar_rgb(message, message.encoding.lower())
    return _to_rgb(*_checked_pixels(message))


def plain_image(pixels: NDArray[Any], encoding: str) -> Any:
    """An object with the fields of an `Image`, which holds `pixels` (height, width, channels)."""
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


def open_payload(data: Any) -> contextlib.AbstractContextManager[Image.Image]:
    """Open compressed bytes by what they hold, since publishers' `format` strings cannot be trusted."""
    return open_image(bytes(data), "the compressed image", _PAYLOADS)


@contextlib.contextmanager
def _open_compressed(message: Any) -> Iterator[Image.Image]:
    try:
        with open_payload(message.data) as picture:
            yield picture
    except InputError:
        starts_like_video = bytes(message.data[:4]) == b"\0\0\0\1"
        _refuse_stream_codec(message.format)
        _refuse_stream_codec("h264" if starts_like_video else "")
        raise


def _refuse_stream_codec(label: str) -> None:
    for codec, pattern in _STREAM_CODECS.items():
        if re.search(pattern, label.lower()):
            raise InputError(
                f"the images are {codec}, which is not read; use the camera's raw or JPEG topic, or decode "
                "this one with `ros2 run image_transport republish`"
            )


def _checked_pixels(message: Any) -> tuple[NDArray[Any], str]:
    encoding = _ALIASES.get(message.encoding.lower(), message.encoding.lower())
    channels = next((count for names, count in _CHANNELS.items() if re.fullmatch(names, encoding)), 0)
    if not channels:
        _refuse_stream_codec(encoding)
        raise InputError(
            f"the encoding {message.encoding[:40]!r} is unknown; "
            "publish RGB, BGR, mono, Bayer, YUV 4:2:2, nv12, nv21 or nv24"
        )
    pixels = packed_pixels(message, "u2" if encoding.endswith("16") else "u1", channels)
    if (channels == 2 and message.width % 2) or (
        "bayer" in encoding and min(pixels.shape[:2]) < _MOSAIC_SIDE
    ):
        raise InputError(
            f"a {encoding} image cannot be {message.width}x{message.height}; check the publisher"
        )
    return pixels, encoding


def _decode_compressed(message: Any) -> Rgb:
    with _open_compressed(message) as picture:
        if is_deep(picture):
            pixels = to_eight_bits(deep_pixels(picture, message.data))
        else:
            pixels = np.array(picture)[..., None] if picture.mode == "L" else np.array(picture.convert("RGB"))
    if pixels.shape[2] == 3:
        return pixels
    mosaic = _MOSAIC_FORMAT.match(message.format)
    return _to_rgb(pixels, f"{mosaic[1]}8" if mosaic and min(pixels.shape[:2]) >= _MOSAIC_SIDE else "mono8")


def _to_rgb(pixels: NDArray[Any], encoding: str) -> Rgb:
    if encoding.endswith("16"):
        pixels, encoding = to_eight_bits(pixels), encoding[:-2] + "8"
    if encoding == "rgb8":
        return np.array(pixels)  # a copy, since torch dislikes a message's read-only memory
    plain = plain_image(pixels, encoding)
    bridge = working_cv_bridge()
    if bridge is not None and encoding != "yuv422_yuy2":  # which Humble's cv_bridge does not know
        return np.asarray(bridge.imgmsg_to_cv2(plain, "rgb8"))
    return np.asarray(image_to_cvimage(plain, "rgb8"), np.uint8)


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
