"""Camera messages without ROS, in every encoding that the decoder takes."""

import io
from types import SimpleNamespace

import numpy as np
from PIL import Image

from eqamx_ros.streams.timing import SECOND

COLOR = (200, 100, 40)
_YUV = (122, 85, 176)  # COLOR in BT.601


def header(seconds=0.0):
    stamp = round(seconds * SECOND)
    return SimpleNamespace(stamp=SimpleNamespace(sec=stamp // SECOND, nanosec=stamp % SECOND), frame_id="")


def raw(pixels, encoding="rgb8", *, stamp=0.0, padding=0, big_endian=False):
    height, width = pixels.shape[:2]
    ordered = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(ordered.reshape(height, -1).view(np.uint8), [(0, 0), (0, padding)], constant_values=7)
    return SimpleNamespace(
        header=header(stamp),
        height=height,
        width=width,
        step=rows.shape[1],
        encoding=encoding,
        is_bigendian=big_endian,
        data=rows.tobytes(),
    )


def compressed(pixels, label="jpeg", codec="JPEG"):
    payload = io.BytesIO()
    Image.fromarray(pixels).save(payload, codec, quality=95)
    return SimpleNamespace(header=header(), format=label, data=payload.getvalue())


def camera_info(width=64, height=48, focal=50.0):
    return SimpleNamespace(width=width, height=height, k=[focal, 0, width / 2, 0, focal, height / 2, 0, 0, 1])


def flat_pictures():
    """Each colour encoding's pixels for an 8 x 8 picture of COLOR."""
    levels = dict(zip("rgba", (*COLOR, 255), strict=True))
    y, u, v = _YUV
    tiles = {"yuv422": [[[u, y], [v, y]]], "yuv422_yuy2": [[[y, u], [y, v]]]}
    for order in ("rgb", "bgr", "rgba", "bgra"):
        tiles[f"{order}8"] = [[[levels[channel] for channel in order]]]
    for order in ("rggb", "bggr", "gbrg", "grbg"):
        tiles[f"bayer_{order}8"] = np.reshape([levels[channel] for channel in order], (2, 2, 1))
    tiles["8UC3"] = tiles["bgr8"]
    pictures = {name: np.tile(np.uint8(tile), (8, 8, 1))[:8, :8] for name, tile in tiles.items()}
    deep = {
        name[:-1] + "16": p.astype(np.uint16) * 256 + 9 for name, p in pictures.items() if name[-1] == "8"
    }
    return pictures | deep
