"""Image files as uint8 H x W x 3 RGB arrays."""

import io
import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.limits import MAX_IMAGE_PIXELS

Rgb = NDArray[np.uint8]

_SENSOR_BITS = (10, 11, 12, 13, 14, 16)
_GLINT_SHARE = 0.01  # of the values may be far brighter than the rest without setting the scale
_LAMP_SHARE = 0.25  # and so many, if they are all at the top of the range
_DEEP_TILE = re.compile(
    r"RGB[AX]?;16|LA;16|'ppm'.*, \d{4,5}\)"
)  # colour that Pillow would cut to its top byte
# What Pillow and its plugins raise on a damaged file.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, OverflowError)

register_heif_opener()


def read_image(path: Path | str) -> Rgb:
    """A picture file as uint8 (H, W, 3) RGB, turned as its EXIF rotation says. Raises InputError."""
    path = Path(path)
    if not os.path.exists(path):
        raise InputError(f"image {path} does not exist; check the path")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about metadata, or a size limit that is above our own
        with open_image(path, str(path)) as image:
            if not is_deep(image):
                return np.array(ImageOps.exif_transpose(image).convert("RGB"))
            turn = image.getexif().tobytes() if image.format != "TIFF" else b""  # loading turns a TIFF
            pixels = to_eight_bits(deep_pixels(image, path.read_bytes()))
            shallow = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
            shallow.info["exif"] = turn
            return np.array(ImageOps.exif_transpose(shallow).convert("RGB"))


@contextmanager
def open_image(
    source: Path | bytes, name: str, formats: tuple[str, ...] | None = None
) -> Iterator[Image.Image]:
    """Open a picture's file or bytes with Pillow, as one of `formats` or as any.

    Damage that is met anywhere in the `with` block raises an InputError that calls the picture `name`.
    """
    file = source if isinstance(source, Path) else io.BytesIO(source)
    try:
        with Image.open(file, formats=formats) as image:
            check_size(image.width, image.height, name)
            yield image
    except InputError:
        raise
    except (*_DAMAGE, struct.error, MemoryError, Image.DecompressionBombError, cv2.error) as error:
        cause = "unknown format" if isinstance(error, Image.UnidentifiedImageError) else str(error).strip()
        cause = cause or "it claims more data than the memory holds"
        raise InputError(f"cannot read {name} ({cause}); give a whole JPEG, PNG or HEIC") from error


def is_deep(image: Image.Image) -> bool:
    """Whether an opened picture, not yet loaded, has more than eight bits to a channel."""
    tiles = str([tuple(tile) for tile in getattr(image, "tile", ())[:1]])
    return image.mode.startswith(("I", "F")) or bool(_DEEP_TILE.search(tiles))


def deep_pixels(image: Image.Image, data: bytes) -> NDArray[np.uint16]:
    """The uint16 (H, W, 1 or 3) values of a picture that `is_deep`. `data` is its file's content."""
    image.load()
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32))
        values = values * 65535 if image.mode == "F" and np.median(values) <= 1 else values
        return values.clip(0, 65535).astype(np.uint16)[..., None]
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    bgr = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if bgr is None:
        raise ValueError("its 16-bit data is damaged")
    return bgr[..., ::-1].astype(np.uint16)


def to_eight_bits(pixels: NDArray[Any]) -> Rgb:
    """16-bit values of any shape as 8-bit ones.

    Cameras put 10 to 14 bits in the low end of 16 and do not say how many, so the brightest value tells.
    A glint or a hot pixel that is far above the rest is passed over, and becomes white.
    """
    brightest = int(pixels.max())
    sample = pixels.ravel()[:: 1 + 6 * (pixels.size // 600_000)]  # a step that visits every channel
    unsaturated = sample[sample < 0.98 * brightest]
    if unsaturated.size > (1 - _LAMP_SHARE) * sample.size:
        sample = unsaturated
    bulk = int(np.quantile(sample, 1 - _GLINT_SHARE))
    needed = bulk.bit_length() if brightest.bit_length() > bulk.bit_length() + 1 else brightest.bit_length()
    bits = 8 if needed == 8 else next(bits for bits in _SENSOR_BITS if bits >= needed)
    return np.asarray(np.minimum(pixels >> (bits - 8), 255), np.uint8)


def check_size(width: int, height: int, source: str) -> None:
    """Raise InputError for a picture with no pixels or too many. `source` names it in the message."""
    if not 0 < width * height <= MAX_IMAGE_PIXELS:
        raise InputError(
            f"{source} is {width}x{height} pixels; give an image of 1 to {MAX_IMAGE_PIXELS:,} pixels"
        )


def check_image_name(path: Path) -> None:
    """Raise InputError unless the suffix of `path` is that of a format which Pillow writes."""
    if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InputError(f"cannot tell an image format from {path}; end the name in .png or .jpg")


def write_image(path: Path, rgb: Rgb, quality: int = 90) -> None:
    """Write a picture atomically, in the format that its suffix names."""
    check_image_name(path)
    with atomic_path(path) as partial:
        Image.fromarray(rgb).save(partial, quality=quality)
