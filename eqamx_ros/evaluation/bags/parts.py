"""Which files of a folder are the parts of one recording."""

import re
from contextlib import suppress
from pathlib import Path

import yaml

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.bags.storage import Warn

_FILE = re.compile(r"(?P<stem>[^.].*?)(\.orig)?\.(mcap|db3|bag)(\.zstd?|\.active|\.orig\.active)?")
_DATE = r"\d{4}[-_]?\d\d[-_]?\d\d[-_T]?\d\d[-_]?\d\d[-_]?\d\dZ?"
_NAMINGS = (
    rf"(?P<number>\d+)_(?P<name>.+)_{_DATE}",  # rosbag2 after Kilted: 3_run_2026_01_31-12_00_00
    rf"(?P<name>.*?)[-_]?{_DATE}(_(?P<number>\d+))?",  # ROS 1 dates each part: run_2026-01-31-12-00-00_3
    r"(?P<name>.*?)_?(?P<number>(?<![^_])\d+)?",  # rosbag2 until Kilted, and ROS 1's -O: run_3
)


def find_parts(path: Path, warn: Warn) -> list[Path]:
    """The files of the recording in a folder, or the one file that `path` is."""
    folder = path.parent if path.name == "metadata.yaml" else path
    if not folder.is_dir():
        return [path]
    files = {
        file.name: match["stem"] for file in sorted(folder.iterdir()) if (match := _FILE.fullmatch(file.name))
    }
    listed = _listed(folder / "metadata.yaml")
    if set(listed) & set(files):
        for name in (name for name in listed if name not in files):
            warn(f"{name} is missing from {folder}, so the recording has a gap")
        return [folder / name for name in listed if name in files]
    if not files:
        raise InputError(f"{folder} holds no .mcap, .db3 or .bag file; give the folder of a bag")
    # `ros2 bag play` leaves an unpacked copy beside a compressed part, and `rosbag reindex` the original.
    parts = {stem: name for name, stem in sorted(files.items(), key=lambda file: _preference(file[0]))}
    if not any(_are_one_recording(list(parts), naming) for naming in _NAMINGS):
        raise several_recordings(folder, list(parts.values()))
    return [folder / name for name in sorted(parts.values())]


def is_numbered(name: str) -> bool:
    """Whether a file's name counts it among the parts of a split recording."""
    match = _FILE.fullmatch(name)
    namings = (re.fullmatch(naming, match["stem"] if match else name) for naming in _NAMINGS)
    return next(bool(naming["number"]) for naming in namings if naming)


def several_recordings(folder: Path, names: list[str]) -> InputError:
    """The error for a folder whose files, `names`, are of more than one recording."""
    return InputError(f"{folder} holds several recordings ({', '.join(sorted(names))}); give one of them")


def _preference(name: str) -> tuple[bool, bool, bool]:
    """A sort key among copies of one part. The greatest is the one to read."""
    return ".orig." not in name, not name.endswith(".active"), name.endswith((".zst", ".zstd"))


def _are_one_recording(stems: list[str], naming: str) -> bool:
    """Whether all `stems` fit the pattern `naming` with one name, and with no part's number twice."""
    matches = [match for stem in stems if (match := re.fullmatch(naming, stem))]
    numbers = [int(match["number"]) for match in matches if match["number"]]
    one_name = len({match["name"] for match in matches}) == 1
    return len(matches) == len(stems) and one_name and len(set(numbers)) == len(numbers)


def _listed(metadata: Path) -> list[str]:
    """The names of the parts that a `metadata.yaml` lists, or none if it is absent or damaged."""
    # The files speak for themselves.
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError, ValueError, RecursionError):
        names = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
        return list(dict.fromkeys(Path(name).name for name in names))
    return []
