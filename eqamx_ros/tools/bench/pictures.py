"""The pictures that the benchmark times."""

from pathlib import Path

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.terms import LEAD_ORDER
from eqamx_ros.model.encoders.pixels import resize

Images = dict[str, Rgb]

_MOST_SCENES, _MOST_FRAMES = 8, 32
_CAMERA = (640, 480)


def sample_photographs() -> Images | None:
    """A person, a cup on a table and a cat, as a camera's frames. None without scikit-image."""
    try:
        from skimage import data
    except ImportError:
        return None
    photographs = data.astronaut(), data.coffee(), data.chelsea()
    return {view: resize(rgb, *_CAMERA) for view, rgb in zip(LEAD_ORDER, photographs, strict=True)}


def read_scenes(folder: Path) -> list[Images]:
    """The folder's first pictures by name, three at a time, as the views of a few scenes."""
    views = len(LEAD_ORDER)
    pictures = iter(_read(folder, "--images", views, views * _MOST_SCENES))
    return [dict(zip(LEAD_ORDER, group, strict=True)) for group in zip(*[pictures] * views, strict=False)]


def read_frames(folder: Path) -> list[Rgb]:
    """The first frames by name of one fixed camera."""
    frames = _read(folder, "--frames", 2, _MOST_FRAMES)
    if len({frame.shape for frame in frames}) > 1:
        raise InputError(f"the pictures in {folder} differ in size; --frames takes those of one camera")
    return frames


def _read(folder: Path, option: str, least: int, most: int) -> list[Rgb]:
    """A recording's depth maps lie beside its frames, and are passed over."""
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder; {option} takes a folder of JPEG or PNG pictures")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    paths = [path for path in paths if not path.name.startswith(".") and not path.stem.endswith("depth")]
    if len(paths) < least:
        raise InputError(f"{folder} holds {len(paths)} JPEG or PNG pictures; {option} needs {least} or more")
    return [read_image(path) for path in paths[:most]]
