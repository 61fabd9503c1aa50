"""Camera messages without ROS, in every encoding that the decoder takes."""

import io
import itertools
import struct
from types import SimpleNamespace

import numpy as np
from PIL import Image

from eqamx_ros.streams.timing import SECOND

COLOR = (200, 100, 40)
_YUV = (122, 85, 176)  # COLOR in BT.601


def header(seconds=0.0, frame_id=""):
    stamp = round(seconds * SECOND)
    return SimpleNamespace(
        stamp=SimpleNamespace(sec=stamp // SECOND, nanosec=stamp % SECOND), frame_id=frame_id
    )


def raw(pixels, encoding="rgb8", *, stamp=0.0, padding=0, big_endian=False, frame_id=""):
    height, width = pixels.shape[:2]
    ordered = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(ordered.reshape(height, -1).view(np.uint8), [(0, 0), (0, padding)], constant_values=7)
    return SimpleNamespace(
        header=header(stamp, frame_id),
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


def rvl(values):
    """(height, width) uint16 values as an RVL stream, one number at a time."""
    numbers, previous = [], 0
    runs = [[*run] for _, run in itertools.groupby([0, *values.ravel().tolist()], bool)]
    runs[0].pop()  # the stream begins with a count of zeros, even if there are none
    for zeros, others in itertools.zip_longest(runs[::2], runs[1::2], fillvalue=[]):
        numbers += len(zeros), len(others)
        for value in others:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
    digits = "".join(
        f"{int(digit) + 8 * (place < len(f'{number:o}')):x}"
        for number in numbers
        for place, digit in enumerate(reversed(f"{number:o}"), 1)
    )
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *values.shape[::-1], *words)


def camera_info(width=64, height=48, focal=50.0, centre=None, roi=(0, 0, 0, 0), **fields):
    cx, cy = centre or (width / 2, height / 2)
    window = SimpleNamespace(**dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True)))
    k, p = [focal, 0, cx, 0, focal, cy, 0, 0, 1], [focal, 0, cx, 0, 0, focal, cy, 0, 0, 0, 1, 0]
    plain = {"k": k, "p": p, "d": [], "distortion_model": "plumb_bob", "binning_x": 0, "binning_y": 0}
    return SimpleNamespace(header=header(), width=width, height=height, roi=window, **plain | fields)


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
