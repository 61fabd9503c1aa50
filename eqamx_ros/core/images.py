"""Image files as uint8 H x W x 3 RGB arrays."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.limits import MAX_IMAGE_PIXELS

Rgb = NDArray[np.uint8]


def read_image(path: Path) -> Rgb:
    """Read a picture the right way up, as its EXIF rotation says."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit is lower
            with Image.open(path) as image:
                check_size(image.width, image.height, str(path))
                return _to_rgb(ImageOps.exif_transpose(image))
    except FileNotFoundError as error:
        raise InputError(f"image {path} does not exist; check the path") from error
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot read {path} as an image ({error}); give a whole JPEG or PNG") from error


def _to_rgb(image: Image.Image) -> Rgb:
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert("RGB"))


def check_size(width: int, height: int, source: str) -> None:
    """Refuse a picture that is empty or past the limit."""
    if not 0 < width * height <= MAX_IMAGE_PIXELS:
        raise InputError(
            f"{source} is {width}x{height} pixels; give an image of 1 to {MAX_IMAGE_PIXELS:,} pixels"
        )


def check_image_name(path: Path) -> None:
    """Refuse a name whose suffix is of no image format."""
    if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InputError(f"cannot tell an image format from {path}; end the name in .png or .jpg")


def write_image(path: Path, rgb: Rgb, quality: int = 90) -> None:
    """Write a picture atomically, in the format that its suffix names."""
    check_image_name(path)
    with atomic_path(path) as partial:
        Image.fromarray(rgb).save(partial, quality=quality)
