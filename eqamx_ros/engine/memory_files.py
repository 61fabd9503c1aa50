"""A folder of taught objects: one PNG file for each showing, with the name and the box in its text.

It holds pixels only, so it outlives any model. A file is named by digests, never by the user's words.
"""

import hashlib
import io
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from eqamx_ros.core.boxes import Box, Floats, checked_box
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically, writing
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.vocabulary import checked_name
from eqamx_ros.model.encoders.pixels import resize

FORMAT_VERSION = 1
_KEY = "eqamx_ros"  # of the PNG's text chunk
_PATTERN = "shown-*.png"
_CONTEXT = 0.5  # of the box's size, kept on each side of it
_LONGEST_SIDE = 640  # pixels


@dataclass(frozen=True, eq=False)
class Showing:
    """One picture of a taught object."""

    name: str
    rgb: Rgb
    box: Box  # in the pixels of `rgb`
    counterexample: bool = False  # it shows a thing that looks like that object, and is not

    @classmethod
    def cut(cls, name: str, rgb: Rgb, box: Box | Floats) -> "Showing":
        """A showing of the object in `box` (pixels of `rgb`), cropped to the box and its surroundings."""
        corners = np.reshape(checked_box(box, (rgb.shape[1], rgb.shape[0])), (2, 2))
        reach = _CONTEXT * (corners[1] - corners[0])
        low = np.floor(corners[0] - reach).clip(0).astype(int)
        high = np.ceil(corners[1] + reach).clip(None, rgb.shape[1::-1]).astype(int)
        size = np.ceil((high - low) * min(1, _LONGEST_SIDE / (high - low).max())).clip(1, _LONGEST_SIDE)
        crop = resize(rgb[low[1] : high[1], low[0] : high[0]].copy(), *size.astype(int).tolist())
        return cls(name, crop, tuple(((corners - low) * size / (high - low)).ravel().tolist()))

    @cached_property
    def file_name(self) -> str:
        """A name made from a digest of the content, so that teaching a showing twice keeps it once."""
        content = self._description().encode() + self.rgb.tobytes()
        return f"shown-{hashlib.sha256(content).hexdigest()[:24]}.png"

    def to_png(self) -> bytes:
        """The content of the showing's file."""
        text, file = PngInfo(), io.BytesIO()
        text.add_text(_KEY, self._description())
        Image.fromarray(self.rgb).save(file, "PNG", pnginfo=text)
        return file.getvalue()

    def _description(self) -> str:
        fields = {"name": self.name, "box": self.box, "counterexample": self.counterexample}
        return json.dumps({"format_version": FORMAT_VERSION} | fields)

    @classmethod
    def from_png(cls, content: bytes, source: Path) -> "Showing":
        """The showing in a file's `content`. Raises InputError, naming `source`, if it is damaged."""
        try:
            with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
                saved = json.loads(image.info[_KEY])
                if saved["format_version"] <= FORMAT_VERSION:
                    name, box = checked_name(saved["name"]), checked_box(saved["box"], image.size)
                    return cls(name, np.array(image.convert("RGB")), box, bool(saved["counterexample"]))
        except (OSError, SyntaxError, ValueError, KeyError, TypeError, Image.DecompressionBombError) as error:
            raise InputError(f"{source} is a damaged picture of a taught object; delete it") from error
        raise InputError(f"{source} was taught by a later release; upgrade eqamx_ros")


def read_showings(folder: Path) -> dict[Path, Showing]:
    """The showings in a folder by their files, the oldest first. A folder that is absent has none."""
    try:
        files = [path for path in folder.iterdir() if path.match(_PATTERN)] if folder.exists() else []
        files.sort(key=lambda path: (path.stat().st_mtime_ns, path))
        return {path: Showing.from_png(path.read_bytes(), path) for path in files}
    except OSError as error:
        raise InputError(
            f"cannot read the taught objects in {folder} ({error.strerror}); name a folder that can be read"
        ) from error


def write_showing(folder: Path, showing: Showing) -> None:
    """Write a showing's file into `folder` atomically."""
    write_atomically(folder / showing.file_name, showing.to_png())


def delete_showings(folder: Path, name: str) -> None:
    """Delete every file in `folder` that shows `name`, also those that another program has added."""
    for path, showing in read_showings(folder).items():
        if showing.name == name:
            with writing(path):
                path.unlink(missing_ok=True)
